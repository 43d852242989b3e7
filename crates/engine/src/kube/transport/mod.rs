//! Sending one request until it is answered: pacing, timeouts, retries and renewed credentials.
//!
//! Every request may be sent twice, so callers treat "already exists" and "not found" as possible echoes of
//! their own first try.

mod protobuf;
mod refusal;
mod request;
mod session;
mod throttle;

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{HeaderMap, Method, StatusCode, header};
use net::{Backoff, Body, Response, redirect};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use super::access::Access;
use super::{Error, Reason, Settings};
use refusal::refusal;
pub(super) use request::Request;
use session::Session;
use throttle::Throttle;

/// The API server gives up on a request after a minute, and says so.
const LONGEST_SILENCE: Duration = Duration::from_secs(70);
/// For the first try of a write. The API server gives admission webhooks 34 seconds in all.
const WRITE_SILENCE: Duration = Duration::from_secs(40);
/// For the first try, within an answer.
const BODY_SILENCE: Duration = Duration::from_secs(20);
const MOST_TRIES: u32 = 9;
const LARGEST_ANSWER: usize = 2 << 30;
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
enum AttemptError {
    Network(net::Error),
    /// With the time that the server asked us to stay away.
    Refused(Error, Option<Duration>),
}

impl From<net::Error> for AttemptError {
    fn from(error: net::Error) -> Self {
        Self::Network(error)
    }
}

impl Transport {
    pub(super) fn new(settings: &Settings) -> Result<Self, Error> {
        let access = Access::resolve(settings)?;
        let throttle = Throttle::new(settings.qps, settings.burst_limit);
        Ok(Self { address: access.address(), access, current: Mutex::default(), throttle })
    }

    /// The whole answer to a request.
    pub(super) async fn send(self: &Arc<Self>, request: &Request) -> Result<Reply, Error> {
        if let Some(compact) = request.compact() {
            match self.exchange(compact).await {
                // A gateway may take only JSON.
                Err(error) if error.is(Reason::Unsupported) => {}
                outcome => return outcome,
            }
        }
        self.exchange(request.clone()).await
    }

    async fn exchange(self: &Arc<Self>, request: Request) -> Result<Reply, Error> {
        let transport = self.clone();
        let message = net::Request { gzip: self.access.compression, ..request.to_http(&self.address)? };
        let read = |body: Body, silence| body.collect(LARGEST_ANSWER, silence);
        on_own_task(async move { transport.retry(&request, &message, read).await }).await
    }

    /// An answer whose body is read as it comes.
    pub(super) async fn open(self: &Arc<Self>, request: Request) -> Result<Body, Error> {
        let transport = self.clone();
        let message = request.to_http(&self.address)?;
        let keep = |body, _| std::future::ready(Ok(body));
        Ok(on_own_task(async move { transport.retry(&request, &message, keep).await }).await?.body)
    }

    async fn retry<Content, Reading: Future<Output = Result<Content, net::Error>>>(
        &self,
        request: &Request,
        message: &net::Request,
        read: impl Fn(Body, Duration) -> Reading,
    ) -> Result<Reply<Content>, Error> {
        let mut backoff = Backoff::new(MOST_TRIES);
        let mut renewals = 0;
        let mut head_silence = if request.method == Method::GET { LONGEST_SILENCE } else { WRITE_SILENCE };
        let mut body_silence = BODY_SILENCE;
        loop {
            let turn = if request.urgent { None } else { self.throttle.turn().await };
            let session = self.session().await?;
            let started = Instant::now();
            let attempt = async {
                let Response { status, headers, body, .. } =
                    self.attempt(&session, request, message.clone(), head_silence).await?;
                Ok(Reply { status, headers, body: read(body, body_silence).await? })
            };
            let outcome = Box::pin(attempt).await;
            drop(turn);
            let (error, pause) = match outcome {
                Ok(reply) => return Ok(reply),
                Err(AttemptError::Refused(error, _))
                    if error.is(Reason::Unauthorized)
                        && self.access.login.is_renewable()
                        && renewals < MOST_RENEWALS =>
                {
                    renewals += 1;
                    session.mark_refused();
                    continue;
                }
                Err(AttemptError::Refused(error, retry_after)) if error.is(Reason::Unavailable) => {
                    (error, backoff.after_failure(started.elapsed(), retry_after))
                }
                Err(AttemptError::Refused(error, _)) => return Err(error),
                Err(AttemptError::Network(cause @ net::Error::Timeout(silence))) => {
                    head_silence = LONGEST_SILENCE;
                    body_silence = LONGEST_SILENCE;
                    (self.unreachable(request, &cause), backoff.after_silence(silence))
                }
                // A server that is starting may fail a handshake.
                Err(AttemptError::Network(cause))
                    if cause.is_transient() || matches!(cause, net::Error::Handshake(_)) =>
                {
                    (self.unreachable(request, &cause), backoff.after_failure(started.elapsed(), None))
                }
                Err(AttemptError::Network(cause)) => return Err(self.unreachable(request, &cause)),
            };
            let Some(pause) = pause else { return Err(error) };
            if request.optional {
                return Err(error);
            }
            tracing::debug!("trying again in {pause:.1?} to {}", request.action);
            tokio::time::sleep(pause).await;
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

    /// One try, through any redirects, up to the head of a successful response.
    async fn attempt(
        &self,
        session: &Session,
        request: &Request,
        mut message: net::Request,
        silence: Duration,
    ) -> Result<Response, AttemptError> {
        message.headers.extend(self.access.impersonation.clone());
        message.headers.extend(session.credentials.authorization.clone().map(|value| (header::AUTHORIZATION, value)));
        for _ in 0..=redirect::LIMIT {
            let response = session.client.send(&message, silence).await?;
            let status = response.status;
            tracing::trace!("{} {} {}", request.method, request.path, status.as_u16());
            if status.is_success() || status == StatusCode::NOT_MODIFIED {
                return Ok(response);
            }
            let target = redirect::target(&message.method, &message.url, &response)?;
            let retry_after = response.retry_after();
            let body = response.body.collect(LARGEST_ANSWER, BODY_SILENCE).await?;
            match target {
                None => return Err(AttemptError::Refused(refusal(request, status.as_u16(), &body), retry_after)),
                Some(url) if url.origin() == message.url.origin() || self.access.may_log_in_at(&url) => {
                    message.url = url
                }
                // Going there without credentials would still send it a body, which may be a Secret.
                Some(url) => return Err(AttemptError::Refused(foreign_redirect(request, &url), None)),
            }
        }
        Err(net::Error::Redirects.into())
    }

    fn unreachable(&self, request: &Request, cause: &net::Error) -> Error {
        let hint = match cause {
            net::Error::Untrusted(_) => "; check `cluster_ca_certificate` and `tls_server_name`",
            _ => "",
        };
        let cause = format!("{cause}{hint}");
        Error::Unreachable { action: request.action.clone(), server: self.address.clone(), cause }
    }
}

fn foreign_redirect(request: &Request, target: &url::Url) -> Error {
    let origin = target.origin().ascii_serialization();
    let message = format!("the server redirects to {origin}; if that is the cluster, make it the `host`");
    Error::Refused { action: request.action.clone(), reason: Reason::Other, message }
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
