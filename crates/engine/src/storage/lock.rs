//! The release's lock: its last record, with a heartbeat annotation that is updated while the lock is held.

use std::pin::pin;
use std::sync::Mutex;
use std::task::Poll;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::{Error, Heartbeat, Record, Release, Status, Store};
use crate::kube::{LONGEST_OUTAGE, Verb};
use crate::unpoisoned;

/// How long a heartbeat must be seen to stand still before its record is taken over.
pub(crate) const TAKE_OVER_AFTER: Duration = Duration::from_secs(15);
/// Each beat makes etcd store the whole record again, so they are as few as is safe.
const BEAT_INTERVAL: Duration = Duration::from_secs(4);
/// A beat that hangs is given up in time for another.
const BEAT_TIMEOUT: Duration = Duration::from_secs(4);
/// Work pauses when the last beat that landed is this old, since a take-over may be near.
const TRUSTED_FOR: Duration = Duration::from_secs(12);
const OUTAGE_PAUSE: Duration = Duration::from_secs(1);
const MOST_TRIES: usize = 4;

pub(crate) struct Lock {
    store: Store,
    record: Record,
    /// Starts each heartbeat of this holder.
    token: String,
    beats: u64,
    /// When the last write that landed was sent.
    confirmed: Instant,
}

impl Lock {
    /// Creates the next revision's record, which only one operation can.
    pub(crate) async fn create(store: &Store, draft: Record) -> Result<Self, Error> {
        Self::take(store, Verb::Create, draft).await
    }

    /// Rewrites a record that nobody holds, unless it has changed since it was read.
    pub(crate) async fn acquire(store: &Store, record: &Record, release: Release) -> Result<Self, Error> {
        Self::take(store, Verb::Replace, record.revised(release)?).await
    }

    async fn take(store: &Store, verb: Verb, record: Record) -> Result<Self, Error> {
        let token = format!("{:016x}", rand::random::<u64>());
        let record = record.with_heartbeat(Heartbeat::Beat(format!("{token}-0")));
        let mut lock = Self { store: store.clone(), record, token, beats: 0, confirmed: Instant::now() };
        lock.record = match store.put(verb, &lock.record).await? {
            Some(stored) => stored,
            None => match lock.stored().await? {
                // A retry met our own first try.
                Some(stored) if lock.holds(&stored) => lock.record.clone().stored_as(&stored["metadata"]),
                _ => return Err(Error::Taken(lock.record.release.revision)),
            },
        };
        Ok(lock)
    }

    pub(crate) fn release(&self) -> &Release {
        &self.record.release
    }

    /// When the server stored the record first.
    pub(crate) fn created(&self) -> Option<jiff::Timestamp> {
        self.record.created()
    }

    /// Runs `work` while beating, and drops it if the lock is lost.
    pub(crate) async fn hold<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Error> {
        let confirmed = Mutex::new(self.confirmed);
        let mut work = pin!(work);
        let gated = std::future::poll_fn(|context| {
            // The beat shares this task and is polled first, so its success wakes the work again.
            if unpoisoned(&confirmed).elapsed() < TRUSTED_FOR { work.as_mut().poll(context) } else { Poll::Pending }
        });
        tokio::select! {
            biased;
            lost = self.beat_until_lost(&confirmed) => Err(lost),
            output = gated => Ok(output),
        }
    }

    async fn beat_until_lost(&mut self, confirmed: &Mutex<Instant>) -> Error {
        loop {
            sleep_until(self.confirmed + BEAT_INTERVAL).await;
            // Once the work has paused there is no hurry, and the request's own retries decide.
            let limit = if self.confirmed.elapsed() < TRUSTED_FOR { BEAT_TIMEOUT } else { Duration::MAX };
            let next = self.next_beat(self.record.clone());
            match timeout(limit, self.write(Verb::Patch, next)).await {
                Ok(Ok(())) | Err(_) => {}
                // An uninstall deletes its own records along with a namespace that the chart made.
                Ok(Err(Error::Vanished(_))) if self.release().info.status == Status::Uninstalling => {
                    self.confirmed = Instant::now();
                }
                Ok(Err(Error::Cluster(error))) if error.is_outage() && self.confirmed.elapsed() < LONGEST_OUTAGE => {
                    tracing::warn!("the release's heartbeat is held up: {error}");
                    sleep(OUTAGE_PAUSE).await;
                }
                Ok(Err(error)) => return error,
            }
            *unpoisoned(confirmed) = self.confirmed;
        }
    }

    /// Stores new content, and keeps the lock.
    pub(crate) async fn save(&mut self, release: Release) -> Result<(), Error> {
        let next = self.next_beat(self.record.revised(release)?);
        self.write(Verb::Replace, next).await
    }

