//! Finding and changing the revisions of a release, reading no more of them than the question needs.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use super::shelf::Shelf;
use super::{Driver, Entry, Error, Mark, Pulse, Record, Status};
use crate::kube::{Cluster, Verb};
use crate::unpoisoned;

/// The most whole records that are fetched in the hope of finding the last one in a single request.
const FEW: usize = 3;
const MOST_TRIES: usize = 3;

type Change<'a> = dyn Fn(&Record) -> Result<Option<Record>, Error> + Sync + 'a;

/// The records of all releases in one cluster. Clones share them.
#[derive(Clone)]
pub struct Store {
    pub(super) shelf: Arc<Shelf>,
    /// What `last` last found for each namespace and name.
    recent: Arc<Mutex<HashMap<(String, String), Record>>>,
}

impl Store {
    /// Makes no request.
    pub fn new(cluster: Cluster, driver: Driver) -> Self {
        Self { shelf: Arc::new(Shelf::new(cluster, driver)), recent: Arc::default() }
    }

    /// The cluster that the releases run in.
    pub fn cluster(&self) -> &Cluster {
        &self.shelf.cluster
    }

    pub(crate) fn driver(&self) -> Driver {
        self.shelf.driver
    }

    /// The newest revision, whatever its status; `None` only if the cluster says that there is none.
    pub async fn last(&self, namespace: &str, name: &str) -> Result<Option<Record>, Error> {
        let candidates = self.shelf.unsuperseded(namespace, name, FEW).await?;
        let entries = candidates.into_iter().filter_map(|object| Some((Entry::of(&object)?, object)));
        let last = match entries.max_by_key(|(entry, _)| entry.revision) {
            Some((entry, object)) if entry.status == Status::Deployed => Some(Record::read(object)?),
            _ => self.newest(namespace, name, |history| history.last()).await?,
        };
        self.forget(namespace, name);
        unpoisoned(&self.recent).extend(last.clone().map(|record| ((namespace.into(), name.into()), record)));
        Ok(last)
    }

    /// One revision, without a request if [`last`](Self::last) has just found it.
    pub async fn get(&self, namespace: &str, name: &str, revision: u32) -> Result<Option<Record>, Error> {
        let recent = unpoisoned(&self.recent).get(&(namespace.into(), name.into())).cloned();
        match recent.filter(|record| record.release.revision == revision) {
            Some(record) => Ok(Some(record)),
            None => self.fetch(namespace, name, revision).await,
        }
    }

    /// The newest revision that was deployed, unless the release has been uninstalled since.
    pub async fn last_deployed(&self, namespace: &str, name: &str) -> Result<Option<Record>, Error> {
        self.newest(namespace, name, Entry::last_deployed).await
    }

    /// The mark of the newest revision that still has one.
    pub async fn last_mark(&self, namespace: &str, name: &str) -> Result<Option<Mark>, Error> {
        let marked = self.newest(namespace, name, |history| history.iter().rfind(|entry| entry.marked)).await?;
        Ok(marked.and_then(|record| record.mark))
    }

    async fn newest(
        &self,
        namespace: &str,
        name: &str,
        pick: fn(&[Entry]) -> Option<&Entry>,
    ) -> Result<Option<Record>, Error> {
        let mut revision = 0;
        for _ in 0..MOST_TRIES {
            let history = self.history(namespace, name).await?;
            let Some(entry) = pick(&history) else { return Ok(None) };
            revision = entry.revision;
            // A record that was pruned just now does not mean that the release is gone.
            if let Some(record) = self.fetch(namespace, name, revision).await? {
                return Ok(Some(record));
            }
        }
        Err(Error::Vanished(revision))
    }

    /// Every revision, oldest first, from metadata alone.
    pub(crate) async fn history(&self, namespace: &str, name: &str) -> Result<Vec<Entry>, Error> {
        let mut history: Vec<_> = self.shelf.list(namespace, name).await?.iter().filter_map(Entry::of).collect();
        history.sort_by_key(|entry| entry.revision);
        Ok(history)
    }

