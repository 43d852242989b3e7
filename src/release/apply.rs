//! Carries out a plan.

use std::sync::Arc;

use chart::model::Chart;
use engine::prepare::{Error, Session};
use engine::reconcile::{self, Converged};
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::intent::ObjectDrift;
use super::model::{Model, Results};
use super::private::{Origin, Private};
use super::read;
use crate::arguments::{Operation, known_or, warn_all};
use crate::plugin::Problem;

/// Creates the release, or updates it from `prior`.
pub(super) async fn apply(
    session: &Session,
    diags: &mut Diagnostics,
    prior: Option<(&Model, &Private)>,
    planned: Model,
    config: &Model,
) -> Result<(Model, Private), Problem> {
    let Model { mut arguments, results: promised } = planned.clone();
    if planned.is_skipped() {
        return Ok((planned, Private { memory: None, origin: Origin::Applied }));
    }
    // State may hold an equivalent form of an argument; what counts is the configuration.
    let given = config.arguments.for_state();
    let chart = session.unless_stopped(planned_chart(session, &planned, config, prior.map(|(prior, _)| prior))).await?;
    let desired = given.desired(&config.arguments.write_only, prior.map(|(prior, _)| &prior.arguments), chart)?;
    let options = given.options(if prior.is_some() { Operation::Update } else { Operation::Create })?;
    let baseline = prior.map(|(prior, private)| prior.baseline(private));

    let outcome = match &baseline {
        Some(baseline) if promised.metadata().revision.is_value() => {
            session.unless_stopped(reconcile::stay(session, &desired, baseline)).await
        }
        baseline => reconcile::converge(session, &desired, &options, baseline.as_ref()).await,
    };
    let converged = outcome.map_err(|error| if prior.is_none() { failed_install(error) } else { error.into() })?;
    let changes = match prior {
        Some((prior, _)) if !converged.made_revision => prior.results.changes.clone(),
        _ if promised.changes.is_unknown() => Value::Value(converged.changes().await),
        _ => promised.changes.clone(),
    };
    let Converged { live, made_revision, warnings, .. } = converged;
    warn_all(diags, warnings);

    let mut actual = Results { changes, ..read::results(&live, Some(desired.chart.digest().into())) };
    match given.object_drift()? {
        ObjectDrift::Correct if !made_revision => {
            live.restore_objects(session, &options, &given.ignored_fields()?).await?
        }
        ObjectDrift::Warn if !made_revision && promised.drift.is_unknown() => {
            actual.drift = Value::Value(live.object_drift(session, &given.ignored_fields()?).await.lines);
        }
        _ => {}
    }
    if promised.manifest.is_unknown() || promised.resources.is_unknown() {
        read::add_manifests(session, diags, &live, &mut actual).await;
    }

    arguments.chart.version = known_or(arguments.chart.version, actual.metadata().version);
    let private = Private { memory: Some(live.into_memory()), origin: Origin::Applied };
    Ok((Model { arguments, results: Results::completed_by(promised, actual) }, private))
}

/// A failed create leaves no state, because Terraform would taint it, and next destroy the release with its volumes.
fn failed_install(error: Error) -> Problem {
    match error {
        Error::Action { action, message, left_a_revision: true } => {
            let advice = "The release is in the cluster but not in the state, so `terraform destroy` cannot see it yet. \
                To give up on it instead, run `helm uninstall`.";
            Problem::new(format!("Cannot {action}"), format!("{message}\n\n{advice}"))
        }
        error => error.into(),
    }
}

/// The chart that the plan showed, or an error before anything is changed.
async fn planned_chart(
    session: &Session,
    planned: &Model,
    config: &Model,
    prior: Option<&Model>,
) -> Result<Arc<Chart>, Problem> {
    let request = config.arguments.chart.request()?;
    let chart = match planned.results.metadata().version {
        Value::Value(version) => reconcile::choose_chart(session, &request.pinned(&version), None).await?,
        _ => {
            let installed = match prior {
                Some(prior) => prior.installed(&planned.arguments),
                None if planned.arguments.upgrade_install == Value::Value(true) => {
                    let (namespace, name) = planned.arguments.address()?;
                    reconcile::installed(session, namespace, name).await?
                }
                None => None,
            };
            reconcile::choose_chart(session, &request, installed.as_ref()).await?
        }
    };
    if planned.results.chart_digest.as_ref_option().is_some_and(|digest| digest != chart.digest()) {
        let detail = "The chart's files are no longer those that the plan showed. Nothing was changed; plan again.";
        return Err(Problem::new("The chart changed after the plan", detail));
    }
    Ok(chart)
}

pub(super) async fn destroy(
    session: &Session,
    diags: &mut Diagnostics,
    prior: &Model,
    private: &Private,
) -> Result<(), Problem> {
    if !prior.is_skipped() {
        let (namespace, name) = prior.arguments.address()?;
        let options = prior.arguments.options(Operation::Delete)?;
        warn_all(diags, reconcile::uninstall(session, namespace, name, &options, private.memory.as_ref()).await?);
    }
    Ok(())
}
