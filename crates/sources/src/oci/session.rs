//! Requests to one repository of a registry: its scheme, and logging in when it asks.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use http::{StatusCode, header};
use serde::Deserialize;
use url::Url;

use super::Reference;
use super::challenge::Challenge;
use super::credentials::{self, Credential};
use crate::Error;
use crate::http::{Client, Failure, Login, Reply, is_http};
use crate::settings::Paths;
use crate::tasks::Memo;
use crate::transfer::{FileRequest, FileResponse, Kind, Origin};
use crate::urls::shown;

/// When a registry is reached without TLS.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PlainHttp {
    Always,
    /// If it answers a TLS greeting in plain text, as with Helm 3.
    AsFallback,
    Never,
}

pub(super) struct Session {
    reference: Reference,
    client: Client,
    paths: Arc<Paths>,
    given: Option<Credential>,
    stored: Memo<(), Credential>,
    login: Mutex<Login>,
    plain_http: PlainHttp,
    /// The first answer settles it, so that a login given over TLS cannot be lured into the clear later.
    uses_plain_http: OnceLock<bool>,
}

impl Session {
    pub(super) fn new(
        reference: Reference,
        client: Client,
        paths: Arc<Paths>,
        given: Option<(String, String)>,
        plain_http: PlainHttp,
    ) -> Self {
        Self {
            reference,
            client,
            paths,
            given: given.map(|(username, password)| Credential::password(username, password)),
            stored: Memo::default(),
            login: Mutex::default(),
            plain_http,
            uses_plain_http: match plain_http {
                PlainHttp::Always => true.into(),
                PlainHttp::AsFallback => OnceLock::new(),
                PlainHttp::Never => false.into(),
            },
        }
    }

    /// The URL of `path` below the repository. It says `https` whichever scheme is used.
    pub(super) fn url(&self, path: &str) -> Result<Url, Error> {
        let host = credentials::canonical_host(&self.reference.host);
        Url::parse(&format!("https://{host}/v2/{}/{path}", self.reference.repository))
            .map_err(|cause| Error::new("chart", format!("{} is not a valid reference: {cause}", self.reference)))
    }

    /// A reply with the status 200 or 304.
    pub(super) async fn fetch(&self, ask: &FileRequest) -> Result<Reply, Error> {
        let login = self.login.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut reply = self.send(ask, &login).await?;
        // Also when a token has expired.
        if let Some(challenge) = self.challenge(ask, &reply) {
            let login = self.answer(challenge).await?;
            *self.login.lock().unwrap_or_else(PoisonError::into_inner) = login.clone();
            reply = self.send(ask, &login).await?;
        }
        match reply.status {
            StatusCode::OK | StatusCode::NOT_MODIFIED => Ok(reply),
            _ => Err(self.refusal(&reply).await),
        }
    }

    async fn send(&self, ask: &FileRequest, login: &Login) -> Result<Reply, Error> {
        let mut ask = FileRequest { url: self.actual(&ask.url), ..ask.clone() };
        let mut outcome = self.client.send(&ask, login).await;
        if outcome.is_ok() {
            self.uses_plain_http.get_or_init(|| false);
        } else if matches!(&outcome, Err(Failure::NotTls(url)) if **url == ask.url)
            && *self.uses_plain_http.get_or_init(|| true)
        {
            ask.url = self.actual(&ask.url);
            outcome = self.client.send(&ask, login).await;
        }
        outcome.map_err(|failure| failure.at(&ask.url))
    }

    fn actual(&self, url: &Url) -> Url {
        let mut url = url.clone();
        if self.uses_plain_http.get() == Some(&true) {
            let _ = url.set_scheme("http");
        }
        url
    }

    /// Anyone on the way can force the fallback, so a login goes into the clear only by consent or on loopback.
    fn may_log_in_at(&self, url: &Url) -> bool {
        url.scheme() == "https" || self.plain_http == PlainHttp::Always || net::is_loopback(url)
    }

    /// Only the registry may say where our login goes, not a store that it redirects to.
    fn challenge(&self, ask: &FileRequest, reply: &Reply) -> Option<Challenge> {
        if reply.status != StatusCode::UNAUTHORIZED || !Login::default().follows(&self.actual(&ask.url), &reply.url) {
            return None;
        }
        reply.headers(header::WWW_AUTHENTICATE).find_map(Challenge::parse)
    }

    async fn credential(&self) -> Result<Credential, Error> {
        match &self.given {
            Some(credential) => Ok(credential.clone()),
            None => self.stored.get((), credentials::stored(&self.paths, &self.reference)).await,
        }
    }

