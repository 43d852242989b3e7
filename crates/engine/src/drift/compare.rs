//! Compares one object of a manifest with the live one. Only fields that the chart sets count.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value};

use super::ignore::IgnoredField;
use super::quantity;
use crate::json::text;
use crate::manifest::field::{Field, Step};
use crate::manifest::{self, Object};

pub(super) struct Comparison {
    /// Each field that differs, with its live value.
    pub(super) differences: Vec<(Field, Value)>,
    /// The manifest's object, with live values in the fields that are ignored or left blank.
    pub(super) wanted: Value,
    /// The live object with the differences undone.
    pub(super) corrected: Value,
}

/// `ignored` holds the entries that are about this object.
pub(super) fn compare(object: &Object, live: &Value, ignored: &[&IgnoredField]) -> Comparison {
    let mut wanted = object.body.clone();
    if object.id.is_secret() {
        store_as_data(&mut wanted);
    }
    let mut corrected = live.clone();
    let mut walk = Walk { object, ignored, at: Field::default(), differences: Vec::new() };
    walk.value(&mut wanted, &mut corrected);
    Comparison { differences: walk.differences, wanted, corrected }
}

/// Writes a Secret as the server stores it: `stringData` over `data`, in base64 with no line breaks.
fn store_as_data(secret: &mut Value) {
    let Some(secret) = secret.as_object_mut() else { return };
    let mut take = |key| match secret.remove(key) {
        Some(Value::Object(entries)) => entries,
        _ => Map::new(),
    };
    let encoded = take("data").into_iter().map(|(key, value)| (key, text(&value).replace(['\r', '\n'], "")));
    let plain = take("stringData").into_iter().map(|(key, value)| (key, BASE64_STANDARD.encode(text(&value))));
    secret.insert("data".into(), encoded.chain(plain).collect());
}

struct Walk<'a> {
    object: &'a Object,
    ignored: &'a [&'a IgnoredField],
    at: Field,
    differences: Vec<(Field, Value)>,
}

