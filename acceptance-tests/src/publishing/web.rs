//! A small web server that records what it serves and can be told to misbehave.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures::{StreamExt, stream};
use http::{Request, Response, header};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::{AbortHandle, JoinSet};
use tokio_rustls::TlsAcceptor;

use super::Certificates;
use crate::runtime;

/// How a server is reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    /// HTTP.
    Plain,
    /// HTTPS, with a private authority.
    Tls,
    /// The same, for clients with a certificate only.
    MutualTls,
}

/// What happens to one request in place of its answer.
#[derive(Clone)]
pub enum Mishap {
    /// An empty reply with this status.
    Status(u16),
    /// A redirect to this URL.
    Redirect(String),
    /// A page of no tags, which names itself as the next one.
    EndlessPage,
    /// The connection ends in the middle of the body.
    Cut,
    /// A body that announces this many bytes, and then ends.
    Announce(u64),
}

/// One answered request.
#[derive(Clone, Debug)]
pub struct Served {
    /// The path, without the query.
    pub path: String,
    /// The status of the reply.
    pub status: u16,
    /// The request's `Authorization` header.
    pub authorization: Option<String>,
    /// Whether the request asked for gzip.
    pub accepts_gzip: bool,
}

/// A server on 127.0.0.1, which stops when it is dropped.
pub struct Web {
    host: String,
    certificates: Option<Certificates>,
    shared: Arc<Shared>,
    task: AbortHandle,
}

type Handler = dyn Fn(&Request<Bytes>) -> Response<Bytes> + Send + Sync;

struct Shared {
    handler: Box<Handler>,
    served: Mutex<Vec<Served>>,
    mishaps: Mutex<VecDeque<(String, Mishap)>>,
}

impl Web {
    /// `handler` may block.
    pub(super) fn start(transport: Transport, handler: Box<Handler>) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("a free port");
        listener.set_nonblocking(true).expect("a socket option");
        let host = listener.local_addr().expect("a bound socket").to_string();
        let _inside = runtime().enter();
        let issue = || Certificates::issue(transport == Transport::MutualTls).expect("certificates");
        let (certificates, config) = (transport != Transport::Plain).then(issue).unzip();
        let shared = Arc::new(Shared { handler, served: Mutex::default(), mishaps: Mutex::default() });
        let listener = TcpListener::from_std(listener).expect("a listener");
        let task = tokio::spawn(accept(listener, config.map(|config| Arc::new(config).into()), shared.clone()));
        Self { host, certificates, shared, task: task.abort_handle() }
    }

    /// A server that answers every request with a 307 to the same path and query at `origin`.
    pub fn moved_to(transport: Transport, origin: String) -> Self {
        Self::start(
            transport,
            Box::new(move |request| reply(307, &[("location", &format!("{origin}{}", request.uri()))], "")),
        )
    }

    /// `127.0.0.1:PORT`.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The scheme, host and port.
    pub fn origin(&self) -> String {
        format!("{}://{}", if self.certificates.is_some() { "https" } else { "http" }, self.host)
    }

    /// The files for a client of a server with TLS.
    #[track_caller]
    pub fn certificates(&self) -> &Certificates {
        self.certificates.as_ref().expect("the server uses TLS")
    }

    /// Lets these befall, one each, the next requests whose path holds `part`.
    pub fn spoil(&self, part: &str, mishaps: &[Mishap]) {
        lock(&self.shared.mishaps).extend(mishaps.iter().map(|mishap| (part.to_owned(), mishap.clone())));
    }

    /// The requests so far.
    pub fn served(&self) -> Vec<Served> {
        lock(&self.shared.served).clone()
    }

    /// The statuses so far of the requests whose path holds `part`.
    pub fn statuses(&self, part: &str) -> Vec<u16> {
        self.served().iter().filter(|served| served.path.contains(part)).map(|served| served.status).collect()
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        let (tls, shared) = (tls.clone(), shared.clone());
        connections.spawn(async move {
            let Some(tls) = tls else { return serve(socket, shared).await };
            match tls.accept(socket).into_fallible().await {
                Ok(secured) => serve(secured, shared).await,
                // Closing with unread data would reset the connection before the client has read the alert.
                Err((_, mut socket)) => drop(tokio::io::copy(&mut socket, &mut tokio::io::sink()).await),
            }
        });
    }
}

async fn serve(socket: impl AsyncRead + AsyncWrite + Unpin, shared: Arc<Shared>) {
    let service = hyper::service::service_fn(|request| answer(request, shared.clone()));
    // A client that hangs up is no failure of the server.
    let _ = hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(socket), service).await;
}

async fn answer(
    request: Request<Incoming>,
    shared: Arc<Shared>,
) -> anyhow::Result<Response<UnsyncBoxBody<Bytes, io::Error>>> {
    let (head, body) = request.into_parts();
    let request = Request::from_parts(head, body.collect().await?.to_bytes());
    let (path, authorization) =
        (request.uri().path().to_owned(), text(&request, header::AUTHORIZATION).map(Into::into));
    let accepts_gzip = text(&request, header::ACCEPT_ENCODING) == Some("gzip");
    let mishap = {
        let mut mishaps = lock(&shared.mishaps);
        let next = mishaps.iter().position(|(part, _)| path.contains(part));
        next.and_then(|next| mishaps.remove(next)).map(|(_, mishap)| mishap)
    };
    let server = shared.clone();
    let response = match &mishap {
        Some(Mishap::Status(status)) => reply(*status, &[], ""),
        Some(Mishap::Redirect(url)) => reply(302, &[("location", url)], ""),
        Some(Mishap::EndlessPage) => reply(200, &[("link", &format!("<{path}>; rel=next"))], "{}"),
        _ => tokio::task::spawn_blocking(move || (server.handler)(&request)).await?,
    };
    lock(&shared.served).push(Served { path, status: response.status().as_u16(), authorization, accepts_gzip });
    let (mut head, body) = response.into_parts();
    let announced = match mishap {
        Some(Mishap::Cut) => body.len() as u64,
        Some(Mishap::Announce(size)) => size,
        _ => return Ok(Response::from_parts(head, Full::new(body).map_err(io::Error::other).boxed_unsync())),
    };
    head.headers.insert(header::CONTENT_LENGTH, announced.into());
    let frames = [Ok(Frame::data(body.slice(..body.len() / 2))), Err(io::Error::other("cut"))];
    // Yielding lets the first half out.
    let frames = stream::iter(frames).then(|frame| async {
        tokio::task::yield_now().await;
        frame
    });
    Ok(Response::from_parts(head, StreamBody::new(frames).boxed_unsync()))
}

pub(super) fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().expect("no thread panicked with the lock")
}

pub(super) fn text(request: &Request<Bytes>, name: header::HeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}

pub(super) fn basic(username: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}")))
}

pub(super) fn reply(status: u16, headers: &[(&str, &str)], body: impl Into<Bytes>) -> Response<Bytes> {
    let head =
        headers.iter().fold(Response::builder().status(status), |head, (name, value)| head.header(*name, *value));
    head.body(body.into()).expect("a valid reply")
}
