//! Between the text that a template prints and the value that it stands for.

use std::cell::Cell;

use serde_json::Value;

use super::failure::Reason;
use crate::json;
use crate::values::{MAX_DEPTH, MAX_GROWTH};
use crate::yaml::MAX_BYTES;

// Both are the conventions of sylva-units, so that the helpers of charts like it can take part.
const ENVELOPE_START: &str = r#"{"encapsulated-result":"#;
pub(super) const DROPPED: &str = "skip-as-set-only-if-result-was-false";

/// Past this, a float cannot hold every whole number.
const MAX_EXACT_FLOAT: u64 = 1 << f64::MANTISSA_DIGITS;

/// The text that stands for `value`, whatever its type.
pub(super) fn envelope(value: &Value) -> String {
    format!("{ENVELOPE_START}{}}}", json::to_string(value))
}

/// Reads the outputs of expressions, and keeps their total size within limits.
#[derive(Default)]
pub(super) struct OutputReader {
    bytes: Cell<usize>,
    values: Cell<usize>,
}

impl OutputReader {
    /// The value of an expression that stands `depth` deep, or `None` if its key or item is to be dropped.
    pub(super) fn read(&self, output: &str, depth: usize) -> Result<Option<Value>, Reason> {
        self.bytes.update(|bytes| bytes + output.len());
        if self.bytes.get() > MAX_BYTES {
            return Err(Reason::TooLarge);
        }
        let Some(content) = output.trim().strip_prefix(ENVELOPE_START) else {
            return Ok((output.trim() != DROPPED).then(|| output.into()));
        };
        // Counted before parsing, which takes many times the memory of the text.
        self.values.update(|values| values + count_values(content));
        if self.values.get() > MAX_GROWTH {
            return Err(Reason::TooLarge);
        }
        let parsed = content.strip_suffix('}').and_then(|json| serde_json::from_str(json).ok());
        let mut value = parsed.ok_or(Reason::BrokenEnvelope)?;
        if depth + as_from_yaml(&mut value) > MAX_DEPTH {
            return Err(Reason::TooDeep);
        }
        Ok(Some(value))
    }
}

/// About how many values a JSON text holds: one for each comma or opening bracket outside its strings.
fn count_values(json: &str) -> usize {
    let (mut in_string, mut escaped) = (false, false);
    let starts_value = |&byte: &u8| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        !in_string && matches!(byte, b',' | b'[' | b'{')
    };
    json.bytes().filter(starts_value).count()
}

/// Turns numbers into floats, as Helm will when it reads them from the release record. Gives the value's depth.
fn as_from_yaml(value: &mut Value) -> usize {
    match value {
        Value::Array(items) => items.iter_mut().map(|item| as_from_yaml(item) + 1).max().unwrap_or(0),
        Value::Object(map) => map.values_mut().map(|child| as_from_yaml(child) + 1).max().unwrap_or(0),
        scalar => {
            if let Some(whole) = scalar.as_i64().filter(|whole| whole.unsigned_abs() <= MAX_EXACT_FLOAT) {
                *scalar = (whole as f64).into();
            }
            0
        }
    }
}

/// The key that an expression's value stands for.
pub(super) fn as_key(value: Value) -> Result<Value, Reason> {
    match value {
        Value::String(_) => Ok(value),
        Value::Bool(_) | Value::Number(_) => Ok(json::to_string(&value).into()),
        other => Err(Reason::BadKey(crate::values::tree::kind_of(&other))),
    }
}