impl Walk<'_> {
    /// A missing field is null, in `live` and afterwards in `wanted`.
    fn value(&mut self, wanted: &mut Value, live: &mut Value) {
        if wanted.is_null() || self.is_bookkeeping() {
            return;
        }
        // `metadata` is ignored key by key, so that the server's bookkeeping is not copied.
        if self.is_blank(wanted) || (self.is_ignored() && !self.at.keys().eq(["metadata"])) {
            wanted.clone_from(live);
            return;
        }
        match (&mut *wanted, &mut *live) {
            (Value::Object(wanted), Value::Object(live)) => self.map(wanted, live),
            (Value::Object(wanted), Value::Null) => {
                let mut created = Map::new();
                self.map(wanted, &mut created);
                if !created.is_empty() {
                    *live = created.into();
                }
            }
            (Value::Array(wanted), Value::Array(live)) if self.item_key(&Value::Null).is_some() => {
                self.merged_list(wanted, live)
            }
            (Value::Array(wanted), Value::Array(live)) if wanted.len() == live.len() => {
                for (index, (wanted, live)) in wanted.iter_mut().zip(live).enumerate() {
                    self.within(Step::Index(index), |walk| walk.value(wanted, live));
                }
            }
            (wanted, live) if self.is_same(wanted, live) => {}
            (wanted, live) => self.differences.push((self.at.clone(), std::mem::replace(live, wanted.clone()))),
        }
    }

    fn map(&mut self, wanted: &mut Map<String, Value>, live: &mut Map<String, Value>) {
        wanted.retain(|key, wanted| {
            let mut found = live.remove(key).unwrap_or_default();
            self.within(Step::Key(key.clone()), |walk| walk.value(wanted, &mut found));
            if !found.is_null() {
                live.insert(key.clone(), found);
            }
            !wanted.is_null()
        });
    }

    /// Others may add items to such a list, as an injector adds a container. Of items with one key the last counts.
    fn merged_list(&mut self, wanted: &mut Vec<Value>, live: &mut Vec<Value>) {
        let positions = |items: &[Value]| -> HashMap<_, _> {
            items.iter().enumerate().map(|(index, item)| (self.item_key(item), index)).collect()
        };
        let (last_wanted, last_live) = (positions(wanted), positions(live));
        for (index, item) in wanted.iter_mut().enumerate() {
            let key = self.item_key(item);
            if last_wanted[&key] != index {
                continue;
            }
            self.within(Step::Index(index), |walk| match last_live.get(&key) {
                Some(&found) => walk.value(item, &mut live[found]),
                None if walk.is_ignored() => *item = Value::Null,
                None => {
                    walk.differences.push((walk.at.clone(), Value::Null));
                    live.push(item.clone());
                }
            });
        }
        wanted.retain(|item| !item.is_null());
    }

    fn within(&mut self, step: Step, visit: impl FnOnce(&mut Self)) {
        self.at.0.push(step);
        visit(self);
        self.at.0.pop();
    }

    fn is_ignored(&self) -> bool {
        self.ignored.iter().any(|entry| entry.covers(&self.at))
    }

    /// Whether the field is the server's or Helm's, whatever the chart says.
    fn is_bookkeeping(&self) -> bool {
        let mut keys = self.at.keys();
        match (keys.next(), keys.next(), keys.next()) {
            (Some("apiVersion" | "kind" | "status"), None, _) => true,
            (Some(key), Some("metadata"), None) => key != "labels" && key != "annotations",
            (Some("app.kubernetes.io/managed-by"), Some("labels"), Some("metadata")) => keys.next().is_none(),
            _ => false,
        }
    }

    /// Whether the chart leaves the field for someone else to fill.
    fn is_blank(&self, wanted: &Value) -> bool {
        manifest::is_blank(self.object, &self.at, wanted) || wanted.as_array().is_some_and(Vec::is_empty)
    }

    fn is_same(&self, wanted: &Value, live: &Value) -> bool {
        match (wanted, live) {
            // The server omits zero values, except where absence means something else.
            (Value::Bool(false), Value::Null) => {
                !matches!(self.at.key(), "allowPrivilegeEscalation" | "automountServiceAccountToken" | "hostUsers")
            }
            (Value::String(wanted), Value::Null) => wanted.is_empty() && self.at.keys().nth(1) == Some("env"),
            (Value::Number(wanted), Value::Null) => wanted.as_f64() == Some(0.0),
            (Value::Number(wanted), Value::Number(live)) if wanted.is_f64() || live.is_f64() => {
                wanted.as_f64() == live.as_f64()
            }
            _ => wanted == live || quantity::same(&self.at, wanted, live),
        }
    }

    /// What tells an item of this list from the others; `None` if the list is compared whole.
    fn item_key(&self, item: &Value) -> Option<String> {
        let (id, list) = (&self.object.id, self.at.key());
        // Admission adds tolerations to every pod.
        if list == "tolerations" && id.kind == "Pod" {
            return Some(["key", "effect", "value"].map(|field| text(&item[field])).join("\n"));
        }
        let key = manifest::item_key(id, self.at.parent(), list, item)?;
        // By its name, a port whose number was edited is still the same port.
        Some(item["name"].as_str().filter(|name| list == "ports" && !name.is_empty()).map_or(key, str::to_owned))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::manifest::objects;

    fn compared(kind: &str, wanted: &str, live: &str, ignore: &[&str]) -> Comparison {
        let object = |rest| {
            let version = if kind == "Widget" { "example.test/v1" } else { "v1" };
            objects(&format!("apiVersion: {version}\nkind: {kind}\nmetadata: {{name: web}}\n{rest}")).remove(0)
        };
        let ignored: Vec<IgnoredField> = ignore.iter().map(|entry| entry.parse().unwrap()).collect();
        compare(&object(wanted), &object(live).body, &ignored.iter().collect::<Vec<_>>())
    }

    fn drift(kind: &str, wanted: &str, live: &str) -> Vec<String> {
        compared(kind, wanted, live, &[]).differences.iter().map(|(field, _)| field.to_string()).collect()
    }

    #[test]
    fn what_the_server_and_others_add_is_not_drift() {
        for (kind, wanted, live) in [
            ("Pod", "spec: {hostNetwork: false, priority: 0, affinity: {}, args: [], x: null}", "spec: {dnsPolicy: A}"),
            ("Pod", "spec: {containers: [{name: a}]}", "spec: {containers: [{name: proxy}, {name: a, tty: true}]}"),
            (
                "Pod",
                "env: [{name: A, value: '1'}, {name: A, value: '2'}, {name: B, value: ''}]",
                "env: [{name: A, value: '2'}, {name: B}]",
            ),
            ("Pod", "limits: {cpu: 0.5, memory: 1024Mi}\nstatus: {phase: A}", "limits: {cpu: 500m, memory: 1Gi}"),
            (
                "Service",
                "spec: {clusterIP: '', ports: [{port: 53, nodePort: 0}]}",
                "spec: {clusterIP: a, ports: [{port: 53, protocol: TCP, nodePort: 30001}]}",
            ),
            (
                "Secret",
                "data: {a: eA==, b: \"eH\\nk=\", c: ''}\nstringData: {a: new}",
                "data: {a: bmV3, b: eHk=, c: eA==}",
            ),
            ("Widget", "caBundle: Cg==\nratio: 1.0", "caBundle: eA==\nratio: 1"),
        ] {
            assert_eq!(drift(kind, wanted, live), [""; 0], "{wanted}");
        }
    }

    #[test]
    fn edits_of_what_the_chart_sets_are_drift() {
        for (kind, wanted, live, field) in [
            ("Pod", "spec: {replicas: 0}", "spec: {replicas: 3}", "spec.replicas"),
            ("Pod", "spec: {a: {b: c}}", "", "spec.a.b"),
            (
                "Pod",
                "containers: [{name: a, image: x}]",
                "containers: [{name: p}, {name: a, image: z}]",
                "containers[0].image",
            ),
            ("Pod", "env: [{name: A}, {name: B}]", "env: [{name: A}]", "env[1]"),
            ("Pod", "args: [a]", "args: [a, b]", "args"),
            ("Pod", "allowPrivilegeEscalation: false", "", "allowPrivilegeEscalation"),
            (
                "Service",
                "spec: {ports: [{port: 53}, {port: 53, protocol: UDP}]}",
                "spec: {ports: [{port: 53, protocol: TCP}]}",
                "spec.ports[1]",
            ),
            ("ConfigMap", "data: {size: 1000m}", "data: {size: '1'}", "data.size"),
            ("ConfigMap", "data: {empty: ''}", "", "data.empty"),
            ("Secret", "stringData: {password: old}", "data: {password: bmV3}", "data.password"),
            ("Widget", "env: [{name: A}]", "env: [{name: A}, {name: B}]", "env"),
        ] {
            assert_eq!(drift(kind, wanted, live), [field], "{wanted}");
        }
    }

    #[test]
    fn a_correction_keeps_what_was_filled_into_a_blank() {
        let found = compared("Secret", "data: {cert: '', user: eA==}", "data: {cert: eQ==, user: eg==}", &[]);
        assert_eq!(found.wanted["data"], json!({"cert": "eQ==", "user": "eA=="}));
    }

    #[test]
    fn a_correction_leaves_ignored_and_foreign_fields_as_they_are() {
        let ignore = ["Pod/web:spec.replicas", "Pod/web:spec.gone"];
        let found = compared(
            "Pod",
            "spec: {replicas: 1, gone: x, image: a}",
            "spec: {replicas: 5, image: b, more: c}",
            &ignore,
        );
        assert_eq!(found.differences.len(), 1);
        assert_eq!(found.wanted["spec"], json!({"replicas": 5, "image": "a"}));
        assert_eq!(found.corrected["spec"], json!({"replicas": 5, "image": "a", "more": "c"}));
    }
}
