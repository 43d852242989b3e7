//! What an action asks of its caller: the content of the revision that it is about to make.

use futures::future::BoxFuture;
use serde_json::Value;

use super::Error;
use crate::records::{Driver, Hook, Info, Mark, Note, Record, Release, StoredChart};

/// The caller's own error, handed back in [`Error::Source`](super::Error::Source).
pub(crate) type SourceError = Box<dyn std::error::Error + Send + Sync>;

/// The revision that is about to be made.
#[derive(Clone, Copy)]
pub(crate) struct Next<'a> {
    /// Its number.
    pub revision: u32,
    /// Whether it is an upgrade rather than an install.
    pub is_upgrade: bool,
    /// The newest revision so far, whatever its status.
    pub last: Option<&'a Record>,
    /// The revision that runs now, if any does.
    pub deployed: Option<&'a Record>,
}

/// All that a revision holds.
#[derive(Clone)]
pub(crate) struct Content {
    /// The chart.
    pub chart: StoredChart,
    /// The user's merged values.
    pub values: Value,
    /// The rendered objects in install order, after any post-renderer.
    pub manifest: String,
    /// The rendered hooks.
    pub hooks: Vec<Hook>,
    /// The rendered notes.
    pub notes: String,
    /// Our note on it.
    pub mark: Mark,
}

impl Content {
    /// Fails if the record would be too large to store. A deploy checks this too, but only after `crds/`.
    pub(crate) fn check_size(&self) -> Result<(), Error> {
        let note = Note::new(self.mark.clone(), None);
        Ok(Record::draft(Driver::Secret, self.clone().into_release("", "", 1), Some(note), None).map(drop)?)
    }

    pub(super) fn into_release(self, namespace: &str, name: &str, revision: u32) -> Release {
        Release {
            name: name.to_owned(),
            namespace: namespace.to_owned(),
            revision,
            info: Info { notes: self.notes, ..Info::default() },
            chart: self.chart,
            config: self.values,
            manifest: self.manifest,
            hooks: self.hooks,
            apply_method: None,
            other: Default::default(),
        }
    }
}

/// Supplies a revision's content. It may be asked again, for a later revision, after a lost race.
pub(crate) trait Source: Sync {
    /// Whether this deployed record, which carries our mark, was made from the same inputs.
    fn matches<'a>(&'a self, record: &'a Record) -> BoxFuture<'a, Result<bool, SourceError>>;

    /// The text of each file in `crds/`, of the chart and its enabled subcharts.
    fn crds<'a>(&'a self, next: Next<'a>) -> BoxFuture<'a, Result<Vec<String>, SourceError>>;

    /// Renders the revision. The cluster's capabilities include `crds/` by now.
    fn render<'a>(&'a self, next: Next<'a>) -> BoxFuture<'a, Result<Content, SourceError>>;
}
