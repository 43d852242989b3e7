//! Conversions between [`Value`] and Rust's own types and JSON.

use serde_json::Value as Json;

use crate::{Error, Int, List, Map, Result, Str, Value, Walk};

macro_rules! value_from {
    ($($source:ty => $convert:expr,)*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Self {
                $convert(source)
            }
        }
    )*};
}

value_from! {
    bool => Value::Bool,
    Int => |Int(number)| Value::Int(number),
    usize => |count| Value::Int(count as i64),
    i64 => Value::Int64,
    u64 => Value::Uint64,
    f64 => Value::Float,
    Str => Value::Str,
    &str => |text| Value::Str(Str::from(text)),
    &[u8] => |text| Value::Str(Str::from(text)),
    String => |text| Value::Str(Str::from(text)),
    Vec<u8> => |text| Value::Str(Str::from(text)),
    List => Value::List,
    Vec<Value> => |items| Value::List(List::from(items)),
    Map => Value::Map,
}

/// A JSON float becomes a `float64` and a JSON integer an `int64`.
impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Nil,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => match (number.as_i64(), number.as_f64()) {
                (Some(whole), _) => Self::Int64(whole),
                (None, float) => float.map_or(Self::Nil, Self::Float),
            },
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(entries) => Self::Map(entries.into()),
        }
    }
}

impl From<&serde_json::Map<String, Json>> for Map {
    fn from(entries: &serde_json::Map<String, Json>) -> Self {
        entries.iter().map(|(key, value)| (key.as_str(), Value::from(value))).collect()
    }
}

impl Value {
    /// The value as plain data. Floats stay floats, bytes become text, and typed nils become null.
    pub fn to_json(&self) -> Result<Json> {
        to_json(self, &mut Walk::new())
    }
}

fn to_json(value: &Value, walk: &mut Walk) -> Result<Json> {
    Ok(match value {
        Value::Nil => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) | Value::Int64(number) => (*number).into(),
        Value::Uint8(number) => (*number).into(),
        Value::Uint64(number) => (*number).into(),
        Value::Float(number) if number.is_finite() => (*number).into(),
        Value::Float(_) | Value::Complex(..) => {
            return Err(Error::new(format!("json: unsupported value: {}", value.to_str()?)));
        }
        Value::Str(text) | Value::Bytes(text) => {
            walk.count_text(text.len())?;
            text.to_text().into()
        }
        Value::List(list) if list.is_nil() => Json::Null,
        Value::List(list) => {
            Json::Array(walk.nested(|walk| list.iter().map(|item| to_json(item, walk.count_item()?)).collect())?)
        }
        Value::Map(map) if map.is_nil() => Json::Null,
        Value::Map(map) => Json::Object(walk.nested(|walk| {
            let entries = map.entries().into_iter();
            entries.map(|(key, item)| Ok((key.to_text().into_owned(), to_json(&item, walk.count_item()?)?))).collect()
        })?),
        Value::Object(object) => walk.nested(|walk| to_json(&object.marshal(), walk))?,
    })
}
