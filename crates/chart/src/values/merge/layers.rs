//! Deep-merging a layer, with its directives, onto the layers below it.
//!
//! The chart's defaults stay apart, as in Helm, where `a: null` in one layer and `a: {b: 1}` in the next keeps the
//! defaults of `a`. They are read only to find the list that `(append)` or `(prepend)` extends.

use std::collections::BTreeMap;

use crate::values::layer::{Action, Changes, Content, Key};
use crate::values::tree::{Effect, Origin, Shape, Tree};
use crate::values::{Cause, Error, MAX_DEPTH, Patch, Path, Secrecy};

pub(in crate::values) struct Merger<'a> {
    labels: &'a [String],
    /// The layer being merged.
    layer: Option<u32>,
    secrecy: Secrecy,
    /// Where in the values the work stands.
    pub(super) path: Path,
    /// The nulls that `set` indexes have added.
    pub(super) padding: usize,
    /// Whether any key so far was a directive.
    pub(in crate::values) saw_directive: bool,
}

impl<'a> Merger<'a> {
    /// A merger whose values count as the chart's until [`Self::apply`] names a layer.
    pub(in crate::values) fn new(labels: &'a [String]) -> Self {
        Self { labels, layer: None, secrecy: Secrecy::Plain, path: Path::default(), padding: 0, saw_directive: false }
    }

    /// Merges the layer with this place in the inputs onto `root`.
    pub(in crate::values) fn apply(
        &mut self,
        root: &mut BTreeMap<String, Tree>,
        (layer, secrecy): (usize, Secrecy),
        changes: &Changes,
        defaults: Option<&Tree>,
    ) -> Result<(), Error> {
        (self.layer, self.secrecy) = (Some(layer as u32), secrecy);
        let merged = match changes {
            Changes::Merge(entries) => {
                entries.iter().try_for_each(|(key, patch)| self.entry(root, key, patch, defaults))
            }
            Changes::Assign(assignments) => self.assign_all(root, assignments, defaults),
        };
        merged.map_err(|error| error.in_layer(&self.labels[layer]))
    }

    pub(super) fn origin(&self, line: u32) -> Origin {
        Origin { layer: self.layer, line }
    }

    /// Merges one key into a map whose defaults are `defaults`.
    pub(super) fn entry(
        &mut self,
        map: &mut BTreeMap<String, Tree>,
        key: &Key,
        patch: &Patch,
        defaults: Option<&Tree>,
    ) -> Result<(), Error> {
        self.saw_directive |= key.has_prefix() || key.name == Key::TEMPLATES;
        self.path.push(key.name.as_str());
        let (old, default) = (map.remove(&key.name), defaults.and_then(|defaults| defaults.child(&key.name)));
        let origin = self.origin(patch.line);
        let mut new = match key.action {
            Action::Merge if key.raw && patch.is_null() => {
                old.unwrap_or(Tree { effect: Effect::Mark, ..Tree::null(origin) })
            }
            Action::Merge => self.value(old, patch, default)?,
            Action::Replace => Tree { effect: Effect::Replace, ..self.build(patch)? }.replacing(old),
            Action::Delete => Tree { effect: Effect::Delete, ..Tree::null(origin) }.replacing(old),
            Action::Append | Action::Prepend => self.extend(old, key.action, patch, default)?,
        };
        new.raw_key |= key.raw;
        map.insert(key.name.clone(), new);
        self.path.pop();
        Ok(())
    }

    /// The patch with nothing below it.
    pub(in crate::values) fn build(&mut self, patch: &Patch) -> Result<Tree, Error> {
        self.value(None, patch, None)
    }

    /// The patch as a value that is hidden whole if the layer is secret.
    pub(super) fn build_whole(&mut self, patch: &Patch) -> Result<Tree, Error> {
        Ok(Tree { secrecy: self.secrecy.max(patch.secrecy), ..self.build(patch)? })
    }

    fn value(&mut self, old: Option<Tree>, patch: &Patch, default: Option<&Tree>) -> Result<Tree, Error> {
        if self.path.steps().len() > MAX_DEPTH {
            return Err(Cause::TooDeep.on_line(patch.line));
        }
        let shape = match &patch.content {
            Content::Scalar(value) => Shape::Scalar(value.clone()),
            Content::List(items) => Shape::List(self.items(items)?),
            Content::Map(entries) => {
                let mut tree = self.map_over(old, patch.line);
                let defaults = default.filter(|_| !tree.is_opaque());
                if let Some(map) = tree.as_map_mut() {
                    entries.iter().try_for_each(|(key, patch)| self.entry(map, key, patch, defaults))?;
                }
                return Ok(Tree { raw: patch.raw, ..tree });
            }
        };
        let secrecy = self.secrecy.max(patch.secrecy);
        Ok(Tree { secrecy, raw: patch.raw, ..Tree::new(shape, self.origin(patch.line)) }.replacing(old))
    }

    /// The map that is there, or a new one in place of what is.
    pub(super) fn map_over(&self, old: Option<Tree>, line: u32) -> Tree {
        match old {
            // No longer one layer's alone, so each value inside answers for its own secrecy.
            Some(old) if old.as_map().is_some() => Tree { secrecy: Secrecy::Plain, ..old },
            old => Tree::empty_map(self.origin(line)).replacing(old),
        }
    }

    fn items(&mut self, items: &[Patch]) -> Result<Vec<Tree>, Error> {
        let mut built = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            self.path.push(index);
            built.push(self.build_whole(item)?);
            self.path.pop();
        }
        Ok(built)
    }

    fn extend(
        &mut self,
        old: Option<Tree>,
        action: Action,
        patch: &Patch,
        default: Option<&Tree>,
    ) -> Result<Tree, Error> {
        let directive = if action == Action::Append { "append" } else { "prepend" };
        let added = match &patch.content {
            Content::List(items) => self.items(items)?,
            _ if patch.is_null() => Vec::new(),
            _ => {
                let cause = Cause::ExtensionNotAList { directive, path: self.path.clone(), found: patch.kind() };
                return Err(cause.on_line(patch.line));
            }
        };
        let mut list = match (old, default) {
            (None, Some(default)) => default.clone(),
            (Some(mark), Some(default)) if mark.effect == Effect::Mark => Tree { raw_key: true, ..default.clone() },
            (Some(old), _) => old,
            (None, None) => Tree::null(self.origin(patch.line)),
        };
        if list.is_null() {
            list = Tree::new(Shape::List(Vec::new()), list.origin).replacing(Some(list));
        }
        let Shape::List(items) = &mut list.shape else {
            let (found, owner) = (list.kind(), list.origin.label(self.labels).to_owned());
            return Err(Cause::TargetNotAList { directive, path: self.path.clone(), found, owner }.on_line(patch.line));
        };
        if action == Action::Prepend {
            list.effect = match list.effect {
                Effect::Merge => Effect::Prepend(added.len() as u32),
                Effect::Prepend(count) => Effect::Prepend(count + added.len() as u32),
                other => other,
            };
        }
        let at = if action == Action::Append { items.len() } else { 0 };
        items.splice(at..at, added);
        Ok(Tree { origin: self.origin(patch.line), secrecy: Secrecy::Plain, ..list })
    }
}
