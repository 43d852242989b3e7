//! Who we are to the API server, and how that is renewed.

use std::path::PathBuf;

use http::HeaderValue;
use jiff::{SignedDuration, Timestamp};

use super::kubeconfig::{self, ClusterEntry, User};
use super::plugin::Plugin;
use super::{Access, given};
use crate::json::text;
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
    /// The credentials hold a token for when the file cannot be read, if the kubeconfig gave one.
    TokenFile(PathBuf, Credentials),
    Plugin(Plugin),
}

impl Default for Login {
    fn default() -> Self {
        Self::Fixed(Credentials::default())
    }
}

impl Login {
    /// A token, a password or a certificate, from the settings or else the kubeconfig, comes before a plugin.
    pub(super) fn choose(
        settings: &Settings,
        access: &Access,
        cluster: &ClusterEntry,
        user: &User,
    ) -> Result<Self, Error> {
        let authorization = fixed_authorization(settings, user)?;
        let fixed = Credentials { authorization, identity: identity(settings, user)?, expires: None };
        if settings.token.is_none() && !user.token_file.as_os_str().is_empty() {
            return Ok(Self::TokenFile(user.token_file.clone(), fixed));
        }
        if fixed.authorization.is_some() || fixed.identity.is_some() {
            return Ok(Self::Fixed(fixed));
        }
        match (&settings.exec, &user.exec, given(text(&user.auth_provider["name"]))) {
            (Some(exec), _, _) => Ok(Self::Plugin(Plugin::from_settings(exec))),
            (None, Some(exec), _) => Ok(Self::Plugin(Plugin::from_kubeconfig(exec, access, cluster))),
            (None, None, Some(provider)) => Err(Error::Settings(format!(
                "the kubeconfig's auth-provider {provider:?} holds no id-token; use an `exec` credential plugin"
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
            Self::TokenFile(path, fixed) => {
                let authorization = match tokio::fs::read_to_string(path).await {
                    Ok(token) => Some(bearer(&token)?),
                    Err(_) if fixed.authorization.is_some() => fixed.authorization.clone(),
                    Err(error) => return Err(Error::Credentials(format!("cannot read {}: {error}", path.display()))),
                };
                Ok(Credentials { authorization, expires: Some(Timestamp::now() + TOKEN_FILE_LIFE), ..fixed.clone() })
            }
        }
    }
}

fn fixed_authorization(settings: &Settings, user: &User) -> Result<Option<HeaderValue>, Error> {
    let provided = given(text(&user.auth_provider["config"]["id-token"]));
    let token = settings.token.as_deref().or(given(&user.token)).or(provided);
    match (token, settings.username.as_deref().or(given(&user.username))) {
        (Some(_), Some(_)) => Err(Error::Settings("both a token and a username are given; remove one".into())),
        (Some(token), None) => bearer(token).map(Some),
        (None, Some(username)) => {
            Ok(Some(net::basic_authorization(username, settings.password.as_deref().unwrap_or(&user.password))))
        }
        (None, None) => Ok(None),
    }
}

fn identity(settings: &Settings, user: &User) -> Result<Option<Identity>, Error> {
    let part = |set: &Option<String>, field, inline, file| match set {
        Some(pem) => Ok(Some(pem.clone().into_bytes())),
        None => kubeconfig::content(field, inline, file),
    };
    let inline = &user.client_certificate_data;
    let Some(certificate) = part(&settings.client_certificate, "client-certificate", inline, &user.client_certificate)?
    else {
        return Ok(None);
    };
    match part(&settings.client_key, "client-key", &user.client_key_data, &user.client_key)? {
        Some(key) => Ok(Some(Identity { certificate, key })),
        None => Err(Error::Settings("`client_certificate` needs a `client_key`".into())),
    }
}

pub(super) fn bearer(token: &str) -> Result<HeaderValue, Error> {
    let invalid = |_| Error::Settings("the token holds a line break or another control character".into());
    let mut value = HeaderValue::try_from(format!("Bearer {}", token.trim())).map_err(invalid)?;
    value.set_sensitive(true);
    Ok(value)
}
