//! JSON patches (RFC 6902).

use json_patch::{AddOperation, PatchOperation, ReplaceOperation};
use serde_json::Value;

/// Each `copy` can double an object, so their sum is bounded. The API server takes no larger request.
const MOST_BYTES_COPIED: usize = 3 << 20;

#[derive(Clone)]
pub(super) struct Operations(Vec<PatchOperation>);

impl Operations {
    pub(super) fn parse(list: Value) -> Result<Self, String> {
        // The library's own message may quote a value.
        let parse = |(number, operation): (usize, &Value)| {
            serde_json::from_value(operation.clone()).map_err(|_| {
                format!(
                    "operation {number} needs an `op` (add, remove, replace, move, copy or test), a `path` that starts \
                     with `/`, and its `value` or `from`"
                )
            })
        };
        (1..).zip(crate::json::items(&list)).map(parse).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn apply(&self, object: &mut Value) -> Result<(), String> {
        let mut copied = 0;
        for (number, operation) in (1..).zip(&self.0) {
            let mut operation = operation.clone();
            match &operation {
                // Kustomize lets `replace` set a key that is not there yet, and patches rely on that.
                PatchOperation::Replace(ReplaceOperation { path, value })
                    if path
                        .parent()
                        .and_then(|parent| object.pointer(parent.as_str()))
                        .is_some_and(Value::is_object) =>
                {
                    operation = PatchOperation::Add(AddOperation { path: path.clone(), value: value.clone() });
                }
                PatchOperation::Copy(copy) => {
                    copied += object.pointer(copy.from.as_str()).map_or(0, |source| source.to_string().len());
                }
                _ => {}
            }
            if copied > MOST_BYTES_COPIED {
                return Err(format!("operation {number} copies more than {} MiB in all", MOST_BYTES_COPIED >> 20));
            }
            let applied = json_patch::patch_unsafe(object, &[operation]);
            applied.map_err(|error| format!("operation {number}, at {}: {}", error.path, error.kind))?;
            if !object.is_object() || is_deeper_than(object, chart::yaml::MAX_DEPTH) {
                return Err(format!("operation {number} leaves no object, or one that nests too deeply"));
            }
        }
        Ok(())
    }
}

fn is_deeper_than(value: &Value, levels: usize) -> bool {
    let holds_deeper = |child| levels == 0 || is_deeper_than(child, levels - 1);
    match value {
        Value::Array(items) => items.iter().any(holds_deeper),
        Value::Object(entries) => entries.values().any(holds_deeper),
        _ => false,
    }
}
