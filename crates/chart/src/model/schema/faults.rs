//! Words a validator's errors: each with the path as `set` writes it, and none with the value.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use crate::model::fields::describe;

/// The cause for a key that is absent, and that no layer can be named for.
pub(crate) const MISSING: &str = "is required, but is not set";

/// The paths and causes of one error. A key that is missing or not allowed is reported under its own path.
pub(super) fn faults(error: &ValidationError, values: &Value, prefix: &str) -> Vec<(String, String)> {
    let path = set_path(prefix, values, error.instance_path().as_str());
    match error.kind() {
        ValidationErrorKind::Required { property: Value::String(key) } => {
            vec![(child(&path, key), MISSING.into())]
        }
        ValidationErrorKind::AdditionalProperties { unexpected }
        | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
            unexpected.iter().map(|key| (child(&path, key), "is not a key that the chart allows".into())).collect()
        }
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            let reasons = context.iter().flatten().flat_map(|error| faults(error, values, prefix));
            let reasons = reasons.map(|(at, cause)| if at == path { cause } else { format!("{at} {cause}") });
            let cause = format!("fits none of the allowed forms: {}", reasons.collect::<Vec<_>>().join("; "));
            vec![(path, cause)]
        }
        ValidationErrorKind::Enum { options } => vec![(path, format!("is not one of {options}"))],
        ValidationErrorKind::UnevaluatedItems { .. } => vec![(path, "has more items than are allowed".into())],
        ValidationErrorKind::Type { .. } => {
            vec![(path, error.masked_with(format!("is {}, which", describe(error.instance()))).to_string())]
        }
        _ => vec![(path, error.masked_with("").to_string().trim().to_owned())],
    }
}

/// A JSON pointer into `values`, as `set` would write it after `prefix`.
fn set_path(prefix: &str, mut values: &Value, pointer: &str) -> String {
    let mut path = prefix.to_owned();
    for step in pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")) {
        (path, values) = match step.parse::<usize>() {
            Ok(index) if values.is_array() => (format!("{path}[{index}]"), &values[index]),
            _ => (child(&path, &step), &values[&step]),
        };
    }
    path
}

/// The path of a map's key, as `set` would write it.
pub(crate) fn child(path: &str, key: &str) -> String {
    let mut child = if path.is_empty() { String::new() } else { format!("{path}.") };
    for letter in key.chars() {
        child.extend(matches!(letter, '.' | '[' | ',' | '=' | '\\').then_some('\\'));
        child.push(letter);
    }
    child
}
