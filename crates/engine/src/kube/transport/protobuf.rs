//! Release records in Kubernetes' protobuf encoding, in which a Secret's data is a quarter smaller than in JSON's base64.

use std::collections::BTreeMap;

use base64::prelude::*;
use prost::Message;
use serde::Deserialize;
use serde_json::Value;

pub(super) const CONTENT_TYPE: &str = "application/vnd.kubernetes.protobuf";
const MAGIC: &[u8] = b"k8s\0";

/// A smaller record saves too little, and JSON is what a proxy or an audit can read.
const LEAST_DATA: usize = 64 << 10;

const RECORD_TYPE: &str = "helm.sh/release.v1";
const FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "data", "type"];
/// The last two are not sent: the server keeps its own.
const METADATA_FIELDS: [&str; 8] =
    ["name", "namespace", "uid", "resourceVersion", "labels", "annotations", "creationTimestamp", "managedFields"];

/// The envelope of every object.
#[derive(Message)]
struct Unknown {
    #[prost(message, required, tag = "1")]
    type_meta: TypeMeta,
    #[prost(message, required, tag = "2")]
    raw: Secret,
}

#[derive(Message)]
struct TypeMeta {
    #[prost(string, tag = "1")]
    api_version: String,
    #[prost(string, tag = "2")]
    kind: String,
}

#[derive(Message)]
struct Secret {
    #[prost(message, required, tag = "1")]
    metadata: ObjectMeta,
    #[prost(btree_map = "string, bytes", tag = "2")]
    data: BTreeMap<String, Vec<u8>>,
    #[prost(string, tag = "3")]
    r#type: String,
}

#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ObjectMeta {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "3")]
    namespace: String,
    #[prost(string, tag = "5")]
    uid: String,
    #[prost(string, tag = "6")]
    resource_version: String,
    #[prost(btree_map = "string, string", tag = "11")]
    labels: BTreeMap<String, String>,
    #[prost(btree_map = "string, string", tag = "12")]
    annotations: BTreeMap<String, String>,
}

/// The body for a large record. `None` for any other object, and for one with a field that would be lost.
pub(super) fn large_record(object: &Value) -> Option<Vec<u8>> {
    let has_only = |value: &Value, names: &[&str]| {
        value.as_object().is_some_and(|fields| fields.keys().all(|key| names.contains(&key.as_str())))
    };
    let entries = object["data"].as_object()?;
    let size: usize = entries.values().filter_map(Value::as_str).map(str::len).sum();
    let is_whole = has_only(object, &FIELDS) && has_only(&object["metadata"], &METADATA_FIELDS);
    if object["kind"] != "Secret" || object["type"] != RECORD_TYPE || size < LEAST_DATA || !is_whole {
        return None;
    }
    let decode = |(key, value): (&String, &Value)| Some((key.clone(), BASE64_STANDARD.decode(value.as_str()?).ok()?));
    let raw = Secret {
        metadata: ObjectMeta::deserialize(&object["metadata"]).ok()?,
        data: entries.iter().map(decode).collect::<Option<_>>()?,
        r#type: RECORD_TYPE.into(),
    };
    let type_meta = TypeMeta { api_version: "v1".into(), kind: "Secret".into() };
    Some([MAGIC, &Unknown { type_meta, raw }.encode_to_vec()].concat())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_large_record_that_loses_nothing_is_encoded() {
        let secret = |size: usize, metadata: Value| {
            let data = json!({"release": BASE64_STANDARD.encode(vec![7; size])});
            json!({"apiVersion": "v1", "kind": "Secret", "type": RECORD_TYPE, "metadata": metadata, "data": data})
        };
        let body = large_record(&secret(LEAST_DATA, json!({"name": "a", "managedFields": []}))).unwrap();
        assert!(body.starts_with(b"k8s\0\n\x0c\n\x02v1\x12\x06Secret") && body.len() < LEAST_DATA + 100);
        assert_eq!(large_record(&secret(100, json!({"name": "a"}))), None);
        assert_eq!(large_record(&secret(LEAST_DATA, json!({"name": "a", "finalizers": ["b"]}))), None);
    }
}
