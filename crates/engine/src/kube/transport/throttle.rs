//! The user's `qps` and `burst_limit`.

use std::time::Duration;

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::Instant;

/// Helm's default.
const DEFAULT_BURST: usize = 100;
const LONGEST_INTERVAL: Duration = Duration::from_secs(3600);

/// Lets `burst` requests be under way at once and, given a rate, paces those that follow the first `burst`.
pub(super) struct Throttle {
    slots: Semaphore,
    burst: f64,
    qps: Option<f64>,
    bucket: Mutex<Bucket>,
}

struct Bucket {
    tokens: f64,
    filled: Instant,
}

impl Throttle {
    pub(super) fn new(qps: Option<f64>, burst_limit: Option<i64>) -> Self {
        let burst = burst_limit.and_then(|limit| usize::try_from(limit).ok()).filter(|limit| *limit > 0);
        let burst = burst.unwrap_or(DEFAULT_BURST).min(Semaphore::MAX_PERMITS);
        Self {
            slots: Semaphore::new(burst),
            burst: burst as f64,
            qps: qps.filter(|qps| qps.is_finite() && *qps > 0.0),
            bucket: Mutex::new(Bucket { tokens: burst as f64, filled: Instant::now() }),
        }
    }

    /// Waits for this request's turn, which lasts as long as the permit.
    pub(super) async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        let slot = self.slots.acquire().await.ok();
        if let Some(qps) = self.qps {
            let mut bucket = self.bucket.lock().await;
            let now = Instant::now();
            bucket.tokens = (bucket.tokens + (now - bucket.filled).as_secs_f64() * qps).min(self.burst) - 1.0;
            bucket.filled = now;
            if bucket.tokens < 0.0 {
                let owed = (-bucket.tokens / qps).min(LONGEST_INTERVAL.as_secs_f64());
                tokio::time::sleep(Duration::from_secs_f64(owed)).await;
            }
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn requests_past_the_burst_wait_for_the_rate() {
        let throttle = Throttle::new(Some(0.001), Some(2));
        assert!(throttle.turn().now_or_never().is_some());
        assert!(throttle.turn().now_or_never().is_some());
        assert!(throttle.turn().now_or_never().is_none());
    }

    #[tokio::test]
    async fn without_a_rate_only_requests_under_way_count() {
        let throttle = Throttle::new(None, Some(1));
        let first = throttle.turn().await;
        assert!(throttle.turn().now_or_never().is_none());
        drop(first);
        assert!(throttle.turn().now_or_never().is_some());
    }
}
