//! Removing a release. Its last record goes last, so that an uninstall that is cut short can be finished.

use tokio::time::Instant;

use super::footprint::{Footprint, Origin};
use super::run::{Run, together};
use super::steps::{hooks, remove};
use super::survey::{Survey, ensure_last};
use super::{Error, Target, lock};
use crate::records::{Lease, Pulse, Release, Status};
use crate::wait;

const MOST_RACES: u32 = 10;

/// Removes a release and its records, and returns warnings. One that is already gone is a success.
pub(crate) async fn uninstall(target: Target<'_>) -> Result<Vec<String>, Error> {
    let run = Run::new(target);
    run.with_grace(Box::pin(race(&run))).await?;
    Ok(run.warnings())
}

async fn race(run: &Run<'_>) -> Result<(), Error> {
    let mut lost = 0;
    loop {
        let attempt = async { remove_release(run, &run.interruptible(unheld(run)).await?).await };
        match attempt.await {
            Err(error) if error.is_lost_race() && lost < MOST_RACES => lost += 1,
            outcome => return outcome,
        }
    }
}

/// A survey from a moment when nobody held the release.
async fn unheld(run: &Run<'_>) -> Result<Survey, Error> {
    let deadline = Instant::now() + run.patience();
    loop {
        let survey = Survey::take(run.target).await?;
        match survey.last.as_ref().map(|last| (last, last.entry())) {
            // Helm leaves this status behind when its uninstall fails, and if it still runs it wants the same as we do.
            Some((_, entry)) if entry.status == Status::Uninstalling && entry.pulse == Pulse::Silent => {
                return Ok(survey);
            }
            Some((last, entry)) if lock::is_held(&entry) => lock::outwait(run, last, deadline).await?,
            _ => return Ok(survey),
        }
    }
}

pub(super) async fn remove_release(run: &Run<'_>, survey: &Survey) -> Result<(), Error> {
    let Some(last) = &survey.last else { return Ok(()) };
    if last.release.info.status == Status::Uninstalled {
        return run.interruptible(purge(run, survey)).await;
    }
    let footprint = run.interruptible(Footprint::gather(run, survey)).await?;
    let mut release = last.release.restated(Status::Uninstalling, "Uninstall under way");
    if last.release.info.status != Status::Uninstalling {
        hooks::reset(&mut release.hooks, "pre-delete");
    }
    let mut lease = Lease::seize(run.target.store, last, release.clone()).await?;
    if let Err(error) = run.interruptible(prelude(run, &mut lease, &mut release)).await {
        // Nothing has been removed, so the release is what it was. If this write fails, the lock expires.
        drop(lease.finish(Release::clone(&last.release)).await);
        return Err(error);
    }
    let work = Box::pin(dismantle(run, survey, &footprint, release.clone()));
    let outcome = run.interruptible(async { lease.hold(work).await? }).await;
    if outcome.is_err() {
        drop(lease.finish(release).await);
    }
    outcome
}

/// Runs the pre-delete hooks, once: after a first try they may lack the objects that they need.
async fn prelude(run: &Run<'_>, lease: &mut Lease, release: &mut Release) -> Result<(), Error> {
    ensure_last(run.target, release.revision).await?;
    if !run.options.disable_hooks && !hooks::have_succeeded(&release.hooks, "pre-delete") {
        lease.hold(hooks::run(run, &mut release.hooks, "pre-delete")).await??;
        lease.save(release.clone()).await?;
    }
    Ok(())
}

async fn dismantle(run: &Run<'_>, survey: &Survey, footprint: &Footprint, mut release: Release) -> Result<(), Error> {
    let mut traces = footprint.without(&[]);
    traces.retain(|trace| !matches!(trace.origin, Origin::AttemptedHook(_)));
    let lingering = remove::all(run, traces).await?;
    if run.options.wait {
        wait::deleted(run.cluster, &lingering, run.patience()).await?;
    }
    // A post-delete hook that cannot succeed is reported, but must not keep a release without objects for ever.
    let hooks = hooks::run(run, &mut release.hooks, "post-delete").await;
    if !hooks.as_ref().is_err_and(Error::is_transient) {
        purge(run, survey).await?;
    }
    hooks
}

async fn purge(run: &Run<'_>, survey: &Survey) -> Result<(), Error> {
    let Some((last, earlier)) = survey.history.split_last() else { return Ok(()) };
    let Target { store, namespace, name, .. } = run.target;
    together(earlier.iter().map(|entry| store.delete(namespace, name, entry.revision))).await?;
    Ok(store.delete(namespace, name, last.revision).await?)
}
