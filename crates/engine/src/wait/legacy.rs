//! When an object is ready and when a hook has finished, by Helm 3's rules.

use serde_json::Value;

use super::readiness::{Readiness, condition, count};
use super::verdict::Verdict;
use super::workloads;
use crate::json::{items, text};
use crate::manifest::ObjectId;

/// Helm 3 knows some built-in kinds. All others, custom resources included, are ready once they exist.
pub(super) struct Legacy {
    pub(super) wait_for_jobs: bool,
}

impl Readiness for Legacy {
    fn applies_to(&self, id: &ObjectId) -> bool {
        match (id.group(), id.kind.as_str()) {
            ("", "Pod" | "Service" | "PersistentVolumeClaim" | "ReplicationController")
            | ("apps" | "extensions", "Deployment" | "DaemonSet" | "StatefulSet" | "ReplicaSet")
            | ("apiextensions.k8s.io", "CustomResourceDefinition") => true,
            ("batch", "Job") => self.wait_for_jobs,
            _ => false,
        }
    }

    fn judge(&self, id: &ObjectId, live: &Value) -> Verdict {
        ready(&id.kind, live)
    }

    fn needs_replica_sets(&self, id: &ObjectId, live: &Value) -> bool {
        id.kind == "Deployment" && workloads::is_in_doubt(live)
    }

    fn reads_conditions(&self) -> bool {
        false
    }
}

fn ready(kind: &str, live: &Value) -> Verdict {
    match kind {
        "Pod" => Verdict::met_if(condition(live, "Ready", "True").is_some(), "is not ready"),
        "Service" => service(live),
        "PersistentVolumeClaim" => Verdict::met_if(live["status"]["phase"] == "Bound", "is not bound to a volume"),
        "Job" => job(live),
        "CustomResourceDefinition" => definition(live),
        "Deployment" => workloads::deployment(live, None),
        "DaemonSet" => workloads::daemon_set(live),
        "StatefulSet" => workloads::stateful_set(live),
        "ReplicaSet" | "ReplicationController" => workloads::replica_set(live),
        _ => Verdict::Met,
    }
}

/// Judges a hook's Job or Pod.
pub(super) fn finished(kind: &str, live: &Value) -> Verdict {
    if kind == "Job" {
        let complete = condition(live, "Complete", "True").is_some();
        return job_failure(live).unwrap_or_else(|| Verdict::met_if(complete, "has not completed"));
    }
    match text(&live["status"]["phase"]) {
        "Failed" => Verdict::Failed("failed".into()),
        phase => Verdict::met_if(phase == "Succeeded", "has not completed"),
    }
}

fn service(live: &Value) -> Verdict {
    let spec = &live["spec"];
    if spec["type"] == "ExternalName" {
        return Verdict::Met;
    }
    if text(&spec["clusterIP"]).is_empty() {
        return Verdict::Pending("has no cluster address".into());
    }
    let mut addresses = items(&spec["externalIPs"]).chain(items(&live["status"]["loadBalancer"]["ingress"]));
    Verdict::met_if(spec["type"] != "LoadBalancer" || addresses.next().is_some(), "has no load balancer address")
}

fn job(live: &Value) -> Verdict {
    let (spec, status) = (&live["spec"], &live["status"]);
    let failures = count(&status["failed"]);
    let exhausted = spec["backoffLimit"].as_i64().is_some_and(|limit| failures > limit);
    let (succeeded, wanted) = (count(&status["succeeded"]), count(&spec["completions"]));
    match job_failure(live) {
        Some(failure) => failure,
        None if exhausted => Verdict::Failed("failed: BackoffLimitExceeded".into()),
        None => Verdict::met_if(succeeded >= wanted, format!("{succeeded} of {wanted} pods have completed")),
    }
}

fn job_failure(live: &Value) -> Option<Verdict> {
    condition(live, "Failed", "True").map(|failed| Verdict::Failed(format!("failed: {}", text(&failed["reason"]))))
}

/// A conflict of names never resolves, so Helm goes on and lets the first custom resource fail.
fn definition(live: &Value) -> Verdict {
    let settled = condition(live, "Established", "True").or_else(|| condition(live, "NamesAccepted", "False"));
    Verdict::met_if(settled.is_some(), "is not established")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_condition(kind: &str, status: &str) -> Value {
        json!({"status": {"conditions": [{"type": kind, "status": status, "reason": "Why"}]}})
    }

    #[test]
    fn simple_kinds() {
        let balancer =
            |spec: Value, ingress: Value| json!({"spec": spec, "status": {"loadBalancer": {"ingress": ingress}}});
        let spec = json!({"type": "LoadBalancer", "clusterIP": "127.96.0.2"});
        let external = json!({"type": "LoadBalancer", "clusterIP": "127.96.0.2", "externalIPs": ["127.0.0.9"]});
        for (kind, live, met) in [
            ("Pod", with_condition("Ready", "True"), true),
            ("Pod", with_condition("Ready", "False"), false),
            ("Service", json!({"spec": {"type": "ExternalName"}}), true),
            ("Service", json!({"spec": {"type": "ClusterIP", "clusterIP": "None"}}), true),
            ("Service", json!({"spec": {"type": "ClusterIP"}}), false),
            ("Service", balancer(spec.clone(), Value::Null), false),
            ("Service", balancer(spec, json!([{"ip": "127.0.0.9"}])), true),
            ("Service", balancer(external, Value::Null), true),
            ("PersistentVolumeClaim", json!({"status": {"phase": "Pending"}}), false),
            ("PersistentVolumeClaim", json!({"status": {"phase": "Bound"}}), true),
            ("CustomResourceDefinition", with_condition("NamesAccepted", "True"), false),
            ("CustomResourceDefinition", with_condition("NamesAccepted", "False"), true),
            ("CustomResourceDefinition", with_condition("Established", "True"), true),
            ("Job", json!({"spec": {"completions": 2}, "status": {"succeeded": 1}}), false),
            (
                "Job",
                json!({"spec": {"completions": 2, "backoffLimit": 1}, "status": {"succeeded": 2, "failed": 1}}),
                true,
            ),
            ("Job", json!({"spec": {"parallelism": 2}}), true),
        ] {
            assert_eq!(ready(kind, &live) == Verdict::Met, met, "{kind} {live}");
        }
    }

    #[test]
    fn failures_end_the_wait() {
        let exhausted = json!({"spec": {"backoffLimit": 0, "completions": 1}, "status": {"failed": 1}});
        assert!(matches!(ready("Job", &exhausted), Verdict::Failed(_)));
        assert_eq!(finished("Job", &with_condition("Failed", "True")), Verdict::Failed("failed: Why".into()));
        assert_eq!(finished("Job", &with_condition("Complete", "True")), Verdict::Met);
        assert!(matches!(finished("Pod", &json!({"status": {"phase": "Failed"}})), Verdict::Failed(_)));
        assert!(matches!(finished("Pod", &json!({"status": {"phase": "Running"}})), Verdict::Pending(_)));
    }

    #[test]
    fn a_custom_kind_with_a_built_in_name_is_not_awaited() {
        let applies_to = |id, wait_for_jobs| Legacy { wait_for_jobs }.applies_to(&id);
        assert!(!applies_to(ObjectId::new("serving.knative.dev/v1", "Service", "n", "web"), true));
        assert!(!applies_to(ObjectId::new("batch/v1", "Job", "n", "web"), false));
        assert!(applies_to(ObjectId::new("batch/v1", "Job", "n", "web"), true));
    }
}
