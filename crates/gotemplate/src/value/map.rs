//! Go's maps with string keys.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;

use super::entries::Entries;
use super::walk::drop_contents;
use crate::{Str, Type, Value, limits};

const ENTRIES_PER_STEP: usize = 4;
const ENTRY_BYTES: usize = size_of::<(Str, Value)>();

/// Supplies the entries of a map when they are first read.
pub trait LazyMap {
    /// The keys, in any order.
    fn keys(&self) -> Vec<Str>;

    /// Whether there are no keys.
    fn is_empty(&self) -> bool;

    /// Whether `key` is present.
    fn contains_key(&self, key: &[u8]) -> bool;

    /// The value under `key`. Every call must give maps that nobody else holds, because copies share the source.
    fn get(&self, key: &[u8]) -> Option<Value>;
}

/// What a lazy map holds beyond the entries that were read or set.
#[derive(Clone)]
struct Unread {
    source: Rc<dyn LazyMap>,
    removed: RefCell<BTreeSet<Str>>,
}

impl Unread {
    fn source_for(&self, key: &[u8]) -> Option<&dyn LazyMap> {
        (!self.removed.borrow().contains(key)).then_some(&*self.source)
    }
}

/// A Go map. Clones are the same map: a change through one shows through all.
#[derive(Clone)]
pub struct Map {
    data: Rc<MapData>,
    go_type: &'static Type,
}

struct MapData {
    entries: RefCell<Entries>,
    unread: Option<Box<Unread>>,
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
        Self::build(Entries::default(), None, false)
    }

    /// A nil map: empty, but `null` in JSON. Go refuses to write to one, so check [`Map::is_nil`] first.
    pub fn nil(go_type: &'static Type) -> Self {
        Self::build(Entries::default(), None, true).with_type(go_type)
    }

    /// A `map[string]interface {}` whose entries are worked out on demand. Changes to it do not reach the source.
    pub fn lazy(source: impl LazyMap + 'static) -> Self {
        let unread = Unread { source: Rc::new(source), removed: RefCell::default() };
        Self::build(Entries::default(), Some(Box::new(unread)), false)
    }

    fn build(entries: Entries, unread: Option<Box<Unread>>, nil: bool) -> Self {
        limits::hold(size_of::<MapData>() + entries.len() * ENTRY_BYTES);
        Self { data: Rc::new(MapData { entries: RefCell::new(entries), unread, nil }), go_type: Type::MAP }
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
        if self.is_lazy() { self.keys().len() } else { self.data.entries.borrow().len() }
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        match &self.data.unread {
            _ if self.data.entries.borrow().len() > 0 => false,
            Some(unread) if unread.removed.borrow().is_empty() => unread.source.is_empty(),
            _ => self.len() == 0,
        }
    }

    /// The value under `key`.
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        let key = key.as_ref();
        let loaded = self.data.entries.borrow().get(key).cloned();
        if loaded.is_none() && self.is_lazy() { self.load(key) } else { loaded }
    }

    fn load(&self, key: &[u8]) -> Option<Value> {
        let value = self.data.unread.as_ref()?.source_for(key)?.get(key)?;
        self.insert(key, value.clone());
        Some(value)
    }

    /// Whether `key` is present. Prefer it to [`Map::get`], which makes a lazy map work out the value.
    pub fn contains_key(&self, key: impl AsRef<[u8]>) -> bool {
        let key = key.as_ref();
        let loaded = self.data.entries.borrow().get(key).is_some();
        let source = self.data.unread.as_ref().and_then(|unread| unread.source_for(key));
        loaded || source.is_some_and(|source| source.contains_key(key))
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
        if let Some(unread) = &self.data.unread {
            unread.removed.borrow_mut().insert(key.as_ref().into());
        }
        let removed = self.data.entries.borrow_mut().remove(key.as_ref());
        if removed.is_some() {
            limits::release(ENTRY_BYTES);
        }
    }

    /// The keys in byte order. Prefer it to [`Map::entries`], which makes a lazy map work out every value.
    pub fn keys(&self) -> Vec<Str> {
        let mut keys = self.data.entries.borrow().keys();
        if let Some(unread) = &self.data.unread {
            keys.extend(unread.source.keys().into_iter().filter(|key| unread.source_for(key).is_some()));
            keys.sort();
            keys.dedup();
        }
        limits::add_work(keys.len() / ENTRIES_PER_STEP);
        keys
    }

    /// The entries as they are now, in byte order of their keys.
    pub fn entries(&self) -> Vec<(Str, Value)> {
        if self.is_lazy() {
            return self.keys().into_iter().filter_map(|key| self.get(&key).map(|value| (key, value))).collect();
        }
        self.loaded_entries()
    }

    /// Lends [`Map::entries`] to `read`, which must not change the map. Most maps are spared the copy.
    pub fn with_entries<T>(&self, read: impl FnOnce(&[(Str, Value)]) -> T) -> T {
        if let (Entries::Vector(entries), false) = (&*self.data.entries.borrow(), self.is_lazy()) {
            limits::add_work(entries.len() / ENTRIES_PER_STEP);
            return read(entries);
        }
        read(&self.entries())
    }

    /// A new `map[string]interface {}` with the same entries. A lazy map's copy stays lazy.
    pub fn shallow_copy(&self) -> Self {
        self.with_loaded_entries(self.loaded_entries()).with_type(Type::MAP)
    }

    pub(crate) fn is_lazy(&self) -> bool {
        self.data.unread.is_some()
    }

    /// The entries, except those that have yet to be worked out.
    pub(crate) fn loaded_entries(&self) -> Vec<(Str, Value)> {
        let entries = self.data.entries.borrow().clone().into_vec();
        limits::add_work(entries.len() / ENTRIES_PER_STEP);
        entries
    }

    /// A new map of this type with `entries`, which are in order, in place of [`Map::loaded_entries`].
    pub(super) fn with_loaded_entries(&self, entries: Vec<(Str, Value)>) -> Self {
        Self::build(Entries::Vector(entries), self.data.unread.clone(), false).with_type(self.go_type)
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
        Self::build(Entries::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()), None, false)
    }
}
