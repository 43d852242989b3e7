//! A loaded chart, and what can be asked of it without rendering it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::{fmt, fs};

use gotemplate::Template;
use serde_json::{Map, Value};

use super::assemble::{Budget, assemble};
use super::defaults::Defaults;
use super::schema::{Schema, SchemaFetcher};
use super::{Dependency, LoadError, Lock, Metadata, Selection, ValuesError, archive, digest, folder};
use crate::HelmVersion;
use crate::helm_version::PerVersion;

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

/// A file under `templates/`, with its parsed form once a render has needed it.
#[derive(Clone)]
pub(crate) struct TemplateFile {
    pub(crate) file: File,
    /// `None` inside for a file that does not parse: the error names the path that the chart is rendered under.
    pub(crate) parsed: PerVersion<OnceLock<Option<Arc<Template>>>>,
}

/// A loaded chart. Share it by `Arc`: it keeps its parsed templates and compiled schema between renders.
#[derive(Clone, Default)]
pub struct Chart {
    pub(crate) metadata: Arc<Metadata>,
    /// `Chart.yaml` as it was written, for `lint`.
    pub(crate) chart_file: Arc<[u8]>,
    /// The lists and maps of `Chart.yaml` that are present. Helm tells an empty one from an absent one.
    pub(crate) declared: BTreeSet<&'static str>,
    pub(super) lock: Option<Lock>,
    pub(crate) templates: Vec<TemplateFile>,
    pub(crate) values_file: Option<Arc<[u8]>>,
    pub(crate) values: Defaults,
    pub(crate) schema: Option<Arc<Schema>>,
    pub(crate) schema_fetcher: Option<Arc<dyn SchemaFetcher>>,
    /// What templates see as `.Files`.
    pub(crate) files: Vec<File>,
    /// It was loaded from an archive, and not from a folder that its user may also keep files in.
    pub(crate) is_packaged: bool,
    pub(super) subcharts: Vec<Arc<Chart>>,
    pub(super) digest: OnceLock<String>,
}

impl Chart {
    /// Loads a chart folder (honouring `.helmignore`) or a `.tgz` file.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let budget = &mut Budget::default();
        let files = if path.is_dir() {
            folder::read(path, budget)?
        } else {
            archive::read(fs::File::open(path).map_err(LoadError::reading(path))?, budget)?
        };
        Ok(Self { is_packaged: !path.is_dir(), ..assemble(files, budget)? })
    }

    /// Loads the bytes of a `.tgz`.
    pub fn from_archive(archive: &[u8]) -> Result<Self, LoadError> {
        let budget = &mut Budget::default();
        Ok(Self { is_packaged: true, ..assemble(archive::read(archive, budget)?, budget)? })
    }

    /// Builds a chart from its files.
    pub fn from_files(files: Vec<File>) -> Result<Self, LoadError> {
        assemble(files, &mut Budget::default())
    }

    /// The content of `Chart.yaml`, with the dependencies of `requirements.yaml`.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The content of `Chart.lock` or `requirements.lock`.
    pub fn lock(&self) -> Option<&Lock> {
        self.lock.as_ref()
    }

    /// The charts under `charts/`.
    pub fn subcharts(&self) -> &[Arc<Chart>] {
        &self.subcharts
    }

    /// Hex SHA-256 of the files of the chart and its subcharts, whatever packed them.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| digest::of(self))
    }

    /// The declared dependencies that have no chart under `charts/`.
    pub fn missing_dependencies(&self) -> Vec<&Dependency> {
        self.metadata.dependencies.iter().filter(|dependency| self.subchart(&dependency.name).is_none()).collect()
    }

    /// Leaves out the charts of this name under `charts/`.
    pub fn remove_subcharts(&mut self, name: &str) {
        self.subcharts.retain(|subchart| subchart.metadata.name != name);
        self.digest.take();
    }

    /// Adds a fetched dependency as if it lay under `charts/`.
    pub fn add_subchart(&mut self, subchart: Arc<Chart>) {
        self.subcharts.push(subchart);
        self.digest.take();
    }

    /// Lets the schemas of the chart and its subcharts refer to others by URL.
    pub fn set_schema_fetcher(&mut self, fetcher: Arc<dyn SchemaFetcher>) {
        self.schema_fetcher = Some(fetcher);
    }

    /// The keys of the values that belong to subcharts (their aliases, else their names), each with its chart.
    pub(crate) fn subcharts_by_key(&self) -> Vec<(&str, &Chart)> {
        let declared = &self.metadata.dependencies;
        let undeclared = self.subcharts.iter().filter(|chart| !declared.iter().any(|wanted| wanted.fits(chart)));
        let chosen = declared.iter().filter_map(|wanted| {
            self.subcharts.iter().find(|chart| wanted.fits(chart)).map(|chart| (wanted.key(), &**chart))
        });
        undeclared.map(|chart| (chart.metadata.name.as_str(), &**chart)).chain(chosen).collect()
    }

    /// The defaults of the chart and of every subchart, enabled or not, under its alias. A parent's default wins,
    /// nulls are kept, and globals are not passed down.
    pub fn all_defaults(&self, version: HelmVersion) -> Value {
        self.defaults_of_some(version, &mut { super::MAX_SUBCHARTS })
    }

    /// Stops after `remaining` subcharts, since a render refuses a chart with more.
    fn defaults_of_some(&self, version: HelmVersion, remaining: &mut usize) -> Value {
        let mut defaults = self.values.get_or_first(version).clone();
        for (key, subchart) in self.subcharts_by_key() {
            let Some(left) = remaining.checked_sub(1) else { break };
            *remaining = left;
            let own = defaults.entry(key).or_insert_with(|| Map::new().into());
            fill(own, subchart.defaults_of_some(version, remaining));
        }
        defaults.into()
    }

    /// The defaults that lie under the user's `values`: the chart's own, those of the subcharts that `values`
    /// leave enabled (under their aliases), and what `import-values` brings up.
    pub fn defaults(&self, values: &Value, version: HelmVersion) -> Result<Value, ValuesError> {
        let defaults = Selection::new(self, values, version)?.defaults_under(values)?;
        Ok(gotemplate::Value::from(defaults).to_json()?)
    }

    /// What templates see as `.Values`: the user's `values` over the defaults, with globals passed down.
    pub(crate) fn coalesce(&self, values: &Value, version: HelmVersion) -> Result<Value, ValuesError> {
        let values = Selection::new(self, values, version)?.coalesce(values)?;
        Ok(gotemplate::Value::from(values).to_json()?)
    }

    /// The `crds/` files of the chart and of the subcharts that `values` leave enabled.
    pub fn crds(&self, values: &Value, version: HelmVersion) -> Result<Vec<Crd>, ValuesError> {
        Ok(Selection::new(self, values, version)?.crds())
    }

    fn subchart(&self, name: &str) -> Option<&Arc<Chart>> {
        self.subcharts.iter().find(|subchart| subchart.metadata.name == name)
    }
}

/// Adds to `upper` the keys that only `lower` has, at any depth.
fn fill(upper: &mut Value, lower: Value) {
    let (Value::Object(upper), Value::Object(lower)) = (upper, lower) else { return };
    for (key, value) in lower {
        match upper.get_mut(&key) {
            Some(own) => fill(own, value),
            None => drop(upper.insert(key, value)),
        }
    }
}

impl fmt::Debug for Chart {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Chart({} {})", self.metadata.name, self.metadata.version)
    }
}
