//! `labels`: those of a release's records.

use std::collections::BTreeMap;

use engine::storage::{LabelChanges, is_reserved};
use tf_provider::value::Value;

use super::{Known, known};
use crate::problem::Problem;

pub(crate) type TextMap = Value<BTreeMap<String, Value<String>>>;

const LONGEST_WORD: usize = 63;
const LONGEST_PREFIX: usize = 253;

/// The entries that are not null.
pub(crate) fn known_entries(map: &TextMap) -> Known<BTreeMap<String, String>> {
    let mut entries = BTreeMap::new();
    for (name, value) in known(map)?.into_iter().flatten() {
        entries.extend(known(value)?.map(|value| (name.clone(), value.clone())));
    }
    Ok(entries)
}

/// Sets the `labels`, and removes those that only `prior` has. Labels that others gave the records stay.
pub(crate) fn label_changes(labels: &TextMap, prior: Option<&TextMap>) -> Known<LabelChanges> {
    let removed = prior.map(known_entries).transpose()?.unwrap_or_default();
    let mut changes: LabelChanges = removed.into_keys().map(|name| (name, None)).collect();
    for (name, value) in known_entries(labels)? {
        if let Some(fault) = fault(&name, &value) {
            return Err(Problem::invalid("labels", format!("The label {name:?} {fault}.")).into());
        }
        changes.insert(name, Some(value));
    }
    Ok(changes)
}

fn fault(name: &str, value: &str) -> Option<&'static str> {
    let is_made_of = |text: &str, longest, inner: fn(char) -> bool| {
        let is_edge = |c: char| c.is_ascii_alphanumeric();
        text.len() <= longest && text.starts_with(is_edge) && text.ends_with(is_edge) && text.chars().all(inner)
    };
    let is_word = |text| is_made_of(text, LONGEST_WORD, |c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let is_domain = |text| is_made_of(text, LONGEST_PREFIX, |c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.'));
    if is_reserved(name) {
        Some("is one that Helm or this provider sets")
    } else if !name.split_once('/').map_or(is_word(name), |(prefix, word)| is_domain(prefix) && is_word(word)) {
        Some("must be up to 63 letters, digits, '-', '_' and '.', after an optional domain and '/'")
    } else if !value.is_empty() && !is_word(value) {
        Some("needs a value of up to 63 letters, digits, '-', '_' and '.' that starts and ends with a letter or digit")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_kubernetes_and_helm_allow_passes() {
        for (name, value, passes) in [
            ("team", "blue", true),
            ("example.test/Cost_center", "", true),
            ("owner", "me", false),
            ("terraform-provider-helm/owner", "me", false),
            ("a b", "c", false),
            ("Example.test/a", "c", false),
            ("a/b/c", "d", false),
            ("team", "blue team", false),
            ("team", "blue-", false),
            ("team", &"a".repeat(64), false),
        ] {
            assert_eq!(fault(name, value).is_none(), passes, "{name}={value}");
        }
    }
}
