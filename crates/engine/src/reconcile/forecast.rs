//! What an apply would do to a release. Nothing here changes anything.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use chart::render::{Lookup, LookupError, Options};
use serde_json::Value;

use super::compare::{self, Reason};
use super::effective::write_only_paths;
use super::live::objects_of;
use super::observe::recall;
use super::promise::Trial;
use super::{Baseline, Desired, Live, Memory, PostRendered, Promise, Summary};
use crate::kube;
use crate::objects;
use crate::prepare::{self, Error, Prepared, Session, Warning, blocking};
use crate::records::{Record, Status};

/// How long an install's plan waits for a cluster, which the same apply may be about to create.
const PATIENCE: Duration = Duration::from_secs(10);

/// What an apply would do to a release that exists.
pub enum Forecast {
    /// Make no revision.
    InSync {
        /// The release, with the secrets that are declared now.
        summary: Box<Summary>,
        /// The values depend on objects in the cluster, which the same apply may change first.
        provisional: bool,
    },
    /// Make a revision, unless what is not known yet turns out as it was.
    Revision(Promise),
}

/// Checks a release that does not exist yet.
pub async fn forecast_install(session: &Session, desired: &Desired) -> Result<(Promise, Vec<Warning>), Error> {
    let mut warnings = Vec::new();
    let release = desired.release(1, false);
    let live = tokio::time::timeout(PATIENCE, desired.live_options(session, release.clone())).await;
    if let Ok(Err(error @ Error::Cluster(kube::Error::NotConfigured))) = &live {
        warnings.push(Warning::new("The apply will need a cluster", error));
    }
    let offline = || Options { subchart_notes: desired.spec.subchart_notes, ..Options::offline(release) };
    let options = live.ok().and_then(Result::ok).unwrap_or_else(offline);
    if options.lookup.is_none() && !desired.spec.references.is_empty() {
        return Ok((Promise::default(), warnings));
    }

    // The real key is made, or found in a failed attempt's record, at apply.
    let Some(prepared) = checked(session, desired, &options, &Memory::recovered(None), None, &mut warnings).await?
    else {
        return Ok((Promise::default(), warnings));
    };
    let trial = Trial { session, desired, prepared, options, key: None, before: None };
    Ok((trial.promise(&mut warnings).await?, warnings))
}

/// Compares a release with the revision that `baseline` saw.
pub async fn forecast_upgrade(
    session: &Session,
    desired: &Desired,
    baseline: &Baseline,
) -> Result<(Forecast, Vec<Warning>), Error> {
    let mut warnings = Vec::new();
    let (store, spec) = (session.store()?, &desired.spec);
    let Some(seen) = store.get(&spec.namespace, &spec.name, baseline.revision).await? else {
        return Ok((Forecast::Revision(Promise::default()), warnings));
    };
    let running =
        if baseline.deployed { Some(seen.clone()) } else { store.last_deployed(&spec.namespace, &spec.name).await? };
    let memory = recall(session, baseline.memory.as_ref(), &seen).await?;
    let release = desired.release(baseline.revision + 1, running.is_some());
    let options = desired.value_options(session, release.clone()).await?;
    let kept_from = running.as_ref().unwrap_or(&seen);
    let Some(prepared) = checked(session, desired, &options, &memory, Some(kept_from), &mut warnings).await? else {
        return Ok((Forecast::Revision(Promise::default()), warnings));
    };

    let reason = reason(session, desired, &prepared, baseline, &seen).await?;
    // A write-only value may be another at apply, so only then can it be compared.
    let sends_write_only =
        !desired.retention.write_only && write_only_paths(&prepared.resolved.secrets).next().is_some();
    if reason.is_none() && !sends_write_only {
        let provisional = !spec.references.is_empty() || prepared.resolved.used_lookup || baseline.memory.is_none();
        let live = in_sync(session, seen, memory, &prepared);
        // The record may have been superseded since the refresh; a plan speaks of what the refresh saw.
        let summary = Box::new(Summary { status: Status::Deployed, ..live.summary });
        return Ok((Forecast::InSync { summary, provisional }, warnings));
    }
    if memory.key_is_new && prepared.resolved.used_seed {
        let detail =
            format!("The key of {} is in neither the state nor its records, so they are drawn anew.", spec.name);
        warnings.push(Warning::new("Random values will change", detail));
    }
    let before = match &running {
        Some(running) => objects_of(running).await.ok(),
        None => None,
    };
    let options = desired.live_options(session, release).await?;
    let key = baseline.memory.as_ref().map(|memory| memory.key.as_str());
    let promise = Trial { session, desired, prepared, options, key, before }.promise(&mut warnings).await?;
    Ok((Forecast::Revision(promise), warnings))
}

/// The effective values, linted; `None` while something that they read from the cluster may be missing.
async fn checked(
    session: &Session,
    desired: &Desired,
    options: &Options,
    memory: &Memory,
    live: Option<&Record>,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Arc<Prepared>>, Error> {
    let lookup = Arc::new(NotedLookup { cluster: options.lookup.clone(), used: AtomicBool::new(false) });
    let options = Options { lookup: Some(lookup.clone()), ..options.clone() };
    let prepared = match desired.effective(session, options, memory, live).await {
        Err(error)
            if lookup.used.load(Ordering::Relaxed) || matches!(error, Error::Reference { missing: true, .. }) =>
        {
            let detail = format!("{error}\n\nThe apply reads the cluster again, and fails if this is still so.");
            warnings.push(Warning::new(format!("The values of {} cannot be checked yet", desired.spec.name), detail));
            return Ok(None);
        }
        prepared => prepared?,
    };
    warnings.extend(prepare::advise(Some(desired.chart.clone()), prepared.clone()).await);
    if desired.lint {
        let (chart, values, namespace) = (desired.chart.clone(), prepared.clone(), desired.spec.namespace.clone());
        let faults = blocking(move || {
            chart::render::lint(&chart, &values.resolved.values, &namespace, &|text| values.redactor.redact(text))
        })
        .await;
        if !faults.is_empty() {
            return Err(Error::Lint(faults.join("\n")));
        }
    }
    Ok(Some(prepared))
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

/// Why `live` is not what is desired, if it is not.
pub(super) async fn reason(
    session: &Session,
    desired: &Desired,
    prepared: &Arc<Prepared>,
    baseline: &Baseline,
    live: &Record,
) -> Result<Option<Reason>, Error> {
    let mut reason = compare::reason(desired, &prepared.resolved, baseline, live);
    if let (None, PostRendered::Unknown, Some(postrender)) = (reason, &baseline.postrendered, &desired.spec.postrender)
    {
        // Only its output can tell whether an imported release went through this post-renderer.
        let revision = live.release.revision;
        let options = desired.live_options(session, desired.release(revision, revision > 1)).await?;
        let rendered = prepare::render(desired.chart.clone(), prepared.clone(), options).await?;
        let manifest = postrender.run(&rendered.manifest, &prepared.redactor).await?;
        let differs = objects::parse(&manifest, &desired.spec.namespace)? != objects_of(live).await?;
        reason = (differs && !rendered.influences.volatile).then_some(Reason::PostRenderer);
    }
    match reason {
        Some(reason) => tracing::debug!("{} needs a revision: {reason:?}", desired.spec.name),
        None => tracing::debug!("{} is in sync", desired.spec.name),
    }
    Ok(reason)
}

/// A revision that stays, seen with the secrets that are declared now.
pub(super) fn in_sync(session: &Session, record: Record, memory: Memory, prepared: &Prepared) -> Live {
    Live::new(record, Memory { secrets: prepared.resolved.secrets.clone(), ..memory }, session.cloak)
}
