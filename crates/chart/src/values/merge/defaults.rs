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

/// Adapts `(delete)` and `(replace)` to subcharts. Helm always makes a subchart's key and passes globals into it, so
/// deleting or replacing it leaves its globals alone. And what is removed from the chart's globals is removed from
/// each subchart's defaults for them too, which would otherwise take its place.
pub(in crate::values) fn reach_subcharts(values: &mut Tree, defaults: &Tree, subcharts: &Subcharts) {
    let is_opaque = values.is_opaque();
    let Some(map) = values.as_map_mut() else { return };
    let global = map.get(GLOBAL).cloned();
    for (name, inner) in &subcharts.0 {
        let Some(defaults) = defaults.child(name) else { continue };
        let subchart = map.entry(name.clone()).or_insert_with(|| Tree::empty_map(Origin::CHART));
        if subchart.effect == Effect::Delete {
            *subchart = Tree { effect: Effect::Replace, ..Tree::empty_map(subchart.origin) };
        } else if is_opaque {
            subchart.effect = Effect::Replace;
        }
        if let Some(own) = defaults.child(GLOBAL) {
            let removed = global.as_ref().and_then(|global| removals(global, own, false));
            let kept = subchart.is_opaque().then(|| own.clone());
            if let Some(map) = subchart.as_map_mut() {
                removed.into_iter().chain(kept).for_each(|below| overlay_key(map, GLOBAL.into(), below));
            }
        }
        reach_subcharts(subchart, defaults, inner);
    }
}

/// The deletions, inside the map `defaults`, of all that the deletions and replacements in `tree` leave no room for.
fn removals(tree: &Tree, defaults: &Tree, inside_opaque: bool) -> Option<Tree> {
    let is_opaque = inside_opaque || tree.is_opaque();
    let deletion = || Tree { effect: Effect::Delete, ..Tree::null(tree.origin) };
    let removal = |(key, default): (&String, &Tree)| {
        let removal = match tree.child(key) {
            Some(child) if child.is_value() => removals(child, default, is_opaque),
            Some(child) => (is_opaque || child.is_opaque()).then(deletion),
            None => is_opaque.then(deletion),
        };
        Some((key.clone(), removal?))
    };
    let inside: BTreeMap<_, _> = defaults.as_map()?.iter().filter_map(removal).collect();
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
        defaults.into_iter().for_each(|(key, default)| overlay_key(map, key, default));
    }
}

fn overlay_key(map: &mut BTreeMap<String, Tree>, key: String, default: Tree) {
    match map.get_mut(&key) {
        Some(child) => overlay(child, default),
        None => drop(map.insert(key, default)),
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
