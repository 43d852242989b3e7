//! What can go wrong with a release's records.

use crate::kube;

/// A record that cannot be read or written.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request failed.
    #[error(transparent)]
    Cluster(#[from] kube::Error),
    /// The storage driver is not one of ours.
    #[error("the storage driver {0:?} is not supported: `helm_driver` must be \"secret\", \"configmap\" or \"memory\"")]
    Driver(String),
    /// A stored record does not hold a release.
    #[error(
        "the release record {record} in namespace {namespace} is corrupt: {cause}. Restore it from a backup, or \
         delete it to go on from the revision before"
    )]
    Corrupt {
        /// The object that holds it, as `Kind/name`.
        record: String,
        /// Its namespace.
        namespace: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The record would not fit in one object.
    #[error(
        "the release record would take {size} KiB compressed, and Kubernetes allows 1 MiB (1024 KiB). The largest \
         parts, before compression: {largest}. List files that templates do not need in .helmignore, or move them \
         to a subchart"
    )]
    TooLarge {
        /// Its size in KiB.
        size: usize,
        /// The largest files with their sizes.
        largest: String,
    },
    /// The values could be written but not read again.
    #[error("the values nest more than {0} levels deep, which a release record cannot hold")]
    TooDeep(usize),
    /// Another operation made or changed this revision first.
    #[error("another operation took over revision {0} of the release, so this one stopped; apply again")]
    Taken(u32),
    /// The record was deleted while an operation held it.
    #[error("the record of revision {0} was deleted while this operation ran, so it stopped; apply again")]
    Vanished(u32),
}
