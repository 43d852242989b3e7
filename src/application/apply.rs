//! Creates, updates and destroys an application, and says what a failure leaves behind.

use std::collections::BTreeMap;

use engine::prepare::Session;
use tf_provider::Diagnostics;

use super::model::Model;
use super::private::Private;
use super::rollout::Rollout;
use crate::plugin::{Problem, Report};

/// A failure gives no state, because Terraform would taint it and next destroy what had succeeded.
pub(super) async fn create(session: &Session, diags: &mut Diagnostics, planned: Model) -> Option<(Model, Private)> {
    let blueprint = planned.arguments.blueprint().report(diags)?;
    let mut rollout = Rollout::new(session, &planned, BTreeMap::new(), Private::default()).report(diags)?;
    if rollout.deploy(diags, &blueprint, &planned, true).await.is_some() {
        return Some(rollout.into_state(planned.arguments));
    }
    let kept = rollout.leave_unfinished(diags, &blueprint).await;
    if !kept.is_empty() {
        let detail = format!(
            "These releases stay in the cluster: {}. The next apply goes on from there. The application is not in \
             the state yet, so `terraform destroy` cannot see them; to give up, remove them with `helm uninstall`.",
            kept.join(", ")
        );
        Err::<(), _>(Problem::new("The application is partly deployed", detail)).report(diags);
    }
    None
}

/// A failure gives the releases as they now are, under the arguments that were last applied in full.
pub(super) async fn update(
    session: &Session,
    diags: &mut Diagnostics,
    prior: Model,
    planned: Model,
    private: Private,
) -> Option<(Model, Private)> {
    let blueprint = planned.arguments.blueprint().report(diags)?;
    let mut rollout = Rollout::new(session, &planned, prior.releases.unwrap_or_default(), private).report(diags)?;
    let is_done = rollout.deploy(diags, &blueprint, &planned, false).await.is_some()
        && rollout.remove_all_but(diags, &blueprint.parts, &prior.arguments).await.report(diags).is_some();
    Some(rollout.into_state(if is_done { planned.arguments } else { prior.arguments }))
}

pub(super) async fn destroy(
    session: &Session,
    diags: &mut Diagnostics,
    prior: Model,
    private: Private,
) -> Result<(), Problem> {
    let mut rollout = Rollout::new(session, &prior, prior.releases.clone().unwrap_or_default(), private)?;
    rollout.remove_all_but(diags, &[], &prior.arguments).await
}
