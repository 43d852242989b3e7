//! Go's slices.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use super::walk::drop_contents;
use crate::{Type, Value, limits};

const ITEMS_PER_STEP: usize = 8;

/// Supplies the items of a list when they are first read.
pub trait LazyList {
    /// The number of items.
    fn count(&self) -> usize;

    /// The item at `index`, working out no more of the list than it must.
    fn item(&self, index: usize) -> Option<Value>;
}

/// A Go slice that dereferences to `[Value]`. Clones share their items.
#[derive(Clone)]
pub struct List {
    data: Rc<ListData>,
    go_type: &'static Type,
}

struct ListData {
    items: OnceCell<Vec<Value>>,
    source: Option<Box<dyn LazyList>>,
    /// What stands in for `items` once the slice has been sorted in place.
    sorted: OnceCell<Box<[Value]>>,
    nil: bool,
}

impl ListData {
    fn new(items: OnceCell<Vec<Value>>, source: Option<Box<dyn LazyList>>, nil: bool) -> Self {
        Self { items, source, sorted: OnceCell::new(), nil }
    }

    #[inline]
    fn loaded(&self) -> Option<&[Value]> {
        self.sorted.get().map(Box::as_ref).or_else(|| self.items.get().map(Vec::as_slice))
    }
}

impl Drop for ListData {
    fn drop(&mut self) {
        if let Some(items) = self.items.take() {
            limits::release(size_of_val(items.as_slice()));
            drop_contents(items, |items| items);
        }
    }
}

impl List {
    /// A slice of the given type.
    pub fn typed(go_type: &'static Type, items: Vec<Value>) -> Self {
        pay_for(&items);
        Self { data: Rc::new(ListData::new(items.into(), None, false)), go_type }
    }

    /// A nil slice: empty, but `null` in JSON.
    pub fn nil(go_type: &'static Type) -> Self {
        Self { data: Rc::new(ListData::new(Vec::new().into(), None, true)), go_type }
    }

    /// A `[]string`.
    pub fn strings(items: impl IntoIterator<Item = impl Into<crate::Str>>) -> Self {
        Self::typed(Type::STRINGS, items.into_iter().map(|item| Value::Str(item.into())).collect())
    }

    /// A `[]interface {}` whose items are worked out on demand.
    pub fn lazy(source: impl LazyList + 'static) -> Self {
        let data = ListData::new(OnceCell::new(), Some(Box::new(source)), false);
        Self { data: Rc::new(data), go_type: Type::LIST }
    }

    /// The same items under another type.
    pub fn with_type(self, go_type: &'static Type) -> Self {
        Self { go_type, ..self }
    }

    /// The slice's Go type.
    pub fn go_type(&self) -> &'static Type {
        self.go_type
    }

    /// Whether this is a nil slice.
    pub fn is_nil(&self) -> bool {
        self.data.nil
    }

    /// One item. Unlike indexing, it leaves the rest of a lazy list alone.
    pub fn item(&self, index: usize) -> Option<Value> {
        match self.data.loaded() {
            Some(items) => items.get(index).cloned(),
            None => self.data.source.as_ref()?.item(index),
        }
    }

    /// The number of items. Unlike `len`, it leaves those of a lazy list alone.
    pub fn count(&self) -> usize {
        match self.data.loaded() {
            Some(items) => items.len(),
            None => self.data.source.as_ref().map_or(0, |source| source.count()),
        }
    }

    /// A `[]interface {}` of these items and `more`. It takes over the items where nobody else holds them.
    pub fn extended(mut self, more: &[Value]) -> Self {
        if let Some(ListData { items, source: None, sorted, nil }) = Rc::get_mut(&mut self.data)
            && let (Some(items), None) = (items.get_mut(), sorted.get())
        {
            pay_for(more);
            items.extend_from_slice(more);
            *nil = false;
            return self.with_type(Type::LIST);
        }
        [&self, more].concat().into()
    }

    /// Whether the items have yet to be worked out.
    pub(crate) fn is_lazy(&self) -> bool {
        self.data.loaded().is_none()
    }

    /// Sorts a `[]string` in place, for every holder, as `sort.Strings` does. Nothing else changes a list.
    pub fn sort_strings(&self) {
        let mut items = self.to_vec();
        items.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
        self.data.sorted.get_or_init(|| items.into());
    }

    /// The items, or none if they have yet to be worked out.
    pub(crate) fn loaded_items(&self) -> &[Value] {
        self.data.loaded().unwrap_or_default()
    }

    pub(crate) fn address(&self) -> usize {
        Rc::as_ptr(&self.data).addr()
    }

    #[cold]
    fn load(&self) -> &[Value] {
        // Loading may read this same list, so it must finish before the cell is touched.
        let items = (0..self.count()).filter_map(|index| self.item(index)).collect::<Vec<_>>();
        self.data.items.get_or_init(|| {
            pay_for(&items);
            items
        })
    }
}

/// Counts the memory that new items take, and the work of making them.
#[inline]
fn pay_for(items: &[Value]) {
    limits::hold(size_of_val(items));
    limits::add_work(items.len() / ITEMS_PER_STEP);
}

impl Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match self.data.loaded() {
            Some(items) => items,
            None => self.load(),
        }
    }
}

impl Default for List {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Vec<Value>> for List {
    fn from(items: Vec<Value>) -> Self {
        Self::typed(Type::LIST, items)
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}
