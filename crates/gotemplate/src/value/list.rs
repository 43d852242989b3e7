//! Go's slices.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use super::walk::drop_contents;
use crate::{Type, Value, limits};

/// Supplies the items of a list when they are first read.
pub trait LazyList {
    /// The item at `index`, working out no more of the list than it must.
    fn item(&self, index: usize) -> Option<Value>;

    /// Every item.
    fn items(&self) -> Vec<Value>;
}

/// An immutable Go slice that dereferences to `[Value]`. Clones share their items.
#[derive(Clone)]
pub struct List {
    data: Rc<ListData>,
    go_type: &'static Type,
}

struct ListData {
    items: OnceCell<Vec<Value>>,
    source: Option<Box<dyn LazyList>>,
    nil: bool,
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
        limits::hold(size_of_val(items.as_slice()));
        Self { data: Rc::new(ListData { items: items.into(), source: None, nil: false }), go_type }
    }

    /// A nil slice: empty, but `null` in JSON.
    pub fn nil(go_type: &'static Type) -> Self {
        Self { data: Rc::new(ListData { items: Vec::new().into(), source: None, nil: true }), go_type }
    }

    /// A `[]string`.
    pub fn strings(items: impl IntoIterator<Item = impl Into<crate::Str>>) -> Self {
        Self::typed(Type::STRINGS, items.into_iter().map(|item| Value::Str(item.into())).collect())
    }

    /// A `[]interface {}` whose items are worked out on demand.
    pub fn lazy(source: impl LazyList + 'static) -> Self {
        let data = ListData { items: OnceCell::new(), source: Some(Box::new(source)), nil: false };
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
        match self.data.items.get() {
            Some(items) => items.get(index).cloned(),
            None => self.data.source.as_ref()?.item(index),
        }
    }

    pub(crate) fn address(&self) -> usize {
        Rc::as_ptr(&self.data).addr()
    }

    #[cold]
    fn load(&self) -> &[Value] {
        // Loading may read this same list, so it must finish before the cell is touched.
        let items = self.data.source.as_ref().map(|source| source.items()).unwrap_or_default();
        self.data.items.get_or_init(|| {
            limits::hold(size_of_val(items.as_slice()));
            items
        })
    }
}

impl Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match self.data.items.get() {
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
