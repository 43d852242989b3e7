//! Requests to one repository of a registry: its scheme, and logging in when it asks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use reqwest::{StatusCode, header};
use serde::Deserialize;
use url::Url;

use super::Reference;
use super::challenge::Challenge;
use super::credentials::{self, Credential};
use crate::Error;
use crate::http::{Client, Failure, Identity, Reply};
use crate::location::{same_server, shown};
use crate::settings::Paths;
use crate::tasks::{Memo, blocking};
use crate::transfer::{Answer, Ask, Kind, Origin};

pub(super) struct Session {
    reference: Reference,
    client: Client,
    paths: Arc<Paths>,
    login: Option<(String, String)>,
    stored_login: Memo<(), Option<Credential>>,
    identity: Mutex<Identity>,
    may_use_plain_http: bool,
    uses_plain_http: AtomicBool,
}

impl Session {
    pub(super) fn new(
        reference: Reference,
        client: Client,
        paths: Arc<Paths>,
        login: Option<(String, String)>,
        may_use_plain_http: bool,
    ) -> Self {
        let (stored_login, identity, uses_plain_http) = Default::default();
        Self { reference, client, paths, login, stored_login, identity, may_use_plain_http, uses_plain_http }
    }

    /// The URL of `path` below the repository. It says `https` whichever scheme is used.
    pub(super) fn url(&self, path: &str) -> Result<Url, Error> {
        let host = credentials::canonical_host(&self.reference.host);
        Url::parse(&format!("https://{host}/v2/{}/{path}", self.reference.repository))
            .map_err(|cause| Error::new("chart", format!("{} is not a valid reference: {cause}", self.reference)))
    }

    /// A reply with the status 200 or 304.
    pub(super) async fn fetch(&self, ask: &Ask) -> Result<Reply, Error> {
        let identity = self.identity.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut reply = self.send(ask, &identity).await?;
        // Also when a token has expired.
        if let Some(challenge) = self.challenge(ask, &reply) {
            let identity = self.answer(challenge).await?;
            *self.identity.lock().unwrap_or_else(PoisonError::into_inner) = identity.clone();
            reply = self.send(ask, &identity).await?;
        }
        match reply.status {
            StatusCode::OK | StatusCode::NOT_MODIFIED => Ok(reply),
            _ => Err(self.refusal(&reply).await),
        }
    }

    async fn send(&self, ask: &Ask, identity: &Identity) -> Result<Reply, Error> {
        loop {
            let ask = Ask { url: self.actual(&ask.url), ..ask.clone() };
            match self.client.send(&ask, identity).await {
                // Helm 3 does the same for a registry that answers a TLS greeting in plain text.
                Err(Failure::NotTls(url)) if self.may_use_plain_http && *url == ask.url => {
                    self.uses_plain_http.store(true, Ordering::Relaxed);
                }
                outcome => return outcome.map_err(|failure| failure.at(&ask.url)),
            }
        }
    }

    fn actual(&self, url: &Url) -> Url {
        let mut url = url.clone();
        if self.uses_plain_http.load(Ordering::Relaxed) {
            let _ = url.set_scheme("http");
        }
        url
    }

    /// Only the registry may say where our login goes, not a store that it redirects to.
    fn challenge(&self, ask: &Ask, reply: &Reply) -> Option<Challenge> {
        let is_asked = reply.status == StatusCode::UNAUTHORIZED && same_server(&reply.url, &self.actual(&ask.url));
        reply.headers(header::WWW_AUTHENTICATE).find_map(Challenge::parse).filter(|_| is_asked)
    }

    async fn credential(&self) -> Result<Option<Credential>, Error> {
        if let Some((username, password)) = self.login.clone() {
            return Ok(Some(Credential::Password(username, password)));
        }
        let (paths, host) = (self.paths.clone(), self.reference.host.clone());
        self.stored_login.get((), blocking(move || credentials::stored(&paths, &host))).await
    }

    async fn answer(&self, challenge: Challenge) -> Result<Identity, Error> {
        let credential = self.credential().await?;
        let basic = match &credential {
            Some(Credential::Password(username, password)) => Identity::basic(username, password),
            _ => Identity::default(),
        };
        let Challenge::Bearer { realm, service, scope } = challenge else { return Ok(basic) };
        let mut realm = self.token_service(&realm)?;
        let scope = scope.unwrap_or_else(|| format!("repository:{}:pull", self.reference.repository));
        let mut fields: Vec<_> = service.iter().map(|service| ("service", service.as_str())).collect();
        if let Some(Credential::Identity(token)) = &credential {
            fields.extend([
                ("grant_type", "refresh_token"),
                ("refresh_token", token),
                ("client_id", "helm"),
                ("scope", &scope),
            ]);
            return self.token(realm, &Identity::form(&fields)).await;
        }
        realm.query_pairs_mut().extend_pairs(fields).extend_pairs(scope.split(' ').map(|scope| ("scope", scope)));
        self.token(realm, &basic).await
    }

    fn token_service(&self, realm: &str) -> Result<Url, Error> {
        let is_safe = |url: &Url| url.scheme() == "https" || self.uses_plain_http.load(Ordering::Relaxed);
        Url::parse(realm).ok().filter(is_safe).ok_or_else(|| {
            Error::new("repository", format!("{} wants a login at something that is not an HTTPS URL", self.reference))
        })
    }

    async fn token(&self, service: Url, identity: &Identity) -> Result<Identity, Error> {
        #[derive(Deserialize)]
        struct Grant {
            token: Option<String>,
            access_token: Option<String>,
        }
        let ask = Ask::new(service, Kind::SMALL);
        let reply = self.client.send(&ask, identity).await.map_err(|failure| failure.at(&ask.url))?;
        if reply.status != StatusCode::OK {
            return Err(self.refusal(&reply).await);
        }
        let grant = serde_json::from_slice::<Grant>(&reply.body).ok();
        match grant.and_then(|grant| grant.access_token.filter(|token| !token.is_empty()).or(grant.token)) {
            Some(token) => Ok(Identity::bearer(&token)),
            None => Err(Error::new("repository", format!("{} gave no token", shown(&ask.url)))),
        }
    }

    async fn refusal(&self, reply: &Reply) -> Error {
        let (reference, answer) = (&self.reference, format!("{} answered {}", shown(&reply.url), reply.status));
        let (argument, advice) = match reply.status.as_u16() {
            404 => return Error::not_found("chart", format!("{reference} was not found: {answer}")),
            401 | 403 if matches!(self.credential().await, Ok(Some(_))) => {
                ("repository_username", ". Check the path, the login, and that it may read this chart")
            }
            401 | 403 => (
                "repository_username",
                ". Check the path. For a private chart, set repository_username and repository_password, add the \
                 registry to the provider's registries, or run `helm registry login`",
            ),
            _ => ("repository", ""),
        };
        Error::new(argument, format!("cannot pull {reference}: {answer}{advice}"))
    }
}

impl Origin for Session {
    async fn get(&self, ask: &Ask) -> Result<Answer, Error> {
        Ok(self.fetch(ask).await?.into_answer().unwrap_or(Answer::Unchanged))
    }
}
