//! Charts: their metadata, files and subcharts, loaded as Helm loads them.

mod error;
mod metadata;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

pub use error::{LoadError, ValuesMismatch};
pub use metadata::{Dependency, Lock, Maintainer, Metadata};

/// One file of a chart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// The path from the chart's root, with `/` between its parts.
    pub name: String,
    /// The content.
    pub data: Arc<[u8]>,
}

/// A file of a `crds/` folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crd {
    /// The path from the top chart, such as `parent/charts/child/crds/widgets.yaml`.
    pub path: String,
    /// The content, which is not a template.
    pub data: Arc<[u8]>,
}

/// A loaded chart. Share it by `Arc`: it keeps its parsed templates and compiled schema between renders.
#[derive(Clone, Debug)]
pub struct Chart {}

#[allow(unused_variables)]
impl Chart {
    /// Loads a chart folder (honouring `.helmignore`) or a `.tgz` file.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        todo!()
    }

    /// Loads the bytes of a `.tgz`.
    pub fn from_archive(archive: &[u8]) -> Result<Self, LoadError> {
        todo!()
    }

    /// Builds a chart from its files.
    pub fn from_files(files: Vec<File>) -> Result<Self, LoadError> {
        todo!()
    }

    /// The content of `Chart.yaml`, with the dependencies of `requirements.yaml`.
    pub fn metadata(&self) -> &Metadata {
        todo!()
    }

    /// The content of `Chart.lock` or `requirements.lock`.
    pub fn lock(&self) -> Option<&Lock> {
        todo!()
    }

    /// The charts under `charts/`.
    pub fn subcharts(&self) -> &[Arc<Chart>] {
        todo!()
    }

    /// Hex SHA-256 of the files of the chart and its subcharts, whatever packed them.
    pub fn digest(&self) -> &str {
        todo!()
    }

    /// The declared dependencies that have no chart under `charts/`.
    pub fn missing_dependencies(&self) -> Vec<&Dependency> {
        todo!()
    }

    /// Adds a fetched dependency as if it lay under `charts/`.
    pub fn add_subchart(&mut self, subchart: Arc<Chart>) {
        todo!()
    }

    /// Drops the subcharts for which `keep` is false, such as those that a fetched version replaces.
    pub fn retain_subcharts(&mut self, keep: impl Fn(&Metadata) -> bool) {
        todo!()
    }

    /// The defaults that lie under the user's `values`: the chart's own, those of the subcharts that `values`
    /// leave enabled (under their aliases), and what `import-values` brings up.
    pub fn defaults(&self, values: &Value) -> Result<Value, ValuesMismatch> {
        todo!()
    }

    /// The defaults of the chart and of every subchart, enabled or not, under its alias. A parent's default wins,
    /// nulls are kept, and globals are not passed down.
    pub fn all_defaults(&self) -> Value {
        todo!()
    }

    /// The keys of the values that belong to subcharts (their aliases, else their names), each with its chart.
    pub fn subcharts_by_key(&self) -> Vec<(&str, &Chart)> {
        todo!()
    }

    /// What templates see as `.Values`: the user's `values` over the defaults, with globals passed down.
    pub fn coalesce(&self, values: &Value) -> Result<Value, ValuesMismatch> {
        todo!()
    }

    /// The `crds/` files of the chart and of the subcharts that `values` leave enabled.
    pub fn crds(&self, values: &Value) -> Result<Vec<Crd>, ValuesMismatch> {
        todo!()
    }

    /// The `chart` field of the record of a release with these user `values`.
    pub fn to_record(&self, values: &Value) -> Result<Value, ValuesMismatch> {
        todo!()
    }

    /// Whether the `chart` field of a record, whose `config` is `values`, holds this chart.
    ///
    /// A record has no subcharts, so this compares the name, version, templates and defaults.
    pub fn matches_record(&self, record: &Value, values: &Value) -> bool {
        todo!()
    }
}
