//! Reading and writing the values of templates directly, since `toYaml` is the busiest function in most charts.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gotemplate::{List, Map, Object, Result, Str, Value, Walk, limits};

use super::read::{Build, Numbers, Scalar, read_first};
use super::scalar::valid_text;
use super::write::{Dialect, Writer};

/// The longest key, with its quotes, that go-yaml finds the colon after.
const MAX_READABLE_KEY: usize = 1024;

/// The first document of a text, as `fromYaml` reads it. An empty text is nil.
pub(crate) fn from_yaml(text: &[u8]) -> Result<Value, super::Error> {
    Ok(read_first(text, Numbers::Floats)?.unwrap_or_default())
}

/// `toYaml`, with the final newline. An error other than a limit is one that Helm turns into "".
pub(crate) fn to_yaml(value: &Value) -> Result<String> {
    let mut writer = Writer::new(Dialect::Standard);
    through_json(&mut writer, value, &mut Walk::new())?;
    Ok(writer.finish())
}

/// `toYamlPretty`, with the final newline. An error other than a limit is one that Helm turns into "".
pub(crate) fn to_yaml_pretty(value: &Value) -> Result<String> {
    let mut writer = Writer::new(Dialect::Pretty);
    directly(&mut writer, value, &mut Walk::new())?;
    Ok(writer.finish())
}

impl Build for Value {
    fn scalar(scalar: Scalar, _: &str, _: usize) -> Self {
        match scalar {
            Scalar::Null => Self::Nil,
            Scalar::Bool(value) => value.into(),
            Scalar::Int(value) => value.into(),
            Scalar::Uint(value) => value.into(),
            Scalar::Float(value) => value.into(),
            Scalar::Text(text) => text.as_ref().into(),
        }
    }

    fn list(items: Vec<Self>, _: usize) -> Self {
        items.into()
    }

    fn map(entries: Vec<(Cow<str>, usize, Self)>, _: usize) -> Self {
        Self::Map(entries.into_iter().map(|(key, _, value)| (Str::from(key.as_ref()), value)).collect())
    }
}

type Write = fn(&mut Writer, &Value, &mut Walk) -> Result<()>;

/// Writes what is left of a value after Helm has encoded it as JSON and read that as YAML.
fn through_json(writer: &mut Writer, value: &Value, walk: &mut Walk) -> Result<()> {
    match value {
        Value::Str(text) => string(writer, &reread(text)?),
        Value::Bytes(bytes) => string(writer, &STANDARD.encode(bytes)),
        Value::Map(entries) if !entries.is_nil() => map(writer, entries, walk, reread_key, through_json),
        Value::List(items) if !items.is_nil() => list(writer, items, walk, through_json),
        Value::Map(_) | Value::List(_) => scalar(writer, &Value::Nil),
        Value::Float(number) if !number.is_finite() => Err(unsupported()),
        Value::Object(object) => walk.nested(|walk| through_json(writer, &object.marshal(), walk)),
        _ => scalar(writer, value),
    }
}

/// Writes a value as yaml.v3 does, with no JSON between.
fn directly(writer: &mut Writer, value: &Value, walk: &mut Walk) -> Result<()> {
    match value {
        Value::Str(bytes) => match str::from_utf8(bytes) {
            Ok(text) => string(writer, text),
            Err(_) => binary(writer, bytes),
        },
        Value::Bytes(bytes) => writer.list(bytes, |writer, byte| scalar(writer, &Value::Uint8(*byte))),
        Value::Map(entries) => map(writer, entries, walk, |key| Ok(valid_text(key)), directly),
        Value::List(items) => list(writer, items, walk, directly),
        Value::Object(object) => walk.nested(|walk| structure(writer, object.as_ref(), walk)),
        _ => scalar(writer, value),
    }
}

