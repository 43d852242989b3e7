//! A simulated node. No container runs: each new pod is reported ready, or finished where it does not restart.
//!
//! A word in an image's name picks another fate. With `broken` the pod fails, or its image cannot be pulled.
//! With `manual` the pod stays pending until the test starts it.

use http::Method;
use serde_json::{Value, json};

use super::Api;
use super::api::MERGE_PATCH;

pub(super) async fn run(api: &Api) {
    api.watch("/api/v1/pods", |event| async move {
        let pod = &event["object"];
        if event["type"] == "ADDED" && pod["status"]["containerStatuses"].is_null() && !has_image(pod, "manual") {
            start(api, pod).await?;
        }
        Ok(())
    })
    .await;
}

/// Reports the pod's fate. A pod that was deleted meanwhile is no error.
pub(crate) async fn start(api: &Api, pod: &Value) -> reqwest::Result<()> {
    let text = |key: &str| pod["metadata"][key].as_str().unwrap_or_default();
    let path = format!("/api/v1/namespaces/{}/pods/{}/status", text("namespace"), text("name"));
    let patch = json!({"status": status(pod)}).to_string();
    let response = api.request(Method::PATCH, &path).header("content-type", MERGE_PATCH).body(patch).send().await?;
    if response.status() != 404 {
        response.error_for_status()?;
    }
    Ok(())
}

fn status(pod: &Value) -> Value {
    let now = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
    let ended =
        |code, reason| json!({"terminated": {"exitCode": code, "reason": reason, "startedAt": now, "finishedAt": now}});
    let runs_once = matches!(pod["spec"]["restartPolicy"].as_str(), Some("Never" | "OnFailure"));
    let (phase, state) = match (runs_once, has_image(pod, "broken")) {
        (true, true) => ("Failed", ended(1, "Error")),
        (true, false) => ("Succeeded", ended(0, "Completed")),
        (false, true) => {
            ("Pending", json!({"waiting": {"reason": "ImagePullBackOff", "message": "Back-off pulling image"}}))
        }
        (false, false) => ("Running", json!({"running": {"startedAt": now}})),
    };
    let ready = phase == "Running";
    let condition =
        |kind| json!({"type": kind, "status": if ready { "True" } else { "False" }, "lastTransitionTime": now});
    let container = |spec: &Value| json!({"name": spec["name"], "image": spec["image"], "imageID": "", "ready": ready, "restartCount": 0, "state": state});
    json!({
        "phase": phase,
        "startTime": now,
        "conditions": [condition("Ready"), condition("ContainersReady")],
        "containerStatuses": containers(pod).map(container).collect::<Vec<_>>(),
    })
}

fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    pod["spec"]["containers"].as_array().into_iter().flatten()
}

fn has_image(pod: &Value, word: &str) -> bool {
    containers(pod).any(|container| container["image"].as_str().is_some_and(|image| image.contains(word)))
}
