//! Reads the fields of a YAML map as Helm reads them into a Go struct: keys match in any case, null is the same as
//! absent, and a number or boolean serves as text.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::yaml;

/// A field has the wrong type. The message names the field and never quotes its value.
#[derive(Debug, thiserror::Error)]
#[error("{place} must be {wanted}, but it is {found}")]
pub(crate) struct WrongType {
    place: String,
    wanted: &'static str,
    found: &'static str,
}

impl WrongType {
    fn new(place: impl Into<String>, wanted: &'static str, found: &Value) -> Self {
        Self { place: place.into(), wanted, found: describe(found) }
    }
}

/// A map that stands for a struct.
pub(crate) struct Fields<'a> {
    map: Option<&'a Map<String, Value>>,
    /// The path of the map with a final dot, for messages.
    prefix: String,
}

impl<'a> Fields<'a> {
    /// The fields of a whole document.
    pub(crate) fn of(document: &'a Value) -> Result<Self, WrongType> {
        match document {
            Value::Object(_) | Value::Null => Ok(Self { map: document.as_object(), prefix: String::new() }),
            other => Err(WrongType::new("the document", "a map", other)),
        }
    }

    /// Of keys that differ only in case, the last in byte order counts.
    pub(crate) fn get(&self, key: &str) -> Option<&'a Value> {
        let mut entries = self.map?.iter().rev();
        entries.find(|(name, value)| name.eq_ignore_ascii_case(key) && !value.is_null()).map(|(_, value)| value)
    }

    pub(crate) fn text(&self, key: &str) -> Result<String, WrongType> {
        self.get(key).map_or(Ok(String::new()), |value| text(value, || self.place(key)))
    }

    pub(crate) fn flag(&self, key: &str) -> Result<bool, WrongType> {
        let Some(value) = self.get(key) else { return Ok(false) };
        value.as_bool().ok_or_else(|| WrongType::new(self.place(key), "true or false", value))
    }

    pub(crate) fn list(&self, key: &str) -> Result<&'a [Value], WrongType> {
        let Some(value) = self.get(key) else { return Ok(&[]) };
        value.as_array().map(Vec::as_slice).ok_or_else(|| WrongType::new(self.place(key), "a list", value))
    }

    pub(crate) fn texts(&self, key: &str) -> Result<Vec<String>, WrongType> {
        let items = self.list(key)?.iter().enumerate();
        items.map(|(index, item)| text(item, || format!("{}[{index}]", self.place(key)))).collect()
    }

    pub(crate) fn text_map(&self, key: &str) -> Result<BTreeMap<String, String>, WrongType> {
        let inner = self.nested(key)?;
        let entries = inner.map.into_iter().flatten();
        entries.map(|(name, value)| Ok((name.clone(), text(value, || inner.place(name))?))).collect()
    }

    pub(crate) fn nested(&self, key: &str) -> Result<Self, WrongType> {
        match self.get(key) {
            Some(value) => Self::at(self.place(key), value),
            None => Ok(Self { map: None, prefix: String::new() }),
        }
    }

    /// The maps of a list, each converted by `read`.
    pub(crate) fn each<T>(&self, key: &str, read: fn(&Self) -> Result<T, WrongType>) -> Result<Vec<T>, WrongType> {
        let items = self.list(key)?.iter().enumerate();
        items.map(|(index, item)| read(&Self::at(format!("{}[{index}]", self.place(key)), item)?)).collect()
    }

    fn at(place: String, value: &'a Value) -> Result<Self, WrongType> {
        match value {
            Value::Object(map) => Ok(Self { map: Some(map), prefix: place + "." }),
            other => Err(WrongType::new(place, "a map", other)),
        }
    }

    fn place(&self, key: &str) -> String {
        format!("{}{key}", self.prefix)
    }
}

fn text(value: &Value, place: impl FnOnce() -> String) -> Result<String, WrongType> {
    match value {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text.clone()),
        // Helm spells a float in single precision, so `appVersion: 1.10` reads as "1.1".
        Value::Number(number) if number.is_f64() => Ok(yaml::float_as_text(number.as_f64().unwrap_or_default())),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        Value::Array(_) | Value::Object(_) => Err(WrongType::new(place(), "text", value)),
    }
}

/// The kind of a value, for a message.
pub(crate) fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}
