//! Cutting text into runs, and names into their words.

use std::ops::Range;

/// The longest stretches of characters that `belongs` accepts.
pub(super) fn runs(text: &str, belongs: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(&belongs)?;
        end = text[start..].find(|c| !belongs(c)).map_or(text.len(), |length| start + length);
        Some(start..end)
    })
}

/// The words and numbers of a run of letters and digits: `HTTPProxy2Url` gives `HTTP`, `Proxy`, `2` and `Url`.
pub(super) fn segments(mut run: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let starts_segment = |&(at, c): &(usize, char)| {
            let Some(before) = run[..at].chars().next_back() else { return false };
            let after = &run[at + c.len_utf8()..];
            // The `s` of `externalIPs` starts no word.
            let is_plural = after.strip_prefix('s').is_some_and(|rest| !rest.starts_with(char::is_lowercase));
            let starts_word = !before.is_uppercase() || after.starts_with(char::is_lowercase) && !is_plural;
            before.is_ascii_digit() != c.is_ascii_digit() || c.is_uppercase() && starts_word
        };
        let end = run.char_indices().find(starts_segment).map_or(run.len(), |(at, _)| at);
        let segment;
        (segment, run) = run.split_at(end);
        (!segment.is_empty()).then_some(segment)
    })
}

/// Whether `word` is in a list of words with spaces between them.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    // Splitting a `str` starts a search for each word, which costs more than these short words do.
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == word.as_bytes())
}
