//! Which subcharts take part in a release, and under which names: aliases, tags, conditions and imports.
//!
//! Helm works this out by editing the loaded charts in place, and an alias is only a shallow copy. So two aliases of
//! one chart share its list of dependencies and its undeclared subcharts, and the second sees the edits made for
//! the first. Helm 4 copies one level deeper. That shows in the output, hence the shared indexes here.

use gotemplate::{Map, Value};
use serde_json::{Value as Json, json};

use super::coalesce::{Nulls, fill};
use super::{Chart, Crd, Dependency, MAX_SUBCHARTS, ValuesError};
use crate::HelmVersion;

/// A chart with its enabled subcharts. Each is known by an index.
pub(crate) struct Selection<'c> {
    pub(crate) version: HelmVersion,
    members: Vec<Member<'c>>,
    /// Indexes of requirements; `None` where `Chart.yaml` has no `dependencies`.
    lists: Vec<Option<Vec<usize>>>,
    requirements: Vec<Requirement>,
}

#[derive(Clone)]
struct Member<'c> {
    chart: &'c Chart,
    name: String,
    parent: Option<usize>,
    subcharts: Vec<usize>,
    /// The index of its list of requirements.
    list: usize,
    /// The defaults with those of the subcharts and the imports, where they replace the chart's own.
    merged_defaults: Option<Map>,
}

#[derive(Clone)]
struct Requirement {
    dependency: Dependency,
    imported: bool,
}

impl<'c> Selection<'c> {
    pub(crate) const ROOT: usize = 0;

    pub(crate) fn new(chart: &'c Chart, values: &Json, version: HelmVersion) -> Result<Self, ValuesError> {
        let mut selection = Self { version, members: Vec::new(), lists: Vec::new(), requirements: Vec::new() };
        selection.add_loaded(chart, None)?;
        if chart.declared.contains("dependencies") {
            let values = values.as_object().map(Map::from).unwrap_or_default();
            selection.enable(Self::ROOT, &values, "")?;
        }
        selection.check_size(Self::ROOT, &mut 0)?;
        selection.import(Self::ROOT)?;
        Ok(selection)
    }

