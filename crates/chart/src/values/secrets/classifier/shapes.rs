//! Texts that are known by their shape alone.

use super::tokens::{is_among, runs};

/// An AWS account has this many digits, and no quantity has more.
pub(super) const MOST_DIGITS: usize = 12;

const UNITS: &str = "ns us ms s m h d w y k K M G T P E Ki Mi Gi Ti Pi Ei B KB MB GB TB KiB MiB GiB kb mb gb g Z";

pub(super) fn is_number(run: &str) -> bool {
    run.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_hex(run: &str) -> bool {
    run.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Such as `512Mi`, `1h30m` or `20240101T120000Z`.
pub(super) fn is_quantity(run: &str) -> bool {
    let numbers = || runs(run, |c| c.is_ascii_digit());
    run.starts_with(|c: char| c.is_ascii_digit())
        && numbers().count() <= 3
        && numbers().all(|number| number.len() <= MOST_DIGITS)
        && runs(run, |c| !c.is_ascii_digit()).all(|unit| is_among(&run[unit], UNITS))
}

/// What stands before a format such as `%Y-%m-%dT%H:%M`, if the text ends in one.
pub(super) fn without_time_format(text: &str) -> &str {
    let Some((before, format)) = text.trim_end_matches(['"', '\'']).split_once('%') else { return text };
    let is_verb = |piece: &str| {
        let after = piece.strip_prefix(|c: char| c.is_ascii_alphabetic());
        after.is_some_and(|after| after.chars().all(|c| "-_./:TZ".contains(c)))
    };
    let stands_apart = !before.ends_with(char::is_alphanumeric);
    if stands_apart && format.split('%').all(is_verb) { before } else { text }
}

/// Such as `Winter2026` or `admin123`, which is how people make up passwords. `node001` is one of a series.
pub(super) fn is_word_and_year(run: &str) -> bool {
    let word = run.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_numbered = run[word.len()..].starts_with('0') && !word.contains(char::is_uppercase);
    word.len() >= 4 && run.len() - word.len() >= 3 && !is_numbered
}

/// Such as `hunter2!` or `pa$$word`: a word with the signs that rules for passwords ask for.
pub(super) fn is_composed_password(text: &str) -> bool {
    let is_sign = |c: char| "!#$%&*?@^~+".contains(c);
    let word = text.trim_start_matches('$');
    word.len() >= 6
        && word.chars().all(|c| c.is_alphanumeric() || is_sign(c) || "-_".contains(c))
        && word.contains(char::is_alphabetic)
        && (word.contains(is_sign) && word.contains(char::is_numeric) || word.trim_matches(is_sign).contains(is_sign))
}

/// Such as `Welcome1` or `Passw0rd`: a word with the capital and the digit that rules for passwords ask for.
pub(super) fn is_dressed_word(text: &str) -> bool {
    const SHORTEST: usize = 8;
    let word = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_numbered = word.len() < text.len()
        && word.starts_with(char::is_uppercase)
        && word.ends_with(char::is_lowercase)
        && word.chars().all(char::is_alphabetic);
    let hides = |word: &str| {
        let lower = text.to_ascii_lowercase();
        !lower.contains(word) && lower.replace('0', "o").replace('3', "e").replace('4', "a").contains(word)
    };
    text.len() >= SHORTEST && is_numbered || text.contains(['0', '3', '4']) && (hides("password") || hides("secret"))
}

pub(super) fn is_padded_base64(text: &str) -> bool {
    let data = text.trim_end_matches('=');
    text.len().is_multiple_of(4)
        && (1..=2).contains(&(text.len() - data.len()))
        && data.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
        && data.contains(char::is_uppercase)
}

pub(super) fn has_uuid(text: &str) -> bool {
    text.as_bytes().windows(36).any(|window| {
        let fits = |(at, byte): (usize, &u8)| match at {
            8 | 13 | 18 | 23 => *byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        };
        window[8] == b'-' && window.iter().enumerate().all(fits)
    })
}
