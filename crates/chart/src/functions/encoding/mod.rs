//! Text forms of data: base 64 and 32, JSON, YAML and TOML.
//!
//! Most of these never fail. They give "", or their error as text, which charts print and test: so it is Go's text.

mod json;
mod toml;
mod yaml;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use data_encoding::BASE32;
use gotemplate::{Error, ErrorKind, Functions, Object, Result, Str, Type, Value};

use super::go::radix::{Corrupt, decode_base32, decode_base64};
use crate::HelmVersion;

/// The functions that only Helm 4 has.
pub(crate) const MUST_ENCODERS: [&str; 2] = ["mustToYaml", "mustToToml"];

/// The key under which a function that gives a map reports its failure.
const ERROR_KEY: &str = "Error";

pub(super) fn register(functions: &mut Functions, version: HelmVersion) {
    json::register(functions);
    toml::register(functions, version);
    yaml::register(functions, version);
    let as_text = |error: Corrupt| error.to_string().into_bytes();
    functions
        .add("b64enc", |text: Str| BASE64_STANDARD.encode(text))
        .add("b32enc", |text: Str| BASE32.encode(&text))
        .add("b64dec", move |text: Str| decode_base64(&text).unwrap_or_else(as_text))
        .add("b32dec", move |text: Str| decode_base32(&text).unwrap_or_else(as_text));
}

/// A struct's exported fields, with those of an embedded struct in its place.
fn fields(object: &dyn Object) -> Vec<(Str, Value)> {
    let is_embedded = |inner: &dyn Object| inner.fields().iter().all(|(name, _)| object.field(name).is_some());
    let exported = object.fields().into_iter().filter(|(name, _)| name.starts_with(char::is_uppercase));
    let flattened = exported.flat_map(|(name, value)| match &value {
        Value::Object(inner) if is_embedded(inner.as_ref()) => fields(inner.as_ref()),
        _ => vec![(name.into(), value)],
    });
    flattened.collect()
}

/// The text of an error that Helm swallows. Passing a limit is never swallowed.
fn forgive(error: Error) -> Result<String> {
    if error.kind() == ErrorKind::Limit { Err(error) } else { Ok(error.message().to_owned()) }
}

/// Go's complaint about decoding `found` into a variable of another type.
fn mismatch(found: &Value, wanted: &Type) -> String {
    let found = match found {
        Value::Map(_) => "object",
        Value::List(_) => "array",
        Value::Str(_) => "string",
        Value::Bool(_) => "bool",
        _ => "number",
    };
    format!("json: cannot unmarshal {found} into Go value of type {}", wanted.name)
}

/// The text, or "" for a value that has no such form.
fn or_empty<T: Default>(text: Result<T>) -> Result<T> {
    text.or_else(|error| forgive(error).map(|_| T::default()))
}