    pub(crate) fn chart(&self, id: usize) -> &'c Chart {
        self.members[id].chart
    }

    /// The chart's alias, else its name.
    pub(crate) fn name(&self, id: usize) -> &str {
        &self.members[id].name
    }

    /// Such as `parent/charts/child`.
    pub(crate) fn path(&self, id: usize) -> String {
        let parent = self.members[id].parent.map(|parent| self.path(parent) + "/charts/");
        parent.unwrap_or_default() + self.name(id)
    }

    pub(crate) fn subcharts(&self, id: usize) -> impl Iterator<Item = usize> {
        self.members[id].subcharts.iter().copied()
    }

    /// The enabled dependencies, each named by its alias.
    pub(crate) fn dependencies(&self, id: usize) -> Vec<Dependency> {
        let indexes = self.list(id).iter().flatten();
        indexes.map(|&index| self.requirements[index].dependency.clone()).collect()
    }

    /// A copy of the chart's defaults.
    pub(super) fn defaults(&self, id: usize) -> Result<Map, ValuesError> {
        self.members[id].merged_defaults.as_ref().map_or_else(|| self.own_defaults(id).map(Map::from), deep_copy)
    }

    /// The chart's `values.yaml`.
    pub(crate) fn own_defaults(&self, id: usize) -> Result<&'c serde_json::Map<String, Json>, ValuesError> {
        let chart = self.chart(id);
        chart.values.get(self.version, &chart.metadata.name)
    }

    fn list(&self, id: usize) -> &Option<Vec<usize>> {
        &self.lists[self.members[id].list]
    }

    fn add_list(&mut self, list: Option<Vec<usize>>) -> usize {
        self.lists.push(list);
        self.lists.len() - 1
    }

    fn add_requirements(&mut self, requirements: Vec<Requirement>) -> Vec<usize> {
        let first = self.requirements.len();
        self.requirements.extend(requirements);
        (first..self.requirements.len()).collect()
    }

    pub(crate) fn crds(&self) -> Vec<Crd> {
        let mut crds = Vec::new();
        self.collect_crds(Self::ROOT, &mut crds);
        crds
    }

    fn collect_crds(&self, id: usize, crds: &mut Vec<Crd>) {
        let files = self.chart(id).files.iter().filter(|file| is_crd(&file.name));
        crds.extend(
            files.map(|file| Crd { path: format!("{}/{}", self.path(id), file.name), data: file.data.clone() }),
        );
        self.subcharts(id).for_each(|subchart| self.collect_crds(subchart, crds));
    }

    fn add(&mut self, member: Member<'c>) -> Result<usize, ValuesError> {
        // A declared subchart is here up to three times: as loaded, as copied with its parent, and as used.
        if self.members.len() > 3 * MAX_SUBCHARTS {
            return Err(ValuesError::TooManySubcharts);
        }
        self.members.push(member);
        Ok(self.members.len() - 1)
    }

    /// Counts a shared subchart each time that it is used.
    fn check_size(&self, id: usize, count: &mut usize) -> Result<(), ValuesError> {
        *count += self.members[id].subcharts.len();
        if *count > MAX_SUBCHARTS {
            return Err(ValuesError::TooManySubcharts);
        }
        self.subcharts(id).try_for_each(|subchart| self.check_size(subchart, count))
    }

    fn add_loaded(&mut self, chart: &'c Chart, parent: Option<usize>) -> Result<usize, ValuesError> {
        let declared = chart.metadata.dependencies.iter().cloned();
        let added =
            self.add_requirements(declared.map(|dependency| Requirement { dependency, imported: false }).collect());
        let list = self.add_list(chart.declared.contains("dependencies").then_some(added));
        let name = chart.metadata.name.clone();
        let id = self.add(Member { chart, name, parent, subcharts: Vec::new(), list, merged_defaults: None })?;
        // Helm refuses the defaults of a subchart even if it is not enabled.
        self.own_defaults(id)?;
        for subchart in &chart.subcharts {
            let subchart = self.add_loaded(subchart, Some(id))?;
            self.members[id].subcharts.push(subchart);
        }
        Ok(id)
    }

    /// Applies aliases, tags and conditions from `id` down. `values` are those of the whole release, and `prefix` is
    /// the path of this chart's among them.
    fn enable(&mut self, id: usize, values: &Map, prefix: &str) -> Result<(), ValuesError> {
        let Some(mut requirements) = self.list(id).clone() else { return Ok(()) };
        self.apply_aliases(id, &requirements)?;
        self.check_size(id, &mut 0)?;
        let values = deep_copy(values)?;
        self.apply_defaults(id, &values, Nulls::Delete)?;

        let mut disabled = Vec::new();
        for &index in &requirements {
            let dependency = &mut self.requirements[index].dependency;
            dependency.enabled = is_enabled(dependency, &values, prefix);
            disabled.extend((!dependency.enabled).then(|| dependency.name.clone()));
        }
        requirements.retain(|&index| !disabled.contains(&self.requirements[index].dependency.name));
        let kept = self.subcharts(id).filter(|&subchart| !disabled.contains(&self.members[subchart].name));
        let kept: Vec<usize> = kept.collect();
        for &subchart in &kept {
            self.enable(subchart, &values, &format!("{prefix}{}.", self.name(subchart)))?;
        }
        self.members[id].subcharts = kept;
        self.lists[self.members[id].list] = Some(requirements).filter(|kept| !kept.is_empty());
        Ok(())
    }

    /// Keeps the subcharts that no requirement fits, and adds a copy for each requirement that one fits.
    fn apply_aliases(&mut self, id: usize, requirements: &[usize]) -> Result<(), ValuesError> {
        let loaded = std::mem::take(&mut self.members[id].subcharts);
        let mut subcharts = loaded.clone();
        subcharts.retain(|&subchart| !requirements.iter().any(|&index| self.fits(index, subchart)));
        for &index in requirements {
            let key = self.requirements[index].dependency.key().to_owned();
            if let Some(&original) = loaded.iter().find(|&&subchart| self.fits(index, subchart)) {
                subcharts.push(self.add_alias(original, key.clone())?);
            }
            self.requirements[index].dependency.name = key;
        }
        subcharts.iter().for_each(|&subchart| self.members[subchart].parent = Some(id));
        self.members[id].subcharts = subcharts;
        Ok(())
    }

    /// Adds a copy of the chart `original` under another name.
    fn add_alias(&mut self, original: usize, name: String) -> Result<usize, ValuesError> {
        let list = self.add_list(self.list(original).clone());
        let id = self.add(Member { name, list, ..self.members[original].clone() })?;
        if self.version.behavior().copies_aliases {
            if let Some(shared) = self.lists[list].take() {
                let copies = shared.iter().map(|&index| self.requirements[index].clone()).collect();
                self.lists[list] = Some(self.add_requirements(copies));
            }
            for shared in std::mem::take(&mut self.members[id].subcharts) {
                let copy = self.add(Member { parent: Some(id), ..self.members[shared].clone() })?;
                self.members[id].subcharts.push(copy);
            }
        }
        Ok(id)
    }

    fn fits(&self, requirement: usize, id: usize) -> bool {
        let wanted = &self.requirements[requirement].dependency;
        wanted.name == self.name(id) && super::in_range(&wanted.version, &self.chart(id).metadata.version)
    }

    /// From the deepest chart up, folds the subcharts' defaults and the imports into each chart's defaults.
    fn import(&mut self, id: usize) -> Result<(), ValuesError> {
        self.members[id].subcharts.clone().into_iter().try_for_each(|subchart| self.import(subchart))?;
        let Some(requirements) = self.list(id).clone() else { return Ok(()) };
        let defaults = Map::new();
        self.apply_defaults(id, &defaults, Nulls::Keep)?;
        let imports = Map::new();
        for index in requirements {
            self.requirements[index].import(&defaults, &imports, self.version);
        }
        // The copy keeps an import from being filled into the very map that it came from.
        let defaults = if imports.is_empty() { defaults } else { deep_copy(&defaults)? };
        fill(&defaults, &imports, Nulls::Keep, self.version);
        self.members[id].merged_defaults = Some(defaults);
        Ok(())
    }
}

