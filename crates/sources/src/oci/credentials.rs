//! Finds the login for a registry in Helm's and Docker's files, and through their helpers, by the rules of ORAS.

use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use net::program;
use serde_json::Value;

use super::Reference;
use crate::settings::{Paths, read_optional};
use crate::{Error, RegistryLogin};

const DOCKER_HUB: [&str; 3] = ["docker.io", "index.docker.io", "registry-1.docker.io"];
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";
/// The helpers that are asked where a file configures nothing.
const SYSTEM_HELPERS: &[&str] = if cfg!(windows) {
    &["wincred"]
} else if cfg!(target_os = "macos") {
    &["osxkeychain"]
} else {
    &["pass", "secretservice"]
};
/// Long enough for a person to unlock a keychain.
const HELPER_TIMEOUT: Duration = Duration::from_secs(300);
const LARGEST_HELPER_OUTPUT: usize = 1 << 20;

/// A login. Any part may be empty.
#[derive(Clone, Default, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub(super) struct Credential {
    pub(super) username: String,
    pub(super) password: String,
    /// An OAuth 2 refresh token, for the token service.
    pub(super) identity_token: String,
    /// A bearer token, for the registry itself.
    pub(super) registry_token: String,
}

/// Where a file says that a registry's login is.
#[cfg_attr(test, derive(Debug, PartialEq))]
enum Store<'a> {
    Helper(&'a str),
    Entry(&'a Value),
    SystemHelpers,
}

impl Credential {
    pub(super) fn password(username: String, password: String) -> Self {
        Self { username, password, ..Self::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        [&self.password, &self.identity_token, &self.registry_token].iter().all(|secret| secret.is_empty())
    }
}

/// Docker Hub has three names, and answers under only one.
pub(super) fn canonical_host(host: &str) -> String {
    if DOCKER_HUB.contains(&host) { DOCKER_HUB[2].into() } else { host.trim_end_matches(":443").to_lowercase() }
}

pub(super) fn configured(logins: &[RegistryLogin], host: &str) -> Option<(String, String)> {
    let is_for_host = |login: &&RegistryLogin| canonical_host(split_address(&login.url).0) == canonical_host(host);
    logins.iter().find(is_for_host).map(|login| (login.username.clone(), login.password.clone()))
}

/// The host and the path of an address with or without a scheme.
fn split_address(address: &str) -> (&str, &str) {
    let address = address.split_once("://").map_or(address, |(_, rest)| rest).trim();
    address.split_once('/').unwrap_or((address, ""))
}

/// Empty if neither file leads to a login.
pub(super) async fn stored(paths: &Paths, reference: &Reference) -> Result<Credential, Error> {
    let host = reference.host.as_str();
    let key = if DOCKER_HUB.contains(&host) { DOCKER_HUB_KEY } else { host };
    for path in [&paths.registry_config, &paths.docker_config] {
        let credential = in_file(path, key, &reference.repository).await.map_err(|cause| {
            Error::denied("repository", format!("cannot get the login for {host} from {}: {cause}", path.display()))
        })?;
        if !credential.is_empty() {
            return Ok(credential);
        }
    }
    Ok(Credential::default())
}

async fn in_file(path: &Path, key: &str, repository: &str) -> Result<Credential, String> {
    let text = read_optional(path).map_err(|cause| cause.to_string())?;
    let first_value = serde_json::Deserializer::from_str(&text).into_iter().next().transpose();
    let config: Value = first_value.map_err(|cause| format!("it is not JSON: {cause}"))?.unwrap_or_default();
    match store(&config, key, repository) {
        Store::Helper(helper) => from_helper(helper, key).await,
        Store::Entry(entry) => from_entry(entry),
        Store::SystemHelpers => {
            for helper in SYSTEM_HELPERS {
                // Nobody asked for it, so it may be missing or broken.
                if let Ok(credential) = from_helper(helper, key).await {
                    return Ok(credential);
                }
            }
            Ok(Credential::default())
        }
    }
}

/// With a helper, `auths` is not read: what it holds is left over from before.
fn store<'a>(config: &'a Value, key: &str, repository: &str) -> Store<'a> {
    let helpers = [&config["credHelpers"][key], &config["credsStore"]];
    if let Some(helper) = helpers.into_iter().filter_map(Value::as_str).find(|name| !name.is_empty()) {
        return Store::Helper(helper);
    }
    let entries = |name: &str| config[name].as_object().into_iter().flatten();
    if entries("auths").chain(entries("credHelpers")).next().is_none() {
        return Store::SystemHelpers;
    }
    // ORAS takes any of the entries for a host, so the one whose path fits best will do.
    let fit = |address: &str| {
        let path = split_address(address).1;
        repository.starts_with(path).then_some(path.len())
    };
    let for_host = entries("auths").filter(|(address, _)| split_address(address).0 == key);
    let nearest = || Some(for_host.max_by_key(|(address, _)| fit(address))?.1);
    Store::Entry(config["auths"].get(key).or_else(nearest).unwrap_or(&Value::Null))
}

