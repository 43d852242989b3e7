//! TOML. It is written byte for byte as Helm's library writes it, and read by the `toml` crate.

mod read;
mod write;

use gotemplate::{Error, Functions, Map, Result, Str, Value};

use super::{ERROR_KEY, forgive};
use crate::HelmVersion;

/// The zones of times that TOML wrote without an offset, each with its layout.
const LOCAL_ZONES: [(&str, &str); 3] = [
    ("datetime-local", "2006-01-02T15:04:05.999999999"),
    ("date-local", "2006-01-02"),
    ("time-local", "15:04:05.999999999"),
];

pub(super) fn register(functions: &mut Functions, version: HelmVersion) {
    let has_exponents = version.behavior().writes_toml_exponents;
    functions.add("toToml", move |value: Value| -> Result<Value> {
        write::write(not_nil(&value)?, has_exponents).map(Value::from).or_else(|error| forgive(error).map(Value::from))
    });
    functions.add("fromToml", |text: Str| -> Result<Map> {
        Ok(read::read(&text).unwrap_or_else(|complaint| Map::from_iter([(ERROR_KEY, complaint.into())])))
    });
    if version.behavior().has_must_encoders {
        functions.add("mustToToml", move |value: Value| -> Result<Value> {
            write::write(not_nil(&value)?, has_exponents).map(Value::from)
        });
    }
}

fn not_nil(value: &Value) -> Result<&Value> {
    if value.is_nil() { Err(Error::new("cannot write nil as TOML")) } else { Ok(value) }
}
