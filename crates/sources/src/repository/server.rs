//! One repository's address and credentials, and requests to it.

use http::StatusCode;
use url::Url;

use super::plugin;
use crate::http::{Clients, Login, TlsFiles, is_http};
use crate::settings::Paths;
use crate::transfer::{FileRequest, FileResponse, Origin};
use crate::urls::{same_server, shown};
use crate::{Access, Error};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Server {
    pub(super) url: Url,
    /// The user name and password.
    pub(super) login: Option<(String, String)>,
    pub(super) pass_credentials: bool,
    pub(super) tls: TlsFiles,
}

impl Server {
    pub(super) fn new(mut url: Url, access: &Access) -> Self {
        let in_url = take_login(&mut url);
        Self {
            url,
            login: access.login().or(in_url),
            pass_credentials: access.pass_credentials,
            tls: TlsFiles::of(access),
        }
    }

    /// Takes the login and the TLS files from `fallback` where it has none.
    pub(super) fn or(mut self, fallback: Self) -> Self {
        if self.login.is_none() {
            self.login = fallback.login;
            self.pass_credentials |= fallback.pass_credentials;
        }
        let insecure = self.tls.insecure;
        if self.tls == (TlsFiles { insecure, ..TlsFiles::default() }) {
            self.tls = TlsFiles { insecure: insecure || fallback.tls.insecure, ..fallback.tls };
        }
        self
    }

    /// The URL of a file that the index names. A relative one keeps the repository's query, which may be a token.
    pub(super) fn locate(&self, address: &str) -> Result<Url, Error> {
        if let Ok(absolute) = Url::parse(address) {
            return Ok(absolute);
        }
        let mut folder = self.url.clone();
        folder.set_path(&format!("{}/", self.url.path().trim_end_matches('/')));
        let mut url = folder.join(address).map_err(|cause| {
            Error::new("repository", format!("the index of {} holds an invalid URL: {cause}", shown(&self.url)))
        })?;
        if self.url.query().is_some() && same_server(&url, &self.url) {
            url.set_query(self.url.query());
        }
        Ok(url)
    }

    pub(super) fn login_for(&self, url: &Url) -> Option<&(String, String)> {
        self.login.as_ref().filter(|_| self.pass_credentials || same_server(&self.url, url))
    }

    /// How to reach a registry that the index points to. As for an archive, another server gets no password unasked.
    pub(super) fn access_to(&self, registry: &Url, given: &Access) -> Access {
        let is_own = (registry.host_str(), registry.port()) == (self.url.host_str(), self.url.port());
        let (username, password) =
            if is_own || self.pass_credentials { self.login.clone() } else { None }.unwrap_or_default();
        let TlsFiles { ca_file, cert_file, key_file, insecure, .. } = self.tls.clone();
        let insecure = insecure || given.insecure;
        Access { username, password, ca_file, cert_file, key_file, insecure, ..given.clone() }
    }

    fn refusal(&self, url: &Url, status: StatusCode) -> Error {
        let message = format!("cannot download {}: the server answered {status}", shown(url));
        let (argument, advice) = match (status.as_u16(), &self.login, self.login_for(url)) {
            (404 | 410, ..) => return Error::not_found("repository", message),
            (401 | 403, None, _) => ("repository_username", "Set repository_username and repository_password"),
            (401 | 403, _, Some(_)) => ("repository_username", "Check repository_username and repository_password"),
            (401 | 403, _, None) => (
                "pass_credentials",
                "This server is not the repository's, so it got no password. If you trust it, set pass_credentials",
            ),
            _ => return Error::denied("repository", message),
        };
        Error::denied(argument, format!("{message}. {advice}"))
    }
}

/// Moves `user:password@` out of an HTTP URL, so that the rules for credentials apply to it too.
fn take_login(url: &mut Url) -> Option<(String, String)> {
    if !is_http(url) {
        return None;
    }
    let login = net::login_in(url)?;
    url.set_password(None).and(url.set_username("")).ok()?;
    Some(login)
}

pub(super) struct Connection<'a> {
    pub(super) server: &'a Server,
    pub(super) clients: &'a Clients,
    pub(super) paths: &'a Paths,
}

impl Origin for Connection<'_> {
    async fn get(&self, ask: &FileRequest) -> Result<FileResponse, Error> {
        if !is_http(&ask.url) {
            return plugin::download(self.paths, self.server, ask).await;
        }
        let login = self.server.login_for(&ask.url);
        let mut login = login.map(|(username, password)| Login::basic(username, password)).unwrap_or_default();
        login.may_downgrade = self.server.pass_credentials;
        let client = self.clients.get(&self.server.tls).await?;
        let reply = client.send(ask, &login).await.map_err(|failure| failure.at(&ask.url))?;
        let answered_by = reply.url.clone();
        reply.into_file().map_err(|status| self.server.refusal(&answered_by, status))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_located_from_the_repository_as_a_folder() {
        for (repository, address, expected) in [
            ("https://r.test/charts", "a.tgz", "https://r.test/charts/a.tgz"),
            ("https://r.test/charts/", "../a.tgz?x=1", "https://r.test/a.tgz?x=1"),
            ("https://r.test/a%2Fb?sig=s", "/a.tgz", "https://r.test/a.tgz?sig=s"),
            ("https://r.test/a%2Fb?sig=s", "a.tgz", "https://r.test/a%2Fb/a.tgz?sig=s"),
            ("https://me:pw@r.test?sig=s", "//cdn.test/a.tgz", "https://cdn.test/a.tgz"),
            ("s3://bucket", "index.yaml", "s3://bucket/index.yaml"),
        ] {
            let server = Server::new(repository.parse().unwrap(), &Access::default());
            assert_eq!(server.locate(address).unwrap().as_str(), expected);
        }
    }
}
