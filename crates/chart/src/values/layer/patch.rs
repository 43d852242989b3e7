//! A parsed layer: its values with their lines, and its keys with their directives.

use std::collections::HashMap;

use serde_json::Value;

use crate::values::{Secrecy, tree};

/// Parsed values, ready to be merged. Keys such as `(append)list` are directives.
#[derive(Clone)]
pub struct Patch {
    pub(in crate::values) content: Content,
    /// From 1, or 0 where there are no lines.
    pub(in crate::values) line: u32,
    /// At least this secret, whatever the layer is.
    pub(in crate::values) secrecy: Secrecy,
    /// Data from outside, which is never evaluated as a template.
    pub(in crate::values) raw: bool,
}

#[derive(Clone)]
pub(in crate::values) enum Content {
    Scalar(Value),
    List(Vec<Patch>),
    Map(Vec<(Key, Patch)>),
}

#[derive(Clone)]
pub(in crate::values) struct Key {
    pub(in crate::values) name: String,
    pub(in crate::values) action: Action,
    pub(in crate::values) raw: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::values) enum Action {
    Merge,
    Replace,
    Delete,
    Append,
    Prepend,
}

impl Key {
    /// The key whose value lists the maps to inherit from.
    pub(in crate::values) const TEMPLATES: &str = "(templates)";

    /// A key that means only itself.
    pub(in crate::values) fn plain(name: &str) -> Self {
        Self { name: name.to_owned(), action: Action::Merge, raw: false }
    }

    /// Reads `(raw)` and at most one other directive, in either order, off the front of a key.
    pub(in crate::values) fn parse(mut text: &str) -> Self {
        let (mut action, mut raw) = (Action::Merge, false);
        while let Some((word, name)) = text.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            match (word, action) {
                _ if name.is_empty() => break,
                ("raw", _) => raw = true,
                ("replace", Action::Merge) => action = Action::Replace,
                ("delete", Action::Merge) => action = Action::Delete,
                ("append", Action::Merge) => action = Action::Append,
                ("prepend", Action::Merge) => action = Action::Prepend,
                _ => break,
            }
            text = name;
        }
        Self { name: text.to_owned(), action, raw }
    }

    pub(in crate::values) fn has_prefix(&self) -> bool {
        self.raw || self.action != Action::Merge
    }
}

impl Patch {
    pub(in crate::values) fn new(content: Content, line: u32) -> Self {
        Self { content, line, secrecy: Secrecy::Plain, raw: false }
    }

    pub(in crate::values) fn scalar(value: impl Into<Value>) -> Self {
        Self::new(Content::Scalar(value.into()), 0)
    }

    /// A map. Lists are extended last, so that `(append)list` may stand before `list`.
    pub(in crate::values) fn map(mut entries: Vec<(Key, Self)>, line: u32) -> Self {
        entries.sort_by_key(|(key, _)| matches!(key.action, Action::Append | Action::Prepend));
        Self::new(Content::Map(entries), line)
    }

    /// Plain data, whose keys are read by `key`.
    pub(in crate::values) fn from_value(value: &Value, key: fn(&str) -> Key) -> Self {
        match value {
            Value::Array(items) => {
                Self::new(Content::List(items.iter().map(|item| Self::from_value(item, key)).collect()), 0)
            }
            Value::Object(map) => {
                Self::map(map.iter().map(|(name, value)| (key(name), Self::from_value(value, key))).collect(), 0)
            }
            scalar => Self::scalar(scalar.clone()),
        }
    }

    /// Calls `change` on this value and then on everything inside it.
    pub(in crate::values) fn for_each(&mut self, change: &mut dyn FnMut(&mut Self)) {
        change(self);
        match &mut self.content {
            Content::Scalar(_) => {}
            Content::List(items) => items.iter_mut().for_each(|item| item.for_each(change)),
            Content::Map(entries) => entries.iter_mut().for_each(|(_, value)| value.for_each(change)),
        }
    }

    pub(in crate::values) fn is_null(&self) -> bool {
        matches!(self.content, Content::Scalar(Value::Null))
    }

    /// The kind of value, for messages.
    pub(in crate::values) fn kind(&self) -> &'static str {
        match &self.content {
            Content::Scalar(value) => tree::kind_of(value),
            Content::List(_) => "a list",
            Content::Map(_) => "a map",
        }
    }
}

/// Merges the entries of a later document into those of the earlier ones, as Helm does before the file meets any other
/// layer. An entry with a directive, or after one for the same key, stays an entry of its own.
pub(super) fn merge_entries(earlier: &mut Vec<(Key, Patch)>, later: Vec<(Key, Patch)>) {
    let last: HashMap<String, usize> =
        earlier.iter().enumerate().map(|(at, (key, _))| (key.name.clone(), at)).collect();
    for (key, patch) in later {
        match last.get(&key.name).map(|&at| &mut earlier[at]) {
            Some((old_key, old)) if !old_key.has_prefix() && !key.has_prefix() => match (&mut old.content, patch) {
                (Content::Map(old), Patch { content: Content::Map(new), .. }) => merge_entries(old, new),
                (_, patch) => *old = patch,
            },
            _ => earlier.push((key, patch)),
        }
    }
}

impl From<Value> for Patch {
    fn from(value: Value) -> Self {
        Self::from_value(&value, Key::parse)
    }
}
