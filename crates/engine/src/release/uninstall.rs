//! Removing a release. Its last record goes last, so that an uninstall that is cut short can be finished.

use super::AttemptError;
use super::inventory::{Inventory, Purpose};
use super::run::{Run, together};
use super::steps::{hooks, remove};
use crate::manifest::ReleaseRef;
use crate::storage::{History, Lock, Release, Status};
use crate::wait;

/// The lock is a conditional write of the last record in `history`, so its owner cannot have changed since.
pub(super) async fn remove_release(run: &Run<'_>, history: &History) -> Result<(), AttemptError> {
    let Some(last) = &history.last else { return Ok(()) };
    let run = &run.following(last);
    let inventory = run.interruptible(Inventory::gather(run, history, Purpose::Uninstall)).await?;
    let mut release = last.release.restated(Status::Uninstalling, "Uninstall under way");
    if last.release.info.status != Status::Uninstalling {
        hooks::reset(&mut release.hooks, "pre-delete");
    }
    let mut lock = Lock::acquire(run.store, last, release.clone()).await?;
    if let Err(error) = run.interruptible(prelude(run, &mut lock, &mut release)).await {
        // Nothing has been removed, so the release is what it was. If this write fails, the lock expires.
        drop(lock.finish(Release::clone(&last.release)).await);
        return Err(error);
    }
    let work = Box::pin(dismantle(run, history, &inventory, release.clone()));
    let outcome = run.interruptible(async { lock.hold(work).await? }).await;
    if outcome.is_err() {
        drop(lock.finish(release).await);
    }
    outcome
}

/// Runs the pre-delete hooks, once: after a first try they may lack the objects that they need.
async fn prelude(run: &Run<'_>, lock: &mut Lock, release: &mut Release) -> Result<(), AttemptError> {
    run.ensure_last(release.revision).await?;
    if !run.options.disable_hooks && !hooks::have_succeeded(&release.hooks, "pre-delete") {
        lock.hold(hooks::run(run, &mut release.hooks, "pre-delete", false)).await??;
        lock.save(release.clone()).await?;
    }
    Ok(())
}

async fn dismantle(
    run: &Run<'_>,
    history: &History,
    inventory: &Inventory,
    mut release: Release,
) -> Result<(), AttemptError> {
    let lingering = remove::all(run, inventory.without(&[])).await?;
    if run.options.wait {
        wait::deleted(run.cluster, &lingering, run.timeout()).await?;
    }
    // A post-delete hook that cannot succeed is reported, but must not keep a release without objects for ever.
    let hooks = hooks::run(run, &mut release.hooks, "post-delete", false).await;
    if !hooks.as_ref().is_err_and(AttemptError::is_transient) {
        purge(run, history).await?;
    }
    hooks
}

pub(super) async fn purge(run: &Run<'_>, history: &History) -> Result<(), AttemptError> {
    let Some((last, earlier)) = history.entries.split_last() else { return Ok(()) };
    let (store, ReleaseRef { namespace, name }) = (run.store, run.release);
    together(earlier.iter().map(|entry| store.delete(namespace, name, entry.revision))).await?;
    Ok(store.delete(namespace, name, last.revision).await?)
}
