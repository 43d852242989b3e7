//! Lays values over the defaults of a chart and its subcharts.
//!
//! This works on the maps that templates see, because Helm's result depends on which maps are shared: from the
//! third level down, a parent and its subcharts hold the very same `global` maps.

use gotemplate::{Map, Str, Value};

use super::{Selection, ValuesError};
use crate::HelmVersion;

/// What a null over a default does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nulls {
    Delete,
    /// It stays, to delete the default in a later pass.
    Keep,
}

impl Selection<'_> {
    /// What the top chart's templates see as `.Values`.
    pub(crate) fn coalesce(&self, values: &serde_json::Value) -> Result<Map, ValuesError> {
        let values = values.as_object().map(Map::from).unwrap_or_default();
        self.apply_defaults(Self::ROOT, &values, Nulls::Delete)?;
        Ok(values)
    }

    /// The defaults that show wherever the user's `values` set nothing.
    pub(super) fn defaults_under(&self, values: &serde_json::Value) -> Result<Map, ValuesError> {
        // Whether a parent's nulls are dropped depends on whether the user has values for the subchart.
        let (defaults, nulls) = match self.version.behavior().drops_null_defaults {
            true => (self.subchart_keys(Self::ROOT, values), Nulls::Delete),
            false => (Map::new(), Nulls::Keep),
        };
        self.apply_defaults(Self::ROOT, &defaults, nulls)?;
        Ok(defaults)
    }

    /// `values` with nothing left but the maps of subcharts.
    fn subchart_keys(&self, id: usize, values: &serde_json::Value) -> Map {
        let present = self.subcharts(id).map(|id| (id, self.name(id))).filter(|(_, name)| values[name].is_object());
        present.map(|(id, name)| (name, self.subchart_keys(id, &values[name]).into())).collect()
    }

    /// Fills `values` with the defaults of the chart `id` and of its subcharts.
    pub(super) fn apply_defaults(&self, id: usize, values: &Map, nulls: Nulls) -> Result<(), ValuesError> {
        let drops_nulls = |nulls| nulls == Nulls::Delete && self.version.behavior().drops_null_defaults;
        for (key, default) in self.defaults(id)?.entries() {
            // Under a subchart's name, a null is meant for that subchart's own defaults.
            let nulls_below = || {
                let is_subchart = self.subcharts(id).any(|subchart| self.name(subchart).as_bytes() == &*key);
                if is_subchart { Nulls::Keep } else { nulls }
            };
            match (values.get(&key), default) {
                (None, Value::Nil) if drops_nulls(nulls) => {}
                (None, Value::Map(default)) if drops_nulls(nulls) => values.insert(key, without_nulls(default)),
                (None, default) => values.insert(key, default),
                (Some(Value::Nil), _) if nulls == Nulls::Delete => values.remove(key),
                (Some(Value::Map(upper)), Value::Map(lower)) => {
                    let nulls = nulls_below();
                    let lower = if drops_nulls(nulls) { without_nulls(lower) } else { lower };
                    fill(&upper, &lower, nulls, self.version);
                }
                _ => {}
            }
        }
        self.subcharts(id).try_for_each(|subchart| self.apply_subchart(subchart, values, nulls))
    }

    fn apply_subchart(&self, id: usize, parent_values: &Map, nulls: Nulls) -> Result<(), ValuesError> {
        let name = self.name(id);
        let values = match parent_values.get(name).unwrap_or_else(|| Map::new().into()) {
            Value::Map(values) => values,
            other => {
                return Err(ValuesError::NotAMap {
                    path: name.into(),
                    found: super::fields::describe(&other.to_json()?),
                });
            }
        };
        parent_values.insert(name, values.clone());
        pass_globals(parent_values, &values, self.version);
        self.apply_defaults(id, &values, nulls).map_err(|error| match error {
            ValuesError::NotAMap { path, found } => ValuesError::NotAMap { path: format!("{name}.{path}"), found },
            other => other,
        })
    }
}

/// Adds to `upper` what only `lower` has. A null in `upper` deletes a key of `lower`.
pub(crate) fn coalesce_tables(upper: &Map, lower: &Map, version: HelmVersion) {
    fill(upper, lower, Nulls::Delete, version);
}

pub(super) fn fill(upper: &Map, lower: &Map, nulls: Nulls, version: HelmVersion) {
    if upper.is_same(lower) {
        return;
    }
    let drops_null_defaults = version.behavior().drops_null_defaults;
    let upper_nulls = if drops_null_defaults { null_keys(upper) } else { Vec::new() };
    for (key, below) in lower.entries() {
        match (upper.get(&key), below) {
            (None, below) => upper.insert(key, below),
            (Some(Value::Nil), Value::Nil) if drops_null_defaults => {}
            (Some(Value::Nil), _) if nulls == Nulls::Delete => upper.remove(key),
            (Some(Value::Map(upper)), Value::Map(lower)) => fill(&upper, &lower, nulls, version),
            _ => {}
        }
    }
    // Helm 4 also writes the nulls into `lower`, which shows where that is a shared global or an imported map.
    upper_nulls.into_iter().for_each(|key| lower.insert(key, Value::Nil));
}

fn null_keys(map: &Map) -> Vec<Str> {
    map.entries().into_iter().filter(|(_, value)| matches!(value, Value::Nil)).map(|(key, _)| key).collect()
}

/// Removes the nulls of a map and of the maps in it. Those in lists stay.
fn without_nulls(map: Map) -> Map {
    for (key, value) in map.entries() {
        match value {
            Value::Nil => map.remove(key),
            Value::Map(inner) => drop(without_nulls(inner)),
            _ => {}
        }
    }
    map
}

/// The parent's globals win over the subchart's, except where only one of the two is a map.
fn pass_globals(parent: &Map, subchart: &Map, version: HelmVersion) {
    let globals = |values: &Map| values.get("global").map_or_else(|| Some(Map::new()), |set| set.as_map().cloned());
    let (Some(inherited), Some(own)) = (globals(parent), globals(subchart)) else { return };
    for (key, value) in inherited.entries() {
        match (value, own.get(&key)) {
            (Value::Map(upper), None) => own.insert(key, upper.shallow_copy()),
            (Value::Map(upper), Some(Value::Map(lower))) => {
                let merged = upper.shallow_copy();
                fill(&merged, &lower, Nulls::Keep, version);
                own.insert(key, merged);
            }
            (Value::Map(_), Some(_)) | (_, Some(Value::Map(_))) => {}
            (value, _) => own.insert(key, value),
        }
    }
    subchart.insert("global", own);
}
