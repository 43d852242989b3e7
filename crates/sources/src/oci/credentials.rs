//! Finds the login for a registry in Helm's and Docker's files, and through their helpers.

use std::path::Path;

use docker_credential::{CredentialRetrievalError as Cause, DockerCredential};
use serde_json::Value;

use crate::settings::{Paths, read_optional};
use crate::{Error, RegistryLogin};

const DOCKER_HUB: [&str; 3] = ["docker.io", "index.docker.io", "registry-1.docker.io"];

#[derive(Clone)]
pub(super) enum Credential {
    /// A user name and password.
    Password(String, String),
    /// An OAuth 2 refresh token.
    Identity(String),
}

/// Docker Hub has three names, and answers under only one.
pub(super) fn canonical_host(host: &str) -> String {
    if DOCKER_HUB.contains(&host) { DOCKER_HUB[2].into() } else { host.trim_end_matches(":443").to_lowercase() }
}

pub(super) fn configured(logins: &[RegistryLogin], host: &str) -> Option<(String, String)> {
    let is_for_host = |login: &&RegistryLogin| {
        let address = login.url.split_once("://").map_or(&*login.url, |(_, address)| address);
        canonical_host(address.trim().split('/').next().unwrap_or_default()) == canonical_host(host)
    };
    logins.iter().find(is_for_host).map(|login| (login.username.clone(), login.password.clone()))
}

/// Blocks while a helper runs.
pub(super) fn stored(paths: &Paths, host: &str) -> Result<Option<Credential>, Error> {
    let key = if DOCKER_HUB.contains(&host) { "https://index.docker.io/v1/" } else { host };
    let look_up = |path: &Path| {
        in_file(path, key).map_err(|cause| {
            Error::new("repository", format!("cannot get the login for {host} from {}: {cause}", path.display()))
        })
    };
    [&paths.registry_config, &paths.docker_config].into_iter().find_map(|path| look_up(path).transpose()).transpose()
}

fn in_file(path: &Path, key: &str) -> Result<Option<Credential>, String> {
    let text = read_optional(path).map_err(|cause| cause.to_string())?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    let mut config: Value = serde_json::from_str(&text).map_err(|cause| format!("it is not JSON: {cause}"))?;
    drop_empty_strings(&mut config);
    match docker_credential::get_credential_from_reader(config.to_string().as_bytes(), key) {
        Ok(DockerCredential::UsernamePassword(_, password)) if password.is_empty() => Ok(None),
        Ok(DockerCredential::UsernamePassword(username, password)) => {
            Ok(Some(Credential::Password(username, password)))
        }
        Ok(DockerCredential::IdentityToken(token)) => Ok(Some(Credential::Identity(token))),
        Err(Cause::NoCredentialConfigured) => Ok(None),
        Err(Cause::HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => Ok(None),
        // Its output may hold the secret.
        Err(Cause::HelperFailure { helper, .. }) => {
            Err(format!("{helper} failed. Run `echo {key} | {helper} get` to see why"))
        }
        Err(Cause::HelperCommunicationError) => Err("its credential helper cannot be run. Is it on PATH?".into()),
        Err(cause) => Err(cause.to_string()),
    }
}

/// To Docker, `"auth": ""` and `"credsStore": ""` are the same as no such field.
fn drop_empty_strings(config: &mut Value) {
    if let Value::Object(fields) = config {
        fields.retain(|_, value| value != "");
        fields.values_mut().for_each(drop_empty_strings);
    }
}
