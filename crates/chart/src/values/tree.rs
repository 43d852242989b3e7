//! Values on their way through the pipeline, each with where it came from and how it is to be treated.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Secrecy, Step};

/// The label of the chart's defaults.
pub(super) const CHART: &str = "chart";

#[derive(Clone)]
pub(super) struct Tree {
    pub(super) shape: Shape,
    pub(super) origin: Origin,
    /// Every scalar carries its own. A list or map has one only if it is to be hidden whole.
    pub(super) secrecy: Secrecy,
    /// Neither this string nor the key that holds this value is a template. It says nothing about a map's children.
    pub(super) raw: bool,
    /// The key was written with `(raw)`. That outlasts overrides, and becomes `raw` on everything inside.
    pub(super) raw_key: bool,
    /// Derived from `now` or `.Release.Revision`.
    pub(super) volatile: bool,
    pub(super) effect: Effect,
    /// What earlier layers had put here, lowest first.
    pub(super) overrode: Vec<(Origin, Value)>,
}

#[derive(Clone)]
pub(super) enum Shape {
    Scalar(Value),
    List(Vec<Tree>),
    Map(BTreeMap<String, Tree>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Origin {
    /// The layer's place in the inputs, or `None` for the chart's defaults.
    pub(super) layer: Option<u32>,
    /// From 1, or 0 where there are no lines.
    pub(super) line: u32,
}

/// What a value does to the defaults and templates below it. None is left by the time of interpretation.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Merge,
    /// Nothing below shows through.
    Replace,
    /// A list of which this many items go before the inherited ones.
    Prepend(u32),
    /// Not a value: the key is to be absent.
    Delete,
    /// Not a value: it only carries `raw_key` to whatever lies below.
    Mark,
}

impl Origin {
    pub(super) const CHART: Self = Self { layer: None, line: 0 };

    pub(super) fn is_chart(self) -> bool {
        self.layer.is_none()
    }

    /// The layer's name, given the labels of all layers.
    pub(super) fn label(self, labels: &[String]) -> &str {
        self.layer.map_or(CHART, |layer| &labels[layer as usize])
    }
}

impl Tree {
    pub(super) fn new(shape: Shape, origin: Origin) -> Self {
        let (secrecy, effect) = (Secrecy::Plain, Effect::Merge);
        Self { shape, origin, secrecy, raw: false, raw_key: false, volatile: false, effect, overrode: Vec::new() }
    }

    pub(super) fn null(origin: Origin) -> Self {
        Self::new(Shape::Scalar(Value::Null), origin)
    }

    pub(super) fn empty_map(origin: Origin) -> Self {
        Self::new(Shape::Map(BTreeMap::new()), origin)
    }

    /// Whether this stands for a value, rather than for a deletion or a mark.
    pub(super) fn is_value(&self) -> bool {
        !matches!(self.effect, Effect::Delete | Effect::Mark)
    }

    /// Whether nothing below shows through.
    pub(super) fn is_opaque(&self) -> bool {
        matches!(self.effect, Effect::Replace | Effect::Delete)
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Scalar(Value::Null))
    }

    pub(super) fn as_map(&self) -> Option<&BTreeMap<String, Tree>> {
        if let Shape::Map(map) = &self.shape { Some(map) } else { None }
    }

    pub(super) fn as_map_mut(&mut self) -> Option<&mut BTreeMap<String, Tree>> {
        if let Shape::Map(map) = &mut self.shape { Some(map) } else { None }
    }

    pub(super) fn child(&self, key: &str) -> Option<&Tree> {
        self.as_map()?.get(key)
    }

    pub(super) fn get(&self, steps: &[Step]) -> Option<&Tree> {
        steps.iter().try_fold(self, |tree, step| match (&tree.shape, step) {
            (Shape::Map(map), Step::Key(key)) => map.get(key),
            (Shape::List(items), Step::Index(index)) => items.get(*index),
            _ => None,
        })
    }

    pub(super) fn get_mut(&mut self, steps: &[Step]) -> Option<&mut Tree> {
        steps.iter().try_fold(self, |tree, step| match (&mut tree.shape, step) {
            (Shape::Map(map), Step::Key(key)) => map.get_mut(key),
            (Shape::List(items), Step::Index(index)) => items.get_mut(*index),
            _ => None,
        })
    }

    /// What lies directly inside a map or list.
    pub(super) fn children(&self) -> impl Iterator<Item = (Step, &Tree)> {
        let items = if let Shape::List(items) = &self.shape { items.as_slice() } else { &[] };
        let entries = self.as_map().into_iter().flatten().map(|(key, child)| (key.as_str().into(), child));
        entries.chain(items.iter().enumerate().map(|(index, child)| (index.into(), child)))
    }

    /// Calls `change` on this value and then on everything inside it.
    pub(super) fn for_each(&mut self, change: &mut dyn FnMut(&mut Tree)) {
        change(self);
        match &mut self.shape {
            Shape::Scalar(_) => {}
            Shape::List(items) => items.iter_mut().for_each(|item| item.for_each(change)),
            Shape::Map(map) => map.values_mut().for_each(|child| child.for_each(change)),
        }
    }

    pub(super) fn to_value(&self) -> Value {
        match &self.shape {
            Shape::Scalar(value) => value.clone(),
            Shape::List(items) => items.iter().map(Self::to_value).collect(),
            Shape::Map(map) => map
                .iter()
                .filter(|(_, child)| child.is_value())
                .map(|(key, child)| (key.clone(), child.to_value()))
                .collect(),
        }
    }

    /// Takes the place of `old`, remembering it.
    pub(super) fn replacing(mut self, old: Option<Tree>) -> Self {
        let Some(mut old) = old else { return self };
        self.raw_key |= old.raw_key;
        if old.is_opaque() && self.effect == Effect::Merge {
            self.effect = Effect::Replace;
        }
        self.overrode = std::mem::take(&mut old.overrode);
        if old.is_value() {
            // Few values are overridden twice, and room for more would double the size of the tree.
            self.overrode.reserve_exact(usize::from(self.overrode.is_empty()));
            self.overrode.push((old.origin, old.to_value()));
        }
        self
    }

    /// The kind of value, for messages.
    pub(super) fn kind(&self) -> &'static str {
        match &self.shape {
            Shape::Scalar(value) => kind_of(value),
            Shape::List(_) => "a list",
            Shape::Map(_) => "a map",
        }
    }
}

/// The kind of value, for messages.
pub(super) fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}
