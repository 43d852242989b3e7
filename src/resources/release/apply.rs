//! Carries out a plan.

use engine::release::{self, Applied, ChosenChart, Expected, Owner, Request};
use engine::storage::Status;
use engine::{Error, Session, Warning};
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::model::{Arguments, Model, Results};
use super::private::{Origin, Private};
use super::read;
use crate::arguments::{ObjectDrift, Operation, import_block, known_or, warn_all};
use crate::problem::Problem;

/// Creates the release, or updates it from `prior`.
///
/// It works from the planned arguments, since `config` holds the changes that `ignore_changes` leaves out.
pub(super) async fn apply(
    session: &Session,
    diags: &mut Diagnostics,
    prior: Option<(&Model, &Private)>,
    planned: Model,
    config: &Model,
) -> Result<(Model, Private), Problem> {
    if planned.is_skipped() {
        return Ok((planned, Private { origin: Origin::Applied, ..Private::default() }));
    }
    let before = prior.map(|(prior, _)| &prior.arguments);
    let mut warnings = Vec::new();
    let chart = session.unless_stopped(planned_chart(session, &planned, config, prior, &mut warnings)).await?;
    let Model { mut arguments, results: planned } = planned;
    let desired = &arguments.desired(session, &config.arguments.write_only, before, &chart)?;
    let options =
        &arguments.options(session, if prior.is_some() { Operation::Update } else { Operation::Create }, before)?;
    let owner = &match prior {
        Some((prior, private)) => Owner::existing(prior.owner_id(private).unwrap_or_else(Owner::random_id)),
        None => Owner::creating(),
    };
    let prior_state = prior.map(|(prior, private)| prior.prior_state(private));
    let expected = Expected {
        no_revision: planned.metadata().revision.is_value(),
        merged_values: planned.merged_values.as_deref_option(),
        has_changes: planned.changes.is_value(),
    };
    let outcome = release::apply(
        session,
        Request { desired, options, owner, prior: prior_state.as_ref(), expected },
        &mut warnings,
    )
    .await;
    if let Ok(applied) = &outcome {
        applied.finish(session, owner, &mut warnings).await;
    }
    warn_all(diags, warnings);
    let applied = outcome.map_err(|error| if prior.is_none() { failed_create(error) } else { error.into() })?;

    let mut actual = results(session, &arguments, &planned, &applied).await?;
    actual.chart_digest = Value::Value(desired.chart.digest().into());
    actual.chart_commit = chart.commit.into();
    if planned.manifest.is_unknown() || planned.resources.is_unknown() {
        read::add_manifests(session, diags, &applied.live, planned.manifest.as_deref_option(), &mut actual).await;
    }
    arguments.chart.version = known_or(arguments.chart.version, actual.metadata().version);
    let results = as_planned(diags, planned, actual, prior.is_none());
    Ok((
        Model { arguments, results },
        Private { release: Some(applied.live.private().clone()), origin: Origin::Applied, commit: None },
    ))
}

/// What the apply brought about.
async fn results(
    session: &Session,
    arguments: &Arguments,
    planned: &Results,
    applied: &Applied,
) -> Result<Results, Problem> {
    let mut results = Results {
        owner_id: Value::Value(applied.owner.clone()),
        value_sources: Value::Value(applied.value_sources.clone()),
        changes: known_or(planned.changes.clone(), Value::Value(applied.changes.clone())),
        ..read::results(&applied.live, None)
    };
    if arguments.object_drift(session)? == ObjectDrift::Warn && !applied.made_revision && planned.drift.is_unknown() {
        results.drift =
            Value::Value(applied.live.object_drift(session, &arguments.drift.ignored_fields()?).await.lines);
    }
    Ok(results)
}

