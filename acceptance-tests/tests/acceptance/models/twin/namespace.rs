//! One twin's namespace: what it holds, in a form that can be compared, and edits by others.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};
use testbed::{Run, eventually};

use super::RELEASE;
use super::chart::Slot;
use crate::models::{Context, last_record};

const NAMESPACE_ANNOTATION: &str = "meta.helm.sh/release-namespace";
/// Stands for the name of the namespace, which differs between the twins.
const OWN_NAMESPACE: &str = "(own)";

/// An object's leaves, by path.
pub(super) type Fields = BTreeMap<String, Value>;

#[derive(Default)]
pub(super) struct Snapshot {
    pub(super) objects: BTreeMap<Slot, Live>,
    /// The release's last revision, and its status.
    pub(super) last: Option<(usize, String)>,
}

pub(super) struct Live {
    pub(super) uid: String,
    /// Without what the server writes, which differs between the twins.
    pub(super) body: Value,
}

pub(super) struct Namespace {
    pub(super) name: String,
    /// As of the end of the last step.
    pub(super) snapshot: Snapshot,
}

impl Namespace {
    pub(super) fn create(context: &Context, role: &str) -> Self {
        let name = context.create_namespace(role);
        let account = format!("/api/v1/namespaces/{name}/serviceaccounts/default");
        eventually("the default service account", || context.t.api().get(&account));
        Self { name, snapshot: Snapshot::default() }
    }

    pub(super) fn helm(&self, context: &Context, arguments: &[&str]) -> Run {
        context.t.try_helm(&[arguments, &["--namespace", &self.name]].concat())
    }

    pub(super) fn read(&self, context: &Context) -> Snapshot {
        let secrets = context.list("Secret", &self.name);
        let find = |slot: Slot| match slot {
            Slot::Login | Slot::Token => secrets.iter().find(|it| it["metadata"]["name"] == slot.name()).cloned(),
            _ => self.get(context, slot),
        };
        let objects = Slot::ALL.into_iter().filter_map(|slot| Some((slot, self.live(find(slot)?)))).collect();
        Snapshot { objects, last: last_record(&secrets, RELEASE) }
    }

    /// Reads an object; a claim once it has been bound or removed.
    fn get(&self, context: &Context, slot: Slot) -> Option<Value> {
        let is_settled =
            |claim: &Value| claim["status"]["phase"] == "Bound" && claim["metadata"]["deletionTimestamp"].is_null();
        eventually("the claim to settle", || {
            let found = context.t.api().get(&self.path(context, slot));
            (slot != Slot::Claim || found.as_ref().is_none_or(is_settled)).then_some(found)
        })
    }

    fn live(&self, mut body: Value) -> Live {
        let uid = body["metadata"]["uid"].as_str().unwrap().to_owned();
        retain(&mut body, |field| !["status", "apiVersion", "kind"].contains(&field));
        retain(&mut body["metadata"], |field| ["name", "labels", "annotations"].contains(&field));
        if let Some(spec) = body.get_mut("spec") {
            retain(spec, |field| field != "volumeName");
        }
        if let Some(annotations) = body["metadata"].get_mut("annotations") {
            retain(annotations, |name| !name.starts_with("pv.kubernetes.io/"));
            if annotations[NAMESPACE_ANNOTATION] == self.name {
                annotations[NAMESPACE_ANNOTATION] = OWN_NAMESPACE.into();
            }
        }
        Live { uid, body }
    }

    /// Creates, changes or deletes an object, so that its body is this one.
    pub(super) fn put(&mut self, context: &Context, slot: Slot, body: Option<&Value>) {
        let api = context.t.api();
        let placed = |body: &Value| serde_json::from_str(&body.to_string().replace(OWN_NAMESPACE, &self.name)).unwrap();
        match (self.snapshot.objects.get(&slot), body) {
            (Some(live), Some(body)) => {
                drop(api.patch(&self.path(context, slot), &placed(&merge_patch(&live.body, body))))
            }
            (Some(_), None) => api.delete(&self.path(context, slot)),
            (None, Some(body)) => {
                let mut object: Value = placed(body);
                let blank = slot.body(&BTreeMap::new());
                ["apiVersion", "kind"].into_iter().for_each(|field| object[field] = blank[field].clone());
                api.create(&api.collection(slot.kind(), &self.name), &object);
            }
            (None, None) => {}
        }
        match self.get(context, slot).map(|body| self.live(body)) {
            Some(live) => self.snapshot.objects.insert(slot, live),
            None => self.snapshot.objects.remove(&slot),
        };
    }

    fn path(&self, context: &Context, slot: Slot) -> String {
        format!("{}/{}", context.t.api().collection(slot.kind(), &self.name), slot.name())
    }
}

/// Marks an object as the release's, as one does to hand it to Helm.
pub(super) fn handed_over(mut body: Value) -> Value {
    body["metadata"]["labels"]["app.kubernetes.io/managed-by"] = "Helm".into();
    body["metadata"]["annotations"] =
        json!({"meta.helm.sh/release-name": RELEASE, NAMESPACE_ANNOTATION: OWN_NAMESPACE});
    body
}

/// Sets one of the keys of [`Slot::body`] in a live object.
pub(super) fn set_key(body: &mut Value, slot: Slot, key: &str, text: &str) {
    match slot {
        Slot::Settings => body["data"][key] = text.into(),
        Slot::Login | Slot::Token => body["data"][key] = BASE64_STANDARD.encode(text).into(),
        Slot::Widget => body["spec"][key] = text.into(),
        Slot::Claim => body["metadata"]["labels"][key] = text.into(),
        Slot::Template => {
            let env = &mut body["template"]["spec"]["containers"][0]["env"];
            let others = env.as_array().into_iter().flatten().filter(|variable| variable["name"] != key).cloned();
            *env = others.chain([json!({"name": key, "value": text})]).collect();
        }
    }
}

/// The leaves of a live object or of a chart's. A named item of a list goes by its name, and `stringData` is `data`.
pub(super) fn fields(body: &Value) -> Fields {
    fn walk(value: &Value, path: &str, found: &mut Fields) {
        match value {
            Value::Object(map) => map.iter().for_each(|(key, value)| walk(value, &format!("{path}.{key}"), found)),
            Value::Array(items) if items.iter().all(|item| item["name"].is_string()) => {
                items.iter().for_each(|item| walk(item, &format!("{path}[{}]", item["name"].as_str().unwrap()), found));
            }
            leaf => match path.strip_prefix(".stringData.") {
                Some(key) => {
                    drop(found.insert(format!(".data.{key}"), BASE64_STANDARD.encode(leaf.as_str().unwrap()).into()))
                }
                None => drop(found.insert(path.to_owned(), leaf.clone())),
            },
        }
    }
    let mut found = Fields::new();
    walk(body, "", &mut found);
    found
}

fn retain(map: &mut Value, keep: impl Fn(&str) -> bool) {
    map.as_object_mut().expect("a map").retain(|key, _| keep(key));
}

fn merge_patch(from: &Value, to: &Value) -> Value {
    let none = Map::new();
    let from = from.as_object().unwrap_or(&none);
    let to = match to {
        Value::Object(to) => to,
        // A map is emptied key by key, which spares the keys that `Live::body` leaves out.
        Value::Null if !from.is_empty() => &none,
        other => return other.clone(),
    };
    let side = |map: &Map<String, Value>, key: &str| map.get(key).cloned().unwrap_or_default();
    from.keys().chain(to.keys()).map(|key| (key.clone(), merge_patch(&side(from, key), &side(to, key)))).collect()
}
