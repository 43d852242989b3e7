//! HTTP with retries, and with redirects that carry no credential to a stranger.

mod failure;
mod proxy;
mod reply;
mod tls;

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::{self, HeaderValue};
use reqwest::{RequestBuilder, Response};
use url::Url;

use crate::Error;
use crate::location::{same_server, shown};
use crate::tasks::Memo;
use crate::transfer::Ask;
pub(crate) use failure::Failure;
pub(crate) use reply::{Reply, check_digest};
pub(crate) use tls::Tls;

const USER_AGENT: &str = concat!("Helm/3.19.0 terraform-provider-helm/", env!("CARGO_PKG_VERSION"));
const ATTEMPTS: u32 = 6;
/// The pause before the second attempt, which doubles after each.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// The most that a server's `Retry-After` can ask for.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long a server may stay silent: briefly at first, as a dead connection is likelier than a slow server.
const PATIENCE: [Duration; 2] = [Duration::from_secs(15), Duration::from_secs(60)];
const MAX_REDIRECTS: usize = 10;

/// One [`Client`] for each TLS set-up, made when first needed.
#[derive(Clone, Default)]
pub(crate) struct Clients(Arc<Memo<Tls, Client>>);

impl Clients {
    pub(crate) async fn get(&self, tls: &Tls) -> Result<Client, Error> {
        self.0.get(tls.clone(), async { Client::new(tls) }).await
    }
}

/// A pool of connections with one [`Tls`] set-up.
#[derive(Clone)]
pub(crate) struct Client {
    pool: reqwest::Client,
    patience: [Duration; 2],
}

/// What a request says about who we are. None of it follows a redirect to another server.
#[derive(Clone, Default)]
pub(crate) struct Identity {
    authorization: Option<HeaderValue>,
    /// Sent by POST.
    form: Option<String>,
    /// Lets it follow a redirect to another port or scheme of the same host.
    pub(crate) any_port: bool,
}

impl Identity {
    pub(crate) fn basic(username: &str, password: &str) -> Self {
        Self::header(&format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}"))))
    }

    pub(crate) fn bearer(token: &str) -> Self {
        Self::header(&format!("Bearer {token}"))
    }

    pub(crate) fn form(fields: &[(&str, &str)]) -> Self {
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        Self { form: Some(form), ..Self::default() }
    }

    fn header(text: &str) -> Self {
        let mut authorization = HeaderValue::from_str(text).ok();
        authorization.iter_mut().for_each(|value| value.set_sensitive(true));
        Self { authorization, ..Self::default() }
    }

    fn follows(&self, from: &Url, to: &Url) -> bool {
        let upgrade = to.scheme() == "https" && from.port().is_none() && to.port().is_none();
        same_server(from, to) || (from.host() == to.host() && (upgrade || self.any_port))
    }
}

