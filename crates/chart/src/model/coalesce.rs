//! Lays values over the defaults of a chart and its subcharts.
//!
//! This works on the maps that templates see, because Helm's result depends on which maps are shared: from the
//! third level down, a parent and its subcharts hold the very same `global` maps.

use gotemplate::{Map, Value};

use super::{Selection, ValuesError};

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

    /// Fills `values` with the defaults of the chart `id` and of its subcharts.
    pub(super) fn apply_defaults(&self, id: usize, values: &Map, nulls: Nulls) -> Result<(), ValuesError> {
        for (key, default) in self.defaults(id)?.entries() {
            // Under a subchart's name, a null is meant for that subchart's own defaults.
            let nulls_below = || {
                let is_subchart = self.subcharts(id).any(|subchart| self.name(subchart).as_bytes() == &*key);
                if is_subchart { Nulls::Keep } else { nulls }
            };
            match (values.get(&key), default) {
                (None, default) => values.insert(key, default),
                (Some(Value::Nil), _) if nulls == Nulls::Delete => values.remove(key),
                (Some(Value::Map(upper)), Value::Map(lower)) => fill(&upper, &lower, nulls_below()),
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
        pass_globals(parent_values, &values);
        self.apply_defaults(id, &values, nulls).map_err(|error| match error {
            ValuesError::NotAMap { path, found } => ValuesError::NotAMap { path: format!("{name}.{path}"), found },
            other => other,
        })
    }
}

/// Adds to `upper` what only `lower` has. A null in `upper` deletes a key of `lower`.
pub(crate) fn coalesce_tables(upper: &Map, lower: &Map) {
    fill(upper, lower, Nulls::Delete);
}

pub(super) fn fill(upper: &Map, lower: &Map, nulls: Nulls) {
    if upper.is_same(lower) {
        return;
    }
    for (key, below) in lower.entries() {
        match (upper.get(&key), below) {
            (None, below) => upper.insert(key, below),
            (Some(Value::Nil), _) if nulls == Nulls::Delete => upper.remove(key),
            (Some(Value::Map(upper)), Value::Map(lower)) => fill(&upper, &lower, nulls),
            _ => {}
        }
    }
}

/// The parent's globals win over the subchart's, except where only one of the two is a map.
fn pass_globals(parent: &Map, subchart: &Map) {
    let globals = |values: &Map| values.get("global").map_or_else(|| Some(Map::new()), |set| set.as_map().cloned());
    let (Some(inherited), Some(own)) = (globals(parent), globals(subchart)) else { return };
    for (key, value) in inherited.entries() {
        match (value, own.get(&key)) {
            (Value::Map(upper), None) => own.insert(key, upper.shallow_copy()),
            (Value::Map(upper), Some(Value::Map(lower))) => {
                let merged = upper.shallow_copy();
                fill(&merged, &lower, Nulls::Keep);
                own.insert(key, merged);
            }
            (Value::Map(_), Some(_)) | (_, Some(Value::Map(_))) => {}
            (value, _) => own.insert(key, value),
        }
    }
    subchart.insert("global", own);
}
