//! Runs one call so that a panic becomes a diagnostic, and Ctrl-C ends what may be abandoned.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use futures::FutureExt;
use tf_provider::Diagnostics;
use tokio_util::sync::CancellationToken;

use super::diagnostics::{Problem, Report, to_wire};
use super::proto;

/// Where the last panic happened. Its message is dropped, since it may quote a secret.
static PANIC_LOCATION: Mutex<String> = Mutex::new(String::new());

pub(crate) fn record_panics() {
    panic::set_hook(Box::new(|panic| {
        let location = panic.location().map(ToString::to_string).unwrap_or_default();
        tracing::error!("panic at {location}");
        if let Ok(mut last) = PANIC_LOCATION.lock() {
            *last = location;
        }
    }));
}

/// The outcome of one call, gathered for the reply.
#[derive(Default)]
pub(crate) struct Call {
    pub(crate) diagnostics: Diagnostics,
}

impl Call {
    /// Takes the result of [`guarded`] or [`abandonable`].
    pub(crate) fn finish<T>(mut self, outcome: Result<Option<T>, Problem>) -> (Option<T>, Vec<proto::Diagnostic>) {
        let value = outcome.report(&mut self.diagnostics).flatten();
        if value.is_none() && self.diagnostics.errors.is_empty() {
            Err::<(), _>(bug("A call failed without saying why")).report(&mut self.diagnostics);
        }
        (value, to_wire(self.diagnostics))
    }
}

/// Runs `work` to its end: it changes things, so it watches for Ctrl-C itself.
pub(crate) async fn guarded<T>(work: impl Future<Output = T>) -> Result<T, Problem> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(|_| {
        let location = PANIC_LOCATION.lock().map(|location| location.clone()).unwrap_or_default();
        bug(&format!("The provider panicked at {location}"))
    })
}

/// Runs `work`, which changes nothing, until it ends or `stop` fires.
pub(crate) async fn abandonable<T>(stop: &CancellationToken, work: impl Future<Output = T>) -> Result<T, Problem> {
    let interrupted = || Err(Problem::new("Interrupted", "Terraform asked the provider to stop. Nothing was changed."));
    stop.run_until_cancelled(guarded(work)).await.unwrap_or_else(interrupted)
}

fn bug(what: &str) -> Problem {
    Problem::new("Bug in the Helm provider", format!("{what}. Please report this, with the configuration."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_becomes_a_diagnostic_without_its_message() {
        let outcome = guarded(async { Some("hunter2".parse::<u8>().expect("hunter2")) }).await;
        let (value, diagnostics) = Call::default().finish(outcome);
        assert_eq!(value, None);
        assert_eq!(diagnostics[0].summary, "Bug in the Helm provider");
        assert!(!diagnostics[0].detail.contains("hunter2"));
    }

    #[tokio::test]
    async fn a_stop_ends_a_call_that_would_hang() {
        let stop = CancellationToken::new();
        stop.cancel();
        let outcome = abandonable(&stop, std::future::pending::<Option<()>>()).await;
        assert_eq!(Call::default().finish(outcome).1[0].summary, "Interrupted");
    }
}