impl Requirement {
    /// Adds to `imports` the maps that `import-values` names, and rewrites its entries as pairs of paths.
    fn import(&mut self, defaults: &Map, imports: &Map, version: HelmVersion) {
        let entries = std::mem::take(&mut self.dependency.import_values);
        // Helm cannot read its own rewriting, so only the first alias of a chart gets that chart's imports.
        if std::mem::replace(&mut self.imported, true) {
            return;
        }
        for (child, parent) in entries.iter().filter_map(import_paths) {
            if let Some(Value::Map(found)) = find(defaults, &format!("{}.{child}", self.dependency.name)) {
                let nest = |inner: Map, key: &str| Map::from_iter([(key, inner.into())]);
                let placed = if parent == "." { found } else { parent.rsplit('.').fold(found, nest) };
                fill(imports, &placed, Nulls::Keep, version);
            }
            self.dependency.import_values.push(json!({"child": child, "parent": parent}));
        }
    }
}

/// Where an entry of `import-values` reads in the subchart, and where it writes in the parent.
fn import_paths(entry: &Json) -> Option<(String, String)> {
    let path = |key: &str| Some(Value::from(&entry[key]).to_str().ok()?.to_text().into_owned());
    match entry {
        Json::String(name) => Some((format!("exports.{name}"), ".".into())),
        Json::Object(_) => path("child").zip(path("parent")),
        _ => None,
    }
}

/// The first condition that holds a boolean decides. Failing that, tags turn a chart off if all that are set do.
fn is_enabled(dependency: &Dependency, values: &Map, prefix: &str) -> bool {
    let flag = |value: Option<Value>| if let Some(Value::Bool(flag)) = value { Some(flag) } else { None };
    let mut conditions = dependency.condition.trim().split(',').filter(|path| !path.is_empty());
    let by_condition = conditions.find_map(|path| flag(find(values, &format!("{prefix}{path}"))));
    let tags = dependency.tags.iter().filter_map(|tag| flag(values.get("tags")?.as_map()?.get(tag)));
    by_condition.or_else(|| tags.max()).unwrap_or(true)
}

/// The value at a dotted path.
pub(crate) fn find(values: &Map, path: &str) -> Option<Value> {
    path.split('.').try_fold(Value::Map(values.clone()), |value, key| value.as_map()?.get(key))
}

fn deep_copy(map: &Map) -> Result<Map, ValuesError> {
    Ok(Value::Map(map.clone()).deep_copy()?.as_map().cloned().unwrap_or_default())
}

fn is_crd(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    name.starts_with("crds/") && ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
