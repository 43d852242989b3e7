//! Why an action did not succeed, and what it left behind.

use std::fmt;

use chart::values::Redactor;

use super::state::Change;
use super::steps::dry_run::REFUSED;
use crate::{Error, kube, manifest, storage, wait};

/// Why an action did not succeed.
#[derive(Debug, thiserror::Error)]
pub(super) enum AttemptError {
    /// The release was refused, or could not be rendered. The text holds no secret.
    #[error(transparent)]
    Refused(Box<Error>),
    /// A request failed.
    #[error(transparent)]
    Cluster(#[from] kube::Error),
    /// A record could not be read, written or held.
    #[error(transparent)]
    Record(storage::Error),
    /// A manifest does not describe objects.
    #[error(transparent)]
    Manifest(#[from] manifest::Error),
    /// Objects did not become ready, finish or go away.
    #[error(transparent)]
    Wait(wait::Error),
    /// The action was told to stop.
    #[error("the operation was interrupted")]
    Cancelled,
    /// The whole action took longer than it may.
    #[error("the operation timed out after the {0} seconds that `timeouts` allows")]
    TimedOut(u64),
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
    /// The server refused a dry run of these writes.
    #[error("{REFUSED}, so none of its objects was changed.\n\n{}", .0.join("\n"))]
    DryRun(Vec<String>),
    /// The real render lacks objects that the plan's had.
    #[error(
        "with the cluster as it is now, the chart no longer has {0}. The plan did not show that loss of data, so \
         nothing was changed. Plan again. If the plan still does not show it, a `lookup` decides it: delete the object \
         by hand, or annotate it with helm.sh/resource-policy=keep"
    )]
    UnplannedLoss(String),
    /// A hook did not succeed.
    #[error("the {event} hook {hook} failed: {cause}")]
    Hook { event: String, hook: String, cause: Box<AttemptError> },
    /// A revision was recorded, and then did not succeed.
    #[error("{cause}\n\nRevision {revision} {outcome}")]
    Failed { revision: u32, cause: Box<AttemptError>, outcome: Outcome },
}

/// What became of a revision that did not succeed.
#[derive(Debug)]
pub(super) enum Outcome {
    /// It is recorded as failed, and its objects stay.
    Recorded,
    /// Its end could not be recorded, so it may still be pending.
    Unrecorded,
    /// `atomic` removed the release.
    Uninstalled,
    /// `atomic` went back to this revision.
    RolledBack(u32),
    /// `atomic` or `cleanup_on_fail` could not undo it.
    NotUndone(Box<AttemptError>),
}

impl AttemptError {
    /// The error for the user, who was doing `action`, such as `install web`.
    pub(super) fn during(self, action: String, redactor: &Redactor) -> Error {
        let left_a_revision = matches!(&self, Self::Failed { outcome, .. } if !matches!(outcome, Outcome::Uninstalled));
        match self {
            Self::Refused(error) => *error,
            error => Error::Action { action, message: redacted(&error.to_string(), redactor), left_a_revision },
        }
    }

    /// The error beneath those that only say where it happened.
    fn root(&self) -> &Self {
        match self {
            Self::Hook { cause, .. } | Self::Failed { cause, .. } => cause.root(),
            other => other,
        }
    }

    /// Whether the release is now another operation's, so that nothing more may be done to it.
    pub(super) fn is_lost_race(&self) -> bool {
        matches!(self.root(), Self::Overtaken(_) | Self::Record(storage::Error::Taken(_) | storage::Error::Vanished(_)))
    }

    /// Whether it lost a race and left no revision.
    pub(super) fn may_start_over(&self) -> bool {
        self.is_lost_race() && !matches!(self, Self::Failed { .. })
    }

    /// Whether it says nothing about the chart, so that trying again may do better.
    pub(super) fn is_transient(&self) -> bool {
        match self.root() {
            Self::Cluster(error) => error.is_transient(),
            other => matches!(other, Self::Cancelled | Self::TimedOut(_)),
        }
    }
}

impl From<Error> for AttemptError {
    fn from(error: Error) -> Self {
        Self::Refused(Box::new(error))
    }
}

impl From<storage::Error> for AttemptError {
    fn from(error: storage::Error) -> Self {
        match error {
            storage::Error::Cluster(error) => Self::Cluster(error),
            other => Self::Record(other),
        }
    }
}

impl From<wait::Error> for AttemptError {
    fn from(error: wait::Error) -> Self {
        match error {
            wait::Error::Cluster(error) => Self::Cluster(error),
            other => Self::Wait(other),
        }
    }
}

impl fmt::Display for Outcome {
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

impl Change {
    pub(super) fn refusal(self, name: &str) -> Error {
        let change = match self {
            Self::Uninstalled => format!("The release {name} was uninstalled after it was last read"),
            Self::Reinstalled => format!("The release {name} was installed anew after it was last read"),
            Self::Upgraded => format!("The release {name} was upgraded or rolled back after it was last read"),
            Self::Diverged => format!("The release {name} now needs another change than the plan shows"),
        };
        Error::Stale { name: name.to_owned(), change }
    }
}

/// A pod's log, which a failed wait indents by four spaces, may hold secrets that nobody knows of. The other lines name
/// pods and objects, whose generated names must stay.
fn redacted(message: &str, redactor: &Redactor) -> String {
    let is_log = |line: &str| line.starts_with("    ");
    let lines: Vec<_> = message.split_inclusive('\n').collect();
    let redact = |lines: &[&str]| {
        let text = lines.concat();
        let body = text.trim();
        let redacted = if is_log(&text) { redactor.redact_output(body) } else { redactor.redact(body) };
        text.replacen(body, &redacted, 1)
    };
    lines.chunk_by(|one, next| is_log(one) == is_log(next)).map(redact).collect()
}