/// yaml.v3 ignores JSON's names: it writes a struct's fields in lower case and in their order of declaration.
fn structure(writer: &mut Writer, object: &dyn Object, walk: &mut Walk) -> Result<()> {
    match (object.type_name(), object.marshal()) {
        ("time.Time", Value::Str(text)) => {
            writer.word(text.to_text());
            Ok(())
        }
        ("time.Duration", _) => directly(writer, &object.string().map_or(Value::Nil, Value::Str), walk),
        (_, Value::Map(_)) => {
            let exported = object.fields().into_iter().filter(|(name, _)| name.starts_with(char::is_uppercase));
            let fields: Vec<_> = exported.map(|(name, value)| (name.to_lowercase(), value)).collect();
            let fields = fields.iter().map(|(name, value)| (name.as_str(), value)).collect();
            writer.entries(fields, |writer, value| directly(writer, value, walk))
        }
        (_, plain) => directly(writer, &plain, walk),
    }
}

fn map(
    writer: &mut Writer,
    map: &Map,
    walk: &mut Walk,
    key: fn(&[u8]) -> Result<Cow<str>>,
    write: Write,
) -> Result<()> {
    let entries = map.entries();
    let keys = entries.iter().map(|(name, _)| key(name)).collect::<Result<Vec<_>>>()?;
    let entries = keys.iter().zip(&entries).map(|(key, (_, value))| (key.as_ref(), value)).collect();
    walk.nested(|walk| writer.map(entries, |writer, value| write(writer, value, walk)))?;
    limits::check_text(writer.len())
}

fn list(writer: &mut Writer, list: &List, walk: &mut Walk, write: Write) -> Result<()> {
    walk.nested(|walk| writer.list(list, |writer, item| write(writer, item, walk)))?;
    limits::check_text(writer.len())
}

fn scalar(writer: &mut Writer, value: &Value) -> Result<()> {
    match value {
        Value::Nil => writer.word("null"),
        Value::Bool(flag) => writer.word(flag),
        Value::Int(number) | Value::Int64(number) => writer.word(number),
        Value::Uint8(number) => writer.word(number),
        Value::Uint64(number) => writer.word(number),
        Value::Float(number) => writer.float(*number),
        _ => return Err(unsupported()),
    }
    limits::check_text(writer.len())
}

fn string(writer: &mut Writer, text: &str) -> Result<()> {
    limits::check_text(writer.len() + writer.room_for(text))?;
    writer.string(text);
    Ok(())
}

fn binary(writer: &mut Writer, bytes: &[u8]) -> Result<()> {
    const LINE: usize = 70;
    let mut text = STANDARD.encode(bytes);
    if text.len() >= LINE {
        text = (0..text.len()).step_by(LINE).flat_map(|at| [&text[at..text.len().min(at + LINE)], "\n"]).collect();
    }
    writer.word("!!binary");
    string(writer, &text)
}

/// A string after the trip through JSON, which leaves unescaped some characters that matter to a YAML reader.
fn reread(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = valid_text(bytes);
    let troubles_reader = |c: char| matches!(c, '\u{7F}'..='\u{9F}' | '\u{FFFE}' | '\u{FFFF}');
    if memchr::memchr3(0x7F, 0xC2, 0xEF, bytes).is_none() || !text.contains(troubles_reader) {
        return Ok(text);
    }
    match super::read(crate::json::to_string(&text.into())) {
        Ok(serde_json::Value::String(text)) => Ok(text.into()),
        _ => Err(unsupported()),
    }
}

fn reread_key(bytes: &[u8]) -> Result<Cow<'_, str>> {
    const LONGEST_ESCAPE: usize = r"\u0000".len();
    let key = reread(bytes)?;
    let is_long = || crate::json::to_string(&key.as_ref().into()).chars().count() > MAX_READABLE_KEY;
    let spans_lines = matches!(key, Cow::Owned(_)) && valid_text(bytes).contains('\u{85}');
    if spans_lines || key.len() * LONGEST_ESCAPE + 2 > MAX_READABLE_KEY && is_long() {
        Err(unsupported())
    } else {
        Ok(key)
    }
}

fn unsupported() -> gotemplate::Error {
    gotemplate::Error::new("the value cannot be written as YAML")
}
