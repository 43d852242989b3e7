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
use crate::oci::Reference;
use crate::provenance::Package;
use crate::settings::Paths;
use crate::tasks::{Memo, blocking};
use crate::transfer::{FileRequest, Kind};
use crate::urls::shown;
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

/// What a repository gives for a chart.
pub(crate) enum Located {
    /// The archive, and a warning if its digest is not the one in the index.
    Package(Package, Option<String>),
    /// The index points to a registry, which this request is for.
    Registry(Box<(Reference, Request)>),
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

    pub(crate) async fn at_url(&self, url: Url, request: &Request) -> Result<Located, Error> {
        let server = self.config().await?.complete(Server::new(url, &request.access));
        let package = self.package(&server, server.url.clone(), None, request.verify).await;
        package.map(|package| Located::Package(package, None)).map_err(|error| match error.argument() {
            "repository" => error.blaming("chart"),
            _ => error,
        })
    }

    pub(crate) async fn in_repository(&self, url: Url, name: &str, request: &Request) -> Result<Located, Error> {
        let server = self.config().await?.complete(Server::new(url, &request.access));
        self.by_name(&server, name, request).await
    }

    pub(crate) async fn under_alias(&self, alias: &str, name: &str, request: &Request) -> Result<Located, Error> {
        let server = self.config().await?.server(alias, &request.access);
        let not_a_path = format!("the chart {alias}/{name} was not found as a folder or file, nor under an alias");
        self.by_name(&server.map_err(|error| error.during(not_a_path))?, name, request).await
    }

    /// A file that a chart names, and so gets no credential.
    pub(crate) async fn public_file(&self, url: Url) -> Result<Bytes, Error> {
        let server = Server::new(url, &Access::default());
        self.file(&server, FileRequest::new(server.url.clone(), Kind::SMALL), None).await
    }

    async fn by_name(&self, server: &Server, name: &str, request: &Request) -> Result<Located, Error> {
        let trusted_by_date = self.index(server, Look::First).await?.trusted_by_date;
        match self.look_up(server, Look::First, name, request).await {
            Err(_) | Ok(Located::Package(_, Some(_))) if trusted_by_date => {
                self.look_up(server, Look::Afresh, name, request).await
            }
            Err(error) if error.is_not_found() => self.look_up(server, Look::Again, name, request).await,
            outcome => outcome,
        }
    }

    async fn look_up(&self, server: &Server, look: Look, name: &str, request: &Request) -> Result<Located, Error> {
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
        let url = server.locate(address)?;
        if let Some(reference) = address.trim().strip_prefix("oci://") {
            let reference = Reference::parse(reference).map_err(|error| error.during(&chart).blaming("repository"))?;
            let version = if reference.is_pinned() { "" } else { versions[selected] }.to_owned();
            let request = Request { version, access: server.access_to(&url, &request.access), ..request.clone() };
            return Ok(Located::Registry(Box::new((reference, request))));
        }
        let promised = digest.as_deref().and_then(Digest::parse);
        let package = self.package(server, url.clone(), promised, request.verify).await?;
        let warning = promised.and_then(|promised| stale_digest(&url, promised, Digest::of(&package.archive)));
        Ok(Located::Package(package, warning))
    }

    async fn listing(&self, server: &Server, look: Look, name: &str) -> Result<Arc<Listing>, Error> {
        let read = async {
            let (content, name) = (self.index(server, look).await?.content, name.to_owned());
            blocking(move || index::read(&content, &name)).await.map(Arc::new).map_err(|cause| {
                let url = shown(&server.url);
                Error::outage(format!("{url} is not a chart repository: it has an index.yaml, but {cause}"))
            })
        };
        self.listings.get((server.clone(), look, name.to_owned()), read).await
    }

    async fn index(&self, server: &Server, look: Look) -> Result<Download, Error> {
        let download = async {
            let (connection, ask) = (self.connect(server), FileRequest::new(server.locate("index.yaml")?, Kind::INDEX));
            let outcome = match look {
                Look::First | Look::Again => self.cache.get(&connection, ask).await,
                Look::Afresh => self.cache.refresh(&connection, ask).await,
            };
            outcome.map_err(|error| if error.is_not_found() { no_index(&error) } else { error })
        };
        self.indexes.get((server.clone(), look), download).await
    }

    async fn package(&self, server: &Server, url: Url, digest: Option<Digest>, signed: bool) -> Result<Package, Error> {
        let archive = self.file(server, FileRequest::new(url.clone(), Kind::ARCHIVE), digest).await?;
        let last_segment = url.path().rsplit('/').next().unwrap_or_default();
        let file_name = percent_encoding::percent_decode_str(last_segment).decode_utf8_lossy().into();
        let provenance = if signed { self.provenance(server, url).await? } else { None };
        Ok(Package { file_name, archive, provenance })
    }

    async fn provenance(&self, server: &Server, mut url: Url) -> Result<Option<Bytes>, Error> {
        url.set_path(&format!("{}.prov", url.path()));
        match self.file(server, FileRequest::new(url, Kind::SMALL), None).await {
            Err(error) if error.is_not_found() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    async fn file(&self, server: &Server, ask: FileRequest, promised: Option<Digest>) -> Result<Bytes, Error> {
        let key = (server.clone(), ask.url.clone(), promised);
        let connection = self.connect(server);
        let download = async {
            match promised {
                Some(digest) => self.cache.get_expecting(&connection, ask, digest).await,
                None => Ok(self.cache.get(&connection, ask).await?.content),
            }
        };
        self.files.get(key, download).await
    }

    fn connect<'a>(&'a self, server: &'a Server) -> Connection<'a> {
        Connection { server, clients: &self.clients, paths: &self.paths }
    }
}

fn no_index(cause: &Error) -> Error {
    Error::outage(format!("{cause}. The repository must be the URL of the folder that holds index.yaml"))
}

fn stale_digest(url: &Url, promised: Digest, actual: Digest) -> Option<String> {
    (actual != promised).then(|| {
        format!(
            "{} has the digest {actual}, but its repository's index says {promised}. It was probably packaged again \
             after it was indexed. Like Helm, the provider uses it as it is; `verify` would prove who made it.",
            shown(url)
        )
    })
}

fn unknown_chart(server: &Server, name: &str, others: &[String]) -> Error {
    let mut others: Vec<_> = others.iter().map(String::as_str).collect();
    others.sort_by_cached_key(|other| (!other.contains(name), strsim::damerau_levenshtein(other, name)));
    others.truncate(SUGGESTED);
    let hint = if others.is_empty() { "It is empty".into() } else { format!("Nearest names: {}", others.join(", ")) };
    Error::not_found("chart", format!("the chart {name:?} was not found in {}. {hint}.", shown(&server.url)))
}
