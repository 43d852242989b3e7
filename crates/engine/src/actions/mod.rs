//! What can be done to a release: deploy, restore and uninstall.
#![allow(unused)]

mod options;
mod source;

use tokio_util::sync::CancellationToken;

use crate::cluster::{self, Cluster};
use crate::objects::ObjectId;
use crate::records::{self, Record, Store};
pub use options::Options;
pub use source::{Content, Next, Source, SourceError};

/// A release, and how to act on it.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// Where its records are.
    pub store: &'a Store,
    /// Its namespace.
    pub namespace: &'a str,
    /// Its name.
    pub name: &'a str,
    /// The switches.
    pub options: &'a Options,
    /// Stops the action within two seconds. Await the action to its end, so that it leaves a true record.
    pub cancel: &'a CancellationToken,
}

/// What the caller believes about the release.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// It is not the caller's yet: a release in use under this name is adopted or refused.
    Create,
    /// It is the caller's: make a new revision.
    Update,
}

/// What [`deploy`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// It made an install revision.
    Installed,
    /// It made an upgrade revision.
    Upgraded,
    /// It found the same inputs deployed, and made no revision.
    Adopted,
}

/// A release that is deployed.
pub struct Deployed {
    /// The deployed revision.
    pub record: Record,
    /// How it came about.
    pub outcome: Outcome,
    /// What the user should hear of.
    pub warnings: Vec<String>,
}

/// How a release stands, by its last record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    /// There is no record, or only the history of an uninstalled release.
    Absent,
    /// An operation has begun and not ended; it may be running or dead.
    Locked,
    /// The last operation did not succeed.
    Failed,
    /// An uninstall has begun and not ended.
    Uninstalling,
    /// The last revision is deployed.
    Deployed,
}

impl Health {
    /// Classifies a release by its last record.
    pub fn of(last: Option<&Record>) -> Self {
        todo!()
    }
}

/// Why an action did not succeed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The caller's [`Source`] failed.
    #[error(transparent)]
    Source(SourceError),
    /// A request failed.
    #[error(transparent)]
    Cluster(#[from] cluster::Error),
    /// The action was told to stop.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// Whether a revision that did not succeed stays in the cluster.
    pub fn left_a_revision(&self) -> bool {
        todo!()
    }
}

/// Installs, resumes, adopts or upgrades a release, whichever its records call for.
pub async fn deploy(target: Target<'_>, intent: Intent, source: &dyn Source) -> Result<Deployed, Error> {
    todo!()
}

/// Removes a release and its records, and returns warnings. One that is already gone is a success.
pub async fn uninstall(target: Target<'_>) -> Result<Vec<String>, Error> {
    todo!()
}

/// Puts live objects back to `objects`, which come from the deployed manifest, with no new revision.
pub async fn restore(target: Target<'_>, objects: &[crate::objects::Object]) -> Result<(), Error> {
    todo!()
}

/// Checks, changing nothing, that the cluster knows each object's kind and fields and that none belongs to
/// another release.
pub async fn validate(target: Target<'_>, manifest: &str) -> Result<(), Error> {
    todo!()
}
