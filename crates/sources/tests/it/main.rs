//! Every kind of source, against real servers on loopback.

mod cache;
mod credentials;
mod dependencies;
mod faults;
mod git;
mod indexes;
mod local;
mod outages;
mod plugins;
mod registries;
mod repositories;
mod verify;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chart::model::Chart;
use sources::{Access, Error, Loaded, Request, Settings, Sources};
use tempfile::TempDir;

/// A user's files. Each load is a new process, as far as memory goes.
struct Home {
    folder: TempDir,
    settings: Settings,
}

impl Home {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = |name| Some(folder.path().join(name));
        let settings = Settings {
            plugins_path: path("plugins"),
            registry_config_path: path("registry.json"),
            repository_config_path: path("repositories.yaml"),
            repository_cache: path("cache"),
            registries: Vec::new(),
        };
        Self { folder, settings }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    fn sources(&self) -> Sources {
        Sources::new(self.settings.clone())
    }

    fn try_load(&self, request: &Request) -> Result<Arc<Chart>, Error> {
        testbed::runtime().block_on(self.sources().load(request)).map(|loaded| loaded.chart)
    }

    #[track_caller]
    fn resolve(&self, request: &Request) -> Loaded {
        testbed::runtime().block_on(self.sources().load(request)).unwrap()
    }

    #[track_caller]
    fn version(&self, request: &Request) -> String {
        self.try_load(request).unwrap().metadata().version.clone()
    }

    /// Asserts that loading fails for `argument`, with a message that holds `text`.
    #[track_caller]
    fn refuses(&self, request: &Request, argument: &str, text: &str) -> Error {
        let Err(error) = self.try_load(request) else { panic!("loaded, but expected {text:?}") };
        assert!(error.to_string().contains(text) && error.argument() == argument, "{error:?}");
        error
    }

    /// Every file in the cache.
    fn cached(&self) -> Vec<PathBuf> {
        fn below(path: &Path) -> Vec<PathBuf> {
            let Ok(entries) = path.read_dir() else { return vec![path.to_owned()] };
            entries.flat_map(|entry| below(&entry.unwrap().path())).collect()
        }
        below(&self.path("cache"))
    }
}

fn request(repository: &str, chart: &str, version: &str) -> Request {
    Request { repository: repository.into(), chart: chart.into(), version: version.into(), ..Request::default() }
}

fn at_path(path: &Path) -> Request {
    request("", path.to_str().unwrap(), "")
}

fn login(username: &str, password: &str) -> Access {
    Access { username: username.into(), password: password.into(), ..Access::default() }
}
