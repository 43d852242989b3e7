//! Finding and changing the revisions of a release, reading no more of them than the question needs.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::json;
use tokio::time::Instant;

use super::driver::{ClusterDriver, Driver};
use super::memory::MemoryDriver;
use super::record::object_id;
use super::{DriverKind, Entry, Error, Heartbeat, ProviderMetadata, Record, Release, Status, labels};
use crate::json::text;
use crate::kube::{Cluster, Verb};
use crate::manifest::ObjectId;
use crate::unpoisoned;

/// The most whole records that are fetched in the hope of finding the last one in a single request.
const FEW: usize = 3;
const MOST_TRIES: usize = 3;

/// The records of all releases in one cluster. Clones share them.
#[derive(Clone)]
pub struct Store {
    cluster: Cluster,
    kind: DriverKind,
    pub(super) driver: Arc<dyn Driver>,
    /// What `last` or `get` last found for each namespace and name.
    recent: Arc<Mutex<HashMap<(String, String), Recent>>>,
}

struct Recent {
    record: Record,
    /// When `last` asked for it.
    refreshed_at: Option<Instant>,
}

impl Store {
    /// Makes no request.
    pub fn new(cluster: Cluster, kind: DriverKind) -> Self {
        let driver: Arc<dyn Driver> = match kind {
            DriverKind::Memory => Arc::new(MemoryDriver::default()),
            _ => Arc::new(ClusterDriver { cluster: cluster.clone(), kind: kind.object_kind() }),
        };
        Self { cluster, kind, driver, recent: Arc::default() }
    }

    /// The cluster that the releases run in.
    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub(crate) fn kind(&self) -> DriverKind {
        self.kind
    }

    /// The newest revision; `None` only if the cluster says that there is none, or that it was uninstalled.
    pub async fn last(&self, namespace: &str, name: &str) -> Result<Option<Record>, Error> {
        let asked = Instant::now();
        let candidates = self.driver.unsuperseded(namespace, name, FEW).await?;
        let entries = candidates.into_iter().filter_map(|object| Some((Entry::of(&object)?, object)));
        let last = match entries.max_by_key(|(entry, _)| entry.revision) {
            Some((entry, object)) if entry.status == Status::Deployed => Some(Record::read(object)?),
            _ => self.newest(namespace, name, |_| true).await?,
        };
        self.forget(namespace, name);
        last.iter().for_each(|record| self.remember(record, Some(asked)));
        Ok(last.filter(|last| last.release.info.status != Status::Uninstalled))
    }

    /// One revision, without a request if [`last`](Self::last) has just found it.
    pub(crate) async fn get(&self, namespace: &str, name: &str, revision: u32) -> Result<Option<Record>, Error> {
        if let Some(record) = self.recalled(namespace, name).filter(|record| record.release.revision == revision) {
            return Ok(Some(record));
        }
        let record = self.fetch(namespace, name, revision).await?;
        record.iter().for_each(|record| self.remember(record, None));
        Ok(record)
    }

    /// The record of an entry that has just been listed, without a request if a plan has read that very version.
    pub(super) async fn current(&self, namespace: &str, name: &str, entry: &Entry) -> Result<Option<Record>, Error> {
        let is_current = |record: &Record| {
            record.release.revision == entry.revision && record.entry().resource_version == entry.resource_version
        };
        match self.recalled(namespace, name).filter(is_current) {
            Some(record) => Ok(Some(record)),
            None => self.fetch(namespace, name, entry.revision).await,
        }
    }

    fn recalled(&self, namespace: &str, name: &str) -> Option<Record> {
        unpoisoned(&self.recent).get(&(namespace.into(), name.into())).map(|recent| recent.record.clone())
    }

    /// When [`last`](Self::last) asked for the release, unless it has been written since.
    pub(crate) fn refreshed_at(&self, namespace: &str, name: &str) -> Option<Instant> {
        unpoisoned(&self.recent).get(&(namespace.into(), name.into()))?.refreshed_at
    }

    fn remember(&self, record: &Record, refreshed_at: Option<Instant>) {
        let key = (record.release.namespace.clone(), record.release.name.clone());
        unpoisoned(&self.recent).insert(key, Recent { record: record.clone(), refreshed_at });
    }

    /// Our metadata from the newest revision that still has it.
    pub async fn last_metadata(&self, namespace: &str, name: &str) -> Result<Option<ProviderMetadata>, Error> {
        Ok(self.newest(namespace, name, |entry| entry.has_metadata).await?.and_then(|record| record.metadata))
    }

    async fn newest(&self, namespace: &str, name: &str, fits: fn(&&Entry) -> bool) -> Result<Option<Record>, Error> {
        let mut revision = 0;
        for _ in 0..MOST_TRIES {
            let entries = self.entries(namespace, name).await?;
            let Some(entry) = entries.iter().rfind(fits) else { return Ok(None) };
            revision = entry.revision;
            // A record that was pruned just now does not mean that the release is gone.
            if let Some(record) = self.fetch(namespace, name, revision).await? {
                return Ok(Some(record));
            }
        }
        Err(Error::Vanished(revision))
    }

