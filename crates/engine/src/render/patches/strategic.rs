//! Strategic merge patches, as Kustomize applies them.

use serde_json::{Map, Value};

use crate::manifest::{ObjectId, merge_keys};

const DIRECTIVE: &str = "$patch";

#[derive(Clone, Copy, PartialEq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

/// The names of the field that is being merged, and of the one around it.
#[derive(Clone, Copy)]
struct Place<'a> {
    id: &'a ObjectId,
    parent: &'a str,
    field: &'a str,
}

/// The patched object; null if the patch deletes it.
pub(super) fn merge(id: &ObjectId, object: Value, patch: &Value) -> Result<Value, String> {
    let identity = ["apiVersion", "kind", "metadata"].map(|name| (name, object[name].clone()));
    let mut merged = Place { id, parent: "", field: "" }.value(object, patch)?;
    // A replacement of the object or of its metadata is still that object.
    if let Value::Object(fields) = &mut merged {
        let [api_version, kind, (_, metadata)] = identity;
        for (name, value) in [api_version, kind] {
            fields.entry(name).or_insert(value);
        }
        for name in ["name", "namespace"].into_iter().filter(|name| !metadata[name].is_null()) {
            crate::json::map_at(fields, "metadata").entry(name).or_insert(metadata[name].clone());
        }
    }
    Ok(merged)
}

impl Place<'_> {
    /// Null stands for what is absent or deleted.
    fn value(self, original: Value, patch: &Value) -> Result<Value, String> {
        match (original, patch) {
            (original @ (Value::Object(_) | Value::Null), Value::Object(fields)) => match directive(patch)? {
                Directive::Delete => Ok(Value::Null),
                Directive::Replace => self.map(Value::Null, fields),
                Directive::Merge => self.map(original, fields),
            },
            (Value::Array(original), Value::Array(items)) => self.list(original, items),
            (Value::Null, Value::Array(items)) => self.list(Vec::new(), items),
            (_, Value::Object(_)) if directive(patch)? == Directive::Delete => Ok(Value::Null),
            (original, patch) if patch.is_null() || !(is_container(&original) || is_container(patch)) => {
                Ok(patch.clone())
            }
            (original, patch) => {
                Err(format!("`{}` is {} in the object and {} in the patch", self.field, shape(&original), shape(patch)))
            }
        }
    }

    fn map(self, original: Value, patch: &Map<String, Value>) -> Result<Value, String> {
        let mut merged = if let Value::Object(fields) = original { fields } else { Map::new() };
        for (name, value) in patch.iter().filter(|(name, _)| *name != DIRECTIVE) {
            if ["$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList"].iter().any(|it| name.starts_with(it)) {
                return Err(format!("`{name}` is a directive of kubectl, which Kustomize does not follow"));
            }
            let inner = Place { id: self.id, parent: self.field, field: name };
            let value = inner.value(merged.remove(name).unwrap_or_default(), value)?;
            if !value.is_null() {
                merged.insert(name.clone(), value);
            }
        }
        Ok(merged.into())
    }

    /// The patch's items come first, and then those that it does not name.
    fn list(self, mut original: Vec<Value>, patch: &[Value]) -> Result<Value, String> {
        let is_about_list =
            |item: &&Value| item.as_object().is_some_and(|it| it.len() == 1 && it.contains_key(DIRECTIVE));
        let (directives, items): (Vec<_>, Vec<_>) = patch.iter().partition(is_about_list);
        match directives.first().map(|first| directive(first)).transpose()? {
            Some(Directive::Delete) => return Ok(Value::Null),
            Some(Directive::Replace) => original.clear(),
            _ => {}
        }
        // Kustomize has no schema for custom resources.
        let keys = if self.id.is_custom() { None } else { merge_keys(self.id, self.parent, self.field) };
        let Some(keys) = keys else {
            if items.iter().any(|item| item.get(DIRECTIVE).is_some()) {
                let field = self.field;
                return Err(format!(
                    "`{field}` is replaced whole, so its items take no `{DIRECTIVE}`; use a JSON patch"
                ));
            }
            return Ok(items.into_iter().cloned().collect());
        };
        let mut merged = Vec::new();
        for item in items {
            if let Some(key) = keys.first().filter(|key| item[key].is_null()) {
                return Err(format!("an item of `{}` has no `{key}`, by which it is merged", self.field));
            }
            // Kubernetes takes the last of several items with one key, so all of them are edited.
            let mut partners: Vec<_> = original.extract_if(.., |other| is_same(keys, item, other)).collect();
            if partners.is_empty() {
                partners.push(Value::Null);
            }
            for partner in partners {
                merged.push(self.value(partner, item)?);
            }
        }
        Ok(merged.into_iter().filter(|item| !item.is_null()).chain(original).collect())
    }
}

fn is_same(keys: &[&str], one: &Value, other: &Value) -> bool {
    let agrees = |key: &&str| match (*key, &one[key], &other[key]) {
        ("protocol", one, other) => one.as_str().unwrap_or("TCP") == other.as_str().unwrap_or("TCP"),
        (_, one, other) => one == other || one.is_null(),
    };
    if keys.is_empty() { one == other } else { keys.iter().all(agrees) }
}

fn directive(patch: &Value) -> Result<Directive, String> {
    match patch.get(DIRECTIVE).map(Value::as_str) {
        None | Some(Some("merge")) => Ok(Directive::Merge),
        Some(Some("replace")) => Ok(Directive::Replace),
        Some(Some("delete")) => Ok(Directive::Delete),
        Some(_) => Err(format!("`{DIRECTIVE}` must be delete, replace or merge")),
    }
}

fn is_container(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn shape(value: &Value) -> &'static str {
    match value {
        Value::Object(_) => "a map",
        Value::Array(_) => "a list",
        _ => "a single value",
    }
}