    /// Stores the last content, and gives up the lock.
    pub(crate) async fn finish(mut self, release: Release) -> Result<Record, Error> {
        let heartbeat =
            if release.info.status == Status::Uninstalling { Heartbeat::Stopped } else { Heartbeat::Absent };
        self.write(Verb::Replace, self.record.revised(release)?.with_heartbeat(heartbeat)).await?;
        Ok(self.record)
    }

    /// Deletes the record of a revision that has changed nothing.
    pub(crate) async fn withdraw(&self) -> Result<(), Error> {
        let Release { namespace, name, revision, .. } = self.release();
        match self.stored().await? {
            Some(stored) if self.holds(&stored) => self.store.delete(namespace, name, *revision).await,
            Some(_) => Err(Error::Taken(*revision)),
            None => Ok(()),
        }
    }

    fn next_beat(&mut self, record: Record) -> Record {
        self.beats += 1;
        record.with_heartbeat(Heartbeat::Beat(format!("{}-{}", self.token, self.beats)))
    }

    /// Writes conditionally. A conflict means that the lock is lost, unless an earlier write of ours caused it.
    async fn write(&mut self, verb: Verb, mut next: Record) -> Result<(), Error> {
        let revision = next.release.revision;
        let sent = Instant::now();
        for _ in 0..MOST_TRIES {
            if let Some(stored) = self.store.put(verb, &next).await? {
                (self.record, self.confirmed) = (stored, sent);
                return Ok(());
            }
            let stored = self.stored().await?.ok_or(Error::Vanished(revision))?;
            next = next.stored_as(&stored["metadata"]);
            let status = next.release.info.status.as_str();
            if stored["metadata"]["labels"]["status"] == status && Heartbeat::of(&stored) == Heartbeat::of(&next.object)
            {
                (self.record, self.confirmed) = (next, sent);
                return Ok(());
            }
            if !self.holds(&stored) {
                break;
            }
        }
        Err(Error::Taken(revision))
    }

    async fn stored(&self) -> Result<Option<Value>, Error> {
        self.store.driver.get_metadata(&self.store.id_of(self.release())).await
    }

    fn holds(&self, stored: &Value) -> bool {
        matches!(Heartbeat::of(stored), Heartbeat::Beat(beat) if beat.starts_with(&self.token))
            && stored["metadata"]["labels"]["status"] == self.release().info.status.as_str()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::{Cluster, Settings};
    use crate::storage::{DriverKind, Labels, ProviderMetadata};

    fn draft() -> Record {
        let json = br#"{"name": "web", "namespace": "apps", "version": 1, "info": {"status": "pending-install"}}"#;
        let metadata = ProviderMetadata::new("k".into(), String::new(), Default::default(), None);
        Record::draft(DriverKind::Memory, Release::from_json(json).unwrap(), Some(metadata), &Labels::default(), None)
            .unwrap()
    }

    fn store() -> Store {
        Store::new(Cluster::new(Settings::default()), DriverKind::Memory)
    }

    #[tokio::test]
    async fn only_one_operation_gets_a_revision() {
        let store = store();
        let lock = Lock::create(&store, draft()).await.unwrap();
        assert!(matches!(Lock::create(&store, draft()).await, Err(Error::Taken(1))));

        let deployed = lock.release().restated(Status::Deployed, "done");
        lock.finish(deployed).await.unwrap();
        let last = store.last("apps", "web").await.unwrap().unwrap();
        assert_eq!((last.entry().status, last.entry().heartbeat), (Status::Deployed, Heartbeat::Absent));
        assert_eq!(store.last_metadata("apps", "web").await.unwrap().unwrap().key, "k");
    }

    #[tokio::test]
    async fn a_write_whose_answer_was_lost_does_not_cost_the_lock() {
        let store = store();
        let mut lock = Lock::create(&store, draft()).await.unwrap();
        let unanswered = lock.next_beat(lock.record.clone());
        store.put(Verb::Patch, &unanswered).await.unwrap().unwrap();
        lock.save(lock.release().clone()).await.unwrap();
    }

    #[tokio::test]
    async fn only_its_holder_withdraws_a_record() {
        let store = store();
        let first = Lock::create(&store, draft()).await.unwrap();
        first.withdraw().await.unwrap();
        let _second = Lock::create(&store, draft()).await.unwrap();
        assert!(matches!(first.withdraw().await, Err(Error::Taken(1))));
        assert_eq!(store.entries("apps", "web").await.unwrap().len(), 1);
    }

    #[tokio::test]
    async fn an_owner_that_was_paused_and_taken_over_does_no_more_work() {
        let store = store();
        let mut lock = Lock::create(&store, draft()).await.unwrap();
        store.abandon(&store.last("apps", "web").await.unwrap().unwrap()).await.unwrap();
        lock.confirmed -= TAKE_OVER_AFTER;
        assert!(matches!(lock.hold(async {}).await, Err(Error::Taken(1))));
    }
}
