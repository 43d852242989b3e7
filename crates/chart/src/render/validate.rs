//! Checks coalesced values against the schema of each chart in a release.

use gotemplate::Map;
use serde_json::Value;

use super::error::Fault;
use crate::model::{Selection, ValuesError, Violation, schema};

pub(super) fn against_schemas(selection: &Selection, values: &Map) -> Result<(), Fault> {
    let mut violations = Vec::new();
    check_tree(selection, Selection::ROOT, values, "", &mut violations)?;
    if violations.is_empty() { Ok(()) } else { Err(Fault::Schema(violations)) }
}

fn check_tree(
    selection: &Selection,
    id: usize,
    values: &Map,
    path: &str,
    violations: &mut Vec<Violation>,
) -> Result<(), Fault> {
    violations.extend(check_chart(selection, id, values, path)?);
    for subchart in selection.subcharts(id) {
        let name = selection.name(subchart);
        let own = values.get(name).and_then(|own| own.as_map().cloned()).unwrap_or_default();
        check_tree(selection, subchart, &own, &schema::child(path, name), violations)?;
    }
    Ok(())
}

/// How the `values` of one chart, found at `path`, break its own schema.
pub(super) fn check_chart(selection: &Selection, id: usize, values: &Map, path: &str) -> Result<Vec<Violation>, Fault> {
    let Some(schema) = &selection.chart(id).schema else { return Ok(Vec::new()) };
    let mut values = gotemplate::Value::Map(values.clone()).to_json().map_err(ValuesError::from)?;
    make_integers(&mut values);
    let fetcher = selection.chart(Selection::ROOT).schema_fetcher.as_ref();
    let checked = schema.check(&values, (selection.name(id), path), fetcher, selection.version);
    checked.map_err(|cause| Fault::BadSchema { chart: selection.path(id), cause })
}

/// Every number from YAML is a float, and draft 4 would not take `3.0` for an integer.
fn make_integers(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < i64::MAX as f64);
            *number = whole.map_or_else(|| number.clone(), |float| (float as i64).into());
        }
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(entries) => entries.values_mut().for_each(make_integers),
        _ => {}
    }
}
