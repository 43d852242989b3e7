//! Waiting for another operation to end, and telling a live one from a dead one.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::{Instant, sleep};

use super::AttemptError;
use super::run::Run;
use crate::storage::{Entry, Heartbeat, Record, TAKE_OVER_AFTER};

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Returns once the record has changed hands or its dead holder is dismissed. The caller then looks again.
pub(super) async fn wait_for_lock(run: &Run<'_>, held: &Record, deadline: Instant) -> Result<(), AttemptError> {
    let first = held.entry();
    let mut heartbeat = first.heartbeat.clone();
    let mut still_since = Instant::now();
    tracing::info!("waiting for revision {} of {}, which is {}", first.revision, run.release.name, first.status);
    loop {
        let age =
            first.since.and_then(|since| Timestamp::now().duration_since(since).try_into().ok()).unwrap_or_default();
        if is_dead(&heartbeat, still_since.elapsed(), age, run.options.stale_after) {
            return dismiss(run, &first, &heartbeat).await;
        }
        // However short the timeout, a heartbeat is watched until it shows whether its owner lives.
        if Instant::now() >= deadline && (heartbeat == Heartbeat::Absent || heartbeat != first.heartbeat) {
            return Err(AttemptError::Locked(explain(&first, age, run.options.stale_after)));
        }
        sleep(LOOK_EVERY).await;
        let history = run.entries().await?;
        match history.last().filter(|last| last.revision == first.revision && last.is_locked()) {
            None => return Ok(()),
            Some(last) if last.heartbeat != heartbeat => {
                (heartbeat, still_since) = (last.heartbeat.clone(), Instant::now())
            }
            Some(_) => {}
        }
    }
}

fn is_dead(heartbeat: &Heartbeat, still_for: Duration, age: Duration, stale_after: Duration) -> bool {
    match heartbeat {
        Heartbeat::Beat(_) => still_for >= TAKE_OVER_AFTER,
        Heartbeat::Absent => age >= stale_after,
        Heartbeat::Stopped => true,
    }
}

async fn dismiss(run: &Run<'_>, first: &Entry, heartbeat: &Heartbeat) -> Result<(), AttemptError> {
    let record = run.store.fetch(run.release.namespace, run.release.name, first.revision).await?;
    if let Some(record) = record.filter(|record| record.entry().is_locked() && record.entry().heartbeat == *heartbeat) {
        run.store.abandon(&record).await?;
        run.warn(format!(
            "revision {} was left {} by an operation that died, and was taken over",
            first.revision, first.status
        ));
    }
    Ok(())
}

fn explain(held: &Entry, age: Duration, stale_after: Duration) -> String {
    let Entry { revision, status, .. } = held;
    match held.heartbeat {
        Heartbeat::Absent => format!(
            "revision {revision} has been {status} for {} seconds. It has no heartbeat, as when the Helm CLI wrote \
             it, so it counts as live until it is `stale_after` ({}) seconds old. If that operation is dead, lower \
             `stale_after` and apply again",
            age.as_secs(),
            stale_after.as_secs(),
        ),
        _ => format!(
            "revision {revision} is {status}, and the apply that holds it is alive. Wait for it to end, or raise \
             `timeout`"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heartbeat_is_judged_by_stillness_and_its_absence_by_age() {
        let dead = |heartbeat, still, age| {
            is_dead(&heartbeat, Duration::from_secs(still), Duration::from_secs(age), Duration::from_secs(3600))
        };
        assert!(!dead(Heartbeat::Beat("a-1".into()), 14, 9999) && dead(Heartbeat::Beat("a-1".into()), 15, 0));
        assert!(!dead(Heartbeat::Absent, 9999, 3599) && dead(Heartbeat::Absent, 0, 3600));
    }
}
