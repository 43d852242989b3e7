//! Writing template values as TOML.

use gotemplate::{Error, Result, Str, Value, Walk, format};

use super::LOCAL_ZONES;
use crate::functions::encoding::fields;
use crate::functions::lists::items;
use crate::functions::output::Output;
use crate::functions::time::{RFC3339, Time};

pub(super) fn write(value: &Value, uses_exponents: bool) -> Result<Output> {
    let mut writer = Writer { out: Output::default(), path: Vec::new(), uses_exponents };
    let walk = &mut Walk::new();
    match shape(value)? {
        Shape::Absent => {}
        Shape::Plain => writer.inline(value, walk)?,
        Shape::Table => writer.body(value, walk)?,
        Shape::Tables => return Err(Error::new("toml: top-level values must be Go maps or structs")),
    }
    Ok(writer.out)
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// TOML has no null, so the key is left out.
    Absent,
    Plain,
    Table,
    /// A list of nothing but tables.
    Tables,
}

fn shape(value: &Value) -> Result<Shape> {
    let outline = |value: &Value| match value {
        Value::Nil => Ok(Shape::Absent),
        Value::Map(map) if map.is_nil() => Ok(Shape::Absent),
        Value::List(list) if list.is_nil() => Ok(Shape::Absent),
        Value::Map(_) => Ok(Shape::Table),
        Value::Object(object) if object.marshal().as_map().is_some() => Ok(Shape::Table),
        Value::Complex(..) => Err(Error::new("unsupported type: complex128")),
        _ => Ok(Shape::Plain),
    };
    let Some(list) = value.as_list().filter(|list| !list.is_empty()) else { return outline(value) };
    list.iter().try_fold(Shape::Tables, |shape, item| match outline(item)? {
        Shape::Absent => Err(Error::new("toml: cannot encode array with nil element")),
        Shape::Table => Ok(shape),
        _ => Ok(Shape::Plain),
    })
}

/// The entries of a map or struct, with tables last.
fn entries(table: &Value) -> Result<Vec<(Str, Value, Shape)>> {
    let entries = match table {
        Value::Object(object) => fields(object.as_ref()),
        _ => table.as_map().map(|map| map.entries()).unwrap_or_default(),
    };
    let shaped = entries.into_iter().map(|(key, value)| shape(&value).map(|shape| (key, value, shape)));
    let mut entries = shaped.collect::<Result<Vec<_>>>()?;
    entries.sort_by_key(|(.., shape)| matches!(shape, Shape::Table | Shape::Tables));
    Ok(entries)
}

struct Writer {
    out: Output,
    /// The keys of the table being written, each as TOML spells it.
    path: Vec<Vec<u8>>,
    /// Whether large and small floats have an exponent.
    uses_exponents: bool,
}

impl Writer {
    fn body(&mut self, table: &Value, walk: &mut Walk) -> Result<()> {
        for (key, value, shape) in entries(table)? {
            self.path.push(spell_key(&key));
            walk.nested(|walk| match shape {
                Shape::Absent => Ok(()),
                Shape::Plain => {
                    self.indent()?;
                    self.pair(&key, &value, walk)?;
                    self.out.push("\n")
                }
                Shape::Table => self.section(["[", "]\n"], self.path.len() == 1, &value, walk),
                Shape::Tables => {
                    items(&value)?.iter().try_for_each(|item| self.section(["[[", "]]\n"], true, item, walk))
                }
            })?;
            self.path.pop();
        }
        Ok(())
    }

    fn section(&mut self, [open, close]: [&str; 2], is_set_apart: bool, table: &Value, walk: &mut Walk) -> Result<()> {
        if is_set_apart && !self.out.is_empty() {
            self.out.push("\n")?;
        }
        self.indent()?;
        self.out.push([open.as_bytes(), &self.path.join(&b'.'), close.as_bytes()].concat())?;
        self.body(table, walk)
    }

    fn indent(&mut self) -> Result<()> {
        self.out.push("  ".repeat(self.path.len() - 1))
    }

    fn pair(&mut self, key: &[u8], value: &Value, walk: &mut Walk) -> Result<()> {
        self.out.push(spell_key(key))?;
        self.out.push(" = ")?;
        self.inline(value, walk)
    }

    fn inline(&mut self, value: &Value, walk: &mut Walk) -> Result<()> {
        match value {
            _ if shape(value)? == Shape::Table => walk.nested(|walk| self.inline_table(value, walk)),
            Value::List(_) | Value::Bytes(_) => {
                self.out.push("[")?;
                for (index, item) in items(value)?.iter().enumerate() {
                    self.out.push(if index > 0 { ", " } else { "" })?;
                    walk.nested(|walk| self.inline(item, walk))?;
                }
                self.out.push("]")
            }
            _ => self.out.push(spell_scalar(value, self.uses_exponents)?),
        }
    }

    fn inline_table(&mut self, table: &Value, walk: &mut Walk) -> Result<()> {
        let entries = entries(table)?;
        self.out.push("{")?;
        for (index, (key, value, _)) in entries.iter().enumerate().filter(|(_, (.., shape))| *shape != Shape::Absent) {
            self.pair(key, value, walk)?;
            // As in Helm, the comma stays even if only absent values follow.
            self.out.push(if index + 1 < entries.len() { ", " } else { "" })?;
        }
        self.out.push("}")
    }
}

fn spell_scalar(value: &Value, uses_exponents: bool) -> Result<Vec<u8>> {
    if let Some(time) = value.as_object::<Time>() {
        return Ok(match LOCAL_ZONES.iter().find(|(zone, _)| *zone == time.zone_name()) {
            Some((_, layout)) => time.in_utc().text(layout).into(),
            None => time.text(RFC3339).into(),
        });
    }
    Ok(match value {
        Value::Str(text) => quoted(text),
        Value::Float(number) if !number.is_finite() => number.to_string().to_lowercase().into(),
        Value::Float(number) => {
            let digits = format::float(*number, if uses_exponents { b'g' } else { b'f' }, None);
            if digits.contains(['.', 'e']) { digits } else { digits + ".0" }.into()
        }
        Value::Object(object) => match object.underlying() {
            Some(Value::Int(number)) => number.to_string().into(),
            _ => quoted(&value.to_str()?),
        },
        _ => value.to_str()?.to_vec(),
    })
}

fn spell_key(key: &[u8]) -> Vec<u8> {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if !key.is_empty() && key.iter().copied().all(is_bare) { key.to_vec() } else { quoted(key) }
}

fn quoted(text: &[u8]) -> Vec<u8> {
    let mut out = vec![b'"'];
    for &byte in text {
        match byte {
            b'"' | b'\\' | b'\t' | b'\n' | b'\r' => out.extend(byte.escape_ascii()),
            0x08 => out.extend(br"\b"),
            0x0c => out.extend(br"\f"),
            _ if byte.is_ascii_control() => out.extend(format!(r"\u{byte:04x}").bytes()),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
    out
}
