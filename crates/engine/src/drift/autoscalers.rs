//! Whether an autoscaler owns a workload's `replicas`.

use serde_json::Value;

use crate::kube::{Cluster, Query};
use crate::manifest::{Object, ObjectId};

const KIND: &str = "HorizontalPodAutoscaler";

/// Looks among the release's own `objects` first, which a user who may not list autoscalers has too.
pub(super) async fn scale(cluster: &Cluster, objects: &[Object], workload: &ObjectId) -> bool {
    let beside = |object: &&Object| object.id.kind == KIND && object.id.namespace == workload.namespace;
    if objects.iter().filter(beside).any(|autoscaler| targets(&autoscaler.body, workload)) {
        return true;
    }
    let live = cluster.list(&Query::new("autoscaling/v1", KIND, &workload.namespace)).await;
    live.unwrap_or_default().iter().any(|autoscaler| targets(autoscaler, workload))
}

fn targets(autoscaler: &Value, workload: &ObjectId) -> bool {
    let target = &autoscaler["spec"]["scaleTargetRef"];
    target["kind"] == workload.kind.as_str() && target["name"] == workload.name.as_str()
}
