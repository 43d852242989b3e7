//! Why a chart cannot be loaded, or combined with values.

use std::io;
use std::path::PathBuf;

/// Why a chart cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// A file or folder cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// What was being read.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The bytes are not a complete gzipped tar archive.
    #[error("not a chart archive (a gzipped tar file): {0}")]
    Archive(String),
    /// There is no `Chart.yaml`.
    #[error("Chart.yaml is missing")]
    NoChartFile,
    /// One file is not acceptable.
    #[error("{file}: {cause}")]
    File {
        /// Its path in the chart.
        file: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The chart passes a limit of size or nesting.
    #[error("{0}")]
    Limit(String),
    /// A chart under `charts/` cannot be loaded.
    #[error("in charts/{name}: {cause}")]
    Subchart {
        /// Its file or folder name.
        name: String,
        /// Why.
        cause: Box<LoadError>,
    },
}

/// The values hold something other than a map under the name of a subchart.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the value at {path} must be a map, because it holds the values of a subchart, but it is {found}")]
pub struct ValuesMismatch {
    /// The path of the value.
    pub path: String,
    /// What kind of value is there, such as `a string`.
    pub found: &'static str,
}
