//! What this provider keeps in a record, beside what Helm reads.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Our note on a revision that we wrote.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    /// The release's random key, as text.
    pub key: String,
    /// A fingerprint of what the revision was made from.
    pub inputs: String,
    /// The digest of the chart's files, subcharts included.
    pub chart_digest: String,
    /// Whatever else the caller wants to find again.
    pub extra: Value,
}

impl fmt::Debug for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mark").field("chart_digest", &self.chart_digest).finish_non_exhaustive()
    }
}

/// The stored form of a mark. A later format may add fields, and must keep the meaning of these.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Note {
    format: u32,
    #[serde(flatten)]
    pub(crate) mark: Mark,
    /// The digest of `crds/`, if the cluster was found to agree with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) crds: Option<String>,
}

impl Note {
    pub(crate) fn new(mark: Mark, crds: Option<String>) -> Self {
        Self { format: 1, mark, crds }
    }
}
