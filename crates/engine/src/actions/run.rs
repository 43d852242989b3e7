//! What the steps of one action share: its target, its clock and its warnings.

use std::sync::Mutex;
use std::time::Duration;

use futures::future::join_all;
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until};

use super::{Error, Options, Target};
use crate::kube::{self, Cluster, Verb, WriteOptions, Written};
use crate::objects::{ObjectId, Owner};
use crate::{abridged, unpoisoned};

/// How long an interrupted action may take to record that it stopped.
const GRACE: Duration = Duration::from_millis(1700);
/// Lets a wait that ran into the overall timeout say what it was waiting for.
const TIME_TO_EXPLAIN: Duration = Duration::from_secs(3);
const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);
const MOST_WARNINGS: usize = 20;

pub(super) struct Run<'a> {
    pub(super) target: Target<'a>,
    pub(super) options: &'a Options,
    pub(super) cluster: &'a Cluster,
    pub(super) owner: Owner<'a>,
    deadline: Instant,
    warnings: Mutex<Vec<String>>,
}

impl<'a> Run<'a> {
    pub(super) fn new(target: Target<'a>) -> Self {
        let allowed = target.options.overall_timeout.unwrap_or(NO_LIMIT).min(NO_LIMIT);
        Self { deadline: Instant::now() + allowed, ..Self::unhurried(target) }
    }

    /// For undoing a failure, which may have been that the overall timeout ran out.
    pub(super) fn unhurried(target: Target<'a>) -> Self {
        Self {
            target,
            options: target.options,
            cluster: target.store.cluster(),
            owner: Owner { namespace: target.namespace, name: target.name },
            deadline: Instant::now() + NO_LIMIT,
            warnings: Mutex::default(),
        }
    }

    /// How long one wait may take from now.
    pub(super) fn patience(&self) -> Duration {
        let timeout = Some(self.options.timeout).filter(|timeout| !timeout.is_zero()).unwrap_or(NO_LIMIT);
        timeout.min(self.deadline.saturating_duration_since(Instant::now()))
    }

    /// Runs a part of the action that is dropped at once on an interrupt, or when time is up.
    pub(super) async fn interruptible<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        tokio::select! {
            biased;
            () = self.target.cancel.cancelled() => Err(Error::Cancelled),
            outcome = work => outcome,
            () = sleep_until(self.deadline + TIME_TO_EXPLAIN) => {
                Err(Error::TimedOut(self.options.overall_timeout.unwrap_or_default().as_secs()))
            }
        }
    }

    /// Runs a whole action. After an interrupt it goes on briefly, to leave a true record.
    pub(super) async fn with_grace<T>(&self, action: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let expired = async {
            self.target.cancel.cancelled().await;
            sleep(GRACE).await;
        };
        tokio::select! {
            outcome = action => outcome,
            () = expired => Err(Error::Cancelled),
        }
    }

    /// Writes an object as the options ask, and keeps the server's warnings.
    pub(super) async fn write(&self, verb: Verb, id: &ObjectId, body: &Value) -> Result<Written, kube::Error> {
        let ignore_unknown_fields = self.options.disable_openapi_validation;
        let options =
            WriteOptions { ignore_unknown_fields, webhook_timeout: self.patience(), ..WriteOptions::default() };
        let written = self.cluster.write(verb, id, body, options).await?;
        written.warnings.iter().for_each(|warning| self.warn(format!("{id}: {warning}")));
        Ok(written)
    }

    pub(super) fn warn(&self, warning: String) {
        unpoisoned(&self.warnings).push(warning);
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = unpoisoned(&self.warnings).clone();
        warnings.sort();
        warnings.dedup();
        abridged(warnings, MOST_WARNINGS)
    }
}

/// Runs all to their end, so that none is left half done, and returns the first error in their order.
pub(super) async fn together<T, E>(
    work: impl IntoIterator<Item = impl Future<Output = Result<T, E>>>,
) -> Result<Vec<T>, E> {
    join_all(work).await.into_iter().collect()
}
