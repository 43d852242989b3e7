//! The storage behind a map, in key order.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::mem;

use crate::{Str, Value};

/// Past this size, making room in a vector costs more than a tree does.
const MAX_VECTOR_INSERT: usize = 512;

/// Nearly all maps are small, or are built once and then read, which suits a sorted vector.
#[derive(Clone)]
pub(super) enum Entries {
    Vector(Vec<(Str, Value)>),
    Tree(BTreeMap<Str, Value>),
}

impl Default for Entries {
    fn default() -> Self {
        Self::Vector(Vec::new())
    }
}

impl Entries {
    /// Of entries with the same key, the last wins.
    pub(super) fn new(mut entries: Vec<(Str, Value)>) -> Self {
        if !entries.is_sorted_by(|a, b| compare(&a.0, &b.0).is_lt()) {
            entries.sort_by(|a, b| compare(&a.0, &b.0));
            entries.dedup_by(|later, kept| {
                let same = later.0 == kept.0;
                if same {
                    mem::swap(later, kept);
                }
                same
            });
        }
        Self::Vector(entries)
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Vector(entries) => entries.len(),
            Self::Tree(entries) => entries.len(),
        }
    }

    #[inline]
    pub(super) fn get(&self, key: &[u8]) -> Option<&Value> {
        match self {
            Self::Vector(entries) => search(entries, key).ok().map(|index| &entries[index].1),
            Self::Tree(entries) => entries.get(key),
        }
    }

    pub(super) fn insert(&mut self, key: Str, value: Value) -> Option<Value> {
        match self {
            Self::Tree(entries) => entries.insert(key, value),
            Self::Vector(entries) => match search(entries, &key) {
                Ok(index) => Some(mem::replace(&mut entries[index].1, value)),
                Err(index) if entries.len() - index < MAX_VECTOR_INSERT => {
                    entries.insert(index, (key, value));
                    None
                }
                Err(_) => {
                    *self = Self::Tree(entries.drain(..).chain([(key, value)]).collect());
                    None
                }
            },
        }
    }

    pub(super) fn remove(&mut self, key: &[u8]) -> Option<Value> {
        match self {
            Self::Tree(entries) => entries.remove(key),
            Self::Vector(entries) => {
                let index = search(entries, key).ok()?;
                let (_, value) = entries.remove(index);
                if entries.len() - index >= MAX_VECTOR_INSERT {
                    *self = Self::Tree(entries.drain(..).collect());
                }
                Some(value)
            }
        }
    }

    pub(super) fn keys(&self) -> Vec<Str> {
        match self {
            Self::Vector(entries) => entries.iter().map(|(key, _)| key.clone()).collect(),
            Self::Tree(entries) => entries.keys().cloned().collect(),
        }
    }

    pub(super) fn into_vec(self) -> Vec<(Str, Value)> {
        match self {
            Self::Vector(entries) => entries,
            Self::Tree(entries) => entries.into_iter().collect(),
        }
    }
}

#[inline]
fn search(entries: &[(Str, Value)], key: &[u8]) -> Result<usize, usize> {
    let (mut low, mut high) = (0, entries.len());
    while low < high {
        let middle = low + (high - low) / 2;
        match compare(&entries[middle].0, key) {
            Ordering::Less => low = middle + 1,
            Ordering::Equal => return Ok(middle),
            Ordering::Greater => high = middle,
        }
    }
    Err(low)
}

/// Most keys differ in their first byte, which saves a call to `memcmp`.
#[inline]
fn compare(a: &[u8], b: &[u8]) -> Ordering {
    a.first().cmp(&b.first()).then_with(|| a.cmp(b))
}
