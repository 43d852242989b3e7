//! The values as an expression sees them: maps and lists that evaluate only what is read.
//!
//! Each expression gets views of its own, so what it changes with `set` or `merge` goes no further.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use gotemplate::{LazyList, LazyMap, List, Map, Str, Value};

use super::evaluator::Evaluator;
use super::node::{Content, Entries, Node};

/// What `node` holds, or `None` if it is dropped or fails. A failure stops the evaluator, which reports it.
pub(super) fn read(evaluator: &Rc<Evaluator>, node: &Rc<Node>) -> Option<Value> {
    let (owner, viewed) = (Rc::clone(evaluator), Rc::clone(node));
    evaluator.note_taint(node.taint);
    match &node.content {
        Content::Fixed(value) => Some(value.into()),
        Content::Computed(expression) => evaluator.read(expression)?.value.as_ref().map(Value::from),
        Content::List(_) => {
            evaluator.note_container(node);
            let (present, loaded) = Default::default();
            Some(List::lazy(ListView { evaluator: owner, node: viewed, present, loaded }).into())
        }
        Content::Map(_) => {
            evaluator.note_container(node);
            Some(Map::lazy(MapView { evaluator: owner, node: viewed }).into())
        }
    }
}

/// Whether a key or item exists. To the expression that is deciding just that, it does.
fn exists(evaluator: &Rc<Evaluator>, node: &Node) -> bool {
    node.condition().is_none_or(|condition| {
        condition.running.get() || evaluator.read(condition).is_some_and(|result| result.value.is_some())
    })
}

struct MapView {
    evaluator: Rc<Evaluator>,
    node: Rc<Node>,
}

impl MapView {
    fn entries(&self) -> Option<&Entries> {
        if let Content::Map(entries) = &self.node.content { Some(entries) } else { None }
    }

    /// The entries, once every key has been evaluated.
    fn named_entries(&self) -> Option<&Entries> {
        let entries = self.entries()?;
        self.evaluator.name_entries(entries);
        self.evaluator.note_taint(entries.key_taint.get());
        Some(entries)
    }

    fn child(&self, key: &[u8]) -> Option<Rc<Node>> {
        let key = std::str::from_utf8(key).ok()?;
        let find = |entries: &Entries| entries.named.borrow().get(key).cloned();
        let child = find(self.entries()?).or_else(|| find(self.named_entries()?));
        self.evaluator.note_taint(self.entries()?.key_taint.get());
        child
    }
}

impl LazyMap for MapView {
    fn keys(&self) -> Vec<Str> {
        let Some(entries) = self.named_entries() else { return Vec::new() };
        let listed = |(key, child): (&String, &Rc<Node>)| (Str::from(key.as_str()), Rc::clone(child));
        let all: Vec<_> = entries.named.borrow().iter().map(listed).collect();
        all.into_iter().filter(|(_, child)| exists(&self.evaluator, child)).map(|(key, _)| key).collect()
    }

    fn is_empty(&self) -> bool {
        let has_certain_key =
            |entries: &Entries| entries.named.borrow().values().any(|node| node.condition().is_none());
        !self.entries().is_some_and(has_certain_key) && self.keys().is_empty()
    }

    fn contains_key(&self, key: &[u8]) -> bool {
        self.child(key).is_some_and(|child| exists(&self.evaluator, &child))
    }

    fn get(&self, key: &[u8]) -> Option<Value> {
        read(&self.evaluator, &self.child(key)?)
    }
}

struct ListView {
    evaluator: Rc<Evaluator>,
    node: Rc<Node>,
    /// The items that exist, once the length has been asked for.
    present: OnceCell<Vec<Rc<Node>>>,
    /// The items that were read, so that a change to one is still there when it is read again.
    loaded: RefCell<BTreeMap<usize, Value>>,
}

impl ListView {
    fn existing(&self) -> impl Iterator<Item = &Rc<Node>> {
        let items = if let Content::List(items) = &self.node.content { items.as_slice() } else { &[] };
        items.iter().filter(|item| exists(&self.evaluator, item))
    }
}

impl LazyList for ListView {
    fn count(&self) -> usize {
        self.present.get_or_init(|| self.existing().cloned().collect()).len()
    }

    fn item(&self, index: usize) -> Option<Value> {
        if let Some(item) = self.loaded.borrow().get(&index) {
            return Some(item.clone());
        }
        let node = self.present.get().map_or_else(|| self.existing().nth(index), |present| present.get(index))?;
        let item = read(&self.evaluator, node)?;
        self.loaded.borrow_mut().insert(index, item.clone());
        Some(item)
    }
}
