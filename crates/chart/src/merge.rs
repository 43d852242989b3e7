//! Helm's merge of plain values.

use serde_json::Value;

/// Deep-merges `upper` into `lower` as Helm merges values files: maps merge, and anything else replaces, null too.
pub fn merge(lower: &mut Value, upper: Value) {
    match (lower, upper) {
        (Value::Object(lower), Value::Object(upper)) => {
            for (key, value) in upper {
                merge(lower.entry(key).or_insert(Value::Null), value);
            }
        }
        (lower, upper) => *lower = upper,
    }
}
