//! `recreate_pods`: deleting the pods of a release's workloads, so that they start again.

use serde_json::Value;

use crate::json::text;
use crate::kube::Query;
use crate::manifest::{Object, ObjectId, pod_selector};
use crate::release::AttemptError;
use crate::release::run::{Run, together};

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
