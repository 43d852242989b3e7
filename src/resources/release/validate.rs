//! What can be refused from the configuration alone, with no chart and no cluster.

use tf_provider::value::Value;
use tf_provider::{AttributePath, Diagnostics};

use super::model::{Arguments, Model};
use crate::arguments::{self, Known, ObjectDrift, Operation, UntilKnown, count, is_on};
use crate::problem::{Problem, Report};

pub(super) fn validate(diags: &mut Diagnostics, config: &Model) {
    let given = &config.arguments;
    let checks = [
        arguments::check_release_name("name", &given.name),
        arguments::check_namespace(&given.namespace),
        count("timeout", &given.timeout).map(drop),
        count("max_history", &given.max_history).map(drop),
        count("stale_after", &given.stale_after).map(drop),
        count("set_wo_revision", &given.set_wo_revision).map(drop),
        given.ignored_values().map(drop),
        given.drift.ignored_fields().map(drop),
        given.drift.mode(ObjectDrift::Warn).map(drop),
        given.recreated_kinds().map(drop),
        arguments::postrender(&given.postrender).map(drop),
        Operation::ALL.into_iter().try_for_each(|operation| given.time_limit(operation).map(drop)),
        arguments::parse_helm_version(&given.helm_version).map(drop),
        arguments::label_changes(&given.labels, None).map(drop),
        given.wait_for.parse().map(drop),
        given.objects.transforms("").map(drop),
        given.objects.check_chart(&given.chart),
        check_tests(given),
        check_force(given),
        check_password(given),
    ];
    for check in checks {
        check.until_known().report(diags);
    }
    given.values.validate(diags, &given.write_only);
    if given.disable_crd_hooks == Value::Value(true) {
        let detail = "Helm 3 never runs crd-install hooks. To leave the chart's crds/ alone, set skip_crds.";
        Problem::new("disable_crd_hooks has no effect", detail).at(AttributePath::new("disable_crd_hooks")).warn(diags);
    }
}

fn check_password(given: &Arguments) -> Known<()> {
    if given.repository_password_wo.is_value() && given.chart.repository_password.is_value() {
        let detail = "Set only one of repository_password and repository_password_wo.";
        return Err(Problem::new("Two passwords for the repository", detail).into());
    }
    Ok(())
}

fn check_force(given: &Arguments) -> Known<()> {
    if is_on(&given.force_update)? && is_on(&given.server_side_apply)? {
        let detail = "It replaces objects whole, which server_side_apply = true cannot do. Remove one.";
        return Err(Problem::invalid("force_update", detail).into());
    }
    Ok(())
}

fn check_tests(given: &Arguments) -> Known<()> {
    if is_on(&given.run_tests)? && is_on(&given.disable_webhooks)? {
        return Err(
            Problem::invalid("run_tests", "Tests are hooks, which disable_webhooks turns off. Remove one.").into()
        );
    }
    Ok(())
}
