//! A simulated provisioner. A claim of the storage class `instant` gets a volume of its own; any other stays pending.

use http::Method;
use serde_json::{Value, json};

use super::Api;
use super::api::JSON;

const VOLUMES: &str = "/api/v1/persistentvolumes";

pub(super) async fn run(api: &Api) {
    api.watch("/api/v1/persistentvolumeclaims", |event| async move {
        let claim = &event["object"];
        if claim["spec"]["storageClassName"] != "instant" {
            return Ok(());
        }
        let name = format!("pvc-{}", claim["metadata"]["uid"].as_str().unwrap_or_default());
        let request = match event["type"].as_str() {
            Some("ADDED") => api.request(Method::POST, VOLUMES).body(volume(&name, claim).to_string()),
            Some("DELETED") => api.request(Method::DELETE, &format!("{VOLUMES}/{name}")),
            _ => return Ok(()),
        };
        // A new watch repeats the claims that exist, so a conflict is no error.
        request.header("content-type", JSON).send().await.map(drop)
    })
    .await;
}

fn volume(name: &str, claim: &Value) -> Value {
    let (metadata, spec) = (&claim["metadata"], &claim["spec"]);
    json!({
        "metadata": {"name": name},
        "spec": {
            "storageClassName": spec["storageClassName"],
            "accessModes": spec["accessModes"],
            "capacity": spec["resources"]["requests"],
            "claimRef": {"namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"]},
            "csi": {"driver": "volumes.example.test", "volumeHandle": name},
        },
    })
}
