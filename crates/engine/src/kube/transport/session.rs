//! The client and credentials in use, replaced when they expire or are refused.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::kube::Error;
use crate::kube::access::{Access, Credentials};

/// Credentials are kept at least this long, so that a wrong clock does not run a plugin for every request.
const SHORTEST_LIFE: Duration = Duration::from_secs(1);

pub(super) struct Session {
    pub(super) client: net::Client,
    pub(super) credentials: Credentials,
    started: Instant,
    refused: AtomicBool,
}

impl Session {
    /// `current` if it is still good, else a successor, which keeps its connections unless the certificate changed.
    pub(super) async fn renew(current: Option<&Arc<Self>>, access: &Access) -> Result<Arc<Self>, Error> {
        if let Some(session) = current.filter(|session| session.has_valid_credentials()) {
            return Ok(session.clone());
        }
        let credentials = access.login.credentials().await?;
        let client = match current.filter(|old| old.credentials.identity == credentials.identity) {
            Some(old) => old.client.clone(),
            None => access.client(credentials.identity.as_ref())?,
        };
        Ok(Arc::new(Self { client, credentials, started: Instant::now(), refused: AtomicBool::new(false) }))
    }

    fn has_valid_credentials(&self) -> bool {
        let expired = self.credentials.expires.is_some_and(|at| at <= Timestamp::now());
        !self.refused.load(Ordering::Relaxed) && (!expired || self.started.elapsed() < SHORTEST_LIFE)
    }

    /// Notes that the server did not accept the credentials.
    pub(super) fn mark_refused(&self) {
        self.refused.store(true, Ordering::Relaxed);
    }
}
