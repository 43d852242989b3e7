//! Arguments that differ in state only by how they were stored.
//!
//! Terraform lets a plan keep the prior value of an argument that means the same as the configured one.

use tf_provider::value::Value;

use super::model::Arguments;
use super::private::Origin;
use crate::arguments::{self, Operation, Setting, keeps_overrides};

/// `planned`, with the prior form of each argument that is equivalent.
pub(super) fn keep_prior_forms(mut planned: Arguments, prior: &Arguments, origin: Origin) -> Arguments {
    // hashicorp/helm 2.x stored `set` as a set, in an order of its own.
    let ordered = origin == Origin::Applied;
    let (values, prior_values) = (&mut planned.values, &prior.values);
    let same_settings = |ours: &[Setting], theirs: &[Setting]| {
        let is_in_order = ours.iter().zip(theirs).all(|(this, that)| this.is_equivalent(that));
        is_in_order || (!ordered && keeps_overrides(ours, theirs, Setting::path, Setting::is_equivalent))
    };
    keep_list(&mut values.set, &prior_values.set, same_settings);
    keep_list(&mut values.set_sensitive, &prior_values.set_sensitive, same_settings);
    keep_list(&mut values.set_list, &prior_values.set_list, PartialEq::eq);

    keep(&mut planned.postrender, &prior.postrender, |postrender| arguments::postrender(postrender).ok());
    keep(&mut planned.timeouts, &prior.timeouts, |timeouts| {
        let limits = Operation::ALL.map(|operation| arguments::timeout(timeouts, operation, &Operation::ALL).ok());
        limits.into_iter().collect::<Option<Vec<_>>>()
    });
    if planned.description.is_null() && origin != Origin::Applied {
        planned.description = prior.description.clone();
    }
    planned
}

/// `meaning` is `None` for an argument that is unknown or invalid.
fn keep<T: Clone, M: PartialEq>(planned: &mut Value<T>, prior: &Value<T>, meaning: impl Fn(&Value<T>) -> Option<M>) {
    let same = meaning(planned).is_some_and(|planned| Some(planned) == meaning(prior));
    if same && may_keep(planned, prior) {
        *planned = prior.clone();
    }
}

fn keep_list<T: Clone>(
    planned: &mut Value<Vec<Value<T>>>,
    prior: &Value<Vec<Value<T>>>,
    same: impl Fn(&[T], &[T]) -> bool,
) {
    let (Ok(ours), Ok(theirs)) = (arguments::known_items(planned), arguments::known_items(prior)) else { return };
    if ours.len() == theirs.len() && same(&ours, &theirs) && may_keep(planned, prior) {
        *planned = prior.clone();
    }
}

/// Terraform refuses a null plan for an argument that is set, however empty.
fn may_keep<T>(planned: &Value<T>, prior: &Value<T>) -> bool {
    planned.is_null() || !prior.is_null()
}
