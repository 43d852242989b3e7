//! Who we are to the API server, and how that is renewed.

use std::path::PathBuf;

use base64::prelude::*;
use http::HeaderValue;
use jiff::{SignedDuration, Timestamp};
use kube::config::{AuthInfo, Cluster as ClusterEntry};
use secrecy::{ExposeSecret, SecretString};

use super::plugin::Plugin;
use super::{Access, kubeconfig};
use crate::kube::{Error, Settings};

/// How long a token file is trusted before it is read again; the kubelet rotates them well ahead.
const TOKEN_FILE_LIFE: SignedDuration = SignedDuration::from_secs(60);

/// A client certificate and its key, as PEM.
#[derive(Clone, PartialEq)]
pub(in crate::kube) struct Identity {
    pub(in crate::kube) certificate: Vec<u8>,
    pub(in crate::kube) key: Vec<u8>,
}

/// What to present to the server for now.
#[derive(Clone, Default)]
pub(in crate::kube) struct Credentials {
    pub(in crate::kube) authorization: Option<HeaderValue>,
    pub(in crate::kube) identity: Option<Identity>,
    pub(in crate::kube) expires: Option<Timestamp>,
}

/// Where credentials come from.
pub(in crate::kube) enum Login {
    Fixed(Credentials),
    TokenFile(PathBuf, Option<Identity>),
    Plugin(Plugin),
}

impl Default for Login {
    fn default() -> Self {
        Self::Fixed(Credentials::default())
    }
}

impl Login {
    /// A token, a password or a certificate, from the settings or else the kubeconfig, comes before a plugin.
    pub(super) fn choose(settings: &Settings, access: &Access, cluster: &ClusterEntry) -> Result<Self, Error> {
        let user = &access.user;
        let identity = identity(settings, user)?;
        if let (None, Some(file)) = (&settings.token, user.token_file.as_ref().filter(|file| !file.is_empty())) {
            return Ok(Self::TokenFile(file.into(), identity));
        }
        let authorization = fixed_authorization(settings, user)?;
        if authorization.is_some() || identity.is_some() {
            return Ok(Self::Fixed(Credentials { authorization, identity, expires: None }));
        }
        match (&settings.exec, &user.exec, &user.auth_provider) {
            (Some(exec), _, _) => Ok(Self::Plugin(Plugin::from_settings(exec))),
            (None, Some(exec), _) => Ok(Self::Plugin(Plugin::from_kubeconfig(exec, access, cluster))),
            (None, None, Some(provider)) => Err(Error::Settings(format!(
                "the kubeconfig's auth-provider {:?} holds no id-token; use an `exec` credential plugin",
                provider.name
            ))),
            (None, None, None) => Ok(Self::default()),
        }
    }

    /// Whether asking again can give other credentials.
    pub(in crate::kube) fn is_renewable(&self) -> bool {
        !matches!(self, Self::Fixed(_))
    }

    pub(in crate::kube) async fn credentials(&self) -> Result<Credentials, Error> {
        match self {
            Self::Fixed(credentials) => Ok(credentials.clone()),
            Self::Plugin(plugin) => plugin.run().await,
            Self::TokenFile(path, identity) => {
                let unreadable = |error| Error::Credentials(format!("cannot read {}: {error}", path.display()));
                Ok(Credentials {
                    authorization: Some(bearer(&tokio::fs::read_to_string(path).await.map_err(unreadable)?)?),
                    identity: identity.clone(),
                    expires: Some(Timestamp::now() + TOKEN_FILE_LIFE),
                })
            }
        }
    }
}

fn fixed_authorization(settings: &Settings, user: &AuthInfo) -> Result<Option<HeaderValue>, Error> {
    let provided = || user.auth_provider.as_ref()?.config.get("id-token").map(String::as_str);
    let token = settings.token.as_deref().or(exposed(&user.token)).or_else(provided);
    let username = settings.username.as_deref().or(user.username.as_deref()).filter(|name| !name.is_empty());
    match (token, username) {
        (Some(_), Some(_)) => Err(Error::Settings("both a token and a username are given; remove one".into())),
        (Some(token), None) => bearer(token).map(Some),
        (None, Some(username)) => {
            let password = settings.password.as_deref().or(exposed(&user.password)).unwrap_or_default();
            header(format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}")))).map(Some)
        }
        (None, None) => Ok(None),
    }
}

fn identity(settings: &Settings, user: &AuthInfo) -> Result<Option<Identity>, Error> {
    let part = |set: &Option<String>, field, inline, file: &Option<String>| match set {
        Some(pem) => Ok(Some(pem.clone().into_bytes())),
        None => kubeconfig::content(field, inline, file.as_deref()),
    };
    let inline_certificate = user.client_certificate_data.as_deref();
    let certificate =
        part(&settings.client_certificate, "client-certificate", inline_certificate, &user.client_certificate)?;
    let key = part(&settings.client_key, "client-key", exposed(&user.client_key_data), &user.client_key)?;
    match (certificate, key) {
        (Some(certificate), Some(key)) => Ok(Some(Identity { certificate, key })),
        (Some(_), None) => Err(Error::Settings("`client_certificate` needs a `client_key`".into())),
        (None, _) => Ok(None),
    }
}

fn exposed(secret: &Option<SecretString>) -> Option<&str> {
    secret.as_ref().map(ExposeSecret::expose_secret).filter(|text| !text.is_empty())
}

pub(super) fn bearer(token: &str) -> Result<HeaderValue, Error> {
    header(format!("Bearer {}", token.trim()))
}

fn header(text: String) -> Result<HeaderValue, Error> {
    let invalid = |_| Error::Settings("the token holds a line break or another control character".into());
    let mut value = HeaderValue::try_from(text).map_err(invalid)?;
    value.set_sensitive(true);
    Ok(value)
}
