//! What `atomic` does after a failure: go back to the revision that ran, or remove a release that never did.

use super::rollout::{Phase, Rollout};
use super::run::Run;
use super::survey::Survey;
use super::{Aftermath, Content, Error, Target, uninstall};
use crate::records::{Hook, HookRun, Note, Record};

/// Undoes a failed revision if `atomic` asks for that, and returns the failure with what became of it.
pub(super) async fn undo(target: Target<'_>, failure: Error) -> Error {
    let wanted = target.options.atomic && !target.cancel.is_cancelled() && !failure.is_lost_race();
    match failure {
        Error::Failed { revision, cause, aftermath: Aftermath::Recorded | Aftermath::NotUndone(_) } if wanted => {
            let undone = revert(&Run::unhurried(target), revision).await;
            Error::Failed {
                revision,
                cause,
                aftermath: undone.unwrap_or_else(|error| Aftermath::NotUndone(error.into())),
            }
        }
        other => other,
    }
}

async fn revert(run: &Run<'_>, failed: u32) -> Result<Aftermath, Error> {
    let survey = run.interruptible(Survey::take(run.target)).await?;
    if let Some(last) = survey.history.last().filter(|last| last.revision != failed) {
        return Err(Error::Overtaken(last.revision));
    }
    let Some(deployed) = survey.deployed.clone() else {
        Box::pin(uninstall::remove_release(run, &survey)).await?;
        return Ok(Aftermath::Uninstalled);
    };
    let revision = deployed.release.revision;
    let note = deployed.mark.clone().map(|mark| Note::new(mark, None));
    let preparing = Rollout::prepare(run, Phase::Rollback(revision), survey, content_of(&deployed), note, Vec::new());
    Box::pin(run.interruptible(preparing).await?.perform(run)).await?;
    Ok(Aftermath::RolledBack(revision))
}

fn content_of(record: &Record) -> Content {
    let release = &record.release;
    Content {
        chart: release.chart.clone(),
        values: release.config.clone(),
        manifest: release.manifest.clone(),
        hooks: release.hooks.iter().map(|hook| Hook { last_run: HookRun::default(), ..hook.clone() }).collect(),
        notes: release.info.notes.clone(),
        mark: record.mark.clone().unwrap_or_default(),
    }
}
