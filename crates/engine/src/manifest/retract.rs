//! Taking back the fields that a failed revision wrote.
//!
//! Its manifest may never have been applied, so it only says where to look. The live object's `managedFields` say
//! whether we wrote a field, and whether anyone else has a part in it.

use serde_json::Value;

use super::Object;
use super::managers::ManagedFields;
use super::merge::covers;
use crate::json::items;

/// Removes from `live` what one of the `attempts` names, `wanted` lacks, and only we wrote.
pub(super) fn retract(live: &mut Value, attempts: &[Value], wanted: &Object) {
    if attempts.is_empty() {
        return;
    }
    let mut managed = ManagedFields::of(live);
    if wanted.id.is_secret() {
        // A key may have come into use the moment that it was written.
        managed.ours["f:data"] = Value::Null;
    }
    for attempt in attempts {
        walk(live, attempt, &wanted.body, &managed.ours, &managed.theirs);
    }
}

/// `ours` and `theirs` are the field sets below this value.
fn walk(live: &mut Value, attempt: &Value, wanted: &Value, ours: &Value, theirs: &Value) {
    let keeps = |entry: &str, live: &mut Value, attempt: &Value, wanted: &Value| {
        if attempt.is_null() {
            return true;
        }
        if wanted.is_null() && !ours[entry].is_null() && theirs[entry].is_null() {
            return false;
        }
        walk(live, attempt, wanted, &ours[entry], &theirs[entry]);
        true
    };
    let keys: Vec<_> =
        ours.as_object().into_iter().flat_map(|set| set.keys()).filter_map(|entry| item_fields(entry)).collect();
    // A list without keys is one field, which a controller takes over by completing its items.
    if keys.is_empty() && attempt.is_array() && wanted.is_array() && attempt != wanted && covers(live, attempt) {
        return live.clone_from(wanted);
    }
    match live {
        Value::Object(map) => map.retain(|key, live| keeps(&format!("f:{key}"), live, &attempt[key], &wanted[key])),
        Value::Array(list) => list.retain_mut(|live| {
            let Some((entry, fields)) = keys.iter().find(|(_, fields)| has_fields(live, fields)) else { return true };
            let same = |list| items(list).find(|item| has_fields(item, fields)).unwrap_or(&Value::Null);
            keeps(entry, live, same(attempt), same(wanted))
        }),
        _ => {}
    }
}

/// What identifies a list's item in a field set: `k:{"name":"a"}`, or the whole item, as in `v:"a"`.
fn item_fields(entry: &str) -> Option<(&str, Value)> {
    Some((entry, serde_json::from_str(entry.strip_prefix("k:").or(entry.strip_prefix("v:"))?).ok()?))
}

fn has_fields(item: &Value, fields: &Value) -> bool {
    let Some(fields) = fields.as_object() else { return item == fields };
    fields.iter().all(|(name, value)| match &item[name] {
        found if name == "protocol" && (found.is_null() || found == "") => value == "TCP",
        found => found == value,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::manifest::{object, yaml};

    #[test]
    fn only_what_we_alone_wrote_is_taken_back() {
        let env = "f:env: {'k:{\"name\":\"A\"}': {}, 'k:{\"name\":\"B\"}': {}}";
        let ports = "f:ports: {'k:{\"port\":80,\"protocol\":\"TCP\"}': {f:name: {}}}";
        let (both, three) = ("env: [{name: A}, {name: B}]", "env: [{name: A}, {name: B}, {name: C}]");
        let (named, port) = ("ports: [{port: 80, name: x, protocol: TCP}]", "ports: [{port: 80, protocol: TCP}]");
        for (kind, attempt, wanted, live, ours, theirs, expected) in [
            ("Pod", "probe: {path: x}", "{}", "probe: {path: x, default: 1}", "f:probe: {}", "{}", "{}"),
            ("Pod", "a: x", "{}", "a: x", "{}", "f:a: {}", "a: x"),
            ("Pod", "a: x", "{}", "a: x", "{}", "{}", "a: x"),
            ("Pod", "{}", "{}", "a: x", "f:a: {}", "{}", "a: x"),
            (
                "ConfigMap",
                "data: {a: x}",
                "{}",
                "data: {a: x, b: x}",
                "f:data: {f:a: {}}",
                "f:data: {}",
                "data: {b: x}",
            ),
            ("Secret", "data: {a: eA==}", "{}", "data: {a: eA==}", "f:data: {f:a: {}}", "{}", "data: {a: eA==}"),
            ("Pod", both, "env: [{name: A}]", three, env, "{}", "env: [{name: A}, {name: C}]"),
            ("Service", "ports: [{port: 80, name: x}]", "ports: [{port: 80}]", named, ports, "{}", port),
            ("Widget", "l: [a, b]", "l: [a]", "l: [a, b]", "f:l: {}", "{}", "l: [a]"),
            ("Widget", "l: [a, b]", "l: [a]", "l: [a, c]", "{}", "f:l: {}", "l: [a, c]"),
        ] {
            let entry = |manager, fields| json!({"manager": manager, "fieldsV1": yaml(fields)});
            let mut found = yaml(live);
            found["metadata"]["managedFields"] = json!([entry("helm", ours), entry("kubectl", theirs)]);
            retract(&mut found, &[yaml(attempt)], &object(kind, wanted));
            found.as_object_mut().unwrap().remove("metadata");
            assert_eq!(found, yaml(expected), "{kind} {live} after {attempt}");
        }
    }
}
