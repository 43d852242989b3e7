//! From a `Document` to a tree: scalars are typed, keys become text, and aliases and `<<` are expanded.

use std::borrow::Cow;

use base64::Engine;
use serde_json::Value;

use super::document::{Document, Shape, Tag};
use crate::yaml::error::{Cause, Error, Position};
use crate::yaml::scalar::{self, Meaning};

/// What becomes of numbers.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::yaml) enum Numbers {
    Floats,
    /// Whole numbers are integers, however they were written.
    Exact,
}

/// Picks keys of a map.
pub(super) type Wanted<'a> = &'a dyn Fn(&str) -> bool;

/// A scalar that JSON can hold.
pub(in crate::yaml) enum Scalar<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
    Text(Cow<'a, str>),
}

/// A tree that YAML can be read into.
pub(in crate::yaml) trait Build: Sized {
    fn scalar(scalar: Scalar, written: &str, line: usize) -> Self;
    fn list(items: Vec<Self>, line: usize) -> Self;
    /// Each entry has its key's line. Of entries with one key the last counts.
    fn map(entries: Vec<(Cow<str>, usize, Self)>, line: usize) -> Self;
}

impl Build for Value {
    fn scalar(scalar: Scalar, _: &str, _: usize) -> Self {
        match scalar {
            Scalar::Null => Self::Null,
            Scalar::Bool(value) => value.into(),
            Scalar::Int(value) => value.into(),
            Scalar::Uint(value) => value.into(),
            Scalar::Float(value) => value.into(),
            Scalar::Text(text) => text.into(),
        }
    }

    fn list(items: Vec<Self>, _: usize) -> Self {
        Self::Array(items)
    }

    fn map(entries: Vec<(Cow<str>, usize, Self)>, _: usize) -> Self {
        Self::Object(entries.into_iter().map(|(key, _, value)| (key.into_owned(), value)).collect())
    }
}

/// Builds nothing, for values that need only be checked.
impl Build for () {
    fn scalar(_: Scalar, _: &str, _: usize) {}
    fn list(_: Vec<()>, _: usize) {}
    fn map(_: Vec<(Cow<str>, usize, ())>, _: usize) {}
}

/// Checks a whole document, but of a map at its root builds only the keys that are `wanted`.
pub(super) fn decode_part(document: &Document, numbers: Numbers, wanted: Wanted) -> Result<Value, Error> {
    let decoder = Decoder { document, numbers };
    if !matches!(document.items[0].shape, Shape::Map) {
        return decoder.value(0);
    }
    let mut entries = Vec::new();
    decoder.entries(0, wanted, &mut entries)?;
    Ok(Value::map(entries, 0))
}

pub(super) fn decode<T: Build>(document: &Document, numbers: Numbers) -> Result<T, Error> {
    Decoder { document, numbers }.value(0)
}

struct Decoder<'a> {
    document: &'a Document,
    numbers: Numbers,
}

impl<'a> Decoder<'a> {
    fn value<T: Build>(&self, index: usize) -> Result<T, Error> {
        let index = self.document.follow(index);
        let item = &self.document.items[index];
        let line = item.position.line as usize;
        match &item.shape {
            Shape::Scalar { text, tag } => {
                let text = &self.document.text[text.clone()];
                Ok(T::scalar(self.scalar(text, *tag, item.position)?, text, line))
            }
            Shape::List => {
                let mut items = Vec::new();
                for child in self.document.children(index) {
                    items.push(self.value(child)?);
                }
                Ok(T::list(items, line))
            }
            Shape::Map | Shape::Alias { .. } => {
                let mut entries = Vec::new();
                self.entries(index, &|_| true, &mut entries)?;
                Ok(T::map(entries, line))
            }
        }
    }

    fn entries<T: Build>(
        &self,
        map: usize,
        wanted: Wanted,
        entries: &mut Vec<(Cow<'a, str>, usize, T)>,
    ) -> Result<(), Error> {
        let mut children = self.document.children(map);
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            if self.is_merge_key(key) {
                for source in self.merge_sources(value)? {
                    self.entries(source, wanted, entries)?;
                }
                continue;
            }
            let name = self.key(key)?;
            if wanted(&name) {
                entries.push((name, self.document.items[key].position.line as usize, self.value(value)?));
            } else {
                self.value::<()>(value)?;
            }
        }
        Ok(())
    }

    fn is_merge_key(&self, index: usize) -> bool {
        matches!(&self.document.items[index].shape,
            Shape::Scalar { text, tag: Tag::Implicit | Tag::Merge } if &self.document.text[text.clone()] == "<<")
    }

