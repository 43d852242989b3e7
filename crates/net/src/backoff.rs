//! When a failed request is tried again.

use std::time::Duration;

use rand::Rng;

/// No try begins once this much time has gone into tries and pauses.
const BUDGET: Duration = Duration::from_secs(60);
/// A try that failed late may have been moving all along, so no more of it than this counts.
const MOST_WASTED: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// The tries of one request: exponential pauses with jitter, bounded by count and by time.
pub struct Backoff {
    most_tries: u32,
    tries: u32,
    spent: Duration,
}

impl Backoff {
    /// Allows this many tries in all.
    pub fn new(most_tries: u32) -> Self {
        Self { most_tries, tries: 0, spent: Duration::ZERO }
    }

    /// How long to pause after a try that failed when it had taken `took`, or `None` to give up.
    ///
    /// A server that says when to come back is alive, so only time limits how often it is asked.
    pub fn after_failure(&mut self, took: Duration, retry_after: Option<Duration>) -> Option<Duration> {
        self.pause(took.min(MOST_WASTED), retry_after)
    }

    /// The same after a try that timed out.
    pub fn after_silence(&mut self, silence: Duration) -> Option<Duration> {
        self.pause(silence, None)
    }

    fn pause(&mut self, wasted: Duration, retry_after: Option<Duration>) -> Option<Duration> {
        self.tries += 1;
        let backoff = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(self.tries - 1)).min(LONGEST_PAUSE);
        let jittered = backoff.mul_f64(rand::thread_rng().gen_range(0.5..1.0));
        let pause = retry_after.unwrap_or_default().min(2 * BUDGET) + jittered;
        self.spent += wasted;
        let has_tries = self.tries < self.most_tries || retry_after.is_some();
        let allowed = has_tries && self.spent < BUDGET && pause < 2 * BUDGET;
        self.spent += pause;
        allowed.then_some(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses(took: u64, retry_after: Option<u64>) -> Vec<Duration> {
        let mut backoff = Backoff::new(9);
        std::iter::from_fn(|| backoff.after_failure(Duration::from_secs(took), retry_after.map(Duration::from_secs)))
            .collect()
    }

    #[test]
    fn quick_failures_are_bounded_by_count_and_slow_ones_by_time() {
        let quick = pauses(0, None);
        assert_eq!(quick.len(), 8);
        assert!(quick[0] <= FIRST_PAUSE && quick[7] >= LONGEST_PAUSE / 2, "{quick:?}");
        assert_eq!(pauses(600, None).len(), 2);
        assert_eq!(Backoff::new(9).after_silence(BUDGET), None);
    }

    #[test]
    fn retry_after_is_honoured_within_reason() {
        let asked = pauses(0, Some(2));
        assert!(asked.len() >= 9 && asked.iter().all(|pause| pause.as_secs() >= 2), "{asked:?}");
        assert!(pauses(0, Some(u64::MAX)).is_empty());
    }
}
