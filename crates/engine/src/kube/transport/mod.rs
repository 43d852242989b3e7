//! Sending one request until it is answered: pacing, timeouts, retries and renewed credentials.
//!
//! Every request may be sent twice, so callers treat "already exists" and "not found" as possible echoes of
//! their own first try.

mod connect;
mod refusal;
mod request;
mod retry;
mod session;
mod throttle;
mod tls;

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{HeaderMap, Method, StatusCode, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::access::Access;
use super::error::with_causes;
use super::{Error, Reason, Settings};
use refusal::refusal;
pub(super) use request::Request;
use retry::Retries;
use session::Session;
use throttle::Throttle;

/// The longest silence before or within an answer.
const READ_TIMEOUT: Duration = Duration::from_secs(20);
/// The API server gives admission webhooks 34 seconds in all.
const WRITE_TIMEOUT: Duration = Duration::from_secs(40);
/// A request may meet one expired token, and then its successor just as that expires.
const MOST_RENEWALS: u32 = 2;

pub(super) struct Transport {
    access: Access,
    address: String,
    current: Mutex<Current>,
    throttle: Throttle,
}

#[derive(Default)]
struct Current {
    session: Option<Arc<Session>>,
    /// When a session last could not be made, and why.
    failure: Option<(Instant, Error)>,
}

/// A successful response.
pub(super) struct Reply<Body = Vec<u8>> {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub(super) body: Body,
}

/// Why one try failed.
enum Setback {
    Final(Error),
    Passing(Error, Option<Duration>),
}

impl Transport {
    pub(super) fn new(settings: &Settings) -> Result<Self, Error> {
        let access = Access::resolve(settings)?;
        let throttle = Throttle::new(settings.qps, settings.burst_limit);
        Ok(Self { address: access.address(), access, current: Mutex::default(), throttle })
    }

    /// The whole answer to a request.
    pub(super) async fn send(self: &Arc<Self>, request: &Request) -> Result<Reply, Error> {
        let (transport, request) = (self.clone(), request.clone());
        on_own_task(async move { transport.persist(&request, |body| transport.collect(&request, body)).await }).await
    }

    /// An answer whose body is read as it comes.
    pub(super) async fn open(self: &Arc<Self>, request: Request) -> Result<Incoming, Error> {
        let transport = self.clone();
        let opening = async move { transport.persist(&request, |body| std::future::ready(Ok(body))).await };
        Ok(on_own_task(opening).await?.body)
    }

    async fn persist<Body, Reading: Future<Output = Result<Body, Setback>>>(
        &self,
        request: &Request,
        read: impl Fn(Incoming) -> Reading,
    ) -> Result<Reply<Body>, Error> {
        let mut retries = Retries::default();
        let mut renewals = 0;
        loop {
            let turn = if request.urgent { None } else { self.throttle.turn().await };
            let session = self.session().await?;
            let started = Instant::now();
            let outcome = match self.try_once(&session, request).await {
                Ok(Reply { status, headers, body }) => read(body).await.map(|body| Reply { status, headers, body }),
                Err(setback) => Err(setback),
            };
            drop(turn);
            match outcome {
                Ok(reply) => return Ok(reply),
                Err(Setback::Final(error))
                    if error.is(Reason::Unauthorized)
                        && self.access.login.is_renewable()
                        && renewals < MOST_RENEWALS =>
                {
                    renewals += 1;
                    session.mark_refused();
                }
                Err(Setback::Final(error)) => return Err(error),
                Err(Setback::Passing(error, retry_after)) => {
                    let pause =
                        retries.pause(started.elapsed(), retry_after).filter(|_| !request.optional).ok_or(error)?;
                    tracing::debug!("trying again in {pause:.1?} to {}", request.action);
                    tokio::time::sleep(pause).await;
                }
            }
        }
    }

    async fn session(&self) -> Result<Arc<Session>, Error> {
        let wanted = Instant::now();
        let mut current = self.current.lock().await;
        // Requests that queued behind a failing plugin share its failure, and do not each run it again.
        if let Some((_, error)) = current.failure.as_ref().filter(|(at, _)| *at > wanted) {
            return Err(error.clone());
        }
        let renewed = Session::renew(current.session.as_ref(), &self.access).await;
        match &renewed {
            Ok(session) => current.session = Some(session.clone()),
            Err(error) => current.failure = Some((Instant::now(), error.clone())),
        }
        renewed
    }

    async fn try_once(&self, session: &Session, request: &Request) -> Result<Reply<Incoming>, Setback> {
        let limit = if request.method == Method::GET { READ_TIMEOUT } else { WRITE_TIMEOUT };
        let message = request.to_http(&self.address).map_err(Setback::Final)?;
        let Ok(sent) = timeout(limit, session.send(message)).await else {
            session.mark_stalled();
            return Err(self.silence(request, limit));
        };
        let (head, body) = sent.map_err(|error| self.broken(request, &error))?.into_parts();
        tracing::trace!("{} {} {}", request.method, request.path, head.status.as_u16());
        if head.status.is_success() || head.status == StatusCode::NOT_MODIFIED {
            return Ok(Reply { status: head.status, headers: head.headers, body });
        }
        let error = refusal(request, head.status.as_u16(), &self.collect(request, body).await?);
        if !error.is(Reason::Unavailable) {
            return Err(Setback::Final(error));
        }
        let seconds = head.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        Err(Setback::Passing(error, seconds.map(Duration::from_secs)))
    }

    async fn collect(&self, request: &Request, mut body: Incoming) -> Result<Vec<u8>, Setback> {
        let mut bytes = Vec::new();
        while let Some(frame) =
            timeout(READ_TIMEOUT, body.frame()).await.map_err(|_| self.silence(request, READ_TIMEOUT))?
        {
            let frame = frame.map_err(|error| self.broken(request, &error))?;
            bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
        }
        Ok(bytes)
    }

    fn silence(&self, request: &Request, limit: Duration) -> Setback {
        Setback::Passing(
            self.unreachable(request, format!("timed out: no answer in {} seconds", limit.as_secs())),
            None,
        )
    }

    fn broken(&self, request: &Request, error: &(dyn std::error::Error + 'static)) -> Setback {
        let cause = error.source().map_or_else(|| error.to_string(), with_causes);
        match tls_failure(error) {
            Some(rustls::Error::InvalidCertificate(_)) => {
                let hint = "check `cluster_ca_certificate` and `tls_server_name`";
                Setback::Final(self.unreachable(request, format!("{cause}; {hint}")))
            }
            _ => Setback::Passing(self.unreachable(request, cause), None),
        }
    }

    fn unreachable(&self, request: &Request, cause: String) -> Error {
        Error::Unreachable { action: request.action.clone(), server: self.address.clone(), cause }
    }
}

/// A request holds locks that all others need, so it must go on even while its caller is not polled.
/// Dropping the future still ends it.
async fn on_own_task<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    let mut task = tokio::task::JoinSet::new();
    task.spawn(work);
    match task.join_next().await {
        Some(Ok(output)) => output,
        Some(Err(error)) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // Only a runtime that is shutting down cancels the task, and it drops the caller too.
        _ => std::future::pending().await,
    }
}

/// `io::Error::source` skips the error that it wraps, so that one is asked for separately.
fn tls_failure<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a rustls::Error> {
    match error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref) {
        Some(wrapped) => tls_failure(wrapped),
        None => error.downcast_ref().or_else(|| tls_failure(error.source()?)),
    }
}

impl Reply {
    pub(super) fn json<T: DeserializeOwned>(&self, request: &Request) -> Result<T, Error> {
        // The parser's own message may quote the body.
        serde_json::from_slice(&self.body).map_err(|_| Error::Refused {
            action: request.action.clone(),
            reason: Reason::Other,
            message: "the answer is not what a Kubernetes API server sends; check `host`".into(),
        })
    }

    /// The texts of the `Warning` headers, which read `299 - "text"`.
    pub(super) fn warnings(&self, request: &Request) -> Vec<String> {
        let headers = self.headers.get_all(header::WARNING).into_iter();
        headers
            .filter_map(|value| serde_json::from_slice(value.as_bytes().strip_prefix(b"299 - ")?).ok())
            .map(|text| refusal::scrub(text, &request.secrets))
            .collect()
    }
}
