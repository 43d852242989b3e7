//! Keeps lists in messages short.

/// The first `most` items, then one that counts the rest: `a`, `b`, `and 4 more`.
pub fn abridged(items: impl IntoIterator<Item = impl ToString>, most: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    shown.extend(Some(items.count()).filter(|rest| *rest > 0).map(|rest| format!("and {rest} more")));
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_left_out_is_counted() {
        assert_eq!(abridged(1..=2, 2), ["1", "2"]);
        assert_eq!(abridged(1..=5, 2), ["1", "2", "and 3 more"]);
    }
}
