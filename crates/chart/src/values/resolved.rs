//! What comes out of the pipeline.

use std::collections::HashMap;

use serde_json::Value;

use super::merge::defaults::{GLOBAL, Subcharts};
use super::resolve::defaults_of;
use super::tree::{Origin, Tree};
use super::{Cause, Error, Path, Secrecy, Secrets, Step};
use crate::HelmVersion;
use crate::model::Chart;
use crate::yaml::{self, Content, Node};

/// Merged values, with what is known about them.
#[derive(Clone)]
pub struct Resolved {
    /// The user's values as a release record holds them: a map with no directives or expressions left in it.
    pub values: Value,
    /// Whose rules they were merged by.
    pub helm_version: HelmVersion,
    /// The declared secrets among them.
    pub secrets: Secrets,
    /// The paths whose value follows from `now` or `.Release.Revision`.
    pub volatile: Vec<Path>,
    /// An expression drew a random value.
    pub used_seed: bool,
    /// An expression called `lookup`.
    pub used_lookup: bool,
    /// What the user should know but need not stop for.
    pub warnings: Vec<String>,
    pub(super) tree: Tree,
    labels: Vec<String>,
    /// Set by [`Self::with_defaults`].
    defaults: Option<Value>,
    /// The lines of the chart's own `values.yaml`, also set by [`Self::with_defaults`].
    default_lines: HashMap<Path, usize>,
}

/// Where a value was set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The layer's label, or `chart` for a default.
    pub layer: String,
    /// The line in that layer, from 1, if it has lines.
    pub line: Option<usize>,
}

/// A value that another took the place of.
#[derive(Clone, PartialEq)]
pub struct Overridden {
    /// Where it was set.
    pub source: Source,
    /// The value, not cloaked.
    pub value: Value,
}

impl Resolved {
    pub(super) fn new(tree: Tree, labels: Vec<String>, helm_version: HelmVersion) -> Self {
        let mut marks = Marks::default();
        marks.collect(&tree, Secrecy::Plain, false);
        let Marks { secrets, volatile, .. } = marks;
        let (values, warnings) = (tree.to_value(), Vec::new());
        Self {
            values,
            helm_version,
            secrets,
            volatile,
            used_seed: false,
            used_lookup: false,
            warnings,
            tree,
            labels,
            defaults: None,
            default_lines: HashMap::new(),
        }
    }

    /// The same with `values` as the chart's templates see them: over its defaults, with globals passed down.
    pub fn with_defaults(mut self, chart: &Chart) -> Result<Self, Error> {
        self.defaults = Some(defaults_of(chart, &self.values, self.helm_version)?);
        self.values =
            chart.coalesce(&self.values, self.helm_version).map_err(|mismatch| Cause::Chart(mismatch.to_string()))?;
        let documents = chart.values_file.iter().flat_map(|text| yaml::read_nodes(text).unwrap_or_default());
        let count = if self.helm_version.behavior().merges_documents { usize::MAX } else { 1 };
        documents.take(count).for_each(|root| collect_lines(&root, &Path::default(), &mut self.default_lines));
        pass_secrets_down(&mut self.secrets, &Path::default(), &Subcharts::of(chart));
        Ok(self)
    }

    /// The layer that set the value at `path` or, if there is none, the nearest value around it. It is `chart` where
    /// no layer did.
    pub fn source_of(&self, path: &Path) -> Source {
        let steps = path.steps();
        let origin = self.find(steps).map(|tree| tree.origin).or_else(|| {
            // Only a scalar or list hides the defaults inside it.
            let around = (1..steps.len()).rev().find_map(|length| self.tree.get(&steps[..length]))?;
            around.as_map().is_none().then_some(around.origin)
        });
        self.source(origin.unwrap_or(Origin::CHART), path)
    }

    /// What the value at `path` took the place of, lowest first. The chart's default is among them after
    /// [`Self::with_defaults`].
    pub fn overridden_at(&self, path: &Path) -> Vec<Overridden> {
        let steps = path.steps();
        let Some(current) = self.find(steps) else { return Vec::new() };
        let default = self.defaults.as_ref().and_then(|defaults| path.get(defaults));
        let default = default.filter(|default| !current.origin.is_chart() || **default != current.to_value());
        let mut earlier: Vec<_> = default.map(|default| (Origin::CHART, default)).into_iter().collect();
        for length in 1..=steps.len() {
            let inside: Path = steps[length..].iter().cloned().collect();
            let overrode = self.tree.get(&steps[..length]).into_iter().flat_map(|tree| &tree.overrode);
            earlier.extend(overrode.filter_map(|(origin, value)| Some((*origin, inside.get(value)?))));
        }
        earlier
            .into_iter()
            .map(|(origin, value)| Overridden { source: self.source(origin, path), value: value.clone() })
            .collect()
    }

    /// The user's value at this path. A subchart's global is the chart's, if the user set that.
    fn find(&self, steps: &[Step]) -> Option<&Tree> {
        let global = steps.iter().position(|step| matches!(step, Step::Key(key) if key == GLOBAL));
        self.tree.get(steps).or_else(|| self.tree.get(&steps[global?..]))
    }

    fn source(&self, origin: Origin, path: &Path) -> Source {
        let line = if origin.is_chart() { self.default_lines.get(path).copied() } else { Some(origin.line as usize) };
        Source { layer: origin.label(&self.labels).to_owned(), line: line.filter(|&line| line > 0) }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}, line {line}", self.layer),
            None => formatter.write_str(&self.layer),
        }
    }
}

/// The outermost paths that carry each mark.
#[derive(Default)]
struct Marks {
    path: Path,
    secrets: Secrets,
    volatile: Vec<Path>,
}

impl Marks {
    fn collect(&mut self, tree: &Tree, outer_secrecy: Secrecy, outer_volatile: bool) {
        if tree.secrecy > outer_secrecy {
            self.secrets.insert(self.path.clone(), tree.secrecy);
        }
        if tree.volatile && !outer_volatile {
            self.volatile.push(self.path.clone());
        }
        for (step, child) in tree.children() {
            self.path.push(step);
            self.collect(child, outer_secrecy.max(tree.secrecy), outer_volatile || tree.volatile);
            self.path.pop();
        }
    }
}

fn collect_lines(node: &Node, path: &Path, lines: &mut HashMap<Path, usize>) {
    let mut add = |path: Path, line: usize, node: &Node| {
        collect_lines(node, &path, lines);
        lines.insert(path, line);
    };
    match &node.content {
        Content::Scalar { .. } => {}
        Content::List(items) => {
            items.iter().enumerate().for_each(|(index, item)| add(path.child(index), item.line, item))
        }
        Content::Map(entries) => {
            entries.iter().for_each(|entry| add(path.child(entry.key.as_str()), entry.line, &entry.value))
        }
    }
}

/// Marks the copies that subcharts get of the secret globals of the chart at `chart`.
fn pass_secrets_down(secrets: &mut Secrets, chart: &Path, subcharts: &Subcharts) {
    let global = chart.child(GLOBAL);
    for (name, inner) in &subcharts.0 {
        let subchart = chart.child(name.as_str());
        let copy = |path: &Path| subchart.steps().iter().chain(&path.steps()[chart.steps().len()..]).cloned().collect();
        let copies: Vec<_> = secrets
            .iter()
            .filter(|(path, _)| path.starts_with(&global))
            .map(|(path, secrecy)| (copy(path), secrecy))
            .collect();
        secrets.extend(copies);
        pass_secrets_down(secrets, &subchart, inner);
    }
}
