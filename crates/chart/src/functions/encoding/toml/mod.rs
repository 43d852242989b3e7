//! TOML as Helm's library reads and writes it, its leniency and its messages included.

mod read;
mod scalars;
mod scanner;
mod tables;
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

/// The forms of a time without seconds, which TOML 1.1 allows: with an offset, and in two of those zones.
const SHORT_TIMES: [(Option<&str>, &str); 3] =
    [(None, "2006-01-02T15:04Z07:00"), (Some("datetime-local"), "2006-01-02T15:04"), (Some("time-local"), "15:04")];

pub(super) fn register(functions: &mut Functions, version: HelmVersion) {
    let is_1_1 = version.behavior().has_toml_1_1;
    functions.add("toToml", move |value: Value| -> Result<Value> {
        write::write(not_nil(&value)?, is_1_1).map(Value::from).or_else(|error| forgive(error).map(Value::from))
    });
    functions.add("fromToml", move |text: Str| -> Result<Map> {
        Ok(read::read(&text, is_1_1)?.unwrap_or_else(|complaint| Map::from_iter([(ERROR_KEY, complaint.into())])))
    });
    if version.behavior().has_must_encoders {
        functions.add("mustToToml", move |value: Value| -> Result<Value> {
            write::write(not_nil(&value)?, is_1_1).map(Value::from)
        });
    }
}

fn not_nil(value: &Value) -> Result<&Value> {
    if value.is_nil() { Err(Error::new("cannot write nil as TOML")) } else { Ok(value) }
}

fn is_bare(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}
