//! From a request to a loaded chart.

mod dependencies;
mod lock;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use chart::model::Chart;
use tokio::runtime::Handle;

use crate::cache::Cache;
use crate::digest::Digest;
use crate::git::{Checkout, GitRepositories};
use crate::http::Clients;
use crate::location::Location;
use crate::oci::Registries;
use crate::provenance::{self, Package};
use crate::repository::{Located, Repositories};
use crate::schemas::Schemas;
use crate::settings::Paths;
use crate::tasks::{Memo, blocking};
use crate::{Error, Request, Settings};

/// Gives charts by [`Request`]. Whatever it has read once, it remembers for as long as it lives.
pub struct Sources {
    paths: Arc<Paths>,
    repositories: Arc<Repositories>,
    registries: Registries,
    git: GitRepositories,
    cache: Cache,
    complete: Memo<Request, Loaded>,
    by_path: Memo<PathBuf, Arc<Chart>>,
    by_archive: Memo<Digest, Arc<Chart>>,
}

/// A chart with all its dependencies, and what there is to say about where it came from.
#[derive(Clone)]
pub struct Loaded {
    /// The chart.
    pub chart: Arc<Chart>,
    /// The commit, for a chart from Git.
    pub commit: Option<String>,
    /// What the user should hear, although the chart can be used.
    pub warnings: Vec<String>,
}

/// A chart as its source holds it, whatever dependencies it lacks.
struct Found {
    chart: Arc<Chart>,
    stored: Stored,
    warnings: Vec<String>,
    /// Holds the folder that `stored` names.
    checkout: Option<Checkout>,
}

/// Where a chart can be read from again.
#[derive(Clone)]
enum Stored {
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
            registries: Registries::new(settings.registries, paths.clone(), cache.clone(), clients),
            git: GitRepositories::new(cache.folder()),
            cache,
            paths,
            complete: Memo::default(),
            by_path: Memo::default(),
            by_archive: Memo::default(),
        }
    }

    /// The chart that `request` stands for, with all its dependencies.
    ///
    /// A path, an archive's URL and an OCI digest hold one chart each, which comes back whatever `version` says.
    pub async fn load(&self, request: &Request) -> Result<Loaded, Error> {
        // Boxed, or every caller's future would carry the state of all the protocols.
        let load = Box::pin(async {
            let found = self.find(Location::of(request)?, request).await?;
            let commit = found.checkout.as_ref().map(|checkout| checkout.commit.clone());
            let mut warnings = found.warnings.clone();
            let chart = dependencies::complete(self, found, request.dependency_update, &mut warnings).await?;
            Ok(Loaded { chart, commit, warnings })
        });
        self.complete.get(request.clone(), load).await
    }

    /// The commit that a Git request's ref points at. `None` for other sources, and where the server does not say.
    pub async fn commit_of(&self, request: &Request) -> Option<String> {
        let Location::Git(source) = Location::of(request).ok()? else { return None };
        self.git.commit(&source, request).await.ok()
    }

    /// The commit that `request` names, if the cache has it.
    pub async fn load_cached(&self, request: &Request) -> Option<Loaded> {
        let Location::Git(source) = Location::of(request).ok()? else { return None };
        if self.git.holds(&source.commit(request)?) { self.load(request).await.ok() } else { None }
    }

    async fn find(&self, location: Location, request: &Request) -> Result<Found, Error> {
        let located = match location {
            Location::Local(path) => return self.find_local(path, request).await,
            Location::Git(source) => {
                let checkout = Box::pin(self.git.check_out(&source, request)).await?;
                let stored = Stored::Path(checkout.path.clone());
                let chart = self
                    .read(&stored)
                    .await
                    .map_err(|error| error.during(format!("{source} at {}", checkout.commit)))?;
                return Ok(Found { chart: chart.into(), stored, warnings: Vec::new(), checkout: Some(checkout) });
            }
            Location::Archive(url) => self.repositories.at_url(url, request).await,
            Location::Repository { url, name } => self.repositories.in_repository(url, &name, request).await,
            Location::Alias { alias, name } => self.repositories.under_alias(&alias, &name, request).await,
            Location::Registry(reference) => Ok(Located::Registry(Box::new((reference, request.clone())))),
        };
        let downloaded = match located {
            Ok(Located::Package(package, warning)) => Ok((package, warning)),
            Ok(Located::Registry(pull)) => {
                Box::pin(self.registries.pull(&pull.0, &pull.1)).await.map(|package| (package, None))
            }
            Err(error) => Err(error),
        };
        let (package, warning) = match downloaded {
            Err(error) if error.is_outage() || error.is_not_found() => self.cached(request, error).await?,
            outcome => outcome?,
        };
        let mut found = self.unpack(&package, request).await?;
        for exact in [request, &request.pinned(&found.chart.metadata().version)] {
            if let Some(key) = self.cache_key(exact).await {
                self.cache.put_package(key, &package).await;
            }
        }
        found.warnings.extend(warning.inspect(|warning| tracing::warn!("{warning}")));
        Ok(found)
    }

    /// The archive that the source gave for this very version before it failed with `error`.
    async fn cached(&self, request: &Request, error: Error) -> Result<(Package, Option<String>), Error> {
        let Some(key) = self.cache_key(request).await else { return Err(error) };
        let Some(package) = self.cache.package(key).await else { return Err(error) };
        let warning =
            format!("The cached copy of {} is used, as its source does not give it now: {error}", package.file_name);
        Ok((package, Some(warning)))
    }

    /// `None` where the request may stand for another chart tomorrow.
    async fn cache_key(&self, request: &Request) -> Option<Digest> {
        if !request.is_exact() {
            return None;
        }
        let source = match Location::of(request).ok()? {
            Location::Alias { alias, .. } => self.repositories.config().await.ok()?.url_of(&alias).ok()?.to_owned(),
            _ => request.repository.clone(),
        };
        Some(Digest::of(format!("{:?}", [&source, &request.chart, &request.version].map(|text| text.trim()))))
    }

    async fn find_local(&self, path: PathBuf, request: &Request) -> Result<Found, Error> {
        if !path.try_exists().unwrap_or(true) {
            return Err(missing_path(&path));
        }
        if request.verify {
            return self.unpack(&blocking(move || Package::read_signed(&path)).await?, request).await;
        }
        let key = path.canonicalize().unwrap_or_else(|_| path.clone());
        let stored = Stored::Path(path);
        let chart = self.by_path.get(key, async { self.read(&stored).await.map(Arc::new) }).await?;
        Ok(Found { chart, stored, warnings: Vec::new(), checkout: None })
    }

    async fn unpack(&self, package: &Package, request: &Request) -> Result<Found, Error> {
        let digest = Digest::of(&package.archive);
        let stored = Stored::Archive(package.archive.clone());
        if request.verify {
            let keyring = request.keyring.clone().filter(|path| !path.as_os_str().is_empty());
            let keyring = keyring.unwrap_or_else(|| self.paths.keyring.clone());
            let package = package.clone();
            blocking(move || provenance::verify(&package, &keyring)).await?;
        }
        let chart = self.by_archive.get(digest, async { self.read(&stored).await.map(Arc::new) }).await;
        let chart = chart.map_err(|error| error.during(format!("cannot load {}", package.file_name)))?;
        Ok(Found { chart, stored, warnings: Vec::new(), checkout: None })
    }

    /// A copy of the chart that nobody else holds.
    async fn read(&self, stored: &Stored) -> Result<Chart, Error> {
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
