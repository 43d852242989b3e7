//! Between the user's values and what the chart sees: laying values over the defaults, and taking them apart again
//! into the plain values and nulls from which Helm arrives at the same result.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::model::Chart;
use crate::values::tree::{Effect, Origin, Shape, Tree};

/// The key whose values Helm passes down to subcharts.
pub(in crate::values) const GLOBAL: &str = "global";

/// The keys that hold the values of subcharts, and theirs in turn.
#[derive(Default)]
pub(in crate::values) struct Subcharts(pub(in crate::values) BTreeMap<String, Subcharts>);

impl Subcharts {
    pub(in crate::values) fn of(chart: &Chart) -> Self {
        Self(chart.subcharts_by_key().into_iter().map(|(key, subchart)| (key.to_owned(), Self::of(subchart))).collect())
    }
}

/// Adapts `(delete)` and `(replace)` to subcharts. What they remove from the globals is removed from each subchart's
/// own defaults for them too, which would otherwise take its place.
pub(in crate::values) fn reach_subcharts(values: &mut Tree, defaults: &Tree, subcharts: &Subcharts) {
    let Some(map) = values.as_map_mut() else { return };
    let global = map.get(GLOBAL).cloned();
    for (name, inner) in &subcharts.0 {
        let Some(defaults) = defaults.as_map().and_then(|defaults| defaults.get(name)) else { continue };
        let subchart = map.entry(name.clone()).or_insert_with(|| Tree::empty_map(Origin::CHART));
        // Helm always makes a subchart's key, and passes globals only into a map, so neither may become null.
        empty_if_deleted(subchart);
        let removed = if subchart.is_opaque() { Some(&*subchart) } else { global.as_ref() };
        let own_defaults = defaults.as_map().and_then(|defaults| defaults.get(GLOBAL));
        let removed = removed.zip(own_defaults).and_then(|(removed, defaults)| removals(removed, defaults));
        if let (Some(mut removed), Some(own)) = (removed, subchart.as_map_mut()) {
            empty_if_deleted(&mut removed);
            match own.get_mut(GLOBAL) {
                Some(own) => overlay(own, removed),
                None => drop(own.insert(GLOBAL.into(), removed)),
            }
        }
        reach_subcharts(subchart, defaults, inner);
    }
}

fn empty_if_deleted(tree: &mut Tree) {
    if tree.effect == Effect::Delete {
        *tree = Tree { effect: Effect::Replace, ..Tree::empty_map(tree.origin) };
    }
}

/// The deletions that do to `defaults` what those and the replacements inside `tree` do.
fn removals(tree: &Tree, defaults: &Tree) -> Option<Tree> {
    if tree.is_opaque() {
        return Some(Tree { effect: Effect::Delete, ..Tree::null(tree.origin) });
    }
    let (map, defaults) = (tree.as_map()?, defaults.as_map()?);
    let inside: BTreeMap<_, _> =
        map.iter().filter_map(|(key, child)| Some((key.clone(), removals(child, defaults.get(key)?)?))).collect();
    (!inside.is_empty()).then(|| Tree::new(Shape::Map(inside), tree.origin))
}

/// Fills `tree` with what shows through from `default`. A null over a default becomes a deletion, as in Helm.
pub(in crate::values) fn overlay(tree: &mut Tree, default: Tree) {
    tree.raw_key |= default.raw_key;
    if tree.effect == Effect::Mark {
        *tree = Tree { raw_key: true, ..default };
    } else if tree.is_null() {
        tree.effect = Effect::Delete;
    } else if let (false, Shape::Map(map), Shape::Map(defaults)) = (tree.is_opaque(), &mut tree.shape, default.shape) {
        for (key, default) in defaults {
            match map.get_mut(&key) {
                Some(child) => overlay(child, default),
                None => drop(map.insert(key, default)),
            }
        }
    }
}

/// Carries out deletions and spreads `(raw)`, which leaves a tree of nothing but values.
pub(in crate::values) fn settle(tree: &mut Tree, inside_raw: bool) {
    let inside_raw = inside_raw || tree.raw_key;
    tree.raw |= inside_raw;
    tree.effect = Effect::Merge;
    match &mut tree.shape {
        Shape::Scalar(_) => {}
        Shape::List(items) => items.iter_mut().for_each(|item| settle(item, inside_raw)),
        Shape::Map(map) => {
            map.retain(|_, child| child.is_value());
            map.values_mut().for_each(|child| settle(child, inside_raw));
        }
    }
}

/// Turns what the chart is to see into user values: untouched defaults go, and missing ones get a null. Gives false
/// if nothing of `tree` needs saying.
pub(in crate::values) fn lower(tree: &mut Tree, default: Option<&Value>) -> bool {
    let origin = tree.origin;
    let (Shape::Map(map), Some(Value::Object(defaults))) = (&mut tree.shape, default) else {
        return !origin.is_chart() || tree.volatile || default != Some(&tree.to_value());
    };
    let missing: Vec<_> = defaults.keys().filter(|key| !map.contains_key(*key)).collect();
    map.retain(|key, child| lower(child, defaults.get(key)));
    map.extend(missing.into_iter().map(|key| (key.clone(), Tree::null(origin))));
    !origin.is_chart() || !map.is_empty()
}