impl Client {
    fn new(tls: &Tls) -> Result<Self, Error> {
        let pool = proxy::from_environment(reqwest::Client::builder())?
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none())
            .http2_adaptive_window(true)
            .tls_backend_preconfigured(tls.config()?)
            .build()
            .map_err(|cause| Error::new("repository", format!("cannot set up HTTP: {cause}")))?;
        Ok(Self { pool, patience: PATIENCE })
    }

    /// Any status comes back as a reply, except those that ask to try again.
    pub(crate) async fn send(&self, ask: &Ask, identity: &Identity) -> Result<Reply, Failure> {
        let (mut attempt, mut silences) = (1, 0);
        loop {
            tracing::debug!("requesting {}", shown(&ask.url));
            let failure = match self.attempt(ask, identity, self.patience[silences]).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            silences += usize::from(matches!(failure, Failure::Silent(_)));
            if !failure.is_transient() || attempt == ATTEMPTS || silences == self.patience.len() {
                return Err(failure);
            }
            tracing::info!("trying {} again: {failure}", shown(&ask.url));
            tokio::time::sleep(pause(attempt, &failure)).await;
            attempt += 1;
        }
    }

    async fn attempt(&self, ask: &Ask, identity: &Identity, patience: Duration) -> Result<Reply, Failure> {
        let mut url = ask.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let request = self.request(&url, ask, Some(identity).filter(|identity| identity.follows(&ask.url, &url)));
            let response =
                tokio::time::timeout(patience, request.send()).await.map_err(|_| Failure::Silent(patience))??;
            match redirect(&url, &response)? {
                Some(target) => url = target,
                None => return Reply::read(response, ask, patience).await,
            }
        }
        Err(Failure::Redirects)
    }

    fn request(&self, url: &Url, ask: &Ask, identity: Option<&Identity>) -> RequestBuilder {
        let mut request = match identity.and_then(|identity| identity.form.clone()) {
            Some(form) => {
                self.pool.post(url.clone()).header(header::CONTENT_TYPE, "application/x-www-form-urlencoded").body(form)
            }
            None => self.pool.get(url.clone()),
        };
        if let Some(authorization) = identity.and_then(|identity| identity.authorization.clone()) {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        if ask.kind.compressible {
            request = request.header(header::ACCEPT_ENCODING, "gzip");
        }
        // Never both: some servers would let the weaker date decide.
        request = match (&ask.unless.etag, &ask.unless.last_modified) {
            (Some(etag), _) => request.header(header::IF_NONE_MATCH, etag),
            (None, Some(date)) => request.header(header::IF_MODIFIED_SINCE, date),
            (None, None) => request,
        };
        request.header(header::ACCEPT, ask.kind.accept)
    }
}

fn redirect(url: &Url, response: &Response) -> Result<Option<Url>, Failure> {
    if !matches!(response.status().as_u16(), 301..=303 | 307 | 308) {
        return Ok(None);
    }
    let location = response.headers().get(header::LOCATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
    location.and_then(|location| url.join(&location).ok()).filter(is_http).map(Some).ok_or(Failure::Redirects)
}

pub(crate) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn pause(attempt: u32, failure: &Failure) -> Duration {
    let backoff = (FIRST_PAUSE * 2u32.pow(attempt - 1)).mul_f64(0.75 + rand::random::<f64>() / 2.0);
    match failure {
        Failure::Busy { retry_after: Some(asked), .. } => backoff.max(*asked).min(LONGEST_PAUSE),
        _ => backoff,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transfer::Kind;

    #[tokio::test]
    async fn a_server_that_never_answers_is_given_up() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/index.yaml", listener.local_addr().unwrap()).parse().unwrap();
        let patience = [10, 20].map(Duration::from_millis);
        let client = Client { patience, ..Client::new(&Tls::default()).unwrap() };
        let outcome = client.send(&Ask::new(url, Kind::INDEX), &Identity::default()).await;
        assert!(matches!(outcome, Err(Failure::Silent(waited)) if waited == patience[1]));
    }

    #[test]
    fn retry_after_is_honoured_within_reason() {
        let status = reqwest::StatusCode::TOO_MANY_REQUESTS;
        let asked = |seconds| pause(1, &Failure::Busy { status, retry_after: Some(Duration::from_secs(seconds)) });
        assert_eq!([asked(2), asked(86_400)], [Duration::from_secs(2), LONGEST_PAUSE]);
    }

    #[test]
    fn credentials_follow_a_redirect_only_to_their_own_server() {
        for (from, to, strictly, with_any_port) in [
            ("https://a.test/x", "https://a.test:443/y", true, true),
            ("http://a.test/x", "https://a.test/x", true, true),
            ("https://a.test/x", "http://a.test/x", false, true),
            ("https://a.test/x", "https://a.test:8443/x", false, true),
            ("https://a.test/x", "https://cdn.a.test/x", false, false),
        ] {
            let follows = |any_port| {
                Identity { any_port, ..Identity::default() }.follows(&from.parse().unwrap(), &to.parse().unwrap())
            };
            assert_eq!((follows(false), follows(true)), (strictly, with_any_port), "{from} to {to}");
        }
    }
}
