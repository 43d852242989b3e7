//! The values while they are being interpreted.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use serde_json::Value;

use super::expression::{Computed, Expression, Name, Role};
use super::taint::Taint;
use crate::values::tree::{Origin, Shape, Tree};
use crate::values::{Path, Step};

/// The map whose keys `unitName` gives.
pub(super) const UNITS: &str = "units";

pub(super) struct Node {
    pub(super) content: Content,
    /// Its own and that of the maps and lists around it.
    pub(super) taint: Taint,
    origin: Origin,
    overrode: Vec<(Origin, Value)>,
}

pub(super) enum Content {
    Fixed(Value),
    Computed(Rc<Expression>),
    List(Vec<Rc<Node>>),
    Map(Entries),
}

#[derive(Default)]
pub(super) struct Entries {
    pub(super) named: RefCell<BTreeMap<String, Rc<Node>>>,
    /// The entries whose keys are still to be evaluated.
    pub(super) unnamed: RefCell<VecDeque<(Rc<Expression>, Rc<Node>)>>,
    /// What the evaluated keys were derived from.
    pub(super) key_taint: Cell<Taint>,
}

impl Entries {
    /// Adds an entry under its evaluated key. If the key is taken, maps merge, and otherwise the higher layer wins.
    pub(super) fn add(&self, key: String, node: Rc<Node>) {
        let existing = self.named.borrow().get(&key).cloned();
        match (existing.as_deref(), &node.content) {
            (Some(Node { content: Content::Map(own), .. }), Content::Map(added)) => {
                added.named.take().into_iter().for_each(|(key, child)| own.add(key, child));
                own.unnamed.borrow_mut().append(&mut added.unnamed.take());
            }
            (Some(existing), _) if existing.origin.layer > node.origin.layer => {}
            _ => drop(self.named.borrow_mut().insert(key, node)),
        }
    }
}

impl Node {
    pub(super) fn root(tree: &Tree) -> Rc<Self> {
        Builder::default().node(tree, Taint::default())
    }

    /// What lies directly inside a map or list, except entries that have no key yet.
    pub(super) fn children(&self) -> Vec<Rc<Self>> {
        match &self.content {
            Content::List(items) => items.clone(),
            Content::Map(entries) => entries.named.borrow().values().cloned().collect(),
            Content::Fixed(_) | Content::Computed(_) => Vec::new(),
        }
    }

    /// The expression that decides whether this key or item exists, if one does.
    pub(super) fn condition(&self) -> Option<&Rc<Expression>> {
        match &self.content {
            Content::Computed(expression) if expression.is_optional() => Some(expression),
            _ => None,
        }
    }

    /// The values as far as they have been evaluated. `None` for an expression that is dropped or has not run.
    pub(super) fn to_tree(&self) -> Option<Tree> {
        let mut own = self.taint;
        let mut present = |child: &Self| {
            let tree = child.to_tree();
            own.volatile |= tree.is_none() && child.result().is_some_and(|dropped| dropped.taint.volatile);
            tree
        };
        let shape = match &self.content {
            Content::Fixed(value) => Shape::Scalar(value.clone()),
            Content::Computed(_) => return self.result_tree(),
            Content::List(items) => Shape::List(items.iter().filter_map(|item| present(item)).collect()),
            Content::Map(entries) => {
                let named = entries.named.borrow();
                let map = named.iter().filter_map(|(key, child)| Some((key.clone(), present(child)?))).collect();
                let mut tree = self.tree(Shape::Map(map), own);
                entries.key_taint.get().mark(&mut tree);
                return Some(tree);
            }
        };
        Some(self.tree(shape, own))
    }

    fn tree(&self, shape: Shape, Taint { secrecy, volatile }: Taint) -> Tree {
        Tree { secrecy, volatile, overrode: self.overrode.clone(), ..Tree::new(shape, self.origin) }
    }

    fn result(&self) -> Option<&Computed> {
        if let Content::Computed(expression) = &self.content { expression.result.get() } else { None }
    }

    fn result_tree(&self) -> Option<Tree> {
        let result = self.result()?;
        let mut tree = match &result.copy {
            Some(copy) => Tree::clone(copy),
            None => {
                let mut tree = plain_tree(result.value.as_ref()?);
                result.taint.mark(&mut tree);
                tree
            }
        };
        tree.for_each(&mut |part| (part.origin, part.overrode) = (self.origin, Vec::new()));
        Some(Tree { overrode: self.overrode.clone(), ..tree })
    }
}

fn plain_tree(value: &Value) -> Tree {
    let shape = match value {
        Value::Array(items) => Shape::List(items.iter().map(plain_tree).collect()),
        Value::Object(map) => Shape::Map(map.iter().map(|(key, child)| (key.clone(), plain_tree(child))).collect()),
        scalar => Shape::Scalar(scalar.clone()),
    };
    Tree::new(shape, Origin::CHART)
}

#[derive(Default)]
struct Builder {
    path: Path,
    unit: Option<Name>,
}

impl Builder {
    fn node(&mut self, tree: &Tree, outer: Taint) -> Rc<Node> {
        let taint = outer.and(Taint::of(tree));
        let content = match &tree.shape {
            Shape::Scalar(Value::String(text)) if !tree.raw && Expression::is_in(text) => {
                Content::Computed(self.expression(text, Role::Value, tree.origin, taint))
            }
            Shape::Scalar(value) => Content::Fixed(value.clone()),
            Shape::List(items) => Content::List(self.items(items, taint)),
            Shape::Map(map) => Content::Map(self.entries(map, taint)),
        };
        Rc::new(Node { content, taint, origin: tree.origin, overrode: tree.overrode.clone() })
    }

    fn items(&mut self, items: &[Tree], taint: Taint) -> Vec<Rc<Node>> {
        let nodes = items.iter().enumerate().map(|(index, item)| {
            self.path.push(index);
            let node = self.node(item, taint);
            self.path.pop();
            node
        });
        nodes.collect()
    }

    fn entries(&mut self, map: &BTreeMap<String, Tree>, taint: Taint) -> Entries {
        let holds_units = self.unit.is_none() && matches!(self.path.steps(), [.., Step::Key(key)] if key == UNITS);
        let (mut named, mut unnamed) = (Vec::with_capacity(map.len()), VecDeque::new());
        for (key, child) in map {
            self.path.push(key.as_str());
            let computed =
                (!child.raw && Expression::is_in(key)).then(|| self.expression(key, Role::Key, child.origin, taint));
            if holds_units {
                self.unit = Some(computed.clone().map_or_else(|| Name::Written(key.as_str().into()), Name::Computed));
            }
            let node = self.node(child, taint);
            match computed {
                Some(expression) => unnamed.push_back((expression, node)),
                None => named.push((key.clone(), node)),
            }
            self.unit.take_if(|_| holds_units);
            self.path.pop();
        }
        Entries { named: BTreeMap::from_iter(named).into(), unnamed: unnamed.into(), key_taint: Cell::default() }
    }

    fn expression(&self, text: &str, role: Role, origin: Origin, taint: Taint) -> Rc<Expression> {
        let (text, path, unit) = (text.to_owned(), self.path.clone(), self.unit.clone());
        let (running, result) = Default::default();
        Rc::new(Expression { text, path, role, origin, taint, unit, running, result })
    }
}
