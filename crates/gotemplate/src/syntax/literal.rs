//! The values of string, character and number literals.

use std::borrow::Cow;

use super::tree::Number;
use crate::format::{parse_float, parse_int, parse_unsigned};

/// The text between the quotes of a `"…"` or `` `…` `` token. `None` if an escape is not Go's.
pub(super) fn string(token: &[u8]) -> Option<Cow<'_, [u8]>> {
    let mut rest = &token[1..token.len() - 1];
    if token[0] == b'`' {
        return Some(if rest.contains(&b'\r') {
            rest.iter().copied().filter(|&byte| byte != b'\r').collect()
        } else {
            rest.into()
        });
    }
    if rest.iter().all(|&byte| byte.is_ascii() && byte != b'\\') {
        return Some(rest.into());
    }
    let mut text = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        match next_unit(&mut rest, b'"')? {
            Unit::Byte(byte) => text.push(byte),
            Unit::Letter(letter) => text.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Some(text.into())
}

/// A `'…'` token, which is a number.
pub(super) fn character(token: &[u8]) -> Option<Number> {
    let mut rest = &token[1..token.len() - 1];
    let code = match next_unit(&mut rest, b'\'')? {
        Unit::Byte(byte) => u32::from(byte),
        Unit::Letter(letter) => u32::from(letter),
    };
    rest.is_empty().then(|| from_float(f64::from(code)))
}

enum Unit {
    Byte(u8),
    Letter(char),
}

fn next_unit(rest: &mut &[u8], quote: u8) -> Option<Unit> {
    let text = *rest;
    let digits = |start: usize, count: usize, radix: u32| {
        let digits = text.get(start..start + count)?;
        digits.iter().try_fold(0, |sum: u32, &digit| Some(sum * radix + char::from(digit).to_digit(radix)?))
    };
    let (unit, length) = match text {
        [] => return None,
        [b'\\', b'x', ..] => (Unit::Byte(digits(2, 2, 16)? as u8), 4),
        [b'\\', b'0'..=b'7', ..] => (Unit::Byte(digits(1, 3, 8)?.try_into().ok()?), 4),
        [b'\\', b'u', ..] => (Unit::Letter(char::from_u32(digits(2, 4, 16)?)?), 6),
        [b'\\', b'U', ..] => (Unit::Letter(char::from_u32(digits(2, 8, 16)?)?), 10),
        [b'\\', escaped, ..] if *escaped == quote => (Unit::Byte(quote), 2),
        [b'\\', escaped, ..] => {
            let index = b"abfnrtv\\".iter().position(|letter| letter == escaped)?;
            (Unit::Byte(b"\x07\x08\x0c\n\r\t\x0b\\"[index]), 2)
        }
        _ => match bstr::decode_utf8(text) {
            (Some(letter), length) => (Unit::Letter(letter), length),
            (None, _) => (Unit::Letter(char::REPLACEMENT_CHARACTER), 1),
        },
    };
    *rest = &text[length..];
    Some(unit)
}

/// A number token. The error is the start of Go's complaint.
pub(super) fn number(token: &[u8]) -> Result<Number, &'static str> {
    const ILLEGAL: &str = "illegal number syntax";
    let text = std::str::from_utf8(token).map_err(|_| ILLEGAL)?;
    if let Some(parts) = text.strip_suffix('i') {
        let (real, imaginary) = complex(parts).ok_or(ILLEGAL)?;
        let simple = if imaginary == 0.0 { from_float(real) } else { Number::default() };
        return Ok(Number { complex: Some((real, imaginary)), ..simple });
    }
    let has_float_letter = text.contains(['.', 'e', 'E', 'p', 'P']);
    let (int, unsigned) = (parse_int(text), parse_unsigned(text));
    if let Some(float) = int.map(|int| int as f64).or(unsigned.map(|unsigned| unsigned as f64)) {
        // Go looks for the `0x` only at the very start, so `-0x1E` is a float.
        let written_as_float = has_float_letter && !text.starts_with('0');
        let unsigned = unsigned.or((int == Some(0)).then_some(0));
        return Ok(Number { int, unsigned, float: Some(float), complex: None, written_as_float });
    }
    match parse_float(text) {
        Some(float) if has_float_letter => Ok(Number { written_as_float: true, ..from_float(float) }),
        Some(_) => Err("integer overflow"),
        None => Err(ILLEGAL),
    }
}

/// Reads `2` or `1+2`, the part of an imaginary or complex number before its `i`.
fn complex(text: &str) -> Option<(f64, f64)> {
    if let Some(imaginary) = parse_float(text) {
        return Some((0.0, imaginary));
    }
    text.match_indices(['+', '-'])
        .find_map(|(sign, _)| Some((parse_float(&text[..sign])?, parse_float(&text[sign..])?)))
}

fn from_float(float: f64) -> Number {
    let whole = (float.fract() == 0.0).then_some(float as i128);
    Number {
        int: whole.and_then(|whole| whole.try_into().ok()),
        unsigned: whole.and_then(|whole| whole.try_into().ok()),
        float: Some(float),
        ..Number::default()
    }
}
