//! The records before a new revision: marking them superseded, and keeping to `max_history`.

use crate::manifest::ReleaseRef;
use crate::release::AttemptError;
use crate::release::run::{Run, together};
use crate::storage::{self, Entry, History, Record, Status};

/// Marks as superseded each of `entries` that has one of `statuses`.
pub(in crate::release) async fn supersede(
    run: &Run<'_>,
    history: &History,
    entries: &[Entry],
    statuses: &[Status],
) -> Result<(), AttemptError> {
    for entry in entries.iter().filter(|entry| statuses.contains(&entry.status)) {
        match history.record(run.store, entry.revision).await {
            Ok(record) => run.store.supersede(record).await?,
            Err(error @ storage::Error::Corrupt { .. }) => run.warn(error.to_string()),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// Puts the history in order once `latest` has ended. The revision stands either way, so a fault is a warning.
pub(in crate::release) async fn tidy(run: &Run<'_>, history: &History, latest: &Record) {
    let ReleaseRef { namespace, name } = run.release;
    let succeeded = latest.release.info.status == Status::Deployed;
    let spared = if succeeded { None } else { history.deployed.as_ref().map(|record| record.release.revision) };
    let work = async {
        if succeeded {
            supersede(run, history, &history.entries, &[Status::Uninstalled, Status::Uninstalling]).await?;
        }
        let surplus = surplus(history.entries.iter().map(|entry| entry.revision), spared, run.options.max_history);
        Ok(together(surplus.into_iter().map(|revision| run.store.delete(namespace, name, revision))).await?)
    };
    if let Err(error) = run.interruptible(work).await {
        run.warn(format!("old revisions were not tidied: {error}"));
    }
}

/// The oldest of the `earlier` revisions that must go for them and one more to number at most `max_history`.
fn surplus(earlier: impl ExactSizeIterator<Item = u32>, spared: Option<u32>, max_history: usize) -> Vec<u32> {
    let count = if max_history == 0 { 0 } else { (earlier.len() + 1).saturating_sub(max_history) };
    earlier.filter(|revision| Some(*revision) != spared).take(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_go_first_and_never_the_one_that_runs() {
        assert_eq!(surplus(1..5, None, 3), [1, 2]);
        assert_eq!(surplus(1..5, Some(1), 3), [2, 3]);
        assert_eq!(surplus(1..2, Some(1), 1), [0; 0]);
        assert_eq!(surplus(1..5, None, 0), [0; 0]);
    }
}
