//! Why an action did not succeed, and what it left behind.

use std::fmt;

use super::SourceError;
use crate::kube::Reason;
use crate::records::Status;
use crate::{kube, objects, records, wait};

/// Why an action did not succeed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The caller's [`Source`](super::Source) failed.
    #[error(transparent)]
    Source(SourceError),
    /// A request failed.
    #[error(transparent)]
    Cluster(#[from] kube::Error),
    /// A record could not be read, written or held.
    #[error(transparent)]
    Record(records::Error),
    /// A manifest does not describe objects.
    #[error(transparent)]
    Manifest(#[from] objects::Error),
    /// Objects did not become ready, finish or go away.
    #[error(transparent)]
    Wait(wait::Error),
    /// The action was told to stop.
    #[error("the operation was interrupted")]
    Cancelled,
    /// The whole action took longer than it may.
    #[error("the operation timed out after the {0} seconds that `timeouts` allows")]
    TimedOut(u64),
    /// Two options exclude each other.
    #[error("`force_update` replaces objects whole, which `server_side_apply = true` cannot do; remove one")]
    ForcedServerSide,
    /// A create found a release of this name.
    #[error(
        "cannot re-use a name that is still in use: the release {namespace}/{name} already exists (revision \
         {revision}, {status}). {}", way_out(*status, namespace, name)
    )]
    NameInUse {
        /// The release's namespace.
        namespace: String,
        /// Its name.
        name: String,
        /// Its last revision.
        revision: u32,
        /// That revision's status.
        status: Status,
    },
    /// Another operation held the release for as long as we waited.
    #[error("another operation is in progress on the release: {0}")]
    Locked(String),
    /// Another operation made a later revision while this one ran.
    #[error("another operation made revision {0} of the release while this one ran; apply again")]
    Overtaken(u32),
    /// The release's namespace is missing.
    #[error("the namespace {0:?} was not found; create it, or set `create_namespace = true`")]
    NoNamespace(String),
    /// An object of the manifest has no name.
    #[error("a {0} in the manifest has no `metadata.name`; only hooks may use `generateName`")]
    Unnamed(String),
    /// Objects of the manifest exist and are not this release's.
    #[error("{0}. Delete or rename what is in the way, or set `take_ownership = true`")]
    NotOurs(String),
    /// A hook did not succeed.
    #[error("the {event} hook {hook} failed: {cause}")]
    Hook {
        /// When it ran, such as `pre-install`.
        event: String,
        /// Its object, as `Kind/name`.
        hook: String,
        /// What went wrong.
        cause: Box<Error>,
    },
    /// A revision was recorded, and then did not succeed.
    #[error("{cause}\n\nRevision {revision} {aftermath}")]
    Failed {
        /// The revision.
        revision: u32,
        /// What went wrong.
        cause: Box<Error>,
        /// What became of it.
        aftermath: Aftermath,
    },
}

/// What became of a revision that did not succeed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Aftermath {
    /// It is recorded as failed, and its objects stay.
    Recorded,
    /// Its end could not be recorded, so it may still be pending.
    Unrecorded,
    /// `atomic` removed the release.
    Uninstalled,
    /// `atomic` went back to this revision.
    RolledBack(u32),
    /// `atomic` or `cleanup_on_fail` could not undo it.
    NotUndone(Box<Error>),
}

impl Error {
    /// Whether a revision that did not succeed stays in the cluster.
    pub fn left_a_revision(&self) -> bool {
        matches!(self, Self::Failed { aftermath, .. } if !matches!(aftermath, Aftermath::Uninstalled))
    }

    /// The error beneath those that only say where it happened.
    pub fn root(&self) -> &Self {
        match self {
            Self::Hook { cause, .. } | Self::Failed { cause, .. } => cause.root(),
            other => other,
        }
    }

    /// Whether the release is now another operation's, so that nothing more may be done to it.
    pub(super) fn is_lost_race(&self) -> bool {
        matches!(self.root(), Self::Overtaken(_) | Self::Record(records::Error::Taken(_) | records::Error::Vanished(_)))
    }

    /// Whether it says nothing about the chart, so that trying again may do better.
    pub(super) fn is_transient(&self) -> bool {
        match self.root() {
            Self::Cluster(error) => !error.is(Reason::Invalid) && !error.is_absent(),
            other => matches!(other, Self::Cancelled | Self::TimedOut(_)),
        }
    }
}

impl From<records::Error> for Error {
    fn from(error: records::Error) -> Self {
        match error {
            records::Error::Cluster(error) => Self::Cluster(error),
            other => Self::Record(other),
        }
    }
}

impl From<wait::Error> for Error {
    fn from(error: wait::Error) -> Self {
        match error {
            wait::Error::Cluster(error) => Self::Cluster(error),
            other => Self::Wait(other),
        }
    }
}

impl fmt::Display for Aftermath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Recorded => f.write_str("is recorded as failed. The next apply goes on from there."),
            Self::Unrecorded => f.write_str("could not be recorded as ended. The next apply goes on from there."),
            Self::Uninstalled => f.write_str("failed, and the release was uninstalled because `atomic` is set."),
            Self::RolledBack(to) => write!(f, "failed, and was rolled back to revision {to} because `atomic` is set."),
            Self::NotUndone(error) => write!(f, "failed, and could not be undone: {error}"),
        }
    }
}

fn way_out(status: Status, namespace: &str, name: &str) -> String {
    match status {
        Status::Uninstalled => "Only its history is left: set `replace = true` to install over it".to_owned(),
        _ => format!(
            "Import it with the id \"{namespace}/{name}\", set `upgrade_install = true`, or choose another name"
        ),
    }
}
