//! A release's revisions, as far as a decision about it needs them.

use super::{Entry, Error, ProviderMetadata, Record, Status, Store, owner_of_key};

#[derive(Clone, Default)]
pub(crate) struct History {
    /// Oldest first.
    pub(crate) entries: Vec<Entry>,
    pub(crate) last: Option<Record>,
    /// The revision that runs, if any does.
    pub(crate) deployed: Option<Record>,
    /// From the newest record that still has it.
    pub(crate) metadata: Option<ProviderMetadata>,
}

impl History {
    pub(crate) async fn load(store: &Store, namespace: &str, name: &str) -> Result<Self, Error> {
        let mut entries = store.entries(namespace, name).await?;
        let Some(entry) = entries.last_mut() else { return Ok(Self::default()) };
        let last = store.current(namespace, name, entry).await?.ok_or(Error::Vanished(entry.revision))?;
        *entry = last.entry();
        Self::complete(store, entries, last).await
    }

    /// The history as it was when `last` had this `status` and was the last revision.
    pub(crate) async fn until(store: &Store, last: Record, status: Status) -> Result<Self, Error> {
        let mut entries = Vec::new();
        if status != Status::Deployed {
            entries = store.entries(&last.release.namespace, &last.release.name).await?;
            entries.retain(|entry| entry.revision < last.release.revision);
        }
        entries.push(Entry { status, ..last.entry() });
        Self::complete(store, entries, last).await
    }

    async fn complete(store: &Store, entries: Vec<Entry>, last: Record) -> Result<Self, Error> {
        let mut history = Self { entries, last: Some(last), deployed: None, metadata: None };
        if let Some(entry) = history.running() {
            history.deployed = Some(history.record(store, entry.revision).await?);
        }
        if let Some(entry) = history.entries.iter().rfind(|entry| entry.has_metadata) {
            history.metadata = match history.record(store, entry.revision).await {
                Err(Error::Corrupt { .. }) => None,
                record => record?.metadata,
            };
        }
        Ok(history)
    }

    /// One of its revisions, fetched unless it is at hand.
    pub(crate) async fn record(&self, store: &Store, revision: u32) -> Result<Record, Error> {
        if let Some(record) = self.last.iter().chain(&self.deployed).find(|record| record.release.revision == revision)
        {
            return Ok(record.clone());
        }
        let last = &self.last.as_ref().ok_or(Error::Vanished(revision))?.release;
        store.fetch(&last.namespace, &last.name, revision).await?.ok_or(Error::Vanished(revision))
    }

    pub(crate) fn status(&self) -> Option<Status> {
        self.entries.last().map(|entry| entry.status)
    }

    pub(crate) fn next_revision(&self) -> u32 {
        self.entries.last().map_or(1, |entry| entry.revision.saturating_add(1))
    }

    /// The id of whoever last wrote a revision through this provider.
    pub(crate) fn owner(&self) -> Option<String> {
        // A rollback by Helm copies an earlier owner's labels, so the newest record is not the one to ask.
        let labels = self.entries.iter().map(|entry| &entry.labels).filter(|labels| labels.owner.is_some());
        match labels.max_by_key(|labels| labels.written_for()) {
            Some(labels) => labels.owner.clone(),
            None => self.metadata.as_ref().map(|metadata| owner_of_key(&metadata.key)),
        }
    }

    /// The last revision that succeeded and all after it or, if none did, all since the last complete uninstall.
    pub(crate) fn since_success(&self) -> &[Entry] {
        let newest = |entries: &[Entry], status| entries.iter().rposition(|entry| entry.status == status);
        let current = &self.entries[newest(&self.entries, Status::Uninstalled).map_or(0, |index| index + 1)..];
        // "Superseded" is written just before the successor's success, which may never have come.
        &current[newest(current, Status::Deployed).or_else(|| newest(current, Status::Superseded)).unwrap_or(0)..]
    }

    /// The last revision that succeeded, unless an uninstall has begun since.
    fn running(&self) -> Option<&Entry> {
        let recent = self.since_success();
        let is_intact = recent.iter().all(|entry| entry.status != Status::Uninstalling);
        recent.first().filter(|entry| is_intact && matches!(entry.status, Status::Deployed | Status::Superseded))
    }

    /// A history of records with these statuses and labels, of a chart named `web`. `true` gives one our metadata.
    #[cfg(test)]
    pub(crate) fn of(revisions: &[(Status, super::Labels, bool)]) -> Self {
        let record = |(revision, (status, labels, is_ours)): (u32, &(Status, super::Labels, bool))| {
            let chart = serde_json::json!({"metadata": {"name": "web"}});
            let json =
                serde_json::json!({"name": "a", "version": revision, "info": {"status": status}, "chart": chart});
            let release = super::Release::from_json(json.to_string().as_bytes()).unwrap();
            let metadata =
                is_ours.then(|| ProviderMetadata::new("key".into(), String::new(), Default::default(), None));
            Record::draft(super::DriverKind::Memory, release, metadata, labels, None).unwrap()
        };
        let records: Vec<_> = (1..).zip(revisions).map(record).collect();
        let mut history = Self {
            entries: records.iter().map(Record::entry).collect(),
            last: records.last().cloned(),
            deployed: None,
            metadata: records.iter().rev().find_map(|record| record.metadata.clone()),
        };
        history.deployed = history.running().map(|entry| records[entry.revision as usize - 1].clone());
        history
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::Labels;

    #[test]
    fn the_owner_is_whoever_last_wrote_a_revision() {
        let by = |owner: &str, revision: Option<&str>| Labels {
            owner: Some(owner.into()),
            revision: revision.map(Into::into),
            ..Labels::default()
        };
        let (first, second, none) = (by("a", Some("1")), by("b", Some("2")), Labels::default());
        for (labels, is_ours, expected) in [
            (vec![&none], false, None),
            (vec![&none], true, Some(owner_of_key("key"))),
            (vec![&first, &second], true, Some("b".into())),
            (vec![&first, &second, &first], false, Some("b".into())),
            (vec![&first, &none], false, Some("a".into())),
            (vec![&by("a", None), &by("b", None)], true, Some("b".into())),
        ] {
            let revisions: Vec<_> = labels.iter().map(|&labels| (Status::Failed, labels.clone(), is_ours)).collect();
            assert_eq!(History::of(&revisions).owner(), expected, "{labels:?}");
        }
    }
}
