//! Go's view of characters: general categories, and case mappings of one character to one.

use std::borrow::Cow;

use unicode_general_category::{GeneralCategory as Category, get_general_category as category};

/// Each character with its bytes. A byte that is not UTF-8 is one replacement character.
pub(crate) fn runes(text: &[u8]) -> impl Iterator<Item = (char, &[u8])> {
    text.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid();
        let characters = valid.char_indices().map(move |(at, c)| (c, &valid.as_bytes()[at..at + c.len_utf8()]));
        characters.chain(chunk.invalid().chunks(1).map(|byte| (char::REPLACEMENT_CHARACTER, byte)))
    })
}

/// The text with a replacement character for each byte that is not UTF-8.
pub(crate) fn lossy(text: &[u8]) -> Cow<'_, str> {
    str::from_utf8(text).map_or_else(|_| runes(text).map(|(c, _)| c).collect(), Cow::Borrowed)
}

pub(crate) fn is_upper(c: char) -> bool {
    category(c) == Category::UppercaseLetter
}

pub(crate) fn is_lower(c: char) -> bool {
    category(c) == Category::LowercaseLetter
}

pub(crate) fn is_title(c: char) -> bool {
    category(c) == Category::TitlecaseLetter
}

pub(crate) fn is_digit(c: char) -> bool {
    category(c) == Category::DecimalNumber
}

pub(crate) fn is_letter(c: char) -> bool {
    category(c).abbreviation().starts_with('L')
}

pub(crate) fn is_punctuation(c: char) -> bool {
    category(c).abbreviation().starts_with('P')
}

pub(crate) fn to_upper(c: char) -> char {
    let shifted = |by| char::from_u32(u32::from(c) + by).unwrap_or(c);
    let mut full = c.to_uppercase();
    match c {
        _ if full.len() == 1 => full.next().unwrap_or(c),
        // Of the letters that expand in upper case, only Greek with an iota subscript has a single form too.
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(9),
        _ => c,
    }
}

pub(crate) fn to_lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

pub(crate) fn to_title(c: char) -> char {
    match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but does not start words with them.
        'ა'..='ჿ' => c,
        _ => to_upper(c),
    }
}
