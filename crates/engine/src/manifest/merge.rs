//! The three-way merge: what the chart wants is set, what it no longer wants is removed, and the rest of the live
//! object is left to whoever put it there.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::ObjectId;
use crate::json::items;

/// Where a value lies: the name of its field, and that of the field around it.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    parent: &'a str,
    field: &'a str,
}

/// Tells the items of a list apart: its key fields as text, and how many items before it have the same.
type ItemKey = (String, usize);

pub(super) struct Merger {
    built_in: bool,
}

impl Merger {
    pub(super) fn for_kind_of(id: &ObjectId) -> Self {
        Self { built_in: !id.is_custom() }
    }

    /// Changes `live` to agree with `wanted`. `before` is the deployed version, or null.
    pub(super) fn merge(&self, live: &mut Value, before: &Value, wanted: &Value) {
        self.value(Place::default(), live, before, wanted);
    }

    /// Like the functions below, returns whether it changed anything.
    fn value(&self, place: Place<'_>, live: &mut Value, before: &Value, wanted: &Value) -> bool {
        match (live, wanted, self.key_fields(place)) {
            (Value::Object(live), Value::Object(wanted), _) => {
                let changed = self.map(place, live, before, wanted);
                if changed && self.is_one_of(place) {
                    live.retain(|key, _| wanted.get(key).is_some_and(|value| !value.is_null()));
                }
                changed
            }
            (Value::Array(live), Value::Array(wanted), Some(fields)) => self.list(place, fields, live, before, wanted),
            (live, _, _) if live == wanted || self.was_only_extended(live, before, wanted) => false,
            (live, _, _) => {
                *live = wanted.clone();
                true
            }
        }
    }

    fn map(
        &self,
        place: Place<'_>,
        live: &mut Map<String, Value>,
        before: &Value,
        wanted: &Map<String, Value>,
    ) -> bool {
        let mut changed = false;
        live.retain(|key, value| {
            let withdrawn = match wanted.get(key) {
                None => !before[key].is_null(),
                // A null that was there before is an empty template, and no wish to remove what others set.
                Some(Value::Null) => before.is_object() && before.get(key) != Some(&Value::Null),
                Some(_) => false,
            };
            let inner = Place { parent: place.field, field: key };
            let (altered, remains) = if withdrawn { self.withdraw(inner, value, &before[key]) } else { (false, true) };
            changed |= altered;
            remains
        });
        for (key, wanted) in wanted.iter().filter(|(_, wanted)| !wanted.is_null()) {
            changed |= match live.get_mut(key) {
                Some(live) => self.value(Place { parent: place.field, field: key }, live, &before[key], wanted),
                // The server does not store empty lists.
                None if self.built_in && wanted.as_array().is_some_and(Vec::is_empty) => false,
                None => live.insert(key.clone(), wanted.clone()).is_none(),
            };
        }
        changed
    }

    /// Takes the chart's part out of a field that it no longer sets. Also returns whether the field remains.
    fn withdraw(&self, place: Place<'_>, live: &mut Value, before: &Value) -> (bool, bool) {
        let has_separate_keys = matches!((place.parent, place.field), ("metadata", _) | ("", "data" | "binaryData"));
        match (live, self.key_fields(place)) {
            (Value::Object(map), _) if has_separate_keys => (self.map(place, map, before, &Map::new()), true),
            (Value::Array(list), Some(fields)) => (self.list(place, fields, list, before, &[]), !list.is_empty()),
            _ => (true, false),
        }
    }

    /// Puts the wanted items in their order. An item that someone else added stays behind the one that it followed.
    fn list(&self, place: Place<'_>, fields: &[&str], live: &mut Vec<Value>, before: &Value, wanted: &[Value]) -> bool {
        let earlier: HashMap<_, _> = keyed(fields, items(before)).into_iter().collect();
        let wanted = keyed(fields, wanted.iter());
        let positions: HashMap<_, _> = wanted.iter().enumerate().map(|(index, (key, _))| (key, index)).collect();
        let mut merged: Vec<_> = wanted.iter().map(|(_, item)| (*item).clone()).collect();
        let mut foreign = vec![Vec::new(); wanted.len() + 1];
        let mut gap = 0;
        for (key, item) in keyed(fields, live.iter()) {
            if let Some(&index) = positions.get(&key) {
                merged[index] = item.clone();
                self.value(place, &mut merged[index], earlier.get(&key).unwrap_or(&&Value::Null), wanted[index].1);
                gap = index + 1;
            } else if !earlier.contains_key(&key) && !is_edited_port(place, item, &wanted) {
                foreign[gap].push(item.clone());
            }
        }
        let mut merged = merged.into_iter();
        let result: Vec<_> = foreign.into_iter().flat_map(|gap| gap.into_iter().chain(merged.next())).collect();
        std::mem::replace(live, result) != *live
    }

