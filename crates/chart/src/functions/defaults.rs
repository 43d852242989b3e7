//! Choosing between values. Sprig's "empty" is the opposite of what `if` takes as true.

use gotemplate::{Functions, Value};

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("default", |fallback: Value, given: &[Value]| {
            given.first().filter(|value| value.is_true()).cloned().unwrap_or(fallback)
        })
        .add("empty", |value: Value| !value.is_true())
        .add("coalesce", |values: &[Value]| values.iter().find(|value| value.is_true()).cloned().unwrap_or_default())
        .add("all", |values: &[Value]| values.iter().all(Value::is_true))
        .add("any", |values: &[Value]| values.iter().any(Value::is_true))
        .add("ternary", |yes: Value, no: Value, condition: bool| if condition { yes } else { no });
}
