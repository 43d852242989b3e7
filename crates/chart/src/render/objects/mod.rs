//! The built-in objects of a template, with the Go types and methods that Helm gives them.

mod capabilities;
mod chart;
mod files;
mod release;
mod structure;
mod values;

use gotemplate::{Map, Value};

pub(super) use capabilities::capabilities;
pub(super) use chart::chart;
pub(super) use files::files;
pub(super) use release::{release, watch_revision};
pub(crate) use values::VALUES;
pub(super) use values::values_type;

use crate::HelmVersion;

/// `.Template`
pub(super) fn template(path: &str, base_path: &str, version: HelmVersion) -> Value {
    Map::from_iter([("BasePath", base_path.into()), ("Name", path.into())]).with_type(values_type(version)).into()
}
