//! What `atomic` does after a failure: go back to the revision that ran, or remove what an install made.

use super::content::Content;
use super::plan::Remediation;
use super::rollout::{Phase, Rollout};
use super::run::Run;
use super::uninstall::remove_release;
use super::{AttemptError, Outcome};
use crate::storage::History;

/// Undoes a failed revision as planned, and returns the failure with what became of it.
pub(super) async fn remediate(run: &Run<'_>, remediation: Remediation, failure: AttemptError) -> AttemptError {
    let is_due = remediation != Remediation::None && !run.cancel.is_cancelled() && !failure.is_lost_race();
    match failure {
        AttemptError::Failed { revision, cause, outcome: Outcome::Recorded | Outcome::NotUndone(_) } if is_due => {
            let undone = undo(&run.without_deadline(), remediation, revision).await;
            AttemptError::Failed {
                revision,
                cause,
                outcome: undone.unwrap_or_else(|error| Outcome::NotUndone(error.into())),
            }
        }
        other => other,
    }
}

async fn undo(run: &Run<'_>, remediation: Remediation, failed: u32) -> Result<Outcome, AttemptError> {
    let loading = History::load(run.store, run.release.namespace, run.release.name);
    let history = run.interruptible(async { Ok(loading.await?) }).await?;
    match (remediation, &history.last, &history.deployed) {
        (_, Some(last), _) if last.release.revision != failed => Err(AttemptError::Overtaken(last.release.revision)),
        (Remediation::Rollback, Some(last), Some(target)) => {
            let (revision, content) = (target.release.revision, Content::of_rollback(target, last));
            let preparing = Rollout::prepare(run, Phase::Rollback(revision), &history, content, Vec::new());
            Box::pin(run.interruptible(preparing).await?.perform(run)).await?;
            Ok(Outcome::RolledBack(revision))
        }
        (Remediation::Uninstall, ..) => {
            Box::pin(remove_release(run, &history)).await?;
            Ok(Outcome::Uninstalled)
        }
        _ => Ok(Outcome::Recorded),
    }
}
