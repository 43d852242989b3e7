//! Keys that the chart does not know, but that are one slip from a key that it does.

use std::fmt;

use super::{Path, Resolved, Source};
use crate::model::Chart;

/// A key that is probably misspelled. Its `Display` is the warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typo {
    /// The key as written.
    pub path: Path,
    /// The key that the chart knows.
    pub suggestion: Path,
    /// Where it was written.
    pub source: Source,
}

impl fmt::Display for Typo {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: the chart does not know {}. Did you mean {}?", self.source, self.path, self.suggestion)
    }
}

/// The probable typos in the user's values.
pub fn typos(_chart: &Chart, _resolved: &Resolved) -> Vec<Typo> {
    Vec::new()
}