    pub(crate) async fn fetch(&self, namespace: &str, name: &str, revision: u32) -> Result<Option<Record>, Error> {
        self.shelf.get(&self.shelf.id(namespace, name, revision), false).await?.map(Record::read).transpose()
    }

    /// Adds labels to a stored record.
    pub async fn set_labels(&self, record: &Record, labels: &BTreeMap<String, String>) -> Result<(), Error> {
        self.amend(record.clone(), &|record| {
            let is_done = labels.iter().all(|(name, value)| record.label(name) == Some(value));
            Ok((!is_done).then(|| record.clone().with_labels(labels)))
        })
        .await
    }

    pub(crate) async fn supersede(&self, record: Record) -> Result<(), Error> {
        self.amend(record, &|record| {
            if record.label("status") == Some(Status::Superseded.as_str()) {
                return Ok(None);
            }
            let release = record.release.restated(Status::Superseded, &record.release.info.description);
            Ok(Some(record.revised(release)?.with_pulse(Pulse::Silent)))
        })
        .await
    }

    /// Writes what `change` makes of a record, reading it again after a conflict. `None` means that nothing is to do.
    async fn amend(&self, mut record: Record, change: &Change<'_>) -> Result<(), Error> {
        let release = record.release.clone();
        for _ in 0..MOST_TRIES {
            let Some(changed) = change(&record)? else { return Ok(()) };
            if self.put(Verb::Replace, &changed).await?.is_some() {
                return Ok(());
            }
            let stored = self.fetch(&release.namespace, &release.name, release.revision).await?;
            record = stored.ok_or(Error::Vanished(release.revision))?;
        }
        Err(Error::Taken(release.revision))
    }

    /// Ends a dead operation's hold, unless the record has changed since it was read. Its owner, should it live
    /// after all, stops at its next beat.
    pub(crate) async fn abandon(&self, record: &Record) -> Result<(), Error> {
        let abandoned = match record.release.info.status {
            Status::Uninstalling => record.clone().with_pulse(Pulse::Stopped),
            status => {
                let description = format!("Abandoned while {status}");
                record.revised(record.release.restated(Status::Failed, &description))?.with_pulse(Pulse::Silent)
            }
        };
        self.put(Verb::Replace, &abandoned).await.map(drop)
    }

    pub(crate) async fn delete(&self, namespace: &str, name: &str, revision: u32) -> Result<(), Error> {
        self.forget(namespace, name);
        self.shelf.delete(&self.shelf.id(namespace, name, revision)).await
    }

    pub(super) async fn put(&self, verb: Verb, record: &Record) -> Result<Option<Record>, Error> {
        self.forget(&record.release.namespace, &record.release.name);
        self.shelf.put(verb, record).await
    }

    fn forget(&self, namespace: &str, name: &str) {
        unpoisoned(&self.recent).remove(&(namespace.into(), name.into()));
    }
}

impl Entry {
    /// The last revision that succeeded and all after it or, if none did, all since the last complete uninstall.
    pub(crate) fn since_success(history: &[Self]) -> &[Self] {
        let newest = |entries: &[Self], status| entries.iter().rposition(|entry| entry.status == status);
        let current = &history[newest(history, Status::Uninstalled).map_or(0, |index| index + 1)..];
        // "Superseded" is written just before the successor's success, which may never have come.
        &current[newest(current, Status::Deployed).or_else(|| newest(current, Status::Superseded)).unwrap_or(0)..]
    }

    /// The last revision that succeeded, unless an uninstall has begun since.
    pub(crate) fn last_deployed(history: &[Self]) -> Option<&Self> {
        let recent = Self::since_success(history);
        let intact = recent.iter().all(|entry| entry.status != Status::Uninstalling);
        recent.first().filter(|entry| intact && matches!(entry.status, Status::Deployed | Status::Superseded))
    }
}