    async fn answer(&self, challenge: Challenge) -> Result<Login, Error> {
        let is_safe = self.may_log_in_at(&self.actual(&self.url("")?));
        let credential = if is_safe { self.credential().await? } else { Credential::default() };
        let Challenge::Bearer { realm, service, scope } = challenge else { return Ok(basic(&credential)) };
        if !credential.registry_token.is_empty() {
            return Ok(Login::bearer(&credential.registry_token));
        }
        let realm = Url::parse(&realm).ok().filter(is_http).ok_or_else(|| {
            Error::new("repository", format!("{} wants a login at something that is not an HTTP URL", self.reference))
        })?;
        let credential = if self.may_log_in_at(&realm) { credential } else { Credential::default() };
        // As in ORAS, the scope that a pull needs is asked for whatever the challenge names.
        let pull = format!("repository:{}:pull", self.reference.repository);
        let mut scopes: Vec<_> = scope.iter().flat_map(|scope| scope.split_whitespace()).collect();
        if !scopes.iter().any(|scope| scope.starts_with(&pull)) {
            scopes.push(&pull);
        }
        self.token(realm, service.as_deref().unwrap_or_default(), &scopes, &credential).await
    }

    /// By Docker's protocol, or by OAuth 2. Helm's login tries both with a password, and some services know only one.
    async fn token(&self, realm: Url, service: &str, scopes: &[&str], credential: &Credential) -> Result<Login, Error> {
        let scope = scopes.join(" ");
        let form = |grant: &[(&str, &str)]| {
            Login::form(&[grant, &[("service", service), ("client_id", "helm"), ("scope", &scope)]].concat())
        };
        let Credential { username, password, identity_token, .. } = credential;
        if !identity_token.is_empty() {
            return self
                .grant(realm, &form(&[("grant_type", "refresh_token"), ("refresh_token", identity_token)]))
                .await;
        }
        let mut url = realm.clone();
        if !service.is_empty() {
            url.query_pairs_mut().append_pair("service", service);
        }
        url.query_pairs_mut().extend_pairs(scopes.iter().map(|scope| ("scope", scope)));
        match self.grant(url, &basic(credential)).await {
            Err(error) if !password.is_empty() && !error.is_outage() => {
                let by_password = form(&[("grant_type", "password"), ("username", username), ("password", password)]);
                self.grant(realm, &by_password).await.map_err(|_| error)
            }
            outcome => outcome,
        }
    }

    async fn grant(&self, service: Url, login: &Login) -> Result<Login, Error> {
        #[derive(Deserialize)]
        struct Grant {
            token: Option<String>,
            access_token: Option<String>,
        }
        let ask = FileRequest::new(service, Kind::SMALL);
        let reply = self.client.send(&ask, login).await.map_err(|failure| failure.at(&ask.url))?;
        if reply.status != StatusCode::OK {
            return Err(self.refusal(&reply).await);
        }
        let grant = serde_json::from_slice::<Grant>(&reply.body).ok();
        match grant.and_then(|grant| grant.access_token.filter(|token| !token.is_empty()).or(grant.token)) {
            Some(token) => Ok(Login::bearer(&token)),
            None => Err(Error::new("repository", format!("{} gave no token", shown(&ask.url)))),
        }
    }

    async fn refusal(&self, reply: &Reply) -> Error {
        let (reference, answer) = (&self.reference, format!("{} answered {}", shown(&reply.url), reply.status));
        let (argument, advice) = match reply.status.as_u16() {
            404 => return Error::not_found("chart", format!("{reference} was not found: {answer}")),
            401 | 403 if !self.may_log_in_at(&reply.url) => (
                "repository",
                ". It got no login, as that would travel in plain HTTP. To allow this, set repository_plain_http",
            ),
            401 | 403 if self.credential().await.is_ok_and(|credential| !credential.is_empty()) => {
                ("repository_username", ". Check the path, the login, and that it may read this chart")
            }
            401 | 403 => (
                "repository_username",
                ". Check the path. For a private chart, set repository_username and repository_password, add the \
                 registry to the provider's registries, or run `helm registry login`",
            ),
            _ => ("repository", ""),
        };
        Error::denied(argument, format!("cannot pull {reference}: {answer}{advice}"))
    }
}

fn basic(credential: &Credential) -> Login {
    if credential.password.is_empty() {
        Login::default()
    } else {
        Login::basic(&credential.username, &credential.password)
    }
}

impl Origin for Session {
    async fn get(&self, ask: &FileRequest) -> Result<FileResponse, Error> {
        Ok(self.fetch(ask).await?.into_file().unwrap_or(FileResponse::Unchanged))
    }
}
