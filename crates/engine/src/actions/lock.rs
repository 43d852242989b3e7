//! Waiting for another operation to end, and telling a live one from a dead one.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::{Instant, sleep};

use super::Error;
use super::run::Run;
use crate::records::{Entry, Pulse, Record, Status, TAKE_OVER_AFTER};

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Whether an operation may be working on the release whose last record this is.
pub(super) fn is_held(last: &Entry) -> bool {
    last.status.is_pending() || (last.status == Status::Uninstalling && last.pulse != Pulse::Stopped)
}

/// Returns once the record has changed hands or its dead holder is dismissed. The caller then looks again.
pub(super) async fn outwait(run: &Run<'_>, held: &Record, deadline: Instant) -> Result<(), Error> {
    let target = run.target;
    let first = held.entry();
    let mut pulse = first.pulse.clone();
    let mut still_since = Instant::now();
    tracing::info!("waiting for revision {} of {}, which is {}", first.revision, target.name, first.status);
    loop {
        let age =
            first.since.and_then(|since| Timestamp::now().duration_since(since).try_into().ok()).unwrap_or_default();
        if is_dead(&pulse, still_since.elapsed(), age, run.options.stale_after) {
            return dismiss(run, &first, &pulse).await;
        }
        // However short the timeout, a heartbeat is watched until it shows whether its owner lives.
        if Instant::now() >= deadline && (pulse == Pulse::Silent || pulse != first.pulse) {
            return Err(Error::Locked(explain(&first, age, run.options.stale_after)));
        }
        sleep(LOOK_EVERY).await;
        let history = target.store.history(target.namespace, target.name).await?;
        match history.last().filter(|last| last.revision == first.revision && is_held(last)) {
            None => return Ok(()),
            Some(last) if last.pulse != pulse => (pulse, still_since) = (last.pulse.clone(), Instant::now()),
            Some(_) => {}
        }
    }
}

fn is_dead(pulse: &Pulse, still_for: Duration, age: Duration, stale_after: Duration) -> bool {
    match pulse {
        Pulse::Beat(_) => still_for >= TAKE_OVER_AFTER,
        Pulse::Silent => age >= stale_after,
        Pulse::Stopped => true,
    }
}

async fn dismiss(run: &Run<'_>, first: &Entry, pulse: &Pulse) -> Result<(), Error> {
    let target = run.target;
    let record = target.store.fetch(target.namespace, target.name, first.revision).await?;
    if let Some(record) = record.filter(|record| is_held(&record.entry()) && record.entry().pulse == *pulse) {
        target.store.abandon(&record).await?;
        run.warn(format!(
            "revision {} was left {} by an operation that died, and was taken over",
            first.revision, first.status
        ));
    }
    Ok(())
}

fn explain(held: &Entry, age: Duration, stale_after: Duration) -> String {
    let Entry { revision, status, .. } = held;
    match held.pulse {
        Pulse::Silent => format!(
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
        let dead = |pulse, still, age| {
            is_dead(&pulse, Duration::from_secs(still), Duration::from_secs(age), Duration::from_secs(3600))
        };
        assert!(!dead(Pulse::Beat("a-1".into()), 14, 9999) && dead(Pulse::Beat("a-1".into()), 15, 0));
        assert!(!dead(Pulse::Silent, 9999, 3599) && dead(Pulse::Silent, 0, 3600));
    }
}
