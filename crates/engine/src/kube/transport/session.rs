//! The client and credentials in use, replaced when they expire or stop working.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use jiff::Timestamp;
use tokio::sync::Mutex;
use tower::ServiceExt;

use super::connect::{self, HttpClient};
use crate::kube::Error;
use crate::kube::access::{Access, Credentials};

/// Credentials are kept at least this long, so that a wrong clock does not run a plugin for every request.
const SHORTEST_LIFE: Duration = Duration::from_secs(1);

pub(super) struct Session {
    client: HttpClient,
    credentials: Credentials,
    started: Instant,
    connected: AtomicBool,
    connecting: Mutex<()>,
    refused: AtomicBool,
    stalled: AtomicBool,
}

impl Session {
    /// `current` if it is still good, else a successor that keeps what was good about it.
    pub(super) async fn renew(current: Option<&Arc<Self>>, access: &Access) -> Result<Arc<Self>, Error> {
        let credentials = match current {
            Some(session) if session.has_valid_credentials() && !session.stalled.load(Ordering::Relaxed) => {
                return Ok(session.clone());
            }
            Some(session) if session.has_valid_credentials() => session.credentials.clone(),
            _ => access.login.credentials().await?,
        };
        let reusable = current
            .filter(|old| old.credentials.identity == credentials.identity && !old.stalled.load(Ordering::Relaxed));
        let client = match reusable {
            Some(old) => old.client.clone(),
            None => connect::client(access, credentials.identity.as_ref())?,
        };
        Ok(Arc::new(Self {
            client,
            credentials,
            started: Instant::now(),
            connected: AtomicBool::new(reusable.is_some()),
            connecting: Mutex::new(()),
            refused: AtomicBool::new(false),
            stalled: AtomicBool::new(false),
        }))
    }

    fn has_valid_credentials(&self) -> bool {
        let expired = self.credentials.expires.is_some_and(|at| at <= Timestamp::now());
        !self.refused.load(Ordering::Relaxed) && (!expired || self.started.elapsed() < SHORTEST_LIFE)
    }

    /// Notes that the server did not accept the credentials.
    pub(super) fn mark_refused(&self) {
        self.refused.store(true, Ordering::Relaxed);
    }

    /// Notes that the connection gave no answer in time.
    pub(super) fn mark_stalled(&self) {
        self.stalled.store(true, Ordering::Relaxed);
    }

    pub(super) async fn send(
        &self,
        mut request: http::Request<Full<Bytes>>,
    ) -> Result<http::Response<Incoming>, hyper_util::client::legacy::Error> {
        if let Some(authorization) = &self.credentials.authorization {
            request.headers_mut().insert(http::header::AUTHORIZATION, authorization.clone());
        }
        // Until the pool knows that the server speaks HTTP/2, it would open a connection for each request.
        let turn = self.connecting.lock().await;
        let _first = (!self.connected.load(Ordering::Relaxed)).then_some(turn);
        let response = self.client.clone().oneshot(request).await;
        self.connected.store(true, Ordering::Relaxed);
        response
    }
}
