//! Merging: layers onto one another, then onto the chart's defaults and inherited maps.

mod assign;
pub(super) mod defaults;
mod layers;
pub(super) mod templates;

use serde_json::Value;

pub(super) use layers::Merger;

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
