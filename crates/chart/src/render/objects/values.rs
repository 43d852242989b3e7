//! The type of `.Values`, which `.` and `.Template` share.

use gotemplate::{Element, Error, Executor, Function, Map, Result, Str, Type, Value};

use crate::model::find;
use crate::render::Options;
use crate::{HelmVersion, yaml};

/// Helm's `chartutil.Values`. Its methods hide keys of the same names.
pub(crate) static VALUES: Type = Type { name: "chartutil.Values", element: Element::Any, methods: Some(method) };
static COMMON_VALUES: Type = Type { name: "common.Values", element: Element::Any, methods: Some(method) };

pub(in crate::render) fn values_type(version: HelmVersion) -> &'static Type {
    if version.behavior().has_common_objects { &COMMON_VALUES } else { &VALUES }
}

fn method(name: &str) -> Option<Function> {
    Some(match name {
        "AsMap" => Function::new(as_map),
        "PathValue" => Function::new(path_value),
        "Table" => Function::new(table),
        "YAML" => Function::new(|values: Map| Value::Map(values).to_json().map(|json| yaml::write(&json))),
        _ => return None,
    })
}

fn as_map(values: Map) -> Map {
    if values.is_empty() { Map::new() } else { values.with_type(Type::MAP) }
}

fn table(executor: &Executor, values: Map, path: Str) -> Result<Map> {
    let version = executor.state::<Options>()?.release.helm_version;
    match find(&values, &path.to_text()) {
        Some(Value::Map(table)) => Ok(table.with_type(values_type(version))),
        _ => Err(Error::new(format!("{:?} is not a table", path.to_text()))),
    }
}

fn path_value(values: Map, path: Str) -> Result<Value> {
    let found = find(&values, &path.to_text()).filter(|found| !path.is_empty() && found.as_map().is_none());
    found.ok_or_else(|| Error::new(format!("{:?} is not a value", path.to_text())))
}
