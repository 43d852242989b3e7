//! Open connections, by origin. A request that finds each of them full gets a new one.
//!
//! hyper's own pool keeps one HTTP/2 connection for each origin, so watches that use up the server's streams would
//! stall every other request.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use http::{Version, header};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::time::Instant;
use url::Url;

use super::Request;
use super::dial::{Dialer, Protocol};
use crate::Error;

/// What a server is taken to allow until it says otherwise.
const ASSUMED_STREAMS: usize = 100;
/// The protocol's default of 64 KiB would make a large body wait for acknowledgements.
const STREAM_WINDOW: u32 = 4 << 20;
/// Large enough that streams which nobody reads cannot starve the others.
const CONNECTION_WINDOW: u32 = 1 << 30;
/// An urgent request does not queue behind more bytes than this.
const BUSY: usize = 32 << 10;
/// A gateway may have forgotten a connection that was idle for longer.
const LONGEST_IDLE: Duration = Duration::from_secs(90);
/// How long a request waits for the connection that another is making, before it makes its own.
const SHARED_DIAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Pool(Mutex<HashMap<url::Origin, Arc<Origin>>>);

#[derive(Default)]
struct Origin {
    connections: Mutex<Vec<Arc<Connection>>>,
    /// Held while dialling, as one HTTP/2 connection will serve all who wait.
    dialling: tokio::sync::Mutex<()>,
    speaks_http1: AtomicBool,
}

struct Connection {
    sender: Sender,
    protocol: Protocol,
    capacity: Arc<AtomicUsize>,
    load: Mutex<Load>,
}

enum Sender {
    Http1(tokio::sync::Mutex<http1::SendRequest<Full<Bytes>>>),
    Http2(http2::SendRequest<Full<Bytes>>),
}

struct Load {
    streams: usize,
    /// The bytes of the bodies of those streams' requests.
    uploads: usize,
    last_used: Instant,
}

/// One stream of a connection.
pub(super) struct Lease {
    connection: Arc<Connection>,
    upload: usize,
}

impl Pool {
    pub(super) async fn lease(&self, request: &Request, dialer: &Dialer) -> Result<Lease, Error> {
        let origin = locked(&self.0).entry(request.url.origin()).or_default().clone();
        if let Some(lease) = origin.reuse(request).await {
            return Ok(lease);
        }
        let mut turn = tokio::time::timeout(SHARED_DIAL, origin.dialling.lock()).await.ok();
        if origin.speaks_http1.load(Relaxed) {
            turn = None;
        }
        if let Some(lease) = origin.reuse(request).await {
            return Ok(lease);
        }
        // Boxed, as handshakes are large and rare.
        let connection = Arc::new(Box::pin(Connection::open(&request.url, dialer)).await?);
        origin.speaks_http1.store(matches!(connection.sender, Sender::Http1(_)), Relaxed);
        let lease = Lease::new(&connection, &mut locked(&connection.load), request);
        locked(&origin.connections).push(connection);
        drop(turn);
        Ok(lease)
    }

    /// Gives no more requests to the connections that now lead to `url`. Those under way go on.
    pub(super) fn retire(&self, url: &Url) {
        locked(&self.0).remove(&url.origin());
    }
}

impl Origin {
    async fn reuse(&self, request: &Request) -> Option<Lease> {
        loop {
            let lease = {
                let mut connections = locked(&self.connections);
                connections.retain(|connection| connection.is_usable());
                connections.iter().find_map(|connection| connection.try_lease(request))?
            };
            // HTTP/1 may still be finishing its last response, and closes the connection if that was abandoned.
            let Sender::Http1(sender) = &lease.connection.sender else { return Some(lease) };
            if sender.lock().await.ready().await.is_ok() {
                return Some(lease);
            }
        }
    }
}

impl Connection {
    async fn open(url: &Url, dialer: &Dialer) -> Result<Self, Error> {
        let broken = |cause: hyper::Error| Error::of(&cause);
        let (stream, protocol) = dialer.dial(url).await?;
        let capacity = Arc::new(AtomicUsize::new(1));
        let sender = if matches!(protocol, Protocol::Http2) {
            let (sender, mut driver) = http2::Builder::new(TokioExecutor::new())
                .initial_max_send_streams(ASSUMED_STREAMS)
                .initial_stream_window_size(STREAM_WINDOW)
                .initial_connection_window_size(CONNECTION_WINDOW)
                .handshake(TokioIo::new(stream))
                .await
                .map_err(broken)?;
            capacity.store(ASSUMED_STREAMS, Relaxed);
            let capacity = capacity.clone();
            tokio::spawn(std::future::poll_fn(move |context| {
                capacity.store(driver.current_max_send_streams(), Relaxed);
                Pin::new(&mut driver).poll(context)
            }));
            Sender::Http2(sender)
        } else {
            // Go writes and reads headers this way, and some old servers depend on it.
            let (sender, driver) = http1::Builder::new()
                .title_case_headers(true)
                .allow_obsolete_multiline_headers_in_responses(true)
                .allow_spaces_after_header_name_in_responses(true)
                .handshake(TokioIo::new(stream))
                .await
                .map_err(broken)?;
            tokio::spawn(driver);
            Sender::Http1(sender.into())
        };
        let load = Mutex::new(Load { streams: 0, uploads: 0, last_used: Instant::now() });
        Ok(Self { sender, protocol, capacity, load })
    }

    fn is_usable(&self) -> bool {
        let is_closed = match &self.sender {
            Sender::Http1(sender) => sender.try_lock().is_ok_and(|sender| sender.is_closed()),
            Sender::Http2(sender) => sender.is_closed(),
        };
        let load = locked(&self.load);
        !is_closed && (load.streams > 0 || load.last_used.elapsed() < LONGEST_IDLE)
    }

    fn try_lease(self: &Arc<Self>, request: &Request) -> Option<Lease> {
        let mut load = locked(&self.load);
        // Large bodies share one connection, so that they leave an urgent one its part of the link.
        let must_overtake = request.urgent && request.body.len() <= BUSY && load.uploads > BUSY;
        (load.streams < self.capacity.load(Relaxed) && !must_overtake).then(|| Lease::new(self, &mut load, request))
    }
}

impl Lease {
    fn new(connection: &Arc<Connection>, load: &mut Load, request: &Request) -> Self {
        load.streams += 1;
        load.uploads += request.body.len();
        Self { connection: connection.clone(), upload: request.body.len() }
    }

    pub(super) async fn send(&self, request: &Request) -> Result<http::Response<Incoming>, Error> {
        let mut message = match self.connection.protocol {
            Protocol::Http1 => request.to_http(Version::HTTP_11, false),
            Protocol::Forwarded(_) => request.to_http(Version::HTTP_11, true),
            Protocol::Http2 => request.to_http(Version::HTTP_2, true),
        }?;
        if let Protocol::Forwarded(Some(login)) = &self.connection.protocol {
            message.headers_mut().insert(header::PROXY_AUTHORIZATION, login.clone());
        }
        let response = match &self.connection.sender {
            Sender::Http1(sender) => sender.lock().await.send_request(message).await,
            Sender::Http2(sender) => sender.clone().send_request(message).await,
        };
        response.map_err(|cause| Error::of(&cause))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut load = locked(&self.connection.load);
        load.streams -= 1;
        load.uploads -= self.upload;
        load.last_used = Instant::now();
    }
}

fn locked<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
