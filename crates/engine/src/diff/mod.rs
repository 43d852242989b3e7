//! How objects differ: between two manifests, and from what is live.
//!
//! Differences are reported as paths and never as values, so no text from here holds a Secret's data.

mod changes;
mod compare;
mod drift;
mod export;
mod field;
mod ignore;
mod listings;
mod quantity;

pub(crate) use changes::{Change, changes};
pub use drift::Drift;
pub(crate) use drift::Observer;
pub(crate) use export::{manifest_json, resources_json};
pub use ignore::{IgnoredField, InvalidField};

use crate::objects::ObjectId;

/// `Kind/name`, with the namespace where it is not the release's.
fn label(id: &ObjectId, release_namespace: &str) -> String {
    if id.namespace == release_namespace { id.to_string() } else { format!("{id} (in {})", id.namespace) }
}

fn is_secret(id: &ObjectId) -> bool {
    id.kind == "Secret" && id.group().is_empty()
}

#[cfg(test)]
fn objects(manifest: &str) -> Vec<crate::objects::Object> {
    crate::objects::parse(manifest, "apps").unwrap()
}
