//! Letter case, and the spellings of identifiers.

use gotemplate::{Functions, Str};

use crate::functions::go::unicode::{
    is_letter, is_lower, is_punctuation, is_title, is_upper, lossy, to_lower, to_title, to_upper,
};

pub(super) fn register(functions: &mut Functions) {
    functions
        .add(
            "upper",
            |text: Str| if text.is_ascii() { text.to_ascii_uppercase() } else { recase(&text, |_, c| to_upper(c)) },
        )
        .add(
            "lower",
            |text: Str| if text.is_ascii() { text.to_ascii_lowercase() } else { recase(&text, |_, c| to_lower(c)) },
        )
        .add("title", |text: Str| recase(&text, |before, c| if separates_words(before) { to_title(c) } else { c }))
        .add("untitle", |text: Str| recase(&text, |before, c| if before.is_whitespace() { to_lower(c) } else { c }))
        .add("swapcase", |text: Str| recase(&text, swap))
        .add("initials", initials)
        .add("camelcase", |text: Str| pascal_case(&lossy(&text)))
        .add("snakecase", |text: Str| delimited(&lossy(&text), '_'))
        .add("kebabcase", |text: Str| delimited(&lossy(&text), '-'));
}

/// Maps each character, given the one before it. A space comes before the first.
fn recase(text: &[u8], map: fn(char, char) -> char) -> Vec<u8> {
    let mut before = ' ';
    lossy(text).chars().map(|c| map(std::mem::replace(&mut before, c), c)).collect::<String>().into_bytes()
}

fn separates_words(c: char) -> bool {
    if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() }
}

fn swap(before: char, c: char) -> char {
    match c {
        _ if is_upper(c) || is_title(c) => to_lower(c),
        _ if is_lower(c) && before.is_whitespace() => to_title(c),
        _ if is_lower(c) => to_upper(c),
        _ => c,
    }
}

/// Sprig takes each word's first byte, as a Latin-1 character.
fn initials(text: Str) -> String {
    text.split(|byte| char::from(*byte).is_whitespace()).filter_map(<[u8]>::first).copied().map(char::from).collect()
}

fn is_connector(c: char) -> bool {
    c == '-' || c == '_' || c.is_whitespace()
}

/// Drops the one connector before each word but the first, and capitalises the word.
fn pascal_case(text: &str) -> String {
    let words = text.trim_start_matches(is_connector);
    let mut out = text[..text.len() - words.len()].to_owned();
    if words.is_empty() {
        // Sprig repeats the last of nothing but connectors.
        out.extend(text.chars().last());
    }
    let (mut before, mut in_capitals) = (None, false);
    for c in words.chars() {
        if before.is_none_or(is_connector) && !is_connector(c) {
            if before.is_some() {
                out.pop();
            }
            in_capitals = is_upper(c);
            out.push(to_upper(c));
        } else {
            in_capitals &= is_upper(c);
            out.push(if in_capitals { to_lower(c) } else { c });
        }
        before = Some(c);
    }
    out
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Connector,
    Punctuation,
    Upper,
    Lower,
    Number,
    Other,
}

fn class(c: char) -> Class {
    match c {
        _ if is_connector(c) => Class::Connector,
        _ if is_punctuation(c) => Class::Punctuation,
        _ if is_upper(c) => Class::Upper,
        // Chinese characters have no case to mark words with.
        '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}' => Class::Other,
        _ if is_letter(c) => Class::Lower,
        _ if c.is_numeric() => Class::Number,
        _ => Class::Other,
    }
}

/// Takes the first word off `text`. Its class is that of its first character.
fn take_word<'a>(text: &mut &'a str) -> Option<(Class, &'a str)> {
    let kind = class(text.chars().next()?);
    let continues = |c| class(c) == kind || (kind == Class::Punctuation && is_punctuation(c));
    let mut rest = text.trim_start_matches(continues);
    if kind == Class::Upper && rest.starts_with(|c| class(c) == Class::Lower) {
        // The last capital starts a word of its own: `HTTPServer`.
        rest = match text[..text.len() - rest.len()].char_indices().last()? {
            (0, _) => rest.trim_start_matches(|c| class(c) == Class::Lower),
            (last_capital, _) => &text[last_capital..],
        };
    }
    let word = &text[..text.len() - rest.len()];
    *text = rest;
    Some((kind, word))
}

/// Lower case with `connector` between words. A number joins the letters after it, or else the word before.
fn delimited(mut text: &str, connector: char) -> String {
    let mut out = String::with_capacity(text.len() + 8);
    let (mut after_word, mut in_number) = (false, false);
    while let Some((kind, word)) = take_word(&mut text) {
        let starts_word = match kind {
            Class::Connector | Class::Punctuation => false,
            Class::Number => !in_number && text.starts_with(|c| class(c) == Class::Lower),
            Class::Lower => !in_number,
            Class::Upper | Class::Other => true,
        };
        if after_word && starts_word {
            out.push(connector);
        }
        match kind {
            Class::Connector => out.extend(word.chars().map(|_| connector)),
            Class::Upper => out.extend(word.chars().map(|c| if is_upper(c) { to_lower(c) } else { c })),
            _ => out.push_str(word),
        }
        after_word = !matches!(kind, Class::Connector | Class::Punctuation);
        in_number = kind == Class::Number || (in_number && kind == Class::Lower);
    }
    out
}
