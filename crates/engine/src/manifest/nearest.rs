//! The objects that a user may have meant by a kind and a name that match none.

use super::ObjectId;

const NAMED: usize = 5;

/// A sentence that names the nearest of `ids`. An empty kind or name stands for any.
pub(crate) fn nearest<'a>(
    ids: impl Iterator<Item = &'a ObjectId>,
    (kind, name): (&str, &str),
    namespace: &str,
) -> String {
    let distance = |wanted: &str, found: &str| {
        let likeness = strsim::normalized_damerau_levenshtein(&wanted.to_lowercase(), &found.to_lowercase());
        if wanted.is_empty() { 0.0 } else { 1.0 - likeness }
    };
    let mut scored: Vec<_> = ids.map(|id| (distance(kind, &id.kind) + distance(name, &id.name), id)).collect();
    scored.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    let labels: Vec<_> = scored.iter().take(NAMED).map(|(_, id)| id.label(namespace)).collect();
    if labels.is_empty() { "It has no objects.".into() } else { format!("The nearest are {}.", labels.join(", ")) }
}
