//! Helm's YAML, the values pipeline, chart loading and rendering. Synchronous, with no network.

mod functions;
mod helm_version;
pub mod json;
mod merge;
pub mod model;
pub mod render;
pub mod semver;
pub mod values;
pub mod yaml;

pub use helm_version::{Behavior, HelmVersion};
pub use merge::merge;
