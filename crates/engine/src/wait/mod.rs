//! Waiting for objects to be ready, finished or gone. Dropping a future stops its wait.

mod explain;
mod follow;
mod kstatus;
mod legacy;
mod readiness;
mod verdict;
mod wait_for;
mod workloads;

use std::collections::BTreeMap;
use std::time::Duration;

use chart::HelmVersion;
use futures::StreamExt;
use tokio::time::{Instant, interval_at, sleep};

use crate::kube::{self, Cluster};
use crate::manifest::{Object, ObjectId};
use follow::Report;
use legacy::Legacy;
use readiness::Readiness;
use verdict::{Goal, Verdict};
pub use wait_for::WaitFor;

/// How often a long wait logs what it is waiting for.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// A wait that did not end well. Its text names the objects, their pods' reasons and the last warnings.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Error {
    /// The time ran out.
    #[error("timed out after {}s waiting for {explanation}", timeout.as_secs_f64().round())]
    TimedOut {
        /// The time allowed.
        timeout: Duration,
        /// What was awaited, and what stood in the way.
        explanation: String,
    },
    /// An object reached a state that it cannot recover from.
    #[error("{0}")]
    Failed(String),
    /// The objects could not be read.
    #[error(transparent)]
    Cluster(#[from] kube::Error),
}

/// Waits until all objects are ready at once, as this version of Helm judges it.
pub(crate) async fn ready(
    cluster: &Cluster,
    objects: &[Object],
    version: HelmVersion,
    wait_for_jobs: bool,
    timeout: Duration,
) -> Result<(), Error> {
    by_rules(cluster, objects, &*readiness::of_helm(version, wait_for_jobs), timeout).await
}

/// Waits until the objects have what the `blocks` ask of them.
pub(crate) async fn as_asked(
    cluster: &Cluster,
    objects: &[Object],
    blocks: &[WaitFor],
    timeout: Duration,
) -> Result<(), Error> {
    by_rules(cluster, objects, &blocks, timeout).await
}

async fn by_rules(
    cluster: &Cluster,
    objects: &[Object],
    rules: &dyn Readiness,
    timeout: Duration,
) -> Result<(), Error> {
    let ids = objects.iter().map(|object| &object.id).filter(|id| rules.applies_to(id));
    until(cluster, ids.collect(), Goal::Ready(rules), timeout).await
}

/// Waits until a hook's Job or Pod has finished. Other kinds are finished once they exist.
pub(crate) async fn hook(cluster: &Cluster, hook: &Object, timeout: Duration) -> Result<(), Error> {
    let runs = matches!((hook.id.group(), hook.id.kind.as_str()), ("batch", "Job") | ("", "Pod"));
    let expires = hook.body["spec"]["ttlSecondsAfterFinished"].is_number();
    until(cluster, runs.then_some(&hook.id).into_iter().collect(), Goal::Finished { expires }, timeout).await
}

/// Waits until the cluster serves what these CustomResourceDefinitions define.
pub(crate) async fn established(cluster: &Cluster, ids: &[ObjectId], timeout: Duration) -> Result<(), Error> {
    until(cluster, ids.iter().collect(), Goal::Ready(&Legacy { wait_for_jobs: false }), timeout).await
}

/// Waits until the objects no longer exist.
pub(crate) async fn deleted(cluster: &Cluster, ids: &[ObjectId], timeout: Duration) -> Result<(), Error> {
    until(cluster, ids.iter().collect(), Goal::Gone, timeout).await
}

async fn until(cluster: &Cluster, ids: Vec<&ObjectId>, goal: Goal<'_>, timeout: Duration) -> Result<(), Error> {
    let mut pending: BTreeMap<_, _> = ids.iter().map(|&id| (id, Report::unseen(id))).collect();
    let mut reports = follow::all(cluster, ids, goal);
    let mut log = interval_at(Instant::now() + LOG_EVERY, LOG_EVERY);
    let mut deadline = std::pin::pin!(sleep(timeout));
    while let Some(first) = pending.values().next() {
        if pending.values().all(|report| matches!(report.verdict, Verdict::Stalled(_))) {
            return Err(Error::Failed(explain::failure(cluster, first, goal).await));
        }
        tokio::select! {
            Some(batch) = reports.next() => for report in batch? {
                match report.verdict {
                    Verdict::Met => pending.remove(report.id),
                    Verdict::Pending(_) | Verdict::Stalled(_) => pending.insert(report.id, report),
                    Verdict::Failed(_) => return Err(Error::Failed(explain::failure(cluster, &report, goal).await)),
                };
            },
            _ = log.tick() => tracing::info!("waiting for {}", explain::summary(pending.values())),
            () = &mut deadline => {
                let explanation = explain::delay(cluster, &pending.into_values().collect::<Vec<_>>(), goal).await;
                return Err(Error::TimedOut { timeout, explanation });
            }
        }
    }
    Ok(())
}
