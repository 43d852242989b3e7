//! Refreshes a release's state from the cluster.

use engine::prepare::Session;
use engine::reconcile::{self, Accounted, Live};
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::intent::ObjectDrift;
use super::metadata::Metadata;
use super::model::{Model, Results};
use super::private::{Origin, Private};
use crate::arguments::{Operation, WriteOnlyArguments};
use crate::plugin::Problem;

/// The most lines of drift that a warning repeats; the attribute has them all.
const DRIFT_LINES_SHOWN: usize = 20;

/// `None` only where the cluster says that the release is not there.
pub(super) async fn read(
    session: &Session,
    diags: &mut Diagnostics,
    state: Model,
    private: Private,
) -> Result<Option<(Model, Private)>, Problem> {
    if state.is_skipped() || !session.is_settled() {
        return Ok(Some((state, private)));
    }
    let Some(limit) = state.arguments.time_limit(Operation::Read)? else {
        return refresh(session, diags, state, private).await;
    };
    tokio::time::timeout(limit, refresh(session, diags, state, private)).await.unwrap_or_else(|_| {
        Err(Problem::new("Cannot read the release", format!("The refresh took longer than timeouts.read ({limit:?}).")))
    })
}

async fn refresh(
    session: &Session,
    diags: &mut Diagnostics,
    Model { mut arguments, results: prior }: Model,
    private: Private,
) -> Result<Option<(Model, Private)>, Problem> {
    let (namespace, name) = arguments.address()?;
    let shown_before = prior.metadata().values.unwrap_or_default();
    // Until we have applied it, nothing says which of a release's values are write-only.
    let accounted = (private.origin != Origin::Applied).then(|| Accounted {
        inputs: arguments.values.inputs(&WriteOnlyArguments::default()).unwrap_or_default(),
        shown: serde_json::from_str(&shown_before).unwrap_or_default(),
    });
    let Some(live) = reconcile::observe(session, namespace, name, private.memory.as_ref(), accounted.as_ref()).await?
    else {
        return Ok(None);
    };
    if private.memory.is_none() && accounted.is_some_and(|accounted| live.newly_cloaks(&accounted.shown)) {
        let detail = format!(
            "metadata.values of {name} now hides values that look like credentials. Where you need them, read \
             merged_values, which is sensitive, or set cloak = \"declared\" in the provider."
        );
        Problem::new("More of metadata.values is cloaked", detail).warn(diags);
    }

    let before = prior.metadata();
    let same_version = before.version.as_ref_option() == Some(&live.summary.version);
    let known_digest = prior.chart_digest.as_option().filter(|_| same_version);
    let same_revision = before.revision == Value::Value(live.summary.revision.into());
    let digest = live.chart_digest(session, &arguments.chart.request()?, known_digest, same_revision).await;
    let mut results = results(&live, digest);
    results.changes = prior.changes.or(results.changes);
    if arguments.object_drift()? != ObjectDrift::Off {
        let drift = live.object_drift(session, &arguments.ignored_fields()?).await;
        warn_of_drift(diags, name, arguments.object_drift()?, &drift);
        results.drift = Value::Value(drift.lines);
    }
    add_manifests(session, diags, &live, &mut results).await;

    // An exact or omitted `version` follows the release, as in hashicorp/helm. A range stays as written.
    if !same_version && arguments.chart.version == before.version {
        arguments.chart.version = results.metadata().version;
    }
    Ok(Some((Model { arguments, results }, Private { memory: Some(live.into_memory()), ..private })))
}

/// What a release's record says, with no changes, no drift and no manifests.
pub(super) fn results(live: &Live, chart_digest: Option<String>) -> Results {
    let summary = &live.summary;
    Results {
        id: Value::Value(summary.name.clone()),
        status: Value::Value(summary.status.to_string()),
        metadata: Metadata::of(summary).into(),
        merged_values: Value::Value(summary.view.merged_values.clone()),
        values_hash: Value::Value(summary.view.hash.clone()),
        chart_digest: chart_digest.into(),
        changes: Value::Value(Vec::new()),
        drift: Value::Value(Vec::new()),
        manifest: Value::Null,
        resources: Value::Null,
    }
}

/// Fills in the results of `experiments.manifest`. What cannot be read is a warning.
pub(super) async fn add_manifests(session: &Session, diags: &mut Diagnostics, live: &Live, results: &mut Results) {
    if !session.keep_manifests {
        return;
    }
    match tokio::try_join!(live.manifest_json(), live.resources_json(session)) {
        Ok((manifest, resources)) => (results.manifest, results.resources) = (manifest.into(), resources.into()),
        Err(error) => Problem::new("Cannot fill in manifest and resources", error).warn(diags),
    }
}

fn warn_of_drift(diags: &mut Diagnostics, name: &str, mode: ObjectDrift, drift: &engine::diff::Drift) {
    if !drift.unreadable.is_empty() {
        Problem::new(format!("Cannot check all objects of {name} for drift"), drift.unreadable.join("\n")).warn(diags);
    }
    if !drift.lines.is_empty() && mode == ObjectDrift::Warn {
        let advice =
            "Set object_drift = \"correct\" to restore them, or list in ignore_fields what something else owns.";
        let detail = format!("{}\n\n{advice}", engine::abridged(&drift.lines, DRIFT_LINES_SHOWN).join("\n"));
        Problem::new(format!("Objects of {name} were changed outside Terraform"), detail).warn(diags);
    }
}
