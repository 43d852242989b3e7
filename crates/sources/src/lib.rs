//! Finds, downloads, verifies and caches Helm charts.

mod error;
mod request;
mod settings;

pub use error::Error;
pub use request::{Access, Request};
pub use settings::{RegistryLogin, Settings};

/// Gives charts by [`Request`]. Whatever it has read once, it remembers for as long as it lives.
pub struct Sources {
    _settings: Settings,
}

impl Sources {
    /// Does no I/O.
    pub fn new(settings: Settings) -> Self {
        Self { _settings: settings }
    }

    /// The version that `request` stands for now.
    pub async fn resolve_version(&self, _request: &Request) -> Result<String, Error> {
        todo!()
    }
}
