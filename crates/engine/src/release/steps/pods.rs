//! The pods of a release's workloads: deleting them for `recreate_pods`, and keeping them when their owner is replaced.

use serde_json::{Value, json};

use crate::json::{items, text};
use crate::kube::{Query, Verb};
use crate::manifest::{Object, ObjectId, pod_selector};
use crate::release::AttemptError;
use crate::release::run::{Run, together};
use crate::wait;

pub(in crate::release) async fn recreate(run: &Run<'_>, objects: Vec<&Object>) -> Result<(), AttemptError> {
    let workloads = objects.into_iter().filter_map(|object| Some((&object.id.namespace, selector(object)?)));
    let queries: Vec<_> = workloads
        .map(|(namespace, labels)| Query::new("v1", "Pod", namespace).labels(labels).metadata_only())
        .collect();
    let listing: Vec<_> = queries.iter().map(|query| run.cluster.list(query)).collect();
    let pods = together(listing).await?;
    let deleting: Vec<_> = pods.iter().flatten().map(|pod| delete(run, &pod["metadata"])).collect();
    together(deleting).await.map(drop)
}

/// Deletes the `live` StatefulSet but not its pods and claims, and labels the pods so that `successor` adopts them.
pub(super) async fn hand_over(run: &Run<'_>, live: &Value, successor: &Object) -> Result<(), AttemptError> {
    let (id, uid) = (&successor.id, &live["metadata"]["uid"]);
    let mut pods = Vec::new();
    if live["spec"]["selector"] != successor.body["spec"]["selector"] {
        pods = run
            .cluster
            .list(&Query::new("v1", "Pod", &id.namespace).labels(pod_selector(live)).metadata_only())
            .await?;
        pods.retain(|pod| items(&pod["metadata"]["ownerReferences"]).any(|owner| owner["uid"] == *uid));
    }
    run.cluster.orphan(id, uid.as_str()).await?;
    wait::deleted(run.cluster, std::slice::from_ref(id), run.timeout()).await?;
    let patch = json!({"metadata": {"labels": successor.body["spec"]["template"]["metadata"]["labels"]}});
    for pod in &pods {
        run.write(Verb::Patch, &ObjectId::new("v1", "Pod", &id.namespace, text(&pod["metadata"]["name"])), &patch)
            .await?;
    }
    Ok(())
}

async fn delete(run: &Run<'_>, metadata: &Value) -> Result<(), AttemptError> {
    let id = ObjectId::new("v1", "Pod", text(&metadata["namespace"]), text(&metadata["name"]));
    Ok(run.cluster.delete(&id, metadata["uid"].as_str()).await.map(drop)?)
}

/// The label selector of a workload's pods. Never an empty one, which would match every pod.
fn selector(object: &Object) -> Option<String> {
    let keeps_pods = matches!(
        (object.id.group(), object.id.kind.as_str()),
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet") | ("", "ReplicationController")
    );
    keeps_pods.then(|| pod_selector(&object.body)).filter(|selector| !selector.is_empty())
}
