//! Writing template values as JSON.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bstr::ByteVec;
use gotemplate::{Error, Result, Str, Value, Walk, limits};

use crate::functions::encoding::fields;
use crate::json::{Html, write_float, write_string};

/// Most values are shorter than this as JSON, and so never grow the buffer.
const USUAL_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Compact,
    /// Compact, with `<`, `>` and `&` left alone.
    Raw,
    Indented,
}

pub(super) fn write(value: &Value, style: Style) -> Result<Vec<u8>> {
    let mut writer = Writer { out: Vec::with_capacity(USUAL_BYTES), style, depth: 0 };
    writer.value(value, &mut Walk::new())?;
    Ok(writer.out)
}

fn letters(name: &[u8]) -> Vec<u8> {
    name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase).collect()
}

struct Writer {
    out: Vec<u8>,
    style: Style,
    depth: usize,
}

impl Writer {
    fn value(&mut self, value: &Value, walk: &mut Walk) -> Result<()> {
        match value {
            Value::Nil => self.out.push_str("null"),
            Value::List(list) if list.is_nil() => self.out.push_str("null"),
            Value::Map(map) if map.is_nil() => self.out.push_str("null"),
            Value::Bool(flag) => _ = write!(self.out, "{flag}"),
            Value::Int(number) | Value::Int64(number) => _ = write!(self.out, "{number}"),
            Value::Uint8(number) => _ = write!(self.out, "{number}"),
            Value::Uint64(number) => _ = write!(self.out, "{number}"),
            Value::Float(number) if number.is_finite() => write_float(&mut self.out, *number),
            Value::Float(_) => return Err(Error::new(format!("json: unsupported value: {}", value.to_str()?))),
            Value::Complex(..) => return Err(Error::new("json: unsupported type: complex128")),
            Value::Str(text) => self.string(text)?,
            Value::Bytes(bytes) => self.string(BASE64_STANDARD.encode(bytes).as_bytes())?,
            Value::List(list) => self.members(*b"[]", list.iter().map(|item| (None, item)), walk)?,
            Value::Map(map) => map.with_entries(|entries| self.object(entries, walk))?,
            Value::Object(object) => match object.marshal() {
                Value::Map(map) => {
                    // A struct's keys keep the order of its fields, whose names they spell in another style.
                    let order: Vec<_> = fields(object.as_ref()).iter().map(|(name, _)| letters(name)).collect();
                    let mut entries = map.entries();
                    entries.sort_by_cached_key(|(key, _)| order.iter().position(|name| *name == letters(key)));
                    self.object(&entries, walk)?;
                }
                other => self.value(&other, walk)?,
            },
        }
        limits::check_text(self.out.len())
    }

    #[inline]
    fn string(&mut self, text: &[u8]) -> Result<()> {
        write_string(&mut self.out, text, if self.style == Style::Raw { Html::Keep } else { Html::Escape });
        limits::check_text(self.out.len())
    }

    fn object(&mut self, entries: &[(Str, Value)], walk: &mut Walk) -> Result<()> {
        self.members(*b"{}", entries.iter().map(|(key, item)| (Some(key), item)), walk)
    }

    fn members<'a>(
        &mut self,
        [open, close]: [u8; 2],
        members: impl Iterator<Item = (Option<&'a Str>, &'a Value)>,
        walk: &mut Walk,
    ) -> Result<()> {
        let mut is_empty = true;
        self.out.push(open);
        self.depth += 1;
        walk.nested(|walk| {
            for (key, item) in members {
                if !std::mem::take(&mut is_empty) {
                    self.out.push(b',');
                }
                self.new_line();
                if let Some(key) = key {
                    self.string(key)?;
                    self.out.push(b':');
                    if self.style == Style::Indented {
                        self.out.push(b' ');
                    }
                }
                match item {
                    // Strings are most items, and spared a call.
                    Value::Str(text) => self.string(text)?,
                    _ => self.value(item, walk)?,
                }
            }
            Ok(())
        })?;
        self.depth -= 1;
        if !is_empty {
            self.new_line();
        }
        self.out.push(close);
        Ok(())
    }

    #[inline]
    fn new_line(&mut self) {
        if self.style == Style::Indented {
            self.out.push(b'\n');
            self.out.extend(std::iter::repeat_n(b' ', 2 * self.depth));
        }
    }
}