    /// The fields that identify an item of a list that is merged; `None` for a list that is replaced whole.
    ///
    /// These are Kubernetes' patch merge keys, completed where they are not unique: one port can serve two protocols.
    fn key_fields(&self, place: Place<'_>) -> Option<&'static [&'static str]> {
        Some(match (place.parent, place.field) {
            ("metadata", "finalizers") => &[],
            ("metadata", "ownerReferences") => &["uid"],
            _ if !self.built_in => return None,
            ("spec", "ports") => &["port", "protocol"],
            ("containers" | "initContainers", "ports") => &["containerPort", "protocol"],
            (_, "containers" | "initContainers" | "env" | "volumes" | "imagePullSecrets" | "secrets") => &["name"],
            (_, "schedulingGates" | "resourceClaims" | "webhooks" | "matchConditions" | "variables") => &["name"],
            (_, "volumeMounts") => &["mountPath"],
            (_, "volumeDevices") => &["devicePath"],
            (_, "hostAliases") => &["ip"],
            (_, "topologySpreadConstraints") => &["topologyKey", "whenUnsatisfiable"],
            _ => return None,
        })
    }

    /// Whether the map's keys exclude each other, so that what the server filled in must go when it changes.
    fn is_one_of(&self, place: Place<'_>) -> bool {
        self.built_in && matches!(place.field, "strategy" | "updateStrategy" | "volumes" | "env" | "resourceClaims")
    }

    /// A custom resource's controller often completes a list or its items. Replacing an unchanged list would undo that.
    fn was_only_extended(&self, live: &Value, before: &Value, wanted: &Value) -> bool {
        match wanted {
            Value::Array(_) if self.built_in => false,
            Value::Array(list) if before == wanted => {
                list.iter().all(|wanted| items(live).any(|live| covers(live, wanted)))
            }
            _ => before.is_null() && covers(live, wanted),
        }
    }
}

/// What tells `item` from the others in the list `parent.field` of an object; `None` if that list is replaced whole.
pub(crate) fn item_key(id: &ObjectId, parent: &str, field: &str, item: &Value) -> Option<String> {
    Some(key_text(merge_keys(id, parent, field)?, item))
}

/// The fields that identify an item of that list. A list of scalars that is merged has none.
pub(crate) fn merge_keys(id: &ObjectId, parent: &str, field: &str) -> Option<&'static [&'static str]> {
    Merger::for_kind_of(id).key_fields(Place { parent, field })
}

fn keyed<'a>(fields: &[&str], list: impl Iterator<Item = &'a Value>) -> Vec<(ItemKey, &'a Value)> {
    let mut seen = HashMap::<String, usize>::new();
    list.map(|item| {
        let name = key_text(fields, item);
        let repeats = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        ((name, repeats), item)
    })
    .collect()
}

fn key_text(fields: &[&str], item: &Value) -> String {
    let part = |field: &&str| match (*field, &item[field]) {
        ("protocol", protocol) => protocol.as_str().filter(|name| !name.is_empty()).unwrap_or("TCP").to_owned(),
        (_, value) => value.to_string(),
    };
    if fields.is_empty() { item.to_string() } else { fields.iter().map(part).collect() }
}

/// A port under the name of a wanted one is that port with its number edited, and the two cannot both exist.
fn is_edited_port(place: Place<'_>, item: &Value, wanted: &[(ItemKey, &Value)]) -> bool {
    place.field == "ports" && wanted.iter().any(|(_, port)| port["name"] == item["name"])
}

