//! TOML 1.0 as Helm's library reads and writes it, its leniency and its messages included.

mod read;
mod scalars;
mod scanner;
mod tables;
mod write;

use gotemplate::{Error, Functions, Map, Result, Str, Value};

use super::{ERROR_KEY, forgive};

/// The zones of times that TOML wrote without an offset, each with its layout.
const LOCAL_ZONES: [(&str, &str); 3] = [
    ("datetime-local", "2006-01-02T15:04:05.999999999"),
    ("date-local", "2006-01-02"),
    ("time-local", "15:04:05.999999999"),
];

pub(super) fn register(functions: &mut Functions) {
    functions.add("toToml", to_toml).add("fromToml", from_toml);
}

fn to_toml(value: Value) -> Result<Value> {
    if value.is_nil() {
        return Err(Error::new("cannot write nil as TOML"));
    }
    write::write(&value).map(Value::from).or_else(|error| forgive(error).map(Value::from))
}

fn from_toml(text: Str) -> Result<Map> {
    Ok(read::read(&text)?.unwrap_or_else(|complaint| Map::from_iter([(ERROR_KEY, complaint.into())])))
}

fn is_bare(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}
