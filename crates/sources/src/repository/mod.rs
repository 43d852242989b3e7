//! Chart repositories: an `index.yaml` and archives, over HTTP or through a downloader plugin.

mod config;
mod plugin;
mod server;

use std::sync::Arc;

use bytes::Bytes;
use url::Url;

use crate::cache::{Cache, Download};
use crate::digest::Digest;
use crate::http::Clients;
use crate::index::{self, Entry, Listing};
use crate::location::shown;
use crate::provenance::Package;
use crate::settings::Paths;
use crate::tasks::{Memo, blocking};
use crate::transfer::{Ask, Kind};
use crate::{Access, Error, Request};
use config::Config;
use server::{Connection, Server};

/// How many names an error offers in place of a wrong one.
const SUGGESTED: usize = 5;

pub(crate) struct Repositories {
    paths: Arc<Paths>,
    cache: Cache,
    clients: Clients,
    config: Memo<(), Arc<Config>>,
    indexes: Memo<(Server, Look), Download>,
    listings: Memo<(Server, Look, String), Arc<Listing>>,
    files: Memo<(Server, Url, Option<Digest>), Bytes>,
}

/// Which look at an index this is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Look {
    First,
    /// The chart may have been published since, by this very apply.
    Again,
    /// The cached copy is in doubt.
    Afresh,
}

impl Repositories {
    pub(crate) fn new(paths: Arc<Paths>, cache: Cache, clients: Clients) -> Self {
        let (config, indexes, listings, files) = Default::default();
        Self { paths, cache, clients, config, indexes, listings, files }
    }

    pub(crate) async fn config(&self) -> Result<Arc<Config>, Error> {
        self.config.get((), async { Config::read(&self.paths.repository_config).map(Arc::new) }).await
    }

    pub(crate) async fn at_url(&self, url: Url, request: &Request) -> Result<Package, Error> {
        let server = self.config().await?.complete(Server::new(url, &request.access));
        self.package(&server, server.url.clone(), None, request.verify).await.map_err(|error| match error.argument() {
            "repository" => error.blaming("chart"),
            _ => error,
        })
    }

    pub(crate) async fn in_repository(&self, url: Url, name: &str, request: &Request) -> Result<Package, Error> {
        let server = self.config().await?.complete(Server::new(url, &request.access));
        self.by_name(&server, name, request).await
    }

    pub(crate) async fn under_alias(&self, alias: &str, name: &str, request: &Request) -> Result<Package, Error> {
        let server = self.config().await?.server(alias, &request.access);
        let not_a_path = format!("the chart {alias}/{name} was not found as a folder or file, nor under an alias");
        self.by_name(&server.map_err(|error| error.during(not_a_path))?, name, request).await
    }

    /// A file that a chart names, and so gets no credential.
    pub(crate) async fn public_file(&self, url: Url) -> Result<Bytes, Error> {
        let server = Server::new(url, &Access::default());
        self.file(&server, Ask::new(server.url.clone(), Kind::SMALL)).await
    }

    async fn by_name(&self, server: &Server, name: &str, request: &Request) -> Result<Package, Error> {
        let trusted_by_date = self.index(server, Look::First).await?.trusted_by_date;
        match self.look_up(server, Look::First, name, request).await {
            Err(_) if trusted_by_date => self.look_up(server, Look::Afresh, name, request).await,
            Err(error) if error.is_not_found() => self.look_up(server, Look::Again, name, request).await,
            outcome => outcome,
        }
    }

    async fn look_up(&self, server: &Server, look: Look, name: &str, request: &Request) -> Result<Package, Error> {
        let listing = self.listing(server, look, name).await?;
        let chart = format!("the chart {name:?} in {}", shown(&server.url));
        let entries = match &*listing {
            Listing::Versions(entries) => entries,
            Listing::OtherCharts(names) => return Err(unknown_chart(server, name, names)),
        };
        let versions: Vec<_> = entries.iter().map(|entry| entry.version.as_deref().unwrap_or_default()).collect();
        let selected = request.wanted().select(&chart, &versions)?;
        let Entry { urls, digest, .. } = &entries[selected];
        let Some(address) = urls.iter().flatten().next() else {
            return Err(Error::new("version", format!("version {} of {chart} has no URL", versions[selected])));
        };
        self.package(server, server.locate(address)?, digest.as_deref().and_then(Digest::parse), request.verify).await
    }

    async fn listing(&self, server: &Server, look: Look, name: &str) -> Result<Arc<Listing>, Error> {
        let read = async {
            let (content, name) = (self.index(server, look).await?.content, name.to_owned());
            blocking(move || index::read(&content, &name)).await.map(Arc::new).map_err(|cause| {
                let url = shown(&server.url);
                Error::new("repository", format!("{url} is not a chart repository: it has an index.yaml, but {cause}"))
            })
        };
        self.listings.get((server.clone(), look, name.to_owned()), read).await
    }

    async fn index(&self, server: &Server, look: Look) -> Result<Download, Error> {
        let download = async {
            let (connection, ask) = (self.connect(server), Ask::new(server.locate("index.yaml")?, Kind::INDEX));
            let outcome = match look {
                Look::First | Look::Again => self.cache.get(&connection, ask).await,
                Look::Afresh => self.cache.refresh(&connection, ask).await,
            };
            outcome.map_err(|error| if error.is_not_found() { no_index(&error) } else { error })
        };
        self.indexes.get((server.clone(), look), download).await
    }

    async fn package(&self, server: &Server, url: Url, digest: Option<Digest>, signed: bool) -> Result<Package, Error> {
        let archive = self.file(server, Ask { digest, ..Ask::new(url.clone(), Kind::ARCHIVE) }).await?;
        let last_segment = url.path().rsplit('/').next().unwrap_or_default();
        let file_name = percent_encoding::percent_decode_str(last_segment).decode_utf8_lossy().into();
        let provenance = if signed { self.provenance(server, url).await? } else { None };
        Ok(Package { file_name, archive, provenance })
    }

    async fn provenance(&self, server: &Server, mut url: Url) -> Result<Option<Bytes>, Error> {
        url.set_path(&format!("{}.prov", url.path()));
        match self.file(server, Ask::new(url, Kind::SMALL)).await {
            Err(error) if error.is_not_found() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    async fn file(&self, server: &Server, ask: Ask) -> Result<Bytes, Error> {
        let key = (server.clone(), ask.url.clone(), ask.digest);
        self.files.get(key, async { Ok(self.cache.get(&self.connect(server), ask).await?.content) }).await
    }

    fn connect<'a>(&'a self, server: &'a Server) -> Connection<'a> {
        Connection { server, clients: &self.clients, paths: &self.paths }
    }
}

fn no_index(cause: &Error) -> Error {
    Error::new("repository", format!("{cause}. The repository must be the URL of the folder that holds index.yaml"))
}

fn unknown_chart(server: &Server, name: &str, others: &[String]) -> Error {
    let mut others: Vec<_> = others.iter().map(String::as_str).collect();
    others.sort_by_cached_key(|other| (!other.contains(name), strsim::damerau_levenshtein(other, name)));
    others.truncate(SUGGESTED);
    let hint = if others.is_empty() { "It is empty".into() } else { format!("Nearest names: {}", others.join(", ")) };
    Error::not_found("chart", format!("the chart {name:?} was not found in {}. {hint}.", shown(&server.url)))
}
