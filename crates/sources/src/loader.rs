//! From a request to a loaded chart.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use chart::model::Chart;
use tokio::runtime::Handle;

use crate::cache::Cache;
use crate::digest::Digest;
use crate::http::Clients;
use crate::location::Location;
use crate::oci::Registries;
use crate::provenance::{self, Package};
use crate::repository::Repositories;
use crate::schemas::Schemas;
use crate::settings::Paths;
use crate::tasks::{Memo, blocking};
use crate::{Error, Request, Settings, dependencies};

/// Gives charts by [`Request`]. Whatever it has read once, it remembers for as long as it lives.
pub struct Sources {
    paths: Arc<Paths>,
    pub(crate) repositories: Arc<Repositories>,
    registries: Registries,
    complete: Memo<Request, Arc<Chart>>,
    by_path: Memo<PathBuf, Arc<Chart>>,
    by_archive: Memo<Digest, Arc<Chart>>,
}

/// A chart as its source holds it, whatever dependencies it lacks.
pub(crate) struct Found {
    pub(crate) chart: Arc<Chart>,
    pub(crate) stored: Stored,
}

/// Where a chart can be read from again.
#[derive(Clone)]
pub(crate) enum Stored {
    Path(PathBuf),
    Archive(Bytes),
}

impl Sources {
    /// Reads the `HELM_*` variables, but no file yet.
    pub fn new(settings: Settings) -> Self {
        let paths = Arc::new(Paths::new(&settings, |name| std::env::var_os(name)));
        let (cache, clients) = (Cache::new(&paths.repository_cache), Clients::default());
        Self {
            repositories: Repositories::new(paths.clone(), cache.clone(), clients.clone()).into(),
            registries: Registries::new(settings.registries, paths.clone(), cache, clients),
            paths,
            complete: Memo::default(),
            by_path: Memo::default(),
            by_archive: Memo::default(),
        }
    }

    /// The chart that `request` stands for, with all its dependencies.
    ///
    /// A path, an archive's URL and an OCI digest hold one chart each, which comes back whatever `version` says.
    pub async fn load(&self, request: &Request) -> Result<Arc<Chart>, Error> {
        // Boxed, or every caller's future would carry the state of all the protocols.
        let load = Box::pin(async {
            let found = self.find(Location::of(request)?, request).await?;
            dependencies::complete(self, found, request.dependency_update).await
        });
        self.complete.get(request.clone(), load).await
    }

    pub(crate) async fn find(&self, location: Location, request: &Request) -> Result<Found, Error> {
        let package = match location {
            Location::Local(path) => return self.find_local(path, request).await,
            Location::Archive(url) => self.repositories.at_url(url, request).await?,
            Location::Repository { url, name } => self.repositories.in_repository(url, &name, request).await?,
            Location::Alias { alias, name } => self.repositories.under_alias(&alias, &name, request).await?,
            Location::Registry(reference) => self.registries.pull(&reference, request).await?,
        };
        self.unpack(package, request).await
    }

    async fn find_local(&self, path: PathBuf, request: &Request) -> Result<Found, Error> {
        if !path.try_exists().unwrap_or(true) {
            return Err(missing_path(&path));
        }
        if request.verify {
            return self.unpack(blocking(move || Package::read_signed(&path)).await?, request).await;
        }
        let key = path.canonicalize().unwrap_or_else(|_| path.clone());
        let stored = Stored::Path(path);
        let chart = self.by_path.get(key, async { self.read(&stored).await.map(Arc::new) }).await?;
        Ok(Found { chart, stored })
    }

    async fn unpack(&self, package: Package, request: &Request) -> Result<Found, Error> {
        let digest = Digest::of(&package.archive);
        let stored = Stored::Archive(package.archive.clone());
        if request.verify {
            let keyring = request.keyring.clone().filter(|path| !path.as_os_str().is_empty());
            let keyring = keyring.unwrap_or_else(|| self.paths.keyring.clone());
            let package = package.clone();
            blocking(move || provenance::verify(&package, &keyring)).await?;
        }
        let chart = self.by_archive.get(digest, async { self.read(&stored).await.map(Arc::new) }).await;
        Ok(Found { chart: chart.map_err(|error| error.during(format!("cannot load {}", package.file_name)))?, stored })
    }

    /// A copy of the chart that nobody else holds.
    pub(crate) async fn read(&self, stored: &Stored) -> Result<Chart, Error> {
        let stored = stored.clone();
        let mut chart = blocking(move || match stored {
            Stored::Path(path) => Chart::load(&path)
                .map_err(|cause| Error::new("chart", format!("cannot load the chart at {}: {cause}", path.display()))),
            Stored::Archive(archive) => Chart::from_archive(&archive).map_err(|cause| Error::new("chart", cause)),
        })
        .await?;
        chart.set_schema_fetcher(Arc::new(Schemas {
            repositories: self.repositories.clone(),
            runtime: Handle::current(),
        }));
        Ok(chart)
    }
}

fn missing_path(path: &Path) -> Error {
    let advice = if path.is_absolute() {
        ""
    } else if path.components().count() == 1 {
        " If it is the name of a chart in a repository, set repository too."
    } else {
        " A relative path starts at the folder that Terraform runs in; in a module, begin it with ${path.module}."
    };
    Error::not_found(
        "chart",
        format!("the chart {} was not found: there is no such folder or file.{advice}", path.display()),
    )
}
