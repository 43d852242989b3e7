//! Applying `set` entries, which overwrite one path and may reach into lists.

use std::collections::BTreeMap;

use super::layers::Merger;
use crate::values::layer::{Assignment, Content, Key, set_error};
use crate::values::tree::{Shape, Tree};
use crate::values::{Cause, Error, MAX_GROWTH, Patch, Secrecy, SetError, Step};

/// The part of an assignment that is still to be followed.
#[derive(Clone, Copy)]
struct Rest<'a> {
    steps: &'a [Step],
    assignment: &'a Assignment,
}

impl Rest<'_> {
    fn fault(self, cause: SetError) -> Error {
        set_error(&self.assignment.path.to_string(), cause)
    }
}

impl Merger<'_> {
    pub(super) fn assign_all(
        &mut self,
        root: &mut BTreeMap<String, Tree>,
        assignments: &[Assignment],
        defaults: Option<&Tree>,
    ) -> Result<(), Error> {
        for (position, assignment) in assignments.iter().enumerate() {
            let [Step::Key(key), steps @ ..] = assignment.path.steps() else { continue };
            match self.assign_key(root, key, Rest { steps, assignment }, defaults) {
                // Its name is a piece of the entry's value, which must not be quoted.
                Err(_) if position > 0 => {
                    return Err(set_error(&assignments[0].path.to_string(), SetError::StrayComma));
                }
                result => result?,
            }
        }
        Ok(())
    }

    /// What `old` becomes when the rest of the path is assigned inside it.
    fn assign(&mut self, old: Option<Tree>, rest: Rest, default: Option<&Tree>) -> Result<Option<Tree>, Error> {
        let Some((step, steps)) = rest.steps.split_first() else {
            let Some(patch) = &rest.assignment.value else { return Ok(old) };
            return Ok(Some(self.build_whole(patch)?.replacing(old)));
        };
        let mut tree = self.container(old, step).map_err(|cause| rest.fault(cause))?;
        let (rest, defaults) = (Rest { steps, ..rest }, default.filter(|_| !tree.is_opaque()));
        match (&mut tree.shape, step) {
            (Shape::Map(map), Step::Key(key)) => self.assign_key(map, key, rest, defaults)?,
            (Shape::List(items), Step::Index(index)) => self.assign_item(items, *index, rest)?,
            _ => {}
        }
        Ok(Some(tree))
    }

    /// The map or list that `step` goes into.
    fn container(&self, old: Option<Tree>, step: &Step) -> Result<Tree, SetError> {
        let (empty, wanted) = match step {
            Step::Key(_) => (Shape::Map(BTreeMap::new()), "a map"),
            Step::Index(_) => (Shape::List(Vec::new()), "a list"),
        };
        match old {
            Some(old) if old.kind() == wanted => Ok(Tree { secrecy: Secrecy::Plain, ..old }),
            Some(old) if old.is_value() => {
                Err(SetError::Blocked { path: self.path.clone(), found: old.kind(), wanted })
            }
            old => Ok(Tree::new(empty, self.origin(0)).replacing(old)),
        }
    }

    fn assign_key(
        &mut self,
        map: &mut BTreeMap<String, Tree>,
        name: &str,
        rest: Rest,
        defaults: Option<&Tree>,
    ) -> Result<(), Error> {
        let key = Key::parse(name);
        if key.has_prefix() {
            return self.entry(map, &key, &nested(rest)?, defaults);
        }
        self.saw_directive |= name == Key::TEMPLATES;
        self.path.push(name);
        let old = map.remove(name);
        let existed = old.is_some();
        let mut new = self.assign(old, rest, defaults.and_then(|defaults| defaults.child(name)))?;
        self.path.pop();
        // Only an empty key leaves the map that it was set in empty.
        if !rest.steps.is_empty() && new.as_ref().and_then(Tree::as_map).is_some_and(BTreeMap::is_empty) {
            if !rest.assignment.cut_short {
                return Err(rest.fault(SetError::EmptyKey));
            }
            new = new.filter(|_| existed);
        }
        if let Some(new) = new.filter(|_| !name.is_empty()) {
            map.insert(key.name, new);
        }
        Ok(())
    }

    fn assign_item(&mut self, items: &mut Vec<Tree>, index: usize, rest: Rest) -> Result<(), Error> {
        let padding = Tree::null(self.origin(0));
        let old = items.get_mut(index).map(|item| std::mem::replace(item, padding.clone()));
        // Unlike the value of a key, an item gives way to a map whatever it is, and to a list if it is null.
        let old = match rest.steps.first() {
            Some(Step::Key(_)) => old.map(|old| self.map_over(Some(old), 0)),
            Some(Step::Index(_)) => old.filter(|old| !old.is_null()),
            None => old,
        };
        let is_stored = old.is_some() || !rest.assignment.cut_short;
        self.path.push(index);
        let new = self.assign(old, rest, None)?;
        self.path.pop();
        let Some(new) = new.filter(|_| is_stored) else { return Ok(()) };
        self.padding += index.saturating_sub(items.len());
        if self.padding > MAX_GROWTH {
            return Err(Cause::TooLarge("the indexes of `set`").into());
        }
        items.resize(items.len().max(index + 1), padding);
        items[index] = new;
        Ok(())
    }
}

/// The rest of an assignment as the YAML that says the same.
fn nested(rest: Rest) -> Result<Patch, Error> {
    let value = rest.assignment.value.clone().ok_or_else(|| rest.fault(SetError::NoValue))?;
    rest.steps.iter().rev().try_fold(value, |inner, step| match step {
        Step::Key(key) => Ok(Patch::new(Content::Map(vec![(Key::parse(key), inner)]), 0)),
        Step::Index(_) => Err(rest.fault(SetError::IndexAfterDirective)),
    })
}
