//! A proxy on loopback between the provider and the API server, which records requests and injects faults.

use std::io;
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use futures::TryStreamExt;
use http::{Method, Response, StatusCode, header};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::json;
use tokio::sync::Notify;
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;

use crate::{Cluster, Workspace, runtime};

type Body = UnsyncBoxBody<Bytes, io::Error>;
type Rule = Box<dyn FnMut(&Call) -> Treatment + Send>;

/// A request that reached the proxy.
#[derive(Debug, Clone)]
pub struct Call {
    /// The HTTP method.
    pub method: Method,
    /// The path, without the query.
    pub path: String,
    /// The query, or `""`.
    pub query: String,
    /// The bearer token, or `""`.
    pub token: String,
    /// The body, as text.
    pub body: String,
}

impl Call {
    /// Whether it opens a watch.
    pub fn is_watch(&self) -> bool {
        self.query.split('&').any(|pair| pair == "watch=true" || pair == "watch=1")
    }

    /// Whether it can change the cluster.
    pub fn is_write(&self) -> bool {
        self.method != Method::GET && !self.query.contains("dryRun")
    }
}

/// What the proxy does with a request.
#[derive(Debug, Clone)]
pub enum Treatment {
    /// Forwards it, and the answer.
    Pass,
    /// The API server never sees it.
    Before(Fault),
    /// It lands, and the answer is lost.
    After(Fault),
    /// Forwards it with another query.
    Requery(String),
}

/// What the client gets in place of the API server's answer.
#[derive(Debug, Clone)]
pub enum Fault {
    /// A failure with this status. A 429 asks for a pause of one second.
    Status(u16),
    /// This status and body.
    Reply(u16, String),
    /// The connection is reset, with every other request on it.
    Reset,
    /// No answer, ever.
    Silence,
}

/// A running proxy. Dropping it closes its port and its connections.
pub struct Proxy {
    shared: Arc<Shared>,
    server: JoinHandle<io::Result<()>>,
}

struct Shared {
    rule: Mutex<Rule>,
    calls: Mutex<Vec<Call>>,
    faults: AtomicUsize,
}

impl Proxy {
    /// Starts a proxy that passes everything, and points the workspace's provider at it.
    pub fn start(workspace: &Workspace) -> Self {
        let _runtime = runtime().enter();
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).expect("a certificate");
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let url = format!("https://{}", listener.local_addr().expect("a bound socket"));
        let ca_file = workspace.home().join("proxy.crt");
        std::fs::write(&ca_file, identity.cert.pem()).expect("a scratch file");
        workspace.connect(&url, &ca_file, &Cluster::shared().token);

