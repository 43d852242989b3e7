//! Finds, downloads, verifies and caches Helm charts.
//!
//! A [`Request`] names a `location`. A `repository` (HTTP or a downloader plugin) or an `oci` registry turns it into
//! an archive, through the `cache`, and `provenance` checks its signature; `git` turns it into a folder. `dependencies`
//! completes the chart.

mod cache;
mod complaint;
mod digest;
mod error;
mod git;
mod http;
mod index;
mod loader;
mod location;
mod oci;
mod provenance;
mod repository;
mod request;
mod schemas;
mod settings;
mod tasks;
mod transfer;
mod urls;
mod versions;

pub use error::Error;
pub use loader::{Loaded, Sources};
pub use request::{Access, Request};
pub use settings::{RegistryLogin, Settings};
