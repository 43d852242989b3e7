//! Objects as JSON, for the `manifest` and `resources` attributes. The keys are those of hashicorp/helm.

use std::collections::BTreeMap;

use chart::values::{CLOAKED, Path, Redactor};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Map, Value};

use crate::changes::{UNKNOWN, copy_unknown};
use crate::json::text;
use crate::kube::{Cluster, Error};
use crate::manifest::{Object, ObjectId};

const READS_AT_ONCE: usize = 16;
/// What the server and controllers change in any object's `metadata` by themselves.
const VOLATILE_METADATA: [&str; 5] = ["creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"];
/// The last one also repeats the whole object, a Secret's data included.
const VOLATILE_ANNOTATIONS: [&str; 3] = [
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "kubectl.kubernetes.io/last-applied-configuration",
];

/// One JSON object with keys such as `deployment.apps/apps/v1/web`, led by the namespace where the chart sets one.
pub(super) fn manifest_json(objects: &[Object], redactor: &Redactor) -> String {
    let entry = |object: &Object| {
        let key = format!("{}/{}/{}", group_kind(&object.id), object.id.api_version, object.id.name);
        let key = match text(&object.body["metadata"]["namespace"]) {
            "" => key,
            namespace => format!("{namespace}/{key}"),
        };
        (redactor.redact(&key), safe_body(&object.id, &object.body, redactor))
    };
    chart::json::to_string(&Value::Object(objects.iter().map(entry).collect()))
}

/// The `real` manifest, with the text still marked that the `planned` one could not know. Without the marks, each
/// refresh after an apply would change the attribute.
pub(super) fn with_unknown_of(real: String, planned: &str) -> String {
    if !planned.contains(UNKNOWN) {
        return real;
    }
    let [Ok(mut marked), Ok(planned)] = [&real, planned].map(serde_json::from_str::<Value>) else { return real };
    copy_unknown(&mut marked, &planned);
    chart::json::to_string(&marked)
}

/// Each live object's JSON, by keys such as `deployment.apps/v1/default/web`. A cluster-wide object has an empty
/// namespace, and one that is missing has no entry.
pub(super) async fn resources_json(
    cluster: &Cluster,
    objects: &[Object],
    redactor: &Redactor,
) -> Result<BTreeMap<String, String>, Error> {
    let entry = async |id: &ObjectId| {
        let Some(live) = cluster.get(id).await? else { return Ok::<_, Error>(None) };
        let version = id.api_version.rsplit('/').next().unwrap_or_default();
        let key = format!("{}/{version}/{}/{}", group_kind(id), text(&live["metadata"]["namespace"]), id.name);
        Ok(Some((redactor.redact(&key), chart::json::to_string(&safe_body(id, &stable(live), redactor)))))
    };
    let reads: Vec<_> = objects.iter().map(|object| entry(&object.id)).collect();
    let entries: Vec<_> = stream::iter(reads).buffered(READS_AT_ONCE).try_collect().await?;
    Ok(entries.into_iter().flatten().collect())
}

/// Without what changes while nobody edits it.
fn stable(mut live: Value) -> Value {
    crate::json::as_map(&mut live).remove("status");
    for (pointer, keys) in [("/metadata", &VOLATILE_METADATA[..]), ("/metadata/annotations", &VOLATILE_ANNOTATIONS)] {
        if let Some(Value::Object(entries)) = live.pointer_mut(pointer) {
            entries.retain(|key, _| !keys.contains(&key.as_str()));
        }
    }
    live
}

fn group_kind(id: &ObjectId) -> String {
    format!("{}.{}", id.kind, id.group()).trim_end_matches('.').to_lowercase()
}

/// A Secret's values are hidden whole. A hash, which hashicorp/helm shows, would let a weak one be guessed.
fn safe_body(id: &ObjectId, body: &Value, redactor: &Redactor) -> Value {
    let mut body = redacted(body, &Path::default(), redactor);
    if id.is_secret() {
        for field in ["data", "stringData"] {
            match body.get_mut(field) {
                Some(Value::Object(entries)) => entries.values_mut().for_each(|value| *value = CLOAKED.into()),
                Some(Value::Null) | None => {}
                Some(malformed) => *malformed = CLOAKED.into(),
            }
        }
    }
    body
}

/// Works on each scalar, because JSON's escapes would hide a secret from a search of the whole text.
fn redacted(value: &Value, path: &Path, redactor: &Redactor) -> Value {
    match value {
        Value::Object(map) => {
            let entry = |(key, child): (&String, &Value)| {
                // A variable's value is judged by the variable's name.
                let name = value["name"].as_str().filter(|_| key == "value").unwrap_or(key);
                (redactor.redact(key), redacted(child, &path.child(name), redactor))
            };
            map.iter().map(entry).collect::<Map<_, _>>().into()
        }
        Value::Array(items) => items.iter().map(|item| redacted(item, path, redactor)).collect(),
        Value::String(text) if text != UNKNOWN => redactor.redact_at(path, text).into(),
        Value::Number(number) if redactor.redact(&number.to_string()) != number.to_string() => CLOAKED.into(),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use chart::values::{Cloak, Secrets};
    use serde_json::json;

    use super::*;
    use crate::manifest::{objects, yaml};

    #[test]
    fn keys_are_those_of_hashicorp_helm_and_secrets_are_hidden() {
        let manifest = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n\
                        spec: {args: ['say a\"b', 4711, 1], env: [{name: DB_PASSWORD, value: winter}]}\n---\n\
                        apiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: other}\ndata: {a: eA==}\nstringData: {b: z}";
        let mut redactor = Redactor::new(&json!({}), &Secrets::default(), Cloak::Credentials);
        ["a\"b", "4711"].into_iter().for_each(|secret| redactor.add(secret));
        let found: Value = serde_json::from_str(&manifest_json(&objects(manifest), &redactor)).unwrap();
        let spec =
            json!({"args": [format!("say {CLOAKED}"), CLOAKED, 1], "env": [{"name": "DB_PASSWORD", "value": CLOAKED}]});
        assert_eq!(found["deployment.apps/apps/v1/web"]["spec"], spec);
        let secret = &found["other/secret/v1/db"];
        assert_eq!([&secret["data"], &secret["stringData"]], [&json!({"a": CLOAKED}), &json!({"b": CLOAKED})]);
    }

    #[test]
    fn a_live_object_loses_what_changes_by_itself() {
        let live = "{status: {a: 1}, metadata: {name: a, uid: b, annotations: {deployment.kubernetes.io/revision: '2', c: d}}}";
        assert_eq!(stable(yaml(live)), yaml("metadata: {name: a, annotations: {c: d}}"));
    }
}
