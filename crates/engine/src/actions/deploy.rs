//! Bringing a release to new content, from whatever state it is in.

use tokio::time::Instant;

use super::choose::{Choice, choose, is_part_of_another};
use super::rollback::undo;
use super::rollout::{Phase, Rollout};
use super::run::Run;
use super::steps::crds;
use super::survey::Survey;
use super::{Error, Health, Intent, Next, Source, Target, lock};
use crate::records::{Note, Record};

/// Each race that is lost is another operation's progress, so only a crowd reaches this.
const MOST_RACES: u32 = 10;

/// A release that is deployed.
pub(crate) struct Deployed {
    /// The deployed revision.
    pub record: Record,
    /// What the user should hear of.
    pub warnings: Vec<String>,
}

enum Prepared {
    Adopted(Record),
    Rollout(Box<Rollout>),
}

/// Installs, resumes, adopts or upgrades a release, whichever its records call for.
pub(crate) async fn deploy(target: Target<'_>, intent: Intent, source: &dyn Source) -> Result<Deployed, Error> {
    if target.options.force_update && target.options.server_side_apply == Some(true) {
        return Err(Error::ForcedServerSide);
    }
    let run = Run::new(target);
    let record = run.with_grace(Box::pin(race(&run, intent, source))).await?;
    Ok(Deployed { record, warnings: run.warnings() })
}

/// Prepares a revision and runs for its record, again if another operation gets there first.
async fn race(run: &Run<'_>, intent: Intent, source: &dyn Source) -> Result<Record, Error> {
    let mut lost = 0;
    loop {
        let rollout = match run.interruptible(Box::pin(prepare(run, intent, source, lost > 0))).await {
            Ok(Prepared::Adopted(record)) => return Ok(record),
            Ok(Prepared::Rollout(rollout)) => rollout,
            Err(error) if error.is_lost_race() && lost < MOST_RACES => {
                lost += 1;
                continue;
            }
            Err(error) => return Err(error),
        };
        match Box::pin(rollout.perform(run)).await {
            Ok(record) => return Ok(record),
            Err(failure @ Error::Failed { .. }) => return Err(Box::pin(undo(run.target, failure)).await),
            Err(error) if error.is_lost_race() && lost < MOST_RACES => lost += 1,
            Err(error) => return Err(error),
        }
    }
}

async fn prepare(run: &Run<'_>, intent: Intent, source: &dyn Source, mut contended: bool) -> Result<Prepared, Error> {
    let deadline = Instant::now() + run.patience();
    loop {
        let survey = Survey::take(run.target).await?;
        let status = survey.history.last().map(|entry| entry.status);
        let choice = choose(intent, status, survey.deployed.is_some(), run.options);
        if let Some(last) = &survey.last {
            let in_use = || {
                let (namespace, name) = (run.target.namespace.to_owned(), run.target.name.to_owned());
                Error::NameInUse { namespace, name, revision: last.release.revision, status: last.release.info.status }
            };
            if intent == Intent::Create && is_part_of_another(last, run.options) {
                return Err(in_use());
            }
            // An apply that was killed before it saved its state, or that ran beside this one, has done the work.
            let may_adopt = (intent == Intent::Create || contended) && Health::of(Some(last)) == Health::Deployed;
            if may_adopt && last.mark.is_some() && source.matches(last).await.map_err(Error::Source)? {
                return Ok(Prepared::Adopted(last.clone()));
            }
            if choice == Choice::Refuse {
                return Err(in_use());
            }
            if lock::is_held(&last.entry()) {
                lock::outwait(run, last, deadline).await?;
                contended = true;
                continue;
            }
        }
        let phase = if choice == Choice::Upgrade { Phase::Upgrade } else { Phase::Install };
        return Ok(Prepared::Rollout(Box::new(render(run, phase, survey, source).await?)));
    }
}

async fn render(run: &Run<'_>, phase: Phase, survey: Survey, source: &dyn Source) -> Result<Rollout, Error> {
    let next = Next {
        revision: survey.next_revision(),
        is_upgrade: phase == Phase::Upgrade,
        last: survey.last.as_ref(),
        deployed: survey.deployed.as_ref(),
    };
    let mut crds = crds::Synced::default();
    if !run.options.skip_crds {
        crds = crds::sync(run, &source.crds(next).await.map_err(Error::Source)?, next).await?;
    }
    let content = source.render(next).await.map_err(Error::Source)?;
    let note = Note::new(content.mark.clone(), crds.digest);
    Rollout::prepare(run, phase, survey, content, Some(note), crds.created).await
}
