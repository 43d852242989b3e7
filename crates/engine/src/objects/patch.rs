//! The JSON merge patch that brings a live object in line.
//!
//! Lists are merged here and sent whole. A strategic merge patch would leave that to the server, whose keys
//! confuse ports of two protocols and repeated variable names.

use base64::prelude::*;
use serde_json::{Map, Value};

use super::Object;
use super::merge::Merger;
use crate::json::{as_map, map_at};

/// The patch from `live` to `wanted`, given each version that may have been applied `before`; `None` if it agrees.
pub(crate) fn three_way_patch(before: &[&Value], wanted: &Object, live: &Value) -> Option<Value> {
    let mut merged = live.clone();
    Merger::for_kind_of(&wanted.id).merge(&mut merged, before, &wanted.body);
    let mut patch = difference(live, &merged)?;
    if holds_list(&patch) {
        // A list was built from what was read, so it must not overwrite a later change.
        let version = live["metadata"]["resourceVersion"].clone();
        map_at(as_map(&mut patch), "metadata").insert("resourceVersion".into(), version);
    }
    Some(patch)
}

fn difference(from: &Value, to: &Value) -> Option<Value> {
    let (Value::Object(from), Value::Object(to)) = (from, to) else {
        return (from != to).then(|| to.clone());
    };
    let removed = from.keys().filter(|key| !to.contains_key(*key)).map(|key| (key.clone(), Value::Null));
    let set = to
        .iter()
        .filter_map(|(key, value)| Some((key.clone(), difference(from.get(key).unwrap_or(&Value::Null), value)?)));
    Some(removed.chain(set).collect::<Map<_, _>>()).filter(|patch| !patch.is_empty()).map(Value::Object)
}

fn holds_list(value: &Value) -> bool {
    value.is_array() || value.as_object().is_some_and(|map| map.values().any(holds_list))
}

/// Moves a Secret's `stringData` into `data`, as the server does, so that a dropped key is seen to be dropped.
pub(super) fn fold_string_data(object: &mut Object) {
    if (object.id.group(), object.id.kind.as_str()) != ("", "Secret") {
        return;
    }
    let Some(entries) = object.body["stringData"].as_object() else { return };
    let encoded = entries.iter().map(|(key, value)| {
        let text = if value.is_null() { "" } else { value.as_str()? };
        Some((key.clone(), BASE64_STANDARD.encode(text).into()))
    });
    // A value that is not text is left for the server to refuse.
    if let Some(encoded) = encoded.collect::<Option<Map<_, _>>>() {
        let body = as_map(&mut object.body);
        body.remove("stringData");
        map_at(body, "data").extend(encoded);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::{ObjectId, yaml};

    fn secret(body: &str) -> Object {
        let mut object = Object { id: ObjectId::new("v1", "Secret", "n", "s"), body: yaml(body) };
        object.place(true);
        object
    }

    #[test]
    fn string_data_is_compared_and_removed_as_data() {
        let live = yaml("{metadata: {namespace: n, resourceVersion: '4'}, data: {a: eA==, b: eA==}}");
        let before = secret("stringData: {a: x, b: x}");
        assert_eq!(three_way_patch(&[&before.body], &before, &live), None);
        assert_eq!(
            three_way_patch(&[&before.body], &secret("stringData: {a: x}"), &live),
            Some(yaml("data: {b: null}"))
        );
    }

    #[test]
    fn a_patch_with_a_list_is_conditional() {
        let live = yaml("metadata: {namespace: n, resourceVersion: '4', finalizers: [theirs]}");
        let patch = three_way_patch(&[], &secret("metadata: {finalizers: [ours]}"), &live);
        assert_eq!(patch, Some(yaml("metadata: {resourceVersion: '4', finalizers: [theirs, ours]}")));
    }
}
