//! What to send so that a live object agrees with the chart.
//!
//! Lists are merged here and sent whole. A strategic merge patch would leave that to the server, whose keys
//! confuse ports of two protocols and repeated variable names.

use std::borrow::Cow;

use base64::prelude::*;
use serde_json::{Map, Value};

use super::blanks::keep_filled;
use super::merge::Merger;
use super::retract::retract;
use super::{ManagedFields, Object, ObjectId, is_hook};
use crate::json::{as_map, map_at};

/// The earlier versions of one object, as their manifests have them.
#[derive(Clone, Default)]
pub(crate) struct Versions {
    /// The one that is known to have been applied.
    pub(crate) deployed: Option<Value>,
    /// Those that may have been.
    pub(crate) attempts: Vec<Value>,
}

impl Versions {
    /// The JSON merge patch from `live` to `wanted`; `None` if it agrees.
    pub(crate) fn patch(&self, wanted: &Object, live: &Value) -> Option<Value> {
        let wanted = self.replacement(wanted, live);
        let mut merged = live.clone();
        retract(&mut merged, &self.attempts, &wanted);
        // The deployed version keeps its `stringData`, so that a key which is dropped from there stays, as in Helm.
        let mut earlier = Cow::Borrowed(self.deployed.as_ref().unwrap_or(&Value::Null));
        if is_hook(live) && !is_hook(&wanted.body) {
            add_hook_annotations(earlier.to_mut(), live);
        }
        Merger::for_kind_of(&wanted.id).merge(&mut merged, &earlier, &wanted.body);
        let mut patch = difference(live, &merged)?;
        if holds_list(&patch) {
            // A list was built from what was read, so it must not overwrite a later change.
            let version = live["metadata"]["resourceVersion"].clone();
            map_at(as_map(&mut patch), "metadata").insert("resourceVersion".into(), version);
        }
        Some(patch)
    }

    /// `wanted` as the server would store it, with what others filled into its blanks.
    pub(crate) fn replacement(&self, wanted: &Object, live: &Value) -> Object {
        let stored = |body: &Value| as_stored(&wanted.id, body.clone());
        let attempts: Vec<_> = self.attempts.iter().map(stored).collect();
        let wanted = Object { id: wanted.id.clone(), body: stored(&wanted.body), ..*wanted };
        keep_filled(&wanted, self.deployed.as_ref().map(stored).as_ref(), &attempts, live)
    }

    /// The body of a server-side apply. That removes each field of ours which it omits, so it repeats the keys of a
    /// Secret that a patch would leave.
    pub(crate) fn apply_configuration(&self, wanted: &Object, live: &Value) -> Value {
        let mut body = self.replacement(wanted, live).body;
        if wanted.id.is_secret() {
            let ours = ManagedFields::of(live).ours;
            for (key, value) in live["data"].as_object().into_iter().flatten() {
                let is_dropped = self.deployed.as_ref().is_some_and(|deployed| !deployed["data"][key].is_null());
                if !is_dropped && !ours["f:data"][format!("f:{key}")].is_null() {
                    map_at(as_map(&mut body), "data").entry(key).or_insert_with(|| value.clone());
                }
            }
        }
        body
    }

    /// Whether `wanted` is the only version that there has been since the last success.
    pub(crate) fn are_only(&self, wanted: &Object) -> bool {
        self.deployed.as_ref() == Some(&wanted.body) && self.attempts.iter().all(|attempt| *attempt == wanted.body)
    }
}

/// Counts a hook's annotations as the chart's own, so that they go when it becomes an ordinary object.
fn add_hook_annotations(earlier: &mut Value, live: &Value) {
    let annotations = live["metadata"]["annotations"].as_object().into_iter().flatten();
    let of_hook = annotations
        .filter(|(name, _)| name.starts_with("helm.sh/hook"))
        .map(|(name, value)| (name.clone(), value.clone()));
    map_at(map_at(as_map(earlier), "metadata"), "annotations").extend(of_hook);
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

/// Moves a Secret's `stringData` into `data`, as the server does.
pub(crate) fn as_stored(id: &ObjectId, mut body: Value) -> Value {
    let (true, Some(entries)) = (id.is_secret(), body["stringData"].as_object()) else { return body };
    let encoded = entries.iter().map(|(key, value)| {
        let text = if value.is_null() { "" } else { value.as_str()? };
        Some((key.clone(), BASE64_STANDARD.encode(text).into()))
    });
    // A value that is not text is left for the server to refuse.
    if let Some(encoded) = encoded.collect::<Option<Map<_, _>>>() {
        let body = as_map(&mut body);
        body.remove("stringData");
        map_at(body, "data").extend(encoded);
    }
    body
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::{object, yaml};

    #[test]
    fn a_secrets_key_goes_only_when_it_is_dropped_from_data() {
        let live = yaml(
            "{data: {a: eA==, b: eA==, theirs: eA==},
              metadata: {managedFields: [{manager: helm, fieldsV1: {f:data: {f:a: {}, f:b: {}}}}]}}",
        );
        for (deployed, attempt, wanted, patch, applied) in [
            ("stringData: {a: x, b: x}", "{}", "stringData: {a: x}", None, "{a: eA==, b: eA==}"),
            ("stringData: {a: x, b: x}", "{}", "{}", None, "{a: eA==, b: eA==}"),
            ("stringData: {a: x}", "{}", "stringData: {a: ''}", Some("data: {a: ''}"), "{a: '', b: eA==}"),
            ("{}", "data: {a: eA==, b: eA==}", "{}", None, "{a: eA==, b: eA==}"),
            ("data: {a: eA==, b: eA==}", "{}", "stringData: {a: x}", Some("data: {b: null}"), "{a: eA==}"),
            ("data: {a: eA==}", "{}", "{}", Some("data: {a: null}"), "{b: eA==}"),
        ] {
            let versions = Versions { deployed: Some(yaml(deployed)), attempts: vec![yaml(attempt)] };
            let secret = object("Secret", wanted);
            assert_eq!(versions.patch(&secret, &live), patch.map(yaml), "{deployed} to {wanted}");
            assert_eq!(versions.apply_configuration(&secret, &live)["data"], yaml(applied), "{deployed} to {wanted}");
        }
    }

    #[test]
    fn a_hook_that_becomes_an_object_loses_its_annotations_and_keeps_what_others_filled_in() {
        let live = yaml("{metadata: {annotations: {helm.sh/hook: pre-install, a: b}}, spec: {c: theirs}}");
        let wanted = object("Widget", "{metadata: {annotations: {a: b}}, spec: {c: ''}}");
        let expected = yaml("metadata: {annotations: {helm.sh/hook: null}}");
        assert_eq!(Versions::default().patch(&wanted, &live), Some(expected));
    }

    #[test]
    fn a_patch_with_a_list_is_conditional() {
        let live = yaml("metadata: {resourceVersion: '4', finalizers: [theirs]}");
        let patch = Versions::default().patch(&object("Secret", "metadata: {finalizers: [ours]}"), &live);
        assert_eq!(patch, Some(yaml("metadata: {resourceVersion: '4', finalizers: [theirs, ours]}")));
    }
}
