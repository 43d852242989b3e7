//! The fields in which two versions of an object differ.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::{self, Write};

use serde_json::Value;

use super::pairs::{Pair, differing};
use crate::json::{items, text};

/// What may tell the items of a list apart, in order of preference. A volume can be mounted twice.
const ITEM_KEYS: [&str; 11] = [
    "/mountPath",
    "/name",
    "/metadata/name",
    "/containerPort",
    "/port",
    "/host",
    "/path",
    "/key",
    "/ip",
    "/topologyKey",
    "/type",
];

#[derive(Clone, PartialEq)]
pub(super) enum Segment {
    Key(String),
    /// A list's item, by what tells it from the others.
    Item(String),
    Index(usize),
}

/// The path of a field, as in `spec.containers[web].image` or `data[db.conf]`.
#[derive(Clone, Default)]
pub(super) struct FieldPath(pub(super) Vec<Segment>);

/// One changed field. Each side is a scalar, an empty container, or null for none.
pub(super) struct Edit {
    pub(super) path: FieldPath,
    pub(super) old: Value,
    pub(super) new: Value,
    /// For an item of a command line, the flag before it on each side.
    pub(super) flags: [Option<String>; 2],
    /// Whether the sides are the keys of a list's items, in their order.
    pub(super) is_order: bool,
}

impl FieldPath {
    pub(super) fn keys(&self) -> Vec<&str> {
        self.0
            .iter()
            .filter_map(|segment| if let Segment::Key(key) = segment { Some(key.as_str()) } else { None })
            .collect()
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) if is_word(key) => {
                    if position > 0 {
                        f.write_char('.')?;
                    }
                    f.write_str(key)?;
                }
                Segment::Key(name) | Segment::Item(name) => write!(f, "[{}]", name.escape_debug())?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

pub(super) fn edits(old: &Value, new: &Value) -> Vec<Edit> {
    let mut walk = Walk::default();
    walk.value(old, new);
    walk.found
}

#[derive(Default)]
struct Walk {
    at: FieldPath,
    found: Vec<Edit>,
}

impl Walk {
    fn value(&mut self, old: &Value, new: &Value) {
        if old == new || old.as_f64().is_some_and(|old| Some(old) == new.as_f64()) {
            return;
        }
        let before = self.found.len();
        match (old, new) {
            (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
                let keys: BTreeSet<_> =
                    [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
                keys.into_iter().for_each(|key| self.within(Segment::Key(key.clone()), &old[key], &new[key]));
                // Two maps that differ only in null keys are the same to Kubernetes, but `emptyDir: {}` is not nothing.
                if self.found.len() == before && old.is_null() != new.is_null() {
                    let empty =
                        |side: &Value| if side.is_null() { Value::Null } else { Value::Object(Default::default()) };
                    self.push(empty(old), empty(new), false);
                }
            }
            (Value::Array(_) | Value::Null, Value::Array(_) | Value::Null) => {
                self.list(&Vec::from_iter(items(old)), &Vec::from_iter(items(new)));
                if self.found.len() == before && old.is_null() != new.is_null() {
                    self.push(old.clone(), new.clone(), false);
                }
            }
            (Value::Object(_) | Value::Array(_), _) | (_, Value::Object(_) | Value::Array(_)) => {
                self.value(old, &Value::Null);
                self.value(&Value::Null, new);
            }
            _ => self.push(old.clone(), new.clone(), false),
        }
    }

    fn list(&mut self, old: &[&Value], new: &[&Value]) {
        let keyed = |key: &&'static str| Some((*key, names(old, key)?, names(new, key)?));
        match ITEM_KEYS.iter().find_map(keyed) {
            Some((key, old_names, new_names)) => self.keyed_list(key, (old, &old_names), (new, &new_names)),
            None => self.plain_list(old, new),
        }
    }

    fn keyed_list(
        &mut self,
        key: &str,
        (old, old_names): (&[&Value], &[String]),
        (new, new_names): (&[&Value], &[String]),
    ) {
        let olds: HashMap<_, _> = old_names.iter().zip(old.iter().copied()).collect();
        let news: HashMap<_, _> = new_names.iter().zip(new.iter().copied()).collect();
        for name in new_names.iter().chain(old_names.iter().filter(|name| !news.contains_key(name))) {
            let (old, new) = (olds.get(name).copied(), news.get(name).copied());
            let (before, depth) = (self.found.len(), self.at.0.len() + 1);
            self.within(Segment::Item(name.clone()), old.unwrap_or(&Value::Null), new.unwrap_or(&Value::Null));
            // The path already says the item's key.
            let is_key = |edit: &Edit| matches!(&edit.path.0[depth..], [Segment::Key(only)] if *only == key[1..]);
            if let Some(at) = self.found[before..].iter().position(is_key).filter(|_| self.found.len() > before + 1) {
                self.found.remove(before + at);
            }
        }
        let old_order: Vec<_> = old_names.iter().filter(|name| news.contains_key(name)).cloned().collect();
        let new_order: Vec<_> = new_names.iter().filter(|name| olds.contains_key(name)).cloned().collect();
        if old_order != new_order {
            self.push(old_order.join(", ").into(), new_order.join(", ").into(), true);
        }
    }

    fn plain_list(&mut self, old: &[&Value], new: &[&Value]) {
        let texts = |list: &[&Value]| list.iter().map(|item| item.to_string()).collect::<Vec<_>>();
        let flag = |list: &[&Value], at: Option<usize>| {
            let before = text(list[at?.checked_sub(1)?]);
            (before.starts_with('-') && !before.contains('=')).then(|| before.to_owned())
        };
        for pair @ Pair { old: old_at, new: new_at } in differing(&texts(old), &texts(new)) {
            let before = self.found.len();
            let (old_item, new_item) =
                (old_at.map_or(&Value::Null, |at| old[at]), new_at.map_or(&Value::Null, |at| new[at]));
            self.within(Segment::Index(pair.position()), old_item, new_item);
            if !old_item.is_object() && !new_item.is_object() {
                self.found[before..].iter_mut().for_each(|edit| edit.flags = [flag(old, old_at), flag(new, new_at)]);
            }
        }
    }

    fn within(&mut self, segment: Segment, old: &Value, new: &Value) {
        self.at.0.push(segment);
        self.value(old, new);
        self.at.0.pop();
    }

    fn push(&mut self, old: Value, new: Value, is_order: bool) {
        self.found.push(Edit { path: self.at.clone(), old, new, flags: [None, None], is_order });
    }
}

/// What each item has at `key`, if all have something of their own there.
fn names(list: &[&Value], key: &str) -> Option<Vec<String>> {
    let name = |item: &&Value| match item.pointer(key)? {
        Value::String(name) => Some(name.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    let names: Vec<_> = list.iter().map(name).collect::<Option<_>>()?;
    (names.iter().collect::<HashSet<_>>().len() == names.len()).then_some(names)
}
