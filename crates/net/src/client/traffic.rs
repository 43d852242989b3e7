//! Tells a slow link from a silent server.
//!
//! On a narrow link a request waits behind every large body, its own or another's. The system takes megabytes into
//! its buffers at once, so an upload shows no progress until it is answered, and is given time by its size instead.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

/// In bytes a second: 64 kbit/s.
const SLOWEST_UPLOAD: u64 = 8 << 10;
/// So many bytes are progress. Fewer could be heartbeats, which would keep a lost request waiting for ever.
const PROGRESS: usize = 128 << 10;
const RECHECK: Duration = Duration::from_secs(5);

/// What all requests of one client are moving.
pub(super) struct Traffic(Mutex<State>);

struct State {
    /// The bytes of request bodies that have no answer yet.
    unanswered: usize,
    /// The bytes moved since `progressed`.
    moved: usize,
    progressed: Instant,
}

/// A request body that has no answer yet.
pub(super) struct Upload<'a>(&'a Traffic, usize);

impl Traffic {
    pub(super) fn new() -> Self {
        Self(Mutex::new(State { unanswered: 0, moved: 0, progressed: Instant::now() }))
    }

    pub(super) fn upload(&self, bytes: usize) -> Upload<'_> {
        self.state().unanswered += bytes;
        Upload(self, bytes)
    }

    pub(super) fn note_moved(&self, bytes: usize) {
        let mut state = self.state();
        state.moved += bytes;
        if state.moved >= PROGRESS {
            (state.moved, state.progressed) = (0, Instant::now());
        }
    }

    /// Ends when, from the first poll on, `length` has passed that no transfer explains.
    pub(super) async fn silence(&self, length: Duration) {
        let began = Instant::now();
        loop {
            let deadline = {
                let state = self.state();
                began.max(state.progressed) + length + Duration::from_secs(state.unanswered as u64 / SLOWEST_UPLOAD)
            };
            if deadline <= Instant::now() {
                return;
            }
            // An answer to an upload brings the deadline forward.
            tokio::time::sleep_until(deadline.min(Instant::now() + RECHECK)).await;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        self.0.note_moved(self.1);
        self.0.state().unanswered -= self.1;
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    /// The seconds until 20 seconds of silence are over, while `meanwhile` runs.
    async fn waited(traffic: &Traffic, meanwhile: impl Future<Output = ()>) -> u64 {
        let began = Instant::now();
        let silence = async {
            traffic.silence(Duration::from_secs(20)).await;
            began.elapsed().as_secs()
        };
        tokio::join!(silence, meanwhile).0
    }

    #[tokio::test(start_paused = true)]
    async fn a_download_is_progress_and_a_trickle_is_not() {
        for (bytes_a_second, expected) in [(PROGRESS, 120), (500, 20)] {
            let traffic = Traffic::new();
            let transfer = async {
                for _ in 0..100 {
                    sleep(Duration::from_secs(1)).await;
                    traffic.note_moved(bytes_a_second);
                }
            };
            assert_eq!(waited(&traffic, transfer).await, expected);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn an_upload_has_time_by_its_size_until_it_is_answered() {
        for (answered_after, expected) in [(10, 30), (100, 120), (1000, 148)] {
            let traffic = Traffic::new();
            let upload = traffic.upload(1 << 20);
            let answer = async {
                sleep(Duration::from_secs(answered_after)).await;
                drop(upload);
            };
            assert_eq!(waited(&traffic, answer).await, expected);
        }
    }
}
