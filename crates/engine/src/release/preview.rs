//! What an apply would do to a release. Nothing here changes anything.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use chart::render::{Lookup, LookupError, Options};
use chart::values::Interpret;
use serde_json::Value;
use tokio::time::Instant;

use super::outputs::{Existing, NextRevision};
use super::plan::{Action, Operation, plan};
use super::retention::write_only_paths;
use super::state::{Change, Goal, State, classify};
use super::{Desired, Live, PlannedOutputs, PriorState, PrivateState, Summary, ValueSources, awaited, compare};
use crate::render::{Transform, Values};
use crate::storage::{History, Record, Status};
use crate::{Error, Session, Warning, blocking, kube};

/// How long an install's plan waits for a cluster, which the same apply may be about to create.
const CLUSTER_TIMEOUT: Duration = Duration::from_secs(10);

/// What an apply would do to a release that exists.
pub enum Preview {
    /// Make no revision.
    InSync {
        /// The release, with the secrets that are declared now.
        summary: Box<Summary>,
        /// The layer that sets each value.
        value_sources: ValueSources,
        /// That rests on objects or files which the same apply may change first.
        provisional: bool,
    },
    /// Make a revision, unless what is not known yet turns out as it was.
    Revision(PlannedOutputs),
}

/// Checks a release that does not exist yet.
pub async fn preview_install(
    session: &Session,
    desired: &Desired,
    switches: Option<&super::Options>,
    warnings: &mut Vec<Warning>,
) -> Result<PlannedOutputs, Error> {
    let release = desired.release(1, false, None);
    let live =
        tokio::time::timeout(CLUSTER_TIMEOUT, desired.live_options(session, release.clone(), Instant::now())).await;
    if let Ok(Err(error @ Error::Cluster(kube::Error::NotConfigured))) = &live {
        warnings.push(Warning::new("The apply will need a cluster", error));
    }
    let offline = || desired.spec.options(Options::offline(release));
    let options = live.ok().and_then(Result::ok).unwrap_or_else(offline);
    if options.lookup.is_none() && !desired.spec.references.is_empty() {
        return Ok(PlannedOutputs::default());
    }
    // The real key is made, or found in a failed attempt's record, at apply.
    let private = PrivateState::recall(None, None, None);
    let Some(values) = checked(session, desired, &options, &private, None, warnings).await? else {
        return Ok(PlannedOutputs::default());
    };
    let values = desired.probed(session, &values, &private, None).await;
    NextRevision { session, desired, values, options, switches, key: None, existing: None }.outputs(warnings).await
}

