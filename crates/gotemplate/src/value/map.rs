//! Go's maps with string keys.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;

use super::entries::Entries;
use super::walk::drop_contents;
use crate::{Str, Type, Value, limits};

const ENTRY_BYTES: usize = size_of::<(Str, Value)>();

/// A Go map. Clones are the same map: a change through one shows through all.
#[derive(Clone)]
pub struct Map {
    data: Rc<MapData>,
    go_type: &'static Type,
}

struct MapData {
    entries: RefCell<Entries>,
    nil: bool,
}

impl Drop for MapData {
    fn drop(&mut self) {
        let entries = mem::take(self.entries.get_mut());
        limits::release(size_of::<Self>() + entries.len() * ENTRY_BYTES);
        drop_contents(entries, |entries| entries.into_vec().into_iter().map(|(_, value)| value).collect());
    }
}

impl Map {
    /// An empty `map[string]interface {}`.
    pub fn new() -> Self {
        Self::build(Entries::default(), false)
    }

    /// A nil map: empty, but `null` in JSON. Go refuses to write to one, so check [`Map::is_nil`] first.
    pub fn nil(go_type: &'static Type) -> Self {
        Self::build(Entries::default(), true).with_type(go_type)
    }

    fn build(entries: Entries, nil: bool) -> Self {
        limits::hold(size_of::<MapData>() + entries.len() * ENTRY_BYTES);
        Self { data: Rc::new(MapData { entries: RefCell::new(entries), nil }), go_type: Type::MAP }
    }

    /// The same map under another type, as a Go conversion gives.
    pub fn with_type(self, go_type: &'static Type) -> Self {
        Self { go_type, ..self }
    }

    /// The map's Go type.
    pub fn go_type(&self) -> &'static Type {
        self.go_type
    }

    /// Whether this is a nil map.
    pub fn is_nil(&self) -> bool {
        self.data.nil
    }

    /// Whether both are the same map, not merely equal ones.
    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.data, &other.data)
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.data.entries.borrow().len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value under `key`.
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        self.data.entries.borrow().get(key.as_ref()).cloned()
    }

    /// Whether `key` is present. Prefer it to [`Map::get`], which makes a lazy map work out the value.
    pub fn contains_key(&self, key: impl AsRef<[u8]>) -> bool {
        self.data.entries.borrow().get(key.as_ref()).is_some()
    }

    /// Sets `key`, for every holder of the map.
    pub fn insert(&self, key: impl Into<Str>, value: impl Into<Value>) {
        let replaced = self.data.entries.borrow_mut().insert(key.into(), value.into());
        if replaced.is_none() {
            limits::hold(ENTRY_BYTES);
        }
    }

    /// Removes `key`, for every holder of the map.
    pub fn remove(&self, key: impl AsRef<[u8]>) {
        let removed = self.data.entries.borrow_mut().remove(key.as_ref());
        if removed.is_some() {
            limits::release(ENTRY_BYTES);
        }
    }

    /// The keys in byte order. Prefer it to [`Map::entries`], which makes a lazy map work out every value.
    pub fn keys(&self) -> Vec<Str> {
        self.data.entries.borrow().keys()
    }

    /// The entries as they are now, in byte order of their keys.
    pub fn entries(&self) -> Vec<(Str, Value)> {
        self.data.entries.borrow().clone().into_vec()
    }

    /// A new `map[string]interface {}` with the same entries. A lazy map's copy stays lazy.
    pub fn shallow_copy(&self) -> Self {
        Self::build(self.data.entries.borrow().clone(), false)
    }

    pub(crate) fn address(&self) -> usize {
        Rc::as_ptr(&self.data).addr()
    }
}

impl Default for Map {
    fn default() -> Self {
        Self::new()
    }
}

/// Collects a `map[string]interface {}`. Of entries with the same key, the last wins.
impl<K: Into<Str>> FromIterator<(K, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        Self::build(Entries::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()), false)
    }
}
