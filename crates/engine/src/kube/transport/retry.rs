//! When a failed request is tried again.

use std::time::Duration;

use rand::Rng;

const MOST_TRIES: u32 = 9;
/// No try begins once this much time has gone into tries and pauses.
const PATIENCE: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// The tries of one request.
#[derive(Default)]
pub(super) struct Retries {
    tries: u32,
    spent: Duration,
}

impl Retries {
    /// How long to pause after a try that took `took`, or `None` to give up.
    ///
    /// A server that says when to come back is alive, so only time limits how often it is asked.
    pub(super) fn pause(&mut self, took: Duration, retry_after: Option<Duration>) -> Option<Duration> {
        self.tries += 1;
        let backoff = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(self.tries - 1)).min(LONGEST_PAUSE);
        let pause =
            retry_after.unwrap_or_default().min(2 * PATIENCE) + backoff.mul_f64(rand::thread_rng().gen_range(0.5..1.0));
        self.spent += took;
        let allowed =
            self.spent < PATIENCE && pause < 2 * PATIENCE && (self.tries < MOST_TRIES || retry_after.is_some());
        self.spent += pause;
        allowed.then_some(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses(took: u64, retry_after: Option<u64>) -> Vec<Duration> {
        let mut retries = Retries::default();
        std::iter::from_fn(|| retries.pause(Duration::from_secs(took), retry_after.map(Duration::from_secs))).collect()
    }

    #[test]
    fn quick_failures_are_bounded_by_count_and_slow_ones_by_time() {
        let quick = pauses(0, None);
        assert_eq!(quick.len() as u32, MOST_TRIES - 1);
        assert!(quick[0] <= FIRST_PAUSE && quick[7] >= LONGEST_PAUSE / 2, "{quick:?}");
        assert_eq!(pauses(20, None).len(), 2);
    }

    #[test]
    fn retry_after_is_honoured_within_reason() {
        let asked = pauses(0, Some(2));
        assert!(asked.len() as u32 >= MOST_TRIES && asked.iter().all(|pause| pause.as_secs() >= 2), "{asked:?}");
        assert!(pauses(0, Some(u64::MAX)).is_empty());
    }
}
