//! Refreshes a release's state from the cluster.

use engine::Session;
use engine::release::{self, Accounted, Live};
use engine::storage::Status;
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::metadata::Metadata;
use super::model::{Model, Results};
use super::private::{Origin, Private};
use super::takeover;
use crate::arguments::{ObjectDrift, Operation, WriteOnlyArguments};
use crate::problem::Problem;

/// `None` only where the cluster says that the release is not there.
///
/// With `keeps_metadata`, the texts that hashicorp/helm wrote into `metadata` stay until the first update.
pub(super) async fn read(
    session: &Session,
    diags: &mut Diagnostics,
    state: Model,
    private: Private,
    keeps_metadata: bool,
) -> Result<Option<(Model, Private)>, Problem> {
    if state.is_skipped() || !session.is_settled() {
        return Ok(Some((state, private)));
    }
    let Some(limit) = state.arguments.time_limit(Operation::Read)? else {
        return refresh(session, diags, state, private, keeps_metadata).await;
    };
    tokio::time::timeout(limit, refresh(session, diags, state, private, keeps_metadata)).await.unwrap_or_else(|_| {
        Err(Problem::new("Cannot read the release", format!("The refresh took longer than timeouts.read ({limit:?}).")))
    })
}

async fn refresh(
    session: &Session,
    diags: &mut Diagnostics,
    state: Model,
    private: Private,
    keeps_metadata: bool,
) -> Result<Option<(Model, Private)>, Problem> {
    let address @ (_, name) = state.arguments.address()?;
    let private = takeover::private_for(&state, private);
    let before = state.results.metadata();
    let written = state.arguments.values.unmarked();
    let inputs = || written.inputs(&WriteOnlyArguments::default()).unwrap_or_default();
    // Until we have applied it, nothing says which of a release's values are write-only.
    let accounted = (private.origin != Origin::Applied).then(|| Accounted {
        inputs: inputs(),
        shown: serde_json::from_str(before.values.as_deref_option().unwrap_or_default()).unwrap_or_default(),
    });
    let Some(live) = release::observe(session, address, Some(&state.prior_state(&private)), accounted.as_ref()).await?
    else {
        return Ok(None);
    };
    let is_kept = keeps_metadata && private.origin == Origin::TakenOver;
    let kept = if is_kept { takeover::as_shown(&live, &before) } else { None };
    if private.release.is_none() && accounted.is_some_and(|accounted| live.newly_cloaks(&accounted.shown)) {
        let (summary, when) = match kept {
            Some(_) => ("More of metadata.values will be cloaked", "will, from its next update on, hide"),
            None => ("More of metadata.values is cloaked", "now hides"),
        };
        let detail = format!(
            "metadata.values of {name} {when} each text that is not plainly no secret. Where you need them, read \
             merged_values, which is sensitive, or set cloak = \"declared\" in the provider."
        );
        Problem::new(summary, detail).warn(diags);
    }

    let summary = &live.summary;
    let request = state.arguments.chart.request()?;
    let same_version = before.version.as_ref_option() == Some(&summary.version);
    let known_digest = if same_version { state.results.chart_digest.clone().as_option() } else { None };
    let same_revision = before.revision == Value::Value(summary.revision.into());
    let mut results = results(&live, live.chart_digest(session, &request, known_digest, same_revision).await);
    if let Some(metadata) = kept {
        results.metadata = metadata.into();
    }
    if results.chart_digest == state.results.chart_digest {
        results.chart_commit = state.results.chart_commit.clone();
    }
    results.value_sources = match &state.results.value_sources {
        Value::Null => Value::Value(live.value_sources(inputs()).await),
        stored => stored.clone(),
    };
    results.owner_id = Value::Value(match state.owner_id(&private) {
        Some(id) => id,
        None => release::owner(session, address).await?,
    });
    let mode = state.arguments.object_drift(session)?;
    if mode != ObjectDrift::Off {
        let drift = live.object_drift(session, &state.arguments.drift.ignored_fields()?).await;
        mode.report(diags, address, &drift);
        results.drift = Value::Value(drift.lines);
    }
    let planned = if same_revision { state.results.manifest.as_deref_option() } else { None };
    add_manifests(session, diags, &live, planned, &mut results).await;

    // A write-only password does not reach a refresh.
    let can_log_in = request.access.username.is_empty() || !request.access.password.is_empty();
    let commit = if can_log_in { session.sources.commit_of(&request).await } else { None };
    let private = Private { release: Some(live.private().clone()), commit, ..private };
    let mut arguments = state.arguments.clone();
    // `version` follows the release, as in hashicorp/helm. A range stays as written for as long as it holds.
    if !same_version && (arguments.chart.version == before.version || !request.accepts(&summary.version)) {
        arguments.chart.version = results.metadata().version;
    }
    if private.may_have_drifted() && summary.status == Status::Deployed {
        let ignored = arguments.ignored_values()?;
        let mut drift = live.value_drift(inputs()).await;
        drift.retain(|drift| !ignored.iter().any(|ignored| drift.path.starts_with(ignored)));
        arguments.values = written.marked(&drift, summary.revision);
    }
    Ok(Some((Model { arguments, results }, private)))
}

/// What a release's record says, with no owner, sources, changes, drift or manifests.
pub(super) fn results(live: &Live, chart_digest: Option<String>) -> Results {
    let summary = &live.summary;
    Results {
        id: Value::Value(summary.name.clone()),
        owner_id: Value::Null,
        status: Value::Value(summary.status.to_string()),
        metadata: Metadata::of(summary).into(),
        merged_values: Value::Value(summary.view.merged_values.clone()),
        values_hash: Value::Value(summary.view.hash.clone()),
        value_sources: Value::Null,
        chart_digest: chart_digest.into(),
        chart_commit: Value::Null,
        changes: Value::Value(Vec::new()),
        drift: Value::Value(Vec::new()),
        manifest: Value::Null,
        resources: Value::Null,
    }
}

/// Fills in the results of `experiments.manifest`. `planned` is this revision's manifest as its plan showed it. What
/// cannot be read is a warning.
pub(super) async fn add_manifests(
    session: &Session,
    diags: &mut Diagnostics,
    live: &Live,
    planned: Option<&str>,
    results: &mut Results,
) {
    if !session.keep_manifests {
        return;
    }
    let (manifest, resources) = tokio::join!(live.manifest_json(planned), live.resources_json(session));
    let mut warn = |error| Problem::new("Cannot fill in manifest and resources", error).warn(diags);
    results.manifest = manifest.map_err(&mut warn).ok().into();
    results.resources = resources.map_err(&mut warn).ok().into();
}
