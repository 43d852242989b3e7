//! Numbers as Go reads them.

use std::borrow::Cow;

/// `strconv.ParseInt(text, 0, 64)`: a prefix picks the base, and underscores may separate digits.
pub fn parse_int(text: &str) -> Option<i64> {
    let (negative, digits) = split_sign(text);
    let magnitude = i128::from(parse_unsigned(digits)?);
    i64::try_from(if negative { -magnitude } else { magnitude }).ok()
}

/// `strconv.ParseUint(text, 0, 64)`.
pub(crate) fn parse_unsigned(text: &str) -> Option<u64> {
    let text = without_underscores(text)?;
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', ..] => (8, &*text),
        _ => (10, &*text),
    };
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

/// `strconv.ParseFloat`: `None` for bad syntax or a number out of range.
pub fn parse_float(text: &str) -> Option<f64> {
    if text.eq_ignore_ascii_case("nan") {
        return Some(f64::NAN);
    }
    let (negative, unsigned) = split_sign(text);
    let magnitude = if unsigned.eq_ignore_ascii_case("inf") || unsigned.eq_ignore_ascii_case("infinity") {
        f64::INFINITY
    } else {
        let digits = without_underscores(unsigned)?;
        let finite = match digits.as_bytes() {
            [b'0', b'x' | b'X', ..] => hexadecimal(&digits[2..]),
            [b'0'..=b'9' | b'.', ..] => digits.parse().ok(),
            _ => None,
        };
        finite.filter(|number: &f64| number.is_finite())?
    };
    Some(if negative { -magnitude } else { magnitude })
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// Drops underscores, each of which must stand between two digits or after a base prefix.
fn without_underscores(text: &str) -> Option<Cow<'_, str>> {
    if !text.contains('_') {
        return Some(text.into());
    }
    let bytes = text.as_bytes();
    let prefix = if bytes[0] == b'0' { bytes[1].to_ascii_lowercase() } else { 0 };
    let radix = if prefix == b'x' { 16 } else { 10 };
    let is_digit = |index: usize| bytes.get(index).is_some_and(|&byte| char::from(byte).is_digit(radix));
    let follows_digit = |index: usize| index == 2 && b"xob".contains(&prefix) || index > 0 && is_digit(index - 1);
    let well_placed = text.match_indices('_').all(|(index, _)| follows_digit(index) && is_digit(index + 1));
    well_placed.then(|| text.replace('_', "").into())
}

/// Reads `1.8p3`, the part of a hexadecimal float after its `0x`.
fn hexadecimal(text: &str) -> Option<f64> {
    const FAR_OUT_OF_RANGE: i64 = 100_000;
    let (digits, power) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (negative, power) = split_sign(power);
    if whole.len() + fraction.len() == 0 || power.is_empty() || !power.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let power = power.parse().unwrap_or(FAR_OUT_OF_RANGE).min(FAR_OUT_OF_RANGE);
    let mut exponent = if negative { -power } else { power } - 4 * fraction.len() as i64;
    let mut mantissa = 0_u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits that do not fit matter only for breaking a tie when rounding.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    // Two factors, because one power of two could be out of range while the product is not.
    let exponent = exponent.clamp(-2_000, 2_000) as i32;
    Some(mantissa as f64 * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2))
}
