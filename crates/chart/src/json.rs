//! JSON text exactly as Go's `json.Marshal` writes it, which is what Helm stores and Terraform's `jsonencode` gives.

use std::fmt::Write;

use gotemplate::format;
use serde_json::Value;

/// Compact JSON with sorted keys, whole floats without a fraction, and `<`, `>` and `&` escaped.
pub fn to_string(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value);
    out
}

fn write_value(out: &mut String, value: &Value) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => match number.as_f64() {
            Some(float) if number.is_f64() => write_float(out, float),
            _ => _ = write!(out, "{number}"),
        },
        Value::String(text) => write_string(out, text.as_bytes(), Html::Escape),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_value(out, item);
            }
            out.push(']');
        }
        Value::Object(entries) => {
            out.push('{');
            for (index, (key, item)) in entries.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_string(out, key.as_bytes(), Html::Escape);
                out.push(':');
                write_value(out, item);
            }
            out.push('}');
        }
    }
}

/// Writes a finite number with the fewest digits that identify it, and an exponent only when it is tiny or huge.
pub(crate) fn write_float(out: &mut String, number: f64) {
    match number.abs() {
        0.0 | 1e-6..1e21 => out.push_str(&format::float(number, b'f', None)),
        _ => out.push_str(&format::float(number, b'e', None).replace("e-0", "e-")),
    }
}

/// What to do with `<`, `>` and `&`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Html {
    Escape,
    Keep,
}

/// Writes a quoted string. Each byte that is not UTF-8 becomes an escaped replacement character.
pub(crate) fn write_string(out: &mut String, text: &[u8], html: Html) {
    out.reserve(text.len() + 2);
    out.push('"');
    match str::from_utf8(text) {
        Ok(text) => write_escaped(out, text, html),
        Err(_) => text.utf8_chunks().for_each(|chunk| {
            write_escaped(out, chunk.valid(), html);
            chunk.invalid().iter().for_each(|_| out.push_str("\\ufffd"));
        }),
    }
    out.push('"');
}

fn write_escaped(out: &mut String, mut text: &str, html: Html) {
    // Scanning bytes is much faster than decoding characters. 0xE2 starts the line and paragraph separators.
    let may_need_escape = |byte| matches!(byte, ..b' ' | b'"' | b'\\' | b'<' | b'>' | b'&' | 0xe2);
    while let Some(at) = text.bytes().position(may_need_escape) {
        out.push_str(&text[..at]);
        let mut rest = text[at..].chars();
        match rest.next().unwrap_or_default() {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            c @ ('<' | '>' | '&') if html == Html::Keep => out.push(c),
            c @ (..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}') => _ = write!(out, "\\u{:04x}", u32::from(c)),
            c => out.push(c),
        }
        text = rest.as_str();
    }
    out.push_str(text);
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
}
