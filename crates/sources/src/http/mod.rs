//! Downloads over HTTP, with retries, and with redirects that carry no credential to a stranger.

mod failure;
mod login;
mod reply;
mod tls;

use std::sync::Arc;
use std::time::Duration;

use http::{HeaderValue, Method, StatusCode, header};
use net::{Backoff, Proxies, Response, redirect};
use url::Url;

use crate::Error;
use crate::tasks::Memo;
use crate::transfer::FileRequest;
use crate::urls::{same_server, shown};
pub(crate) use failure::Failure;
pub(crate) use login::Login;
pub(crate) use reply::Reply;
pub(crate) use tls::TlsFiles;

const USER_AGENT: &str = concat!("Helm/3.19.0 terraform-provider-helm/", env!("CARGO_PKG_VERSION"));
const MOST_TRIES: u32 = 7;
/// What Helm allows a download.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
/// For the first try, within a body, where a dead connection is likelier than a slow server.
const BODY_SILENCE: Duration = Duration::from_secs(15);

/// One [`Client`] for each TLS set-up, made when first needed.
#[derive(Clone, Default)]
pub(crate) struct Clients(Arc<Memo<TlsFiles, Client>>);

impl Clients {
    pub(crate) async fn get(&self, tls: &TlsFiles) -> Result<Client, Error> {
        self.0.get(tls.clone(), async { Ok(Client(net::Client::new(&tls.load()?, Proxies::from_environment()))) }).await
    }
}

#[derive(Clone)]
pub(crate) struct Client(net::Client);

impl Client {
    /// Any status comes back as a reply, except those that ask to try again.
    pub(crate) async fn send(&self, ask: &FileRequest, login: &Login) -> Result<Reply, Failure> {
        let mut backoff = Backoff::new(MOST_TRIES);
        let mut body_silence = BODY_SILENCE;
        loop {
            tracing::debug!("requesting {}", shown(&ask.url));
            let started = tokio::time::Instant::now();
            // Boxed, or each caller up the chain would hold several copies of its state.
            let failure = match Box::pin(self.attempt(ask, login, body_silence)).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let pause = match &failure {
                Failure::Network(net::Error::Timeout(silence)) => {
                    body_silence = LONGEST_SILENCE;
                    backoff.after_silence(*silence)
                }
                Failure::Busy { retry_after, .. } => backoff.after_failure(started.elapsed(), *retry_after),
                other if other.is_transient() => backoff.after_failure(started.elapsed(), None),
                _ => None,
            };
            let Some(pause) = pause else { return Err(failure) };
            tracing::info!("trying {} again: {failure}", shown(&ask.url));
            tokio::time::sleep(pause).await;
        }
    }

    async fn attempt(&self, ask: &FileRequest, login: &Login, body_silence: Duration) -> Result<Reply, Failure> {
        let mut url = ask.url.clone();
        for _ in 0..=redirect::LIMIT {
            let anonymous = request(&url, ask);
            let mut request = anonymous.clone();
            if login.follows(&ask.url, &url) {
                login.add_to(&mut request);
            }
            let mut response = self.exchange(&request).await?;
            // An object store refuses a signed URL that comes with a second login.
            let was_passed_on = request.headers.contains_key(header::AUTHORIZATION) && !same_server(&ask.url, &url);
            if was_passed_on && response.status == StatusCode::BAD_REQUEST {
                response = self.exchange(&anonymous).await?;
            }
            match redirect::target(&request.method, &url, &response)? {
                Some(target) => url = target,
                None => return Reply::read(url, response, ask, body_silence).await,
            }
        }
        Err(net::Error::Redirects.into())
    }

    async fn exchange(&self, request: &net::Request) -> Result<Response, Failure> {
        self.0.send(request, LONGEST_SILENCE).await.map_err(|error| match error {
            net::Error::NotTls => Failure::NotTls(request.url.clone().into()),
            other => other.into(),
        })
    }
}

fn request(url: &Url, ask: &FileRequest) -> net::Request {
    let mut request = net::Request { gzip: ask.kind.compressible, ..net::Request::new(Method::GET, url.clone()) };
    request.headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
    request.headers.insert(header::ACCEPT, HeaderValue::from_static(ask.kind.accept));
    // Never both: some servers would let the weaker date decide.
    let condition = match (&ask.unless.etag, &ask.unless.last_modified) {
        (Some(etag), _) => Some((header::IF_NONE_MATCH, etag)),
        (None, date) => date.as_ref().map(|date| (header::IF_MODIFIED_SINCE, date)),
    };
    request.headers.extend(condition.and_then(|(name, text)| Some((name, HeaderValue::try_from(text).ok()?))));
    request
}

pub(crate) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}
