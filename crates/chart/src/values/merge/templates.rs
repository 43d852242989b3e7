//! `(templates)`: maps that inherit from other maps.

use std::collections::HashSet;

use crate::values::layer::Key;
use crate::values::tree::{Effect, Origin, Shape, Tree};
use crate::values::{Cause, Error, MAX_DEPTH, MAX_GROWTH, Path, Secrecy, Step};
use crate::yaml::MAX_BYTES;

/// Expands every `(templates)` in `root`. The maps that were inherited from become raw, so that their expressions are
/// evaluated only where they landed.
pub(in crate::values) fn expand(root: &mut Tree, labels: &[String]) -> Result<(), Error> {
    let mut expander = Expander { root, labels, active: Vec::new(), sources: HashSet::new(), values: 0, bytes: 0 };
    expander.expand_all(&Path::default())?;
    for source in expander.sources {
        if let Some(source) = root.get_mut(source.steps()) {
            source.raw_key = true;
        }
    }
    Ok(())
}

struct Expander<'a> {
    root: &'a mut Tree,
    labels: &'a [String],
    /// The maps that are waiting for their templates, outermost first.
    active: Vec<Path>,
    /// The maps that were inherited from, which are fully expanded.
    sources: HashSet<Path>,
    /// How much has been copied.
    values: usize,
    bytes: usize,
}

impl Expander<'_> {
    /// Expands the map at `path` and all those inside it.
    fn expand_all(&mut self, path: &Path) -> Result<(), Error> {
        let mut heirs = Vec::new();
        if let Some(tree) = self.root.get(path.steps()) {
            find_heirs(tree, &mut path.clone(), &mut heirs);
        }
        heirs.iter().try_for_each(|heir| self.expand_one(heir))
    }

    fn expand_one(&mut self, path: &Path) -> Result<(), Error> {
        let Some(directive) = self.directive(path) else { return Ok(()) };
        let origin = directive.origin;
        let templates =
            template_paths(directive).ok_or_else(|| self.fault(Cause::BadTemplates(path.clone()), origin))?;
        if let Some(first) = self.active.iter().position(|active| active == path) {
            return Err(
                self.fault(Cause::TemplateCycle([&self.active[first..], std::slice::from_ref(path)].concat()), origin)
            );
        }
        if self.active.len() >= MAX_DEPTH {
            return Err(self.fault(Cause::TooDeep, origin));
        }
        self.active.push(path.clone());
        let mut inherited = Tree::empty_map(origin);
        for template in templates {
            let mut copy = self.copy(template, path, origin)?;
            inherit(&mut copy, inherited, false);
            inherited = copy;
        }
        self.active.pop();
        if let Some(heir) = self.root.get_mut(path.steps()) {
            heir.as_map_mut().map(|map| map.remove(Key::TEMPLATES));
            inherit_keys(heir, inherited, !origin.is_chart());
        }
        Ok(())
    }

    fn directive(&self, path: &Path) -> Option<&Tree> {
        self.root.get(path.steps())?.child(Key::TEMPLATES)
    }

    /// A copy of the map at `template`, with all that it inherits itself.
    fn copy(&mut self, template: Path, heir: &Path, origin: Origin) -> Result<Tree, Error> {
        if !self.sources.contains(&template) {
            // Its ancestors may inherit it, or a part of it. One that is waiting for it cannot.
            for length in 0..template.steps().len() {
                let ancestor: Path = template.steps()[..length].iter().cloned().collect();
                if !self.active.iter().any(|active| active.starts_with(&ancestor)) {
                    self.expand_one(&ancestor)?;
                }
            }
            self.expand_all(&template)?;
        }
        let at = heir.clone();
        let source = match self.root.get(template.steps()).filter(|source| source.is_value()) {
            Some(source) if source.as_map().is_some() => source,
            Some(source) => {
                return Err(self.fault(Cause::TemplateNotAMap { at, template, found: source.kind() }, origin));
            }
            None => return Err(self.fault(Cause::MissingTemplate { at, template }, origin)),
        };
        if heir.steps().len() + measure(source, &mut self.values, &mut self.bytes) > MAX_DEPTH {
            return Err(self.fault(Cause::TooDeep, origin));
        }
        if self.values > MAX_GROWTH || self.bytes > MAX_BYTES {
            return Err(self.fault(Cause::TooLarge("(templates)"), origin));
        }
        let mut copy = Tree { effect: Effect::Merge, raw_key: false, ..source.clone() };
        copy.for_each(&mut |part| part.overrode.clear());
        self.sources.insert(template);
        Ok(copy)
    }

    fn fault(&self, cause: Cause, origin: Origin) -> Error {
        cause.on_line(origin.line).in_layer(origin.label(self.labels))
    }
}

/// Collects the paths of the maps that have `(templates)`, each after those inside it, since inheriting
/// moves the items of lists.
fn find_heirs(tree: &Tree, path: &mut Path, heirs: &mut Vec<Path>) {
    for (step, child) in tree.children() {
        path.push(step);
        find_heirs(child, path, heirs);
        path.pop();
    }
    if tree.child(Key::TEMPLATES).is_some() {
        heirs.push(path.clone());
    }
}

/// The paths that the directive names: a list of them, a single one, or none.
fn template_paths(directive: &Tree) -> Option<Vec<Path>> {
    let path = |tree: &Tree| match &tree.shape {
        Shape::Scalar(value) => value.as_str()?.parse::<Path>().ok(),
        _ => None,
    };
    match &directive.shape {
        Shape::List(items) => items.iter().map(path).collect(),
        _ if directive.is_null() => Some(Vec::new()),
        _ => Some(vec![path(directive)?]),
    }
}

/// Adds the size of `tree` to the totals, and gives its depth.
fn measure(tree: &Tree, values: &mut usize, bytes: &mut usize) -> usize {
    *values += 1;
    if let Shape::Scalar(value) = &tree.shape {
        *bytes += value.as_str().map_or(0, str::len);
    }
    let depths = tree.children().map(|(step, child)| {
        *bytes += if let Step::Key(key) = step { key.len() } else { 0 };
        measure(child, values, bytes) + 1
    });
    depths.max().unwrap_or(0)
}

/// Puts `inherited` under `own`: maps merge, lists concatenate, and otherwise `own` wins. With `over_defaults`, the
/// chart's defaults are not `own` but lie below what is inherited.
fn inherit(own: &mut Tree, inherited: Tree, over_defaults: bool) {
    let both_maps = own.as_map().is_some() && inherited.as_map().is_some();
    let is_default = over_defaults && own.origin.is_chart();
    if own.effect == Effect::Mark || is_default && (!both_maps || inherited.is_opaque()) {
        *own = Tree { raw_key: own.raw_key || inherited.raw_key, ..inherited };
        return;
    }
    own.raw_key |= inherited.raw_key;
    if own.is_opaque() {
        return;
    }
    if both_maps {
        return inherit_keys(own, inherited, over_defaults);
    }
    if let (Shape::List(items), Shape::List(first)) = (&mut own.shape, inherited.shape) {
        let at = if let Effect::Prepend(count) = own.effect { (count as usize).min(items.len()) } else { 0 };
        items.splice(at..at, first);
        own.secrecy = Secrecy::Plain;
    }
}

fn inherit_keys(own: &mut Tree, inherited: Tree, over_defaults: bool) {
    let (Shape::Map(map), Shape::Map(entries)) = (&mut own.shape, inherited.shape) else { return };
    for (key, inherited) in entries {
        match map.get_mut(&key) {
            Some(own) => inherit(own, inherited, over_defaults),
            None => drop(map.insert(key, inherited)),
        }
    }
}
