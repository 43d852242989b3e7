//! What an unquoted scalar means to go-yaml, and how it spells floats.

use std::borrow::Cow;

/// The meaning of a scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Null,
    Bool(bool),
    Int(i64),
    /// Above `i64::MAX`.
    Uint(u64),
    Float(f64),
    Text,
}

/// Types an unquoted, untagged scalar. Dates stay text.
pub(super) fn resolve(text: &str) -> Meaning {
    match text.as_bytes().first() {
        None => Meaning::Null,
        Some(b'0'..=b'9') => number(text),
        Some(b'+' | b'-' | b'.') => word(text).unwrap_or_else(|| number(text)),
        Some(_) if text.len() <= 5 => word(text).unwrap_or(Meaning::Text),
        Some(_) => Meaning::Text,
    }
}

fn word(text: &str) -> Option<Meaning> {
    Some(match text {
        "~" | "null" | "Null" | "NULL" => Meaning::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Meaning::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Meaning::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Meaning::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Meaning::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Meaning::Float(f64::NEG_INFINITY),
        _ => return None,
    })
}

fn number(text: &str) -> Meaning {
    let parse = |digits: &str| integer(digits).or_else(|| float(digits)).unwrap_or(Meaning::Text);
    if !text.contains('_') {
        parse(text)
    } else if text.starts_with('.') && !underscores_separate_digits(text) {
        Meaning::Text
    } else {
        parse(&text.replace('_', ""))
    }
}

/// go-yaml drops underscores anywhere, except after a leading dot, where Go's stricter rule holds.
fn underscores_separate_digits(text: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    text.match_indices('_').all(|(at, _)| text[..at].ends_with(digit) && text[at + 1..].starts_with(digit))
}

fn integer(text: &str) -> Option<Meaning> {
    if let Some(signed) = text.strip_prefix("0b").filter(|rest| rest.starts_with(['+', '-'])) {
        return i64::from_str_radix(signed, 2).ok().map(Meaning::Int);
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    let value = if text.starts_with('-') { -i128::from(magnitude) } else { i128::from(magnitude) };
    match i64::try_from(value) {
        Ok(value) => Some(Meaning::Int(value)),
        Err(_) => (unsigned.len() == text.len()).then_some(Meaning::Uint(magnitude)),
    }
}

fn float(text: &str) -> Option<Meaning> {
    // Rust's grammar is go-yaml's plus `inf` and `nan`. Overflow makes text in go-yaml, so one check serves both.
    text.parse::<f64>().ok().filter(|value| value.is_finite()).map(Meaning::Float)
}

/// Whether YAML 1.1 readers take the text for a number in base 60, such as `1:30`.
pub(super) fn is_sexagesimal(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let below_sixty = |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    digits(first) && digits(fraction) && rest.split(':').all(below_sixty)
}

/// Whether go-yaml takes the text for a date, with or without a time.
pub(super) fn is_timestamp(text: &str) -> bool {
    text.as_bytes().get(4) == Some(&b'-') && Fields(text).timestamp().is_some()
}

/// The unread rest of a possible timestamp.
struct Fields<'a>(&'a str);

impl Fields<'_> {
    fn timestamp(mut self) -> Option<()> {
        let year = self.number(4, 4, 9999)?;
        let month = self.skip(&['-'])?.number(1, 2, 12)?;
        let day = self.skip(&['-'])?.number(1, 2, 31)?;
        jiff::civil::Date::new(year, i8::try_from(month).ok()?, i8::try_from(day).ok()?).ok()?;
        if self.skip(&['T', 't']).is_some() {
            self.time()?;
            self.zone()?;
        } else if self.0.starts_with(' ') {
            self.0 = self.0.trim_start_matches(' ');
            self.time()?;
        }
        self.0.is_empty().then_some(())
    }

    fn time(&mut self) -> Option<()> {
        self.number(1, 2, 23)?;
        self.skip(&[':'])?.number(1, 2, 59)?;
        self.skip(&[':'])?.number(1, 2, 59)?;
        if self.skip(&['.', ',']).is_some() {
            self.number(1, 1, 9)?;
            self.0 = self.0.trim_start_matches(|c: char| c.is_ascii_digit());
        }
        Some(())
    }

    fn zone(&mut self) -> Option<()> {
        if self.skip(&['Z']).is_none() {
            self.skip(&['+', '-'])?.number(2, 2, 24)?;
            self.skip(&[':'])?.number(2, 2, 60)?;
        }
        Some(())
    }

    fn skip(&mut self, separators: &[char]) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(separators)?;
        Some(self)
    }

    fn number(&mut self, min_digits: usize, max_digits: usize, max: i16) -> Option<i16> {
        let length = self.0.bytes().take(max_digits).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        digits.parse().ok().filter(|value| length >= min_digits && *value <= max)
    }
}

/// The shortest spelling of a float, with an exponent below 0.0001 and from a million up.
pub(super) fn spell_float(value: f64) -> String {
    match value {
        f64::INFINITY => ".inf".into(),
        f64::NEG_INFINITY => "-.inf".into(),
        _ if value.is_nan() => ".nan".into(),
        _ => gotemplate::format::float(value, b'g', None),
    }
}

/// A float as Helm spells it where text is wanted, as in a key: in single precision.
pub(crate) fn float_as_text(value: f64) -> String {
    spell_float((value as f32).to_string().parse().unwrap_or(value))
}

/// Bytes as Go's JSON encoder passes them on: each byte that is not UTF-8 becomes one replacement character.
pub(super) fn valid_text(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    text.into()
}
