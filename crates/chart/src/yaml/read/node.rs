//! A tree that remembers its lines, for messages and provenance.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;

use super::decode::{Build, Scalar};

/// A value and the line that it begins on.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// From 1.
    pub line: usize,
    /// The value.
    pub content: Content,
}

/// The value of a [`Node`].
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Null, a boolean, a number or a string.
    Scalar {
        /// What it means to Helm.
        value: Value,
        /// The text as written, such as `1.10`, when `value` is not a string.
        written: Option<String>,
    },
    /// A list.
    List(Vec<Node>),
    /// A map in the order of the text. Of entries with one key only the last is kept.
    Map(Vec<Entry>),
}

/// A key of a map, with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The key, as text.
    pub key: String,
    /// The key's line, from 1.
    pub line: usize,
    /// The value.
    pub value: Node,
}

impl Node {
    /// The value under `key`, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Content::Map(entries) = &self.content else { return None };
        entries.iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// A scalar other than null as it was written, so that `1.10` and `no` stay what they look like.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { value: Value::String(text), .. } => Some(text),
            Content::Scalar { value, written } if !value.is_null() => written.as_deref(),
            _ => None,
        }
    }

    /// The value without its lines.
    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Scalar { value, .. } => value.clone(),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), entry.value.to_value())).collect(),
        }
    }
}

impl Build for Node {
    fn scalar(scalar: Scalar, written: &str, line: usize) -> Self {
        let value = Value::scalar(scalar, written, line);
        let written = (!value.is_string()).then(|| written.to_owned());
        Self { line, content: Content::Scalar { value, written } }
    }

    fn list(items: Vec<Self>, line: usize) -> Self {
        Self { line, content: Content::List(items) }
    }

    fn map(entries: Vec<(Cow<str>, usize, Self)>, line: usize) -> Self {
        let mut seen = HashSet::with_capacity_and_hasher(entries.len(), foldhash::fast::RandomState::default());
        let last_of_each = entries.into_iter().rev().filter(|(key, ..)| seen.insert(key.clone()));
        let mut entries: Vec<_> =
            last_of_each.map(|(key, line, value)| Entry { key: key.into(), line, value }).collect();
        entries.reverse();
        Self { line, content: Content::Map(entries) }
    }
}