/// The results to store. An update that did not end as planned fails, with what happened in the state. A create cannot:
/// Terraform would taint it, and next destroy the release.
fn as_planned(diags: &mut Diagnostics, planned: Results, actual: Results, is_create: bool) -> Results {
    if planned.manifest.is_value() && actual.manifest.is_value() && planned.manifest != actual.manifest {
        let detail = "The chart read the cluster, and rendered otherwise. The next refresh stores the real manifest.";
        Problem::new("The manifest is not as planned", detail).warn(diags);
    }
    let contradicted = planned.contradicted_by(&actual);
    if contradicted.is_empty() {
        return planned.completed_by(actual);
    }
    let detail = format!("It is deployed, but with another {} than the plan showed.", contradicted.join(" and "));
    let problem = Problem::new("The release is not as planned", detail);
    if is_create {
        problem.warn(diags);
        return planned.completed_by(actual);
    }
    problem.fail(diags);
    actual
}

/// A failed create leaves no state, because Terraform would taint it, and next destroy the release with its volumes.
fn failed_create(error: Error) -> Problem {
    match &error {
        Error::Action { action, message, left_a_revision: true } => {
            let advice = "The release is in the cluster but not in the state, so `terraform destroy` cannot see it yet. \
                To give up on it instead, run `helm uninstall`.";
            Problem::new(format!("Cannot {action}"), format!("{message}\n\n{advice}"))
        }
        Error::NameInUse { namespace, name, status, .. } => {
            let way_out = match status {
                Status::Uninstalled => "Only its history is left: set `replace = true` to install over it.".to_owned(),
                _ => format!(
                    "If this resource was renamed, add a `moved` block. To manage the release here, import it:\n\n{}\n\n\
                     Or set `upgrade_install = true` to upgrade it and take it from its owner, or choose another name.",
                    import_block("helm_release", &format!("{namespace}/{name}"))
                ),
            };
            Problem::new(format!("The release name {name} is in use"), format!("{error}.\n\n{way_out}"))
        }
        _ => error.into(),
    }
}

/// The chart that the plan showed, or an error before anything is changed.
async fn planned_chart(
    session: &Session,
    planned: &Model,
    config: &Model,
    prior: Option<(&Model, &Private)>,
    warnings: &mut Vec<Warning>,
) -> Result<ChosenChart, Problem> {
    let version = planned.results.metadata().version;
    let mut arguments = planned.arguments.clone();
    // The plan fills in an omitted version, which may not be the tag of an `oci://` reference.
    if arguments.chart.version.is_unknown() || (config.arguments.chart.version.is_null() && version.is_value()) {
        arguments.chart.version = Value::Null;
    }
    let mut request = arguments.request(&config.arguments)?;
    let installed = match prior {
        Some((prior, _)) => prior.installed(&arguments),
        None if !version.is_value() && arguments.upgrade_install == Value::Value(true) => {
            let (namespace, name) = arguments.address()?;
            release::installed(session, namespace, name).await?
        }
        None => None,
    };
    if let Value::Value(version) = version {
        request = request.pinned(&version);
    }
    // The installed commit may be gone from a branch that still holds the same chart.
    request.commit = match prior {
        Some((prior, private)) if prior.results.chart_commit == planned.results.chart_commit => {
            private.commit_for(&prior.arguments.chart, &arguments.chart)
        }
        _ => planned.results.chart_commit.clone().unwrap_or_default(),
    };
    let chart = release::choose_chart(session, &request, installed.as_ref(), warnings).await?;
    if planned.results.chart_digest.as_ref_option().is_some_and(|digest| digest != chart.chart.digest()) {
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
    if prior.is_skipped() {
        return Ok(());
    }
    let options = prior.arguments.options(session, Operation::Delete, None)?;
    let owner = prior.owner_id(private);
    let mut warnings = Vec::new();
    let address = prior.arguments.address()?;
    let outcome =
        release::uninstall(session, address, &options, owner.as_deref(), private.release.as_ref(), &mut warnings).await;
    warn_all(diags, warnings);
    Ok(outcome?)
}