        let key = rustls::pki_types::PrivateKeyDer::Pkcs8(identity.key_pair.serialize_der().into());
        let tls =
            rustls::ServerConfig::builder_with_provider(crate::crypto().into()).with_safe_default_protocol_versions();
        let tls = tls.expect("supported TLS versions").with_no_client_auth();
        let mut tls = tls.with_single_cert(vec![identity.cert.der().clone()], key).expect("a usable key");
        tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        let rule: Rule = Box::new(|_| Treatment::Pass);
        let shared = Arc::new(Shared { rule: Mutex::new(rule), calls: Mutex::default(), faults: AtomicUsize::new(0) });
        Self { server: tokio::spawn(serve(listener, Arc::new(tls).into(), shared.clone())), shared }
    }

    /// Lets `rule` decide on each request from now on, and forgets earlier calls and faults.
    pub fn treat(&self, rule: impl FnMut(&Call) -> Treatment + Send + 'static) {
        *lock(&self.shared.rule) = Box::new(rule);
        lock(&self.shared.calls).clear();
        self.shared.faults.store(0, Ordering::SeqCst);
    }

    /// Answers each request that `matches` with `fault`, before it lands.
    pub fn fail(&self, fault: Fault, mut matches: impl FnMut(&Call) -> bool + Send + 'static) {
        self.treat(move |call| if matches(call) { Treatment::Before(fault.clone()) } else { Treatment::Pass });
    }

    /// Passes everything from now on, and forgets earlier calls and faults.
    pub fn heal(&self) {
        self.treat(|_| Treatment::Pass);
    }

    /// The requests since the rule was set.
    pub fn calls(&self) -> Vec<Call> {
        lock(&self.shared.calls).clone()
    }

    /// How many faults have been dealt since the rule was set.
    pub fn faults(&self) -> usize {
        self.shared.faults.load(Ordering::SeqCst)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn serve(listener: TcpListener, tls: TlsAcceptor, shared: Arc<Shared>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let mut connections = JoinSet::new();
    loop {
        connections.spawn(connection(listener.accept().await?.0, tls.clone(), shared.clone()));
    }
}

async fn connection(socket: tokio::net::TcpStream, tls: TlsAcceptor, shared: Arc<Shared>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    // Closing the socket then sends a reset.
    socket.set_zero_linger()?;
    let reset = Arc::new(Notify::new());
    let service = hyper::service::service_fn(|request| answer(request, shared.clone(), reset.clone()));
    let server = hyper_util::server::conn::auto::Builder::new(TokioExecutor::new());
    let stream = TokioIo::new(tls.accept(socket).await?);
    tokio::select! {
        served = server.serve_connection(stream, service) => served.map_err(io::Error::other),
        () = reset.notified() => Ok(()),
    }
}

async fn answer(
    request: http::Request<Incoming>,
    shared: Arc<Shared>,
    reset: Arc<Notify>,
) -> anyhow::Result<Response<Body>> {
    let (head, body) = request.into_parts();
    let body = body.collect().await?.to_bytes();
    let authorization = head.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let call = Call {
        method: head.method.clone(),
        path: head.uri.path().to_owned(),
        query: head.uri.query().unwrap_or_default().to_owned(),
        token: authorization.unwrap_or_default().trim_start_matches("Bearer ").to_owned(),
        body: String::from_utf8_lossy(&body).into_owned(),
    };
    let treatment = lock(&shared.rule)(&call);
    lock(&shared.calls).push(call.clone());
    let fault = match treatment {
        Treatment::Pass => return forward(head, &call.query, body).await,
        Treatment::Requery(query) => return forward(head, &query, body).await,
        Treatment::Before(fault) => fault,
        Treatment::After(fault) => forward(head, &call.query, body).await.map(|_| fault)?,
    };
    shared.faults.fetch_add(1, Ordering::SeqCst);
    match fault {
        Fault::Status(code) => reply(code, failure(code)?),
        Fault::Reply(code, body) => reply(code, body),
        Fault::Reset => {
            reset.notify_one();
            std::future::pending().await
        }
        Fault::Silence => std::future::pending().await,
    }
}

async fn forward(mut head: http::request::Parts, query: &str, body: Bytes) -> anyhow::Result<Response<Body>> {
    let cluster = Cluster::shared();
    head.headers.remove(header::HOST);
    let url = format!("{}{}?{query}", cluster.server, head.uri.path());
    let upstream = cluster.api.client.request(head.method, url).headers(head.headers).body(body).send().await?;
    let (status, headers) = (upstream.status(), upstream.headers().clone());
    let frames = upstream.bytes_stream().map_ok(Frame::data).map_err(io::Error::other);
    let mut response = Response::new(StreamBody::new(frames).boxed_unsync());
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    Ok(response)
}

/// The `Status` object with which the API server refuses a request.
fn failure(code: u16) -> anyhow::Result<String> {
    let phrase = StatusCode::from_u16(code)?.canonical_reason().unwrap_or_default();
    let (reason, message) = (phrase.replace(' ', ""), format!("{phrase}, says the proxy"));
    Ok(json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": message}).to_string())
}

fn reply(code: u16, body: String) -> anyhow::Result<Response<Body>> {
    let mut response = Response::builder().status(code).header(header::CONTENT_TYPE, "application/json");
    if code == StatusCode::TOO_MANY_REQUESTS {
        response = response.header(header::RETRY_AFTER, "1");
    }
    Ok(response.body(Full::from(body).map_err(io::Error::other).boxed_unsync())?)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
