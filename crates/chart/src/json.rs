//! JSON text exactly as Go's `json.Marshal` writes it, which is what Helm stores and Terraform's `jsonencode` gives.

use std::io::Write;

use bstr::{ByteVec, decode_utf8};
use gotemplate::format;
use serde_json::Value;

/// Compact JSON with sorted keys, whole floats without a fraction, and `<`, `>` and `&` escaped.
pub fn to_string(value: &Value) -> String {
    let mut out = Vec::new();
    write_value(&mut out, value);
    out.into_string_lossy()
}

fn write_value(out: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => match number.as_f64() {
            Some(float) if number.is_f64() => write_float(out, float),
            _ => _ = write!(out, "{number}"),
        },
        Value::String(text) => write_string(out, text.as_bytes(), Html::Escape),
        Value::Array(items) => {
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_value(out, item);
            }
            out.push(b']');
        }
        Value::Object(entries) => {
            out.push(b'{');
            for (index, (key, item)) in entries.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_string(out, key.as_bytes(), Html::Escape);
                out.push(b':');
                write_value(out, item);
            }
            out.push(b'}');
        }
    }
}

/// Writes a finite number with the fewest digits that identify it, and an exponent only when it is tiny or huge.
pub(crate) fn write_float(out: &mut Vec<u8>, number: f64) {
    match number.abs() {
        0.0 | 1e-6..1e21 => out.push_str(format::float(number, b'f', None)),
        _ => out.push_str(format::float(number, b'e', None).replace("e-0", "e-")),
    }
}

/// What to do with `<`, `>` and `&`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Html {
    Escape,
    Keep,
}

/// Writes a quoted string. Each byte that is not UTF-8 becomes an escaped replacement character.
#[inline]
pub(crate) fn write_string(out: &mut Vec<u8>, mut text: &[u8], html: Html) {
    out.push(b'"');
    loop {
        let (plain, rest) = text.split_at(plain_length(text));
        out.extend_from_slice(plain);
        if rest.is_empty() {
            return out.push(b'"');
        }
        text = &rest[write_special(out, rest, html)..];
    }
}

/// Writes the first character of `text`, and gives its length.
fn write_special(out: &mut Vec<u8>, text: &[u8], html: Html) -> usize {
    let (Some(c), length) = decode_utf8(text) else {
        out.push_str(r"\ufffd");
        return 1;
    };
    match c {
        '"' => out.push_str(r#"\""#),
        '\\' => out.push_str(r"\\"),
        '\n' => out.push_str(r"\n"),
        '\r' => out.push_str(r"\r"),
        '\t' => out.push_str(r"\t"),
        '\u{8}' => out.push_str(r"\b"),
        '\u{c}' => out.push_str(r"\f"),
        '<' | '>' | '&' if html == Html::Keep => out.push_char(c),
        ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => _ = write!(out, r"\u{:04x}", u32::from(c)),
        _ => out.push_char(c),
    }
    length
}

/// How many of the first bytes are ASCII that no JSON string escapes. Some charts pass all their values through JSON
/// thousands of times, so eight bytes are tested at once.
#[inline(always)]
pub(crate) fn plain_length(text: &[u8]) -> usize {
    let Some(last) = text.last_chunk() else {
        let is_special = |byte: &u8| matches!(byte, ..b' ' | b'"' | b'\\' | b'<' | b'>' | b'&' | 0x80..);
        return text.iter().position(is_special).unwrap_or(text.len());
    };
    for (index, word) in text.as_chunks().0.iter().enumerate() {
        if let Some(at) = first_special(*word) {
            return 8 * index + at;
        }
    }
    first_special(*last).map_or(text.len(), |at| text.len() - 8 + at)
}

#[inline(always)]
fn first_special(bytes: [u8; 8]) -> Option<usize> {
    let (word, each) = (u64::from_le_bytes(bytes), |byte| u64::from_ne_bytes([byte; 8]));
    // A subtraction sets the top bit of a smaller byte. What it borrows only spoils the bytes after that one.
    let below = |word: u64, bound| word.wrapping_sub(each(bound));
    let quote_or_ampersand = below((word | each(b'"' ^ b'&')) ^ each(b'&'), 1);
    let angle_bracket = below((word | each(b'<' ^ b'>')) ^ each(b'>'), 1);
    let backslash = below(word ^ each(b'\\'), 1);
    let found = (word | below(word, b' ') | quote_or_ampersand | angle_bracket | backslash) & each(0x80);
    (found != 0).then(|| found.trailing_zeros() as usize / 8)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn numbers_and_strings_are_written_as_go_writes_them() {
        let value = json!({"b": [1.0, 1e6, 1e21, 1.5e-7, 0.000001, -0.0, i64::MAX, null], "a": "<é&>€\n\u{1}\u{2028}"});
        assert_eq!(
            super::to_string(&value),
            r#"{"a":"\u003cé\u0026\u003e€\n\u0001\u2028","b":[1,1000000,1e+21,1.5e-7,0.000001,-0,9223372036854775807,null]}"#
        );
    }

    #[test]
    fn a_special_byte_is_found_wherever_it_lies() {
        for byte in 0..=u8::MAX {
            let is_plain = (b' '..0x80).contains(&byte) && !br#""\<>&"#.contains(&byte);
            for (length, at) in (1..20).flat_map(|length| (0..length).map(move |at| (length, at))) {
                let mut text = vec![b' '; length];
                text[at] = byte;
                assert_eq!(super::plain_length(&text), if is_plain { length } else { at }, "{text:?}");
            }
        }
    }
}