    /// Every revision, oldest first, from metadata alone.
    pub(crate) async fn entries(&self, namespace: &str, name: &str) -> Result<Vec<Entry>, Error> {
        let mut entries: Vec<_> =
            self.driver.list(namespace, ("name", name)).await?.iter().filter_map(Entry::of).collect();
        entries.sort_by_key(|entry| entry.revision);
        Ok(entries)
    }

    /// The releases of a namespace that have a revision which `owner` wrote.
    pub(crate) async fn names_written_by(&self, namespace: &str, owner: &str) -> Result<BTreeSet<String>, Error> {
        let records = self.driver.list(namespace, (labels::OWNER, owner)).await?;
        Ok(records.iter().map(|record| text(&record["metadata"]["labels"]["name"]).to_owned()).collect())
    }

    /// The namespace and name of each release in `namespace`, or in all if that is empty.
    pub(crate) async fn releases(&self, namespace: &str) -> Result<BTreeSet<(String, String)>, Error> {
        let records = self.driver.list(namespace, ("owner", "helm")).await?;
        let metadata = records.iter().filter(|record| Entry::of(record).is_some()).map(|record| &record["metadata"]);
        Ok(metadata.map(|it| (text(&it["namespace"]).to_owned(), text(&it["labels"]["name"]).to_owned())).collect())
    }

    pub(crate) async fn fetch(&self, namespace: &str, name: &str, revision: u32) -> Result<Option<Record>, Error> {
        self.driver.get(&object_id(self.kind, namespace, name, revision)).await?.map(Record::read).transpose()
    }

    /// Sets these labels of a stored record, and removes those that are null. One that is gone needs none.
    pub(crate) async fn relabel(
        &self,
        namespace: &str,
        name: &str,
        revision: u32,
        labels: &(impl Serialize + Sync),
    ) -> Result<(), Error> {
        self.forget(namespace, name);
        let patch = json!({"metadata": {"labels": labels}});
        self.driver.write(Verb::Patch, &object_id(self.kind, namespace, name, revision), &patch).await.map(drop)
    }

    /// Marks a record as superseded, reading it again after a conflict.
    pub(crate) async fn supersede(&self, mut record: Record) -> Result<(), Error> {
        let release = record.release.clone();
        for _ in 0..MOST_TRIES {
            if Entry::of(&record.object).is_some_and(|entry| entry.status == Status::Superseded) {
                return Ok(());
            }
            let superseded = record.release.restated(Status::Superseded, &record.release.info.description);
            if self.put(Verb::Replace, &record.revised(superseded)?.with_heartbeat(Heartbeat::Absent)).await?.is_some()
            {
                return Ok(());
            }
            let stored = self.fetch(&release.namespace, &release.name, release.revision).await?;
            record = stored.ok_or(Error::Vanished(release.revision))?;
        }
        Err(Error::Taken(release.revision))
    }

    /// Ends a dead operation's hold, unless the record has changed since it was read. Should that operation live after
    /// all, it stops at its next heartbeat.
    pub(crate) async fn abandon(&self, record: &Record) -> Result<(), Error> {
        let abandoned = match record.release.info.status {
            Status::Uninstalling => record.clone().with_heartbeat(Heartbeat::Stopped),
            status => {
                let failed = record.release.restated(Status::Failed, &format!("Abandoned while {status}"));
                record.revised(failed)?.with_heartbeat(Heartbeat::Absent)
            }
        };
        self.put(Verb::Replace, &abandoned).await.map(drop)
    }

    pub(crate) async fn delete(&self, namespace: &str, name: &str, revision: u32) -> Result<(), Error> {
        self.forget(namespace, name);
        self.driver.delete(&object_id(self.kind, namespace, name, revision)).await
    }

    /// Creates a record, replaces the version that was read, or patches that version's heartbeat. `None` if another
    /// write came first.
    pub(super) async fn put(&self, verb: Verb, record: &Record) -> Result<Option<Record>, Error> {
        self.forget(&record.release.namespace, &record.release.name);
        let body = if verb == Verb::Patch { &record.heartbeat_patch() } else { &*record.object };
        let stored = self.driver.write(verb, &self.id_of(&record.release), body).await?;
        Ok(stored.map(|metadata| record.clone().stored_as(&metadata)))
    }

    pub(super) fn id_of(&self, release: &Release) -> ObjectId {
        object_id(self.kind, &release.namespace, &release.name, release.revision)
    }

    fn forget(&self, namespace: &str, name: &str) {
        unpoisoned(&self.recent).remove(&(namespace.into(), name.into()));
    }
}
