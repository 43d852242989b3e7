//! What the steps of one operation share: its release, its options, its clock and its warnings.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use chart::HelmVersion;
use futures::future::join_all;
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::{AttemptError, Options};
use crate::kube::{self, Cluster, Verb, WriteOptions, Written};
use crate::manifest::{ObjectId, ReleaseRef};
use crate::storage::{Entry, Record, Store};
use crate::{Error, Session, abridged, storage, unpoisoned};

/// How long an interrupted action may take to record that it stopped.
const GRACE: Duration = Duration::from_millis(1700);
/// Lets a wait that ran into the overall timeout say what it was waiting for.
const TIME_TO_EXPLAIN: Duration = Duration::from_secs(3);
const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);
const MOST_WARNINGS: usize = 20;

/// Clones share their warnings.
#[derive(Clone)]
pub(super) struct Run<'a> {
    pub(super) release: ReleaseRef<'a>,
    pub(super) options: &'a Options,
    pub(super) store: &'a Store,
    pub(super) cluster: &'a Cluster,
    /// Stops the operation within two seconds.
    pub(super) cancel: &'a CancellationToken,
    /// Whose waits it follows.
    pub(super) helm_version: HelmVersion,
    /// How the objects of hooks and of `crds/` are created.
    pub(super) create_verb: Verb,
    deadline: Instant,
    warnings: Arc<Mutex<Vec<String>>>,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        session: &'a Session,
        namespace: &'a str,
        name: &'a str,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let store = session.store()?;
        Ok(Self {
            release: ReleaseRef { namespace, name },
            options,
            store,
            cluster: store.cluster(),
            cancel: &session.stop,
            helm_version: HelmVersion::V3,
            create_verb: Verb::Create,
            deadline: Instant::now() + options.overall_timeout.unwrap_or(NO_LIMIT).min(NO_LIMIT),
            warnings: Arc::default(),
        })
    }

    /// The same, acting as this version of Helm does on a release that is applied that way.
    pub(super) fn as_helm(&self, helm_version: HelmVersion, is_server_side: bool) -> Self {
        let applies = is_server_side && helm_version.behavior().applies_server_side;
        Self { helm_version, create_verb: if applies { Verb::Apply } else { Verb::Create }, ..self.clone() }
    }

    /// The same, acting as this revision was made.
    pub(super) fn following(&self, record: &Record) -> Self {
        self.as_helm(record.helm_version(), record.release.is_server_side())
    }

    /// For undoing a failure, which may have been that the overall timeout ran out.
    pub(super) fn without_deadline(&self) -> Self {
        Self { deadline: Instant::now() + NO_LIMIT, ..self.clone() }
    }

    /// The release's revisions as they are now.
    pub(super) async fn entries(&self) -> Result<Vec<Entry>, AttemptError> {
        Ok(self.store.entries(self.release.namespace, self.release.name).await?)
    }

    /// The same, provided that `revision` is still the last. Helm's rollback and uninstall ignore the lock.
    pub(super) async fn ensure_last(&self, revision: u32) -> Result<Vec<Entry>, AttemptError> {
        let entries = self.entries().await?;
        match entries.last().map(|entry| entry.revision) {
            Some(last) if last == revision => Ok(entries),
            Some(last) if last > revision => Err(AttemptError::Overtaken(last)),
            _ => Err(storage::Error::Vanished(revision).into()),
        }
    }

    /// How long one wait may take from now.
    pub(super) fn timeout(&self) -> Duration {
        let timeout = Some(self.options.timeout).filter(|timeout| !timeout.is_zero()).unwrap_or(NO_LIMIT);
        timeout.min(self.deadline.saturating_duration_since(Instant::now()))
    }

    /// Runs a part of the action that is dropped at once on an interrupt, or when time is up.
    pub(super) async fn interruptible<T>(
        &self,
        work: impl Future<Output = Result<T, AttemptError>>,
    ) -> Result<T, AttemptError> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(AttemptError::Cancelled),
            outcome = work => outcome,
            () = sleep_until(self.deadline + TIME_TO_EXPLAIN) => {
                Err(AttemptError::TimedOut(self.options.overall_timeout.unwrap_or_default().as_secs()))
            }
        }
    }

    /// Runs a whole action. After an interrupt it goes on briefly, to leave a true record.
    pub(super) async fn with_grace<T>(
        &self,
        action: impl Future<Output = Result<T, AttemptError>>,
    ) -> Result<T, AttemptError> {
        let expired = async {
            self.cancel.cancelled().await;
            sleep(GRACE).await;
        };
        tokio::select! {
            outcome = action => outcome,
            () = expired => Err(AttemptError::Cancelled),
        }
    }

    /// Writes an object as the options ask, and keeps the server's warnings.
    pub(super) async fn write(&self, verb: Verb, id: &ObjectId, body: &Value) -> Result<Written, kube::Error> {
        let ignore_unknown_fields = self.options.disable_openapi_validation;
        let options =
            WriteOptions { ignore_unknown_fields, webhook_timeout: self.timeout(), ..WriteOptions::default() };
        let written = self.cluster.write(verb, id, body, options).await?;
        written.warnings.iter().for_each(|warning| self.warn(format!("{id}: {warning}")));
        Ok(written)
    }

    /// Asks whether the server would accept a write. It does not wait for a webhook that is down.
    pub(super) async fn dry_run(&self, verb: Verb, id: &ObjectId, body: &Value) -> Result<Written, kube::Error> {
        let ignore_unknown_fields = self.options.disable_openapi_validation;
        let options = WriteOptions { ignore_unknown_fields, dry_run: true, ..WriteOptions::default() };
        self.cluster.write(verb, id, body, options).await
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
