//! Why a chart cannot be loaded, or combined with values.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use super::MAX_SUBCHARTS;

/// How much of a file's name a message shows. An archive can hold a name of any length.
const MAX_NAME_CHARS: usize = 300;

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

impl LoadError {
    pub(super) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(super) fn in_file(file: &str, cause: impl Display) -> Self {
        Self::File { file: file.chars().take(MAX_NAME_CHARS).collect(), cause: cause.to_string() }
    }
}

/// Why values cannot be laid over a chart's defaults.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ValuesError {
    /// Something other than a map stands under the name of a subchart.
    #[error("the value at {path} must be a map, because it holds the values of a subchart, but it is {found}")]
    NotAMap {
        /// The path of the value.
        path: String,
        /// What kind of value is there, such as `a string`.
        found: &'static str,
    },
    /// A `values.yaml` has a document that cannot be merged with its first.
    #[error("values.yaml of {chart}: {cause}")]
    BadDefaults {
        /// The name of its chart.
        chart: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Aliases multiply the subcharts past [`MAX_SUBCHARTS`].
    #[error("the chart uses more than the limit of {MAX_SUBCHARTS} subcharts")]
    TooManySubcharts,
    /// The combined values pass a limit of size or nesting.
    #[error(transparent)]
    TooLarge(#[from] gotemplate::Error),
}
