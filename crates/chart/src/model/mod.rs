//! Charts: their metadata, files and subcharts, loaded as Helm loads them, and combined with values.

mod archive;
mod assemble;
mod chart;
mod chart_file;
mod coalesce;
mod defaults;
mod digest;
mod error;
pub(crate) mod fields;
mod folder;
mod glob;
mod ignore;
mod metadata;
mod record;
pub(crate) mod schema;
mod selection;

pub(crate) use chart::TemplateFile;
pub use chart::{Chart, Crd, File};
pub(crate) use chart_file::read_metadata;
pub use error::{LoadError, ValuesError};
pub(crate) use glob::Glob;
pub(crate) use metadata::in_range;
pub use metadata::{Dependency, Lock, Maintainer, Metadata};
pub use schema::SchemaFetcher;
pub(crate) use schema::Violation;
pub(crate) use {coalesce::coalesce_tables, selection::Selection, selection::find};

/// The largest file in a chart. It is Helm's limit.
pub const MAX_FILE_BYTES: u64 = 5 << 20;

/// The most that a chart and its subcharts may hold once unpacked. Helm applies it to each archive alone.
pub const MAX_CHART_BYTES: u64 = 100 << 20;

/// The most files and folders in a chart and its subcharts.
pub const MAX_ENTRIES: usize = 100_000;

/// How deeply subcharts may nest.
pub const MAX_SUBCHART_DEPTH: usize = 32;

/// The most subcharts in a release, where each alias counts with all that it holds.
pub const MAX_SUBCHARTS: usize = 2_000;
