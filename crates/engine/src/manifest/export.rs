//! A manifest as JSON, for the `manifest` and `resources` attributes. The keys are those of hashicorp/helm.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{Object, ObjectId};
use crate::json::text;
use crate::kube::{Cluster, Error};

/// What stands for each value of a Secret. A hash, which hashicorp/helm shows, would let a weak one be guessed.
const HIDDEN: &str = "(sensitive value)";

/// Removes secrets from a text.
type Redact<'a> = &'a (dyn Fn(&str) -> String + Sync);

/// One JSON object with keys such as `deployment.apps/apps/v1/web`, led by the namespace where the chart sets one.
pub(crate) fn manifest_json(objects: &[Object], redact: Redact<'_>) -> String {
    let entry = |object: &Object| {
        let key = format!("{}/{}/{}", group_kind(&object.id), object.id.api_version, object.id.name);
        let key = match text(&object.body["metadata"]["namespace"]) {
            "" => key,
            namespace => format!("{namespace}/{key}"),
        };
        (redact(&key), safe_body(object, redact))
    };
    chart::json::to_string(&Value::Object(objects.iter().map(entry).collect()))
}

/// Each object's JSON, by keys such as `deployment.apps/v1/default/web`. A cluster-wide object has an empty namespace.
pub(crate) async fn resources_json(
    cluster: &Cluster,
    objects: &[Object],
    redact: Redact<'_>,
) -> Result<BTreeMap<String, String>, Error> {
    let mut resources = BTreeMap::new();
    for object in objects {
        let id = &object.id;
        let namespace = if is_namespaced(cluster, id, objects).await? { id.namespace.as_str() } else { "" };
        let mut body = safe_body(object, redact);
        if let Some(metadata) = body["metadata"].as_object_mut().filter(|_| !namespace.is_empty()) {
            metadata.insert("namespace".into(), redact(namespace).into());
        }
        let version = id.api_version.rsplit('/').next().unwrap_or_default();
        let key = format!("{}/{version}/{namespace}/{}", group_kind(id), id.name);
        resources.insert(redact(&key), chart::json::to_string(&body));
    }
    Ok(resources)
}

/// The manifest's own definitions come first, so that the answer is the same before and after they are installed.
async fn is_namespaced(cluster: &Cluster, id: &ObjectId, objects: &[Object]) -> Result<bool, Error> {
    let definitions = objects.iter().filter(|object| object.id.kind == "CustomResourceDefinition");
    let defines = |spec: &&Value| spec["group"] == id.group() && spec["names"]["kind"] == id.kind.as_str();
    match definitions.map(|definition| &definition.body["spec"]).find(defines) {
        Some(spec) => Ok(spec["scope"] == "Namespaced"),
        None => cluster.is_namespaced(&id.api_version, &id.kind).await,
    }
}

fn group_kind(id: &ObjectId) -> String {
    format!("{}.{}", id.kind, id.group()).trim_end_matches('.').to_lowercase()
}

fn safe_body(object: &Object, redact: Redact<'_>) -> Value {
    let mut body = redacted(&object.body, redact);
    if object.id.is_secret() {
        for field in ["data", "stringData"] {
            match body.get_mut(field) {
                Some(Value::Object(entries)) => entries.values_mut().for_each(|value| *value = HIDDEN.into()),
                Some(Value::Null) | None => {}
                Some(malformed) => *malformed = HIDDEN.into(),
            }
        }
    }
    body
}

/// Works on each scalar, because JSON's escapes would hide a secret from a search of the whole text.
fn redacted(value: &Value, redact: Redact<'_>) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().map(|(key, value)| (redact(key), redacted(value, redact))).collect::<Map<_, _>>().into()
        }
        Value::Array(items) => items.iter().map(|item| redacted(item, redact)).collect(),
        Value::String(text) => redact(text).into(),
        Value::Number(number) if redact(&number.to_string()) != number.to_string() => HIDDEN.into(),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::manifest::objects;

    #[test]
    fn keys_are_those_of_hashicorp_helm_and_secrets_are_hidden() {
        let manifest = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {args: ['-p=a\"b', 4711, 1]}\n---\n\
                        apiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: other}\ndata: {a: eA==}\nstringData: {b: z}";
        let redact = |text: &str| text.replace("a\"b", "*").replace("4711", "*");
        let found: Value = serde_json::from_str(&manifest_json(&objects(manifest), &redact)).unwrap();
        assert_eq!(found["deployment.apps/apps/v1/web"]["spec"]["args"], json!(["-p=*", HIDDEN, 1]));
        let secret = &found["other/secret/v1/db"];
        assert_eq!([&secret["data"], &secret["stringData"]], [&json!({"a": HIDDEN}), &json!({"b": HIDDEN})]);
    }
}
