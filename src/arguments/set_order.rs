//! The order of the entries of `set`, and when it matters.

use super::without_mark;

/// hashicorp/helm 2.x applied `set` and `set_sensitive` in the order of this text: the checksum by
/// which its SDK keys a set's entry.
pub(crate) fn rank_in_2x(name: &str, kind: &str, value: &str) -> String {
    let mut checksum = flate2::Crc::new();
    let value = without_mark(value).unwrap_or(value);
    checksum.update(format!("name:{name};type:{kind};value:{value};").as_bytes());
    checksum.sum().to_string()
}

/// Whether two lists of settings have the same entries, and agree on the order of those that override each other.
pub(crate) fn keeps_overrides<T>(
    ours: &[T],
    theirs: &[T],
    path: impl Fn(&T) -> &str,
    same: impl Fn(&T, &T) -> bool,
) -> bool {
    let agree_around = |entry: &T| {
        let overlaps = |other: &&T| is_within(path(entry), path(other)) || is_within(path(other), path(entry));
        let [these, those] = [ours, theirs].map(|list| list.iter().filter(overlaps).collect::<Vec<_>>());
        these.len() == those.len() && these.into_iter().zip(those).all(|(this, that)| same(this, that))
    };
    ours.len() == theirs.len() && ours.iter().all(agree_around)
}

fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_matters_only_among_entries_that_overlap() {
        for (ours, theirs, expected) in [
            ("a=1 b=2", "b=2 a=1", true),
            ("a=1 ab=2 l[0]=x l[1]=y", "l[1]=y ab=2 l[0]=x a=1", true),
            ("a=1 b=2 a=3", "a=1 a=3 b=2", true),
            ("a=1 a=2", "a=2 a=1", false),
            ("a=1 a.b=2", "a.b=2 a=1", false),
            ("l=1 l[0]=2", "l[0]=2 l=1", false),
            ("a=1 b=2", "a=1 b=3", false),
            ("a=1 a=1", "a=1 b=2", false),
            ("a=1", "a=1 b=2", false),
        ] {
            let [these, those] =
                [ours, theirs].map(|list| Vec::from_iter(list.split(' ').flat_map(|it| it.split_once('='))));
            assert_eq!(
                keeps_overrides(&these, &those, |entry| entry.0, PartialEq::eq),
                expected,
                "{ours} and {theirs}"
            );
        }
    }
}
