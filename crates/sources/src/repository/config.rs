//! Helm's `repositories.yaml`: aliases, and the credentials that go with them.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use url::Url;

use super::server::Server;
use crate::settings::read_optional;
use crate::urls::{parse_url, same_server};
use crate::{Access, Error};

pub(crate) struct Config {
    path: PathBuf,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct File {
    repositories: Option<Vec<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    name: String,
    url: String,
    username: Option<String>,
    password: Option<String>,
    #[serde(rename = "caFile")]
    ca_file: Option<PathBuf>,
    #[serde(rename = "certFile")]
    cert_file: Option<PathBuf>,
    #[serde(rename = "keyFile")]
    key_file: Option<PathBuf>,
    insecure_skip_tls_verify: bool,
    pass_credentials_all: bool,
}

impl Config {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        let unreadable = |cause: String| Error::new("repository", format!("cannot read {}: {cause}", path.display()));
        let text = read_optional(path).map_err(|cause| unreadable(cause.to_string()))?;
        // The parser's own message may quote a password.
        let file: Option<File> = serde_yaml::from_str(&text).map_err(|error| {
            let line = error.location().map_or(1, |at| at.line());
            unreadable(format!("line {line} is not what `helm repo add` writes"))
        })?;
        Ok(Self { path: path.to_owned(), entries: file.and_then(|file| file.repositories).unwrap_or_default() })
    }

    pub(crate) fn url_of(&self, alias: &str) -> Result<&str, Error> {
        Ok(&self.entry(alias)?.url)
    }

    /// As in Helm, what the entry says wins over the resource's arguments.
    pub(super) fn server(&self, alias: &str, access: &Access) -> Result<Server, Error> {
        let own = self.entry(alias)?.server()?;
        let given = Server::new(own.url.clone(), access);
        let mut server = own.or(given);
        server.tls.insecure |= access.insecure;
        Ok(server)
    }

    /// Fills in what `server` lacks from the entry whose URL it lies under.
    pub(super) fn complete(&self, server: Server) -> Server {
        let known = self.entries.iter().filter_map(|entry| entry.server().ok());
        let owners = known.filter(|owner| holds(&owner.url, &server.url));
        match owners.min_by_key(|owner| Reverse(owner.url.path().len())) {
            Some(owner) => server.or(owner),
            None => server,
        }
    }

    fn entry(&self, alias: &str) -> Result<&Entry, Error> {
        self.entries.iter().find(|entry| entry.name == alias).ok_or_else(|| {
            let names: Vec<_> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
            let known = if names.is_empty() { String::new() } else { format!(", only {}", names.join(", ")) };
            let advice = format!("Give the repository's URL instead, or run `helm repo add {alias} URL`");
            Error::not_found("chart", format!("{} has no repository {alias:?}{known}. {advice}", self.path.display()))
        })
    }
}

impl Entry {
    fn server(&self) -> Result<Server, Error> {
        let access = Access {
            username: self.username.clone().unwrap_or_default(),
            password: self.password.clone().unwrap_or_default(),
            ca_file: self.ca_file.clone(),
            cert_file: self.cert_file.clone(),
            key_file: self.key_file.clone(),
            pass_credentials: self.pass_credentials_all,
            insecure: self.insecure_skip_tls_verify,
            plain_http: false,
        };
        Ok(Server::new(parse_url("repository", &self.url)?, &access))
    }
}

fn holds(repository: &Url, file: &Url) -> bool {
    let below = file.path().strip_prefix(repository.path().trim_end_matches('/'));
    same_server(repository, file) && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