fn from_entry(entry: &Value) -> Result<Credential, String> {
    let (username, password) = match field(entry, "auth").trim() {
        "" => (field(entry, "username"), field(entry, "password")),
        auth => decode(auth).ok_or("its `auth` is not base64 of USER:PASSWORD")?,
    };
    let identity_token = field(entry, "identitytoken");
    Ok(Credential { username, password, identity_token, registry_token: field(entry, "registrytoken") })
}

fn decode(auth: &str) -> Option<(String, String)> {
    let plain = String::from_utf8(BASE64_STANDARD.decode(auth.replace(['\r', '\n'], "")).ok()?).ok()?;
    plain.split_once(':').map(|(username, password)| (username.to_owned(), password.to_owned()))
}

async fn from_helper(helper: &str, key: &str) -> Result<Credential, String> {
    let name = format!("docker-credential-{helper}");
    let mut command = program::command(&name);
    command.arg("get");
    let output = match program::run(command, key.as_bytes(), LARGEST_HELPER_OUTPUT, HELPER_TIMEOUT).await {
        Ok(output) => output,
        Err(error @ program::Error::Start(_)) => return Err(format!("{name} {error}. Is it on PATH?")),
        Err(error) => return Err(format!("{name} {error}")),
    };
    match serde_json::from_slice::<Value>(&output.stdout) {
        Ok(printed) if output.status.success() => Ok(match field(&printed, "username") {
            username if username == "<token>" => {
                Credential { identity_token: field(&printed, "secret"), ..Credential::default() }
            }
            username => Credential::password(username, field(&printed, "secret")),
        }),
        _ if String::from_utf8_lossy(&output.stdout).contains("credentials not found") => Ok(Credential::default()),
        // Its output may hold the secret.
        _ => Err(format!("{name} failed. Run `echo {key} | {name} get` to see why")),
    }
}

/// Go matches the names of JSON fields in any case.
fn field(object: &Value, name: &str) -> String {
    let found = object.as_object().into_iter().flatten().find(|(key, _)| key.eq_ignore_ascii_case(name));
    found.and_then(|(_, value)| value.as_str()).unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_helper_beats_an_entry_and_an_entry_may_have_a_scheme_or_path() {
        let (right, none) = (&json!("right"), &Value::Null);
        for (config, expected) in [
            (json!({"credHelpers": {"r.test": "own"}, "credsStore": "all"}), Store::Helper("own")),
            (json!({"credHelpers": {"r.test": ""}, "credsStore": "all", "auths": {"r.test": 1}}), Store::Helper("all")),
            (json!({"credsStore": "", "auths": {"r.test": right, "r.test/team": 1}}), Store::Entry(right)),
            (json!({"auths": {"https://r.test/v1/": right}}), Store::Entry(right)),
            (json!({"auths": {"r.test/other": 1, "r.test/team": right, "r.test/z": 1}}), Store::Entry(right)),
            (json!({"auths": {"r.test:5000": 1, "r.test.evil.test": 1}}), Store::Entry(none)),
            (json!({"auths": {}}), Store::SystemHelpers),
        ] {
            assert_eq!(store(&config, "r.test", "team/app"), expected, "{config}");
        }
    }

    #[test]
    fn auth_beats_the_older_fields_and_is_never_quoted() {
        let entry = json!({"auth": BASE64_STANDARD.encode("u:p:q"), "username": "old", "identityToken": "i"});
        let expected = Credential { identity_token: "i".into(), ..Credential::password("u".into(), "p:q".into()) };
        assert_eq!(from_entry(&entry), Ok(expected));
        assert!(!from_entry(&json!({"auth": "hunter2"})).unwrap_err().contains("hunter2"));
    }
}
