//! The type of `.Values`, which `.` and `.Template` share.

use gotemplate::{Element, Error, Function, Map, Result, Str, Type, Value};

use crate::model::find;
use crate::yaml;

/// Helm's `chartutil.Values`. Its methods hide keys of the same names.
pub(crate) static VALUES: Type = Type { name: "chartutil.Values", element: Element::Any, methods: Some(method) };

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

fn table(values: Map, path: Str) -> Result<Map> {
    match find(&values, &path.to_text()) {
        Some(Value::Map(table)) => Ok(table.with_type(&VALUES)),
        _ => Err(Error::new(format!("{:?} is not a table", path.to_text()))),
    }
}

fn path_value(values: Map, path: Str) -> Result<Value> {
    let found = find(&values, &path.to_text()).filter(|found| !path.is_empty() && found.as_map().is_none());
    found.ok_or_else(|| Error::new(format!("{:?} is not a value", path.to_text())))
}
