//! Downloads what a chart's `values.schema.json` refers to by URL.

use std::error::Error;
use std::sync::Arc;

use chart::model::SchemaFetcher;
use tokio::runtime::Handle;

use crate::repository::Repositories;

pub(crate) struct Schemas {
    pub(crate) repositories: Arc<Repositories>,
    /// Rendering has a thread of its own, outside the runtime.
    pub(crate) runtime: Handle,
}

impl SchemaFetcher for Schemas {
    fn fetch(&self, url: &str) -> Result<Vec<u8>, Box<dyn Error + Send + Sync>> {
        Ok(self.runtime.block_on(self.repositories.public_file(url.parse()?))?.into())
    }
}
