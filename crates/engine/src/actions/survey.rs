//! A look at a release's records before acting on it.

use super::{Error, Target};
use crate::records::{self, Entry, Record};

pub(super) struct Survey {
    /// Oldest first.
    pub(super) history: Vec<Entry>,
    pub(super) last: Option<Record>,
    /// The revision that runs, if any does.
    pub(super) deployed: Option<Record>,
}

impl Survey {
    pub(super) async fn take(target: Target<'_>) -> Result<Self, Error> {
        let mut history = target.store.history(target.namespace, target.name).await?;
        let mut survey = Self { history: Vec::new(), last: None, deployed: None };
        if let Some(entry) = history.last_mut() {
            let last = survey.record(target, entry.revision).await?;
            *entry = last.entry();
            survey.last = Some(last);
        }
        if let Some(entry) = Entry::last_deployed(&history) {
            survey.deployed = Some(survey.record(target, entry.revision).await?);
        }
        Ok(Self { history, ..survey })
    }

    /// A revision of the history, fetched unless it is at hand.
    pub(super) async fn record(&self, target: Target<'_>, revision: u32) -> Result<Record, records::Error> {
        match self.last.iter().chain(&self.deployed).find(|record| record.release.revision == revision) {
            Some(record) => Ok(record.clone()),
            None => {
                let fetched = target.store.fetch(target.namespace, target.name, revision).await?;
                fetched.ok_or(records::Error::Vanished(revision))
            }
        }
    }

    pub(super) fn next_revision(&self) -> u32 {
        self.history.last().map_or(1, |entry| entry.revision.saturating_add(1))
    }
}

/// The history, provided that `revision` is still its last. Helm's rollback and uninstall ignore the lock.
pub(super) async fn ensure_last(target: Target<'_>, revision: u32) -> Result<Vec<Entry>, Error> {
    let history = target.store.history(target.namespace, target.name).await?;
    match history.last().map(|entry| entry.revision) {
        Some(last) if last == revision => Ok(history),
        Some(last) if last > revision => Err(Error::Overtaken(last)),
        _ => Err(records::Error::Vanished(revision).into()),
    }
}