/// Compares a release with the revision that `prior` saw. `switches` are absent while one of them is unknown.
pub async fn preview_upgrade(
    session: &Session,
    desired: &Desired,
    switches: Option<&super::Options>,
    prior: &PriorState,
    warnings: &mut Vec<Warning>,
) -> Result<Preview, Error> {
    let (store, spec) = (session.store()?, &desired.spec);
    // A refresh has read the APIs along with the record. Terraform's second plan has none before it.
    let refreshed_at = store.refreshed_at(&spec.namespace, &spec.name);
    let read_at = refreshed_at.unwrap_or_else(Instant::now);
    let reading = store.get(&spec.namespace, &spec.name, prior.revision);
    let seen = if refreshed_at.is_some() { reading.await? } else { store.cluster().discovering(reading).await? };
    let Some(seen) = seen else {
        let is_there = store.last(&spec.namespace, &spec.name).await?.is_some();
        return Err(if is_there { Change::Upgraded } else { Change::Uninstalled }.refusal(&spec.name));
    };
    // Terraform plans again before it applies, and both plans must speak of what the refresh saw.
    let history = History::until(store, seen.clone(), prior.status).await?;
    let goal =
        Goal::Deployed { prior: Some(prior), claim: None, chart: &desired.chart.metadata().name, difference: None };
    let state = classify(&history, goal);
    let action = plan(state, Operation::Deploy, &super::Options::default()).action;
    if let Action::RefusePlan(change) = action {
        return Err(change.refusal(&spec.name));
    }
    let private = PrivateState::of(prior.private.as_ref(), &history);
    let release = desired.next_release(&history, action != Action::Install);
    let options = desired.value_options(session, release.clone()).await?;
    let live = history.deployed.as_ref().unwrap_or(&seen);
    // Expressions may use the subcharts, which a record's copy of the chart lacks.
    let in_doubt =
        desired.unavailable.clone().filter(|_| state == State::InSync && spec.inputs.interpret != Interpret::Off);
    let in_doubt = in_doubt.map(|cause| Error::ChartUnavailable { cause, is_needed: false });
    let values = match checked(session, desired, &options, &private, Some(live), warnings).await {
        Ok(Some(values)) => values,
        Ok(None) => return Ok(Preview::Revision(PlannedOutputs::default())),
        Err(error) => return Err(in_doubt.unwrap_or(error)),
    };
    let resolved = &values.resolved;
    // A write-only value may be another at apply, so only then can it be compared.
    let sends_write_only = !desired.retention.write_only && write_only_paths(&resolved.secrets).next().is_some();
    if state == State::InSync
        && !sends_write_only
        && compare::difference(session, desired, &values, Some(prior), &private, &seen).await?.is_none()
    {
        tracing::debug!("{}/{} is in sync", spec.namespace, spec.name);
        awaited::check(switches.map_or(&[], |switches| &switches.wait_for), &seen).await?;
        let reads_more =
            !spec.references.is_empty() || resolved.used_lookup || !spec.transforms.iter().all(Transform::is_pure);
        let live = Live::new(seen, private.with_secrets(&resolved.secrets), session.cloak);
        let kept = Some(&live.record().release.config);
        let value_sources = desired.retention.value_sources(resolved, &live.summary.view.cloaked, kept);
        let summary = Box::new(Summary { status: Status::Deployed, ..live.summary });
        return Ok(Preview::InSync { summary, value_sources, provisional: reads_more || prior.private.is_none() });
    }
    in_doubt.map_or_else(|| desired.ensure_chart(), Err)?;
    if private.key_is_new && resolved.used_seed {
        let detail =
            format!("The key of {} is in neither the state nor its records, so they are drawn anew.", spec.name);
        warnings.push(Warning::new("Random values will change", detail));
    }
    let options = desired.live_options(session, release, read_at).await?;
    let values = desired.probed(session, &values, &private, Some(live)).await;
    let key = prior.private.is_some().then_some(private.key.as_str());
    let existing = Some(Existing { history: &history, private: &private, live });
    let next = NextRevision { session, desired, values, options, switches, key, existing };
    Ok(Preview::Revision(Box::pin(next.outputs(warnings)).await?))
}

/// The effective values, linted; `None` while something that they read from the cluster may be missing.
async fn checked(
    session: &Session,
    desired: &Desired,
    options: &Options,
    private: &PrivateState,
    live: Option<&Record>,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Arc<Values>>, Error> {
    let lookup = Arc::new(NotedLookup { cluster: options.lookup.clone(), used: AtomicBool::new(false) });
    let options = Options { lookup: Some(lookup.clone()), ..options.clone() };
    let values = match desired.values(session, options, private, live).await {
        Err(error)
            if lookup.used.load(Ordering::Relaxed) || matches!(error, Error::Reference { missing: true, .. }) =>
        {
            let detail = format!("{error}\n\nThe apply reads the cluster again, and fails if this is still so.");
            warnings.push(Warning::new(format!("The values of {} cannot be checked yet", desired.spec.name), detail));
            return Ok(None);
        }
        values => values?,
    };
    if desired.unavailable.is_some() {
        return Ok(Some(values));
    }
    warnings.extend(values.advice(Some(desired.chart.clone())).await);
    if desired.lint {
        let values = desired.probed(session, &values, private, live).await;
        let (chart, namespace) = (desired.chart.clone(), desired.spec.namespace.clone());
        let skips_schema = desired.spec.skip_schema_validation;
        let faults = blocking(move || {
            let resolved = &values.resolved;
            chart::render::lint(&chart, &resolved.values, &namespace, resolved.helm_version, skips_schema, &|text| {
                values.redactor.redact(text)
            })
        })
        .await;
        if !faults.is_empty() {
            return Err(Error::Lint(faults.join("\n")));
        }
    }
    Ok(Some(values))
}

/// Notes whether an expression read the cluster, which a failed evaluation does not tell.
struct NotedLookup {
    cluster: Option<Arc<dyn Lookup>>,
    used: AtomicBool,
}

impl Lookup for NotedLookup {
    fn lookup(&self, api_version: &str, kind: &str, namespace: &str, name: &str) -> Result<Option<Value>, LookupError> {
        self.used.store(true, Ordering::Relaxed);
        self.cluster.as_ref().map_or(Ok(None), |cluster| cluster.lookup(api_version, kind, namespace, name))
    }
}
