//! Which layer set each of a release's values.

use std::collections::BTreeMap;

use chart::values::{Path, Resolved};
use serde_json::Value;

use super::Retention;

/// For each leaf's path, the label of its layer.
pub type ValueSources = BTreeMap<String, String>;

/// The source of a value that is kept from the live release.
pub(super) const LIVE: &str = "live";
/// Terraform is slow with a larger map. Past this many leaves, each top-level key from one layer is one entry.
const MOST_LEAVES: usize = 10_000;
/// Stands for the paths of the commonest layer, where the entries are still too many.
const THE_REST: &str = "*";

/// The leaves are those of `cloaked`, so that the keys inside a secret stay hidden.
pub(super) fn value_sources(cloaked: &Value, source: impl Fn(&Path) -> String) -> ValueSources {
    let leaves: Vec<_> = Path::leaves(cloaked).into_iter().map(|leaf| (source(&leaf), leaf)).collect();
    let mut sources = ValueSources::new();
    for key in leaves.chunk_by(|(_, a), (_, b)| a.steps()[0] == b.steps()[0]) {
        let (first, path) = &key[0];
        if leaves.len() > MOST_LEAVES && key.iter().all(|(layer, _)| layer == first) {
            sources.insert(Path::from_iter(path.steps()[..1].iter().cloned()).to_string(), first.clone());
        } else {
            sources.extend(key.iter().map(|(layer, leaf)| (leaf.to_string(), layer.clone())));
        }
    }
    if sources.len() > MOST_LEAVES {
        leave_out_commonest(&mut sources);
    }
    sources
}

fn leave_out_commonest(sources: &mut ValueSources) {
    let mut counts = BTreeMap::<&String, usize>::new();
    sources.values().for_each(|layer| *counts.entry(layer).or_default() += 1);
    if let Some(commonest) = counts.into_iter().max_by_key(|&(_, count)| count).map(|(layer, _)| layer.clone()) {
        sources.retain(|_, layer| *layer != commonest);
        sources.entry(THE_REST.into()).or_insert(commonest);
    }
}

impl Retention {
    /// The sources of `resolved`, which has kept what it should of the `live` values.
    pub(super) fn value_sources(&self, resolved: &Resolved, cloaked: &Value, live: Option<&Value>) -> ValueSources {
        value_sources(cloaked, |leaf| {
            let layer = resolved.source_of(leaf).layer;
            let is_kept = || {
                self.ignored.iter().chain(self.left_alone(resolved)).any(|kept| leaf.starts_with(kept))
                    || (self.reuse && layer == "chart")
            };
            if live.is_some_and(|live| leaf.get(live).is_some()) && is_kept() { LIVE.into() } else { layer }
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn very_many_leaves_are_told_by_their_top_level_keys() {
        let source = |leaf: &Path| if leaf.to_string() == "b.c" { "set[0]" } else { "values[0]" }.to_owned();
        for (items, expected) in [(2, &["a[0]", "a[1]", "b.c", "b.d"][..]), (MOST_LEAVES, &["a", "b.c", "b.d"])] {
            let sources = value_sources(&json!({"a": vec![0; items], "b": {"c": 1, "d": 2}}), source);
            assert_eq!(Vec::from_iter(sources.keys()), expected);
            assert_eq!(sources["b.c"], "set[0]");
        }
    }

    #[test]
    fn one_override_among_very_many_leaves_does_not_list_them_all() {
        let source = |leaf: &Path| if leaf.to_string() == "a[7]" { "set[0]" } else { "values[0]" }.to_owned();
        let sources = value_sources(&json!({"a": vec![0; MOST_LEAVES], "b": 1}), source);
        assert_eq!(json!(sources), json!({"*": "values[0]", "a[7]": "set[0]"}));
    }
}