    /// The maps that `<<` names, the strongest last.
    fn merge_sources(&self, index: usize) -> Result<Vec<usize>, Error> {
        let items = &self.document.items;
        let mut sources: Vec<usize> = match items[index].shape {
            Shape::List => self.document.children(index).map(|child| self.document.follow(child)).collect(),
            _ => vec![self.document.follow(index)],
        };
        if sources.iter().any(|&source| !matches!(items[source].shape, Shape::Map)) {
            return Err(items[index].position.error(Cause::BadMerge));
        }
        sources.reverse();
        Ok(sources)
    }

    fn key(&self, index: usize) -> Result<Cow<'a, str>, Error> {
        let position = self.document.items[index].position;
        let Shape::Scalar { text, tag } = &self.document.items[self.document.follow(index)].shape else {
            return Err(position.error(Cause::CollectionKey).worded_by_helm("yaml: invalid map key".into()));
        };
        let text = &self.document.text[text.clone()];
        Ok(match meaning(text, *tag, position)? {
            Meaning::Text => string(text, *tag, position)?,
            Meaning::Bool(value) => value.to_string().into(),
            Meaning::Int(value) => value.to_string().into(),
            Meaning::Float(value) => scalar::float_as_text(value).into(),
            Meaning::Null | Meaning::Uint(_) => return Err(position.error(Cause::UnsupportedKey)),
        })
    }

    fn scalar(&self, text: &'a str, tag: Tag, position: Position) -> Result<Scalar<'a>, Error> {
        let exact = self.numbers == Numbers::Exact;
        Ok(match meaning(text, tag, position)? {
            Meaning::Text => Scalar::Text(string(text, tag, position)?),
            Meaning::Null => Scalar::Null,
            Meaning::Bool(value) => Scalar::Bool(value),
            Meaning::Int(value) if exact => Scalar::Int(value),
            Meaning::Int(value) => Scalar::Float(value as f64),
            Meaning::Uint(value) if exact => Scalar::Uint(value),
            Meaning::Uint(value) => Scalar::Float(value as f64),
            Meaning::Float(value) if !value.is_finite() => return Err(not_finite(value, position)),
            Meaning::Float(value) if exact => value.to_string().parse().map_or(Scalar::Float(value), Scalar::Int),
            Meaning::Float(value) => Scalar::Float(value),
        })
    }
}

fn meaning(text: &str, tag: Tag, position: Position) -> Result<Meaning, Error> {
    let wanted = match tag {
        Tag::Implicit => return Ok(scalar::resolve(text)),
        Tag::Text | Tag::Binary | Tag::Merge => return Ok(Meaning::Text),
        Tag::Timestamp if scalar::is_timestamp(text) => return Ok(Meaning::Text),
        Tag::Timestamp => "!!timestamp",
        Tag::Null => "!!null",
        Tag::Bool => "!!bool",
        Tag::Int => "!!int",
        Tag::Float => "!!float",
    };
    let meaning = scalar::resolve(text);
    let found = match meaning {
        Meaning::Int(value) if tag == Tag::Float => return Ok(Meaning::Float(value as f64)),
        Meaning::Null => "!!null",
        Meaning::Bool(_) => "!!bool",
        Meaning::Int(_) | Meaning::Uint(_) => "!!int",
        Meaning::Float(_) => "!!float",
        Meaning::Text => "!!str",
    };
    if found == wanted {
        return Ok(meaning);
    }
    let wording = format!("yaml: cannot decode {found} `{text}` as a {wanted}");
    Err(position.error(Cause::TagMismatch(wanted)).worded_by_helm(wording))
}

fn string(text: &str, tag: Tag, position: Position) -> Result<Cow<'_, str>, Error> {
    if tag != Tag::Binary {
        return Ok(text.into());
    }
    let config = base64::engine::general_purpose::PAD.with_decode_allow_trailing_bits(true);
    let engine = base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, config);
    match engine.decode(text.replace(['\r', '\n'], "")) {
        Ok(bytes) => Ok(scalar::valid_text(&bytes).into_owned().into()),
        Err(_) => Err(position
            .error(Cause::TagMismatch("!!binary"))
            .worded_by_helm("yaml: !!binary value contains invalid base64 data".into())),
    }
}

fn not_finite(value: f64, position: Position) -> Error {
    let name = if value.is_nan() {
        "NaN"
    } else if value > 0.0 {
        "+Inf"
    } else {
        "-Inf"
    };
    position.error(Cause::NotFinite).worded_by_helm(format!("json: unsupported value: {name}"))
}
