//! Trimming and splitting as in Go's `strings` package.

use bstr::ByteSlice;

use super::unicode::runes;

/// The text without the leading and trailing characters that `cut` picks.
pub(crate) fn trim(mut text: &[u8], cut: impl Fn(char) -> bool) -> &[u8] {
    let width = |(c, width): (Option<char>, usize)| match c {
        Some(c) => cut(c).then_some(width),
        None => (width > 0 && cut(char::REPLACEMENT_CHARACTER)).then_some(1),
    };
    while let Some(width) = width(bstr::decode_utf8(text)) {
        text = &text[width..];
    }
    while let Some(width) = width(bstr::decode_last_utf8(text)) {
        text = &text[..text.len() - width];
    }
    text
}

/// At most `limit` pieces, the last of which holds the rest. An empty separator splits between characters.
pub(crate) fn split<'a>(text: &'a [u8], separator: &[u8], limit: usize) -> Vec<&'a [u8]> {
    if !separator.is_empty() || limit == 0 {
        return text.splitn_str(limit, separator).collect();
    }
    let mut pieces: Vec<&[u8]> = runes(text).map(|(_, bytes)| bytes).take(limit - 1).collect();
    let rest = &text[pieces.iter().map(|piece| piece.len()).sum()..];
    pieces.extend(Some(rest).filter(|rest| !rest.is_empty()));
    pieces
}