/// Whether `live` holds all that `wanted` does.
pub(super) fn covers(live: &Value, wanted: &Value) -> bool {
    match (live, wanted) {
        (_, Value::Null) => true,
        (Value::Object(_), Value::Object(wanted)) => wanted.iter().all(|(key, value)| covers(&live[key], value)),
        (Value::Array(live), Value::Array(wanted)) => {
            live.len() == wanted.len() && live.iter().zip(wanted).all(|(live, wanted)| covers(live, wanted))
        }
        _ => live == wanted,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::yaml;

    #[track_caller]
    fn check(api_version: &str, [before, wanted, live, expected]: [&str; 4]) {
        let mut live = yaml(live);
        Merger::for_kind_of(&ObjectId::new(api_version, "K", "", "")).merge(&mut live, &yaml(before), &yaml(wanted));
        assert_eq!(live, yaml(expected));
    }

    #[test]
    fn dropped_fields_go_and_foreign_ones_stay() {
        check("v1", ["{a: 1, b: 1}", "{a: 2, c: 2}", "{a: 1, b: 1, x: 9}", "{a: 2, c: 2, x: 9}"]);
        let annotated = "metadata: {annotations: {ours: a, theirs: b}}";
        let theirs = "metadata: {annotations: {theirs: b}}";
        check("v1", ["metadata: {annotations: {ours: a}}", "metadata: {}", annotated, theirs]);
        check("v1", ["data: {ours: a}", "{}", "data: {ours: a, theirs: b}", "data: {theirs: b}"]);
    }

    #[test]
    fn a_null_removes_only_when_it_is_new() {
        check("v1", ["{}", "a: null", "a: 1", "{}"]);
        check("v1", ["a: null", "a: null", "a: 1", "a: 1"]);
    }

    #[test]
    fn a_port_is_known_by_number_and_protocol() {
        check(
            "v1",
            [
                "spec: {ports: [{name: t, port: 53}]}",
                "spec: {ports: [{name: t, port: 53}, {name: u, port: 53, protocol: UDP}]}",
                "spec: {ports: [{name: t, port: 53, protocol: TCP, nodePort: 30053}]}",
                "spec: {ports: [{name: t, port: 53, protocol: TCP, nodePort: 30053}, {name: u, port: 53, protocol: UDP}]}",
            ],
        );
        let port = "spec: {ports: [{name: t, port: 80}]}";
        check("v1", [port, port, "spec: {ports: [{name: t, port: 81}]}", port]);
    }

    #[test]
    fn one_of_two_equal_names_can_be_removed() {
        let both = "env: [{name: A, value: '1'}, {name: A, value: '2'}]";
        let second = "env: [{name: A, value: '2'}]";
        check("apps/v1", [both, second, both, second]);
    }

    #[test]
    fn injected_items_keep_their_place() {
        check(
            "apps/v1",
            [
                "containers: [{name: a}, {name: b}]",
                "containers: [{name: c}, {name: a}]",
                "containers: [{name: first}, {name: a, filled: in}, {name: side}, {name: b}]",
                "containers: [{name: first}, {name: c}, {name: a, filled: in}, {name: side}]",
            ],
        );
    }

    #[test]
    fn a_new_strategy_drops_the_defaults_of_the_old() {
        let (rolling, recreate) =
            ("strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}", "strategy: {type: Recreate}");
        check("apps/v1", ["{}", recreate, rolling, recreate]);
        check("apps/v1", ["{}", "strategy: {type: RollingUpdate}", rolling, rolling]);
    }

    #[test]
    fn a_custom_resource_is_restored_but_keeps_its_defaults() {
        let wanted = "{size: 1, env: [{name: a}]}";
        check("x.io/v1", [wanted, wanted, "{size: 5, env: [{name: a, on: 1}]}", "{size: 1, env: [{name: a, on: 1}]}"]);
        let extended = "{size: 1, env: [{name: a}, {name: b}]}";
        check("x.io/v1", [wanted, wanted, extended, extended]);
        check("x.io/v1", [wanted, wanted, "{size: 1, env: [{name: b}]}", wanted]);
        check("x.io/v1", [extended, wanted, extended, wanted]);
        check("x.io/v1", ["null", wanted, extended, wanted]);
    }
}
