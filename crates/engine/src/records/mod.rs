//! Release records, stored as Helm stores them.
#![allow(unused)]

mod mark;
mod release;

use crate::cluster::{self, Cluster};
pub use mark::Mark;
pub use release::{Hook, HookRun, Info, Release, Status, StoredChart};

/// Where records are kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Driver {
    /// In Secrets.
    #[default]
    Secret,
    /// In ConfigMaps.
    ConfigMap,
    /// In this process only.
    Memory,
}

impl std::str::FromStr for Driver {
    type Err = Error;
    fn from_str(name: &str) -> Result<Self, Error> {
        todo!()
    }
}

/// A record that cannot be read or written.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request failed.
    #[error(transparent)]
    Cluster(#[from] cluster::Error),
}

/// One stored revision.
#[derive(Clone)]
pub struct Record {
    /// What Helm reads.
    pub release: Release,
    /// What we keep beside it. Helm drops it when it rewrites the record.
    pub mark: Option<Mark>,
}

/// The records of all releases in one cluster. Clones share them.
#[derive(Clone)]
pub struct Store {}

impl Store {
    /// Makes no request.
    pub fn new(cluster: Cluster, driver: Driver) -> Self {
        todo!()
    }
    /// The cluster that the releases run in.
    pub fn cluster(&self) -> &Cluster {
        todo!()
    }
    /// The newest revision, whatever its status; `None` only if the cluster says that there is none.
    pub async fn last(&self, namespace: &str, name: &str) -> Result<Option<Record>, Error> {
        todo!()
    }
    /// The newest revision with the status `deployed`.
    pub async fn last_deployed(&self, namespace: &str, name: &str) -> Result<Option<Record>, Error> {
        todo!()
    }
    /// The mark of the newest revision that still has one.
    pub async fn last_mark(&self, namespace: &str, name: &str) -> Result<Option<Mark>, Error> {
        todo!()
    }
}
