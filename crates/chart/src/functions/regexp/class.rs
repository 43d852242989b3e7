//! The escapes and character classes of Go's regular expressions.

use super::syntax::{Error, eat, take};

const NOTHING: &str = r"[^\x00-\x{10FFFF}]";
const POSIX: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

/// What follows a backslash.
pub(super) enum Escape {
    /// A code point, which in Go may be a surrogate.
    Character(u32),
    Class(String),
}

pub(super) fn literal(code: u32) -> String {
    match char::from_u32(code) {
        Some(c) if c.is_ascii_alphanumeric() => c.into(),
        Some(_) => format!(r"\x{{{code:x}}}"),
        None => NOTHING.into(),
    }
}

/// Reads an escape whose backslash has been taken.
pub(super) fn escape(text: &mut &str) -> Result<Escape, Error> {
    let letter = take(text).ok_or(Error::TrailingBackslash)?;
    let class = |members| Ok(Escape::Class(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" })));
    let code = match letter {
        'd' | 'D' => return class("0-9"),
        's' | 'S' => return class(r"\t\n\f\r "),
        'w' | 'W' => return class("0-9A-Za-z_"),
        'p' | 'P' => return unicode_class(text, letter == 'P').map(Escape::Class).ok_or(Error::Range),
        '0'..='7' => octal(letter, text),
        'x' => hexadecimal(text),
        'a' => Some(0x07),
        'f' => Some(0x0c),
        'n' => Some(0x0a),
        'r' => Some(0x0d),
        't' => Some(0x09),
        'v' => Some(0x0b),
        _ => (letter.is_ascii() && !letter.is_ascii_alphanumeric()).then_some(letter.into()),
    };
    code.map(Escape::Character).ok_or(Error::Escape(letter))
}

fn octal(first: char, text: &mut &str) -> Option<u32> {
    let (digits, rest) = text.split_at(text.bytes().take(2).take_while(|byte| matches!(byte, b'0'..=b'7')).count());
    *text = rest;
    // A single digit would be a back reference.
    u32::from_str_radix(&format!("{first}{digits}"), 8).ok().filter(|_| first == '0' || !digits.is_empty())
}

fn hexadecimal(text: &mut &str) -> Option<u32> {
    let (digits, rest) = if eat(text, "{") { text.split_once('}')? } else { text.split_at_checked(2)? };
    *text = rest;
    u32::from_str_radix(digits, 16).ok().filter(|code| *code <= char::MAX.into() && !digits.starts_with('+'))
}

fn unicode_class(text: &mut &str, mut negated: bool) -> Option<String> {
    let (mut name, rest) =
        if eat(text, "{") { text.split_once('}')? } else { text.split_at(text.chars().next()?.len_utf8()) };
    *text = rest;
    negated ^= eat(&mut name, "^");
    if !name.bytes().all(|byte| byte.is_ascii_alphabetic() || b" _-".contains(&byte)) {
        return None;
    }
    // Go knows general categories and scripts, and no other property.
    let class = match name {
        "Cs" => NOTHING.to_owned(),
        _ => ["gc", "sc"]
            .iter()
            .map(|kind| format!(r"\p{{{kind}={name}}}"))
            .find(|class| regex_syntax::parse(class).is_ok())?,
    };
    Some(if negated { format!("[^{class}]") } else { class })
}

/// Reads a class whose `[` has been taken.
pub(super) fn bracketed(text: &mut &str) -> Result<String, Error> {
    let negation = if eat(text, "^") { "^" } else { "" };
    // A `]` that comes first is a member.
    let mut members = member(text)?;
    while !eat(text, "]") {
        members += &member(text)?;
    }
    Ok(format!("[{negation}{members}]"))
}

fn member(text: &mut &str) -> Result<String, Error> {
    if let Some((name, rest)) = text.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
        *text = rest;
        let known = POSIX.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name));
        return if known { Ok(format!("[:{name}:]")) } else { Err(Error::Range) };
    }
    let low = match endpoint(text)? {
        Escape::Character(low) => low,
        Escape::Class(class) => return Ok(class),
    };
    if text.starts_with("-]") || !eat(text, "-") {
        return Ok(literal(low));
    }
    let high = match endpoint(text)? {
        Escape::Character(high) if high >= low => high,
        _ => return Err(Error::Range),
    };
    // Surrogates occur in no text, and the `regex` crate cannot name them.
    let (low, high) = (char::from_u32(low).unwrap_or('\u{e000}'), char::from_u32(high).unwrap_or('\u{d7ff}'));
    Ok(if low <= high { format!("{}-{}", literal(low.into()), literal(high.into())) } else { NOTHING.into() })
}

fn endpoint(text: &mut &str) -> Result<Escape, Error> {
    match take(text).ok_or(Error::MissingBracket)? {
        '\\' => escape(text),
        c => Ok(Escape::Character(c.into())),
    }
}
