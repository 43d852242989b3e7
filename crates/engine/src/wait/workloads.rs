//! When a controller has enough ready pods, by Helm 3's rules.

use serde_json::Value;

use super::readiness::{count, unseen};
use super::verdict::Verdict;
use crate::json::{items, text};

/// Only ready pods of the current template count. Without `replica_sets`, each old pod is assumed to be ready.
pub(super) fn deployment(live: &Value, replica_sets: Option<&[Value]>) -> Verdict {
    if live["spec"]["paused"] == true {
        return Verdict::Met;
    }
    let status = &live["status"];
    let ready = match replica_sets {
        Some(sets) => current_replica_set(live, sets).map_or(0, |set| count(&set["status"]["readyReplicas"])),
        None => count(&status["readyReplicas"]) - (count(&status["replicas"]) - count(&status["updatedReplicas"])),
    };
    unobserved(live).unwrap_or_else(|| enough(ready.max(0), needed_by_deployment(live), "ready"))
}

/// Whether a Deployment that its own status does not prove ready might be so. Only its ReplicaSets can tell.
pub(super) fn is_in_doubt(live: &Value) -> bool {
    let at_most = count(&live["status"]["readyReplicas"]).min(count(&live["status"]["updatedReplicas"]));
    deployment(live, None) != Verdict::Met && unobserved(live).is_none() && at_most >= needed_by_deployment(live)
}

pub(super) fn daemon_set(live: &Value) -> Verdict {
    let (strategy, status) = (&live["spec"]["updateStrategy"], &live["status"]);
    let desired = count(&status["desiredNumberScheduled"]);
    let updated = count(&status["updatedNumberScheduled"]);
    unobserved(live).unwrap_or_else(|| {
        if strategy["type"] != "RollingUpdate" {
            Verdict::Met
        } else if updated != desired {
            Verdict::Pending(format!("{updated} of {desired} pods are up to date"))
        } else {
            let spared = share(&strategy["rollingUpdate"]["maxUnavailable"], desired, f64::ceil);
            enough(count(&status["numberReady"]), needed(desired, spared), "ready")
        }
    })
}

pub(super) fn stateful_set(live: &Value) -> Verdict {
    let (strategy, status) = (&live["spec"]["updateStrategy"], &live["status"]);
    let partition = count(&strategy["rollingUpdate"]["partition"]);
    let (replicas, ready, updated) =
        (replicas(live), count(&status["readyReplicas"]), count(&status["updatedReplicas"]));
    unobserved(live).unwrap_or_else(|| {
        if strategy["type"] != "RollingUpdate" {
            Verdict::Met
        } else if ready != replicas {
            Verdict::Pending(format!("{ready} of {replicas} pods are ready"))
        } else if updated < replicas - partition {
            enough(updated, replicas - partition, "up to date")
        } else {
            // With a partition some pods stay on the old revision for good.
            Verdict::met_if(
                partition > 0 || status["currentRevision"] == status["updateRevision"],
                "is still rolling out",
            )
        }
    })
}

/// Also a ReplicationController. Its status says what Helm learns by listing its pods.
pub(super) fn replica_set(live: &Value) -> Verdict {
    unobserved(live).unwrap_or_else(|| enough(count(&live["status"]["readyReplicas"]), replicas(live), "ready"))
}

/// A status that describes an earlier spec proves nothing.
fn unobserved(live: &Value) -> Option<Verdict> {
    let stale = count(&live["status"]["observedGeneration"]) != count(&live["metadata"]["generation"]);
    stale.then(unseen)
}

fn enough(have: i64, need: i64, state: &str) -> Verdict {
    Verdict::met_if(have >= need, format!("{have} of {need} pods are {state}"))
}

fn replicas(live: &Value) -> i64 {
    live["spec"]["replicas"].as_i64().unwrap_or(1)
}

fn needed_by_deployment(live: &Value) -> i64 {
    let (strategy, replicas) = (&live["spec"]["strategy"], replicas(live));
    if strategy["type"] != "RollingUpdate" {
        return replicas;
    }
    let surge = share(&strategy["rollingUpdate"]["maxSurge"], replicas, f64::ceil);
    let spared = share(&strategy["rollingUpdate"]["maxUnavailable"], replicas, f64::floor);
    // When both round to zero no rollout could start, so Kubernetes spares one pod.
    needed(replicas, if surge == 0 && spared == 0 { 1 } else { spared })
}

/// Helm lets `maxUnavailable` spare every pod, and then passes a workload that cannot start.
fn needed(pods: i64, spared: i64) -> i64 {
    (pods - spared).max(pods.min(1))
}

/// A count, or a percentage of `total`.
fn share(amount: &Value, total: i64, round: fn(f64) -> f64) -> i64 {
    match text(amount).strip_suffix('%').and_then(|percent| percent.parse::<f64>().ok()) {
        Some(percent) => round(percent * total as f64 / 100.0) as i64,
        None => count(amount),
    }
}

/// The oldest ReplicaSet of this Deployment that has its template, which is the one that the controller scales up.
fn current_replica_set<'a>(deployment: &Value, sets: &'a [Value]) -> Option<&'a Value> {
    let (uid, template) = (&deployment["metadata"]["uid"], template_of(deployment));
    sets.iter()
        .filter(|set| items(&set["metadata"]["ownerReferences"]).any(|owner| owner["uid"] == *uid))
        .filter(|set| template_of(set) == template)
        .min_by_key(|set| text(&set["metadata"]["creationTimestamp"]))
}

fn template_of(workload: &Value) -> Value {
    let mut template = workload["spec"]["template"].clone();
    if let Some(labels) = template.pointer_mut("/metadata/labels").and_then(Value::as_object_mut) {
        labels.remove("pod-template-hash");
    }
    template
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn workload(spec: Value, mut status: Value) -> Value {
        status["observedGeneration"] = 2.into();
        json!({"metadata": {"generation": 2, "uid": "u"}, "spec": spec, "status": status})
    }

    fn rolling(replicas: i64, surge: &str, [all, updated, ready]: [i64; 3]) -> Value {
        let strategy = json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": "25%"}});
        let spec =
            json!({"replicas": replicas, "strategy": strategy, "template": {"metadata": {"labels": {"v": "new"}}}});
        workload(spec, json!({"replicas": all, "updatedReplicas": updated, "readyReplicas": ready}))
    }

    fn set(owner: &str, version: &str, ready: i64) -> Value {
        json!({
            "metadata": {"ownerReferences": [{"uid": owner}]},
            "spec": {"template": {"metadata": {"labels": {"v": version, "pod-template-hash": version}}}},
            "status": {"readyReplicas": ready},
        })
    }

    #[test]
    fn a_deployment_may_miss_its_unavailable_pods() {
        assert_eq!(deployment(&rolling(4, "25%", [4, 4, 3]), None), Verdict::Met);
        assert_eq!(deployment(&rolling(3, "25%", [3, 3, 2]), None).reason(), "2 of 3 pods are ready");
        assert_eq!(deployment(&rolling(3, "0%", [3, 3, 2]), None), Verdict::Met);
        assert_eq!(deployment(&rolling(0, "25%", [0, 0, 0]), None), Verdict::Met);
        assert_eq!(deployment(&json!({"metadata": {"generation": 1}, "spec": {"paused": true}}), None), Verdict::Met);
    }

    #[test]
    fn one_pod_must_be_ready_however_many_may_be_unavailable() {
        assert_eq!(deployment(&rolling(1, "0%", [1, 1, 0]), None).reason(), "0 of 1 pods are ready");
        let strategy = json!({"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": 1}}});
        let status = json!({"desiredNumberScheduled": 1, "updatedNumberScheduled": 1});
        assert_eq!(daemon_set(&workload(strategy, status)).reason(), "0 of 1 pods are ready");
    }

    #[test]
    fn old_pods_do_not_make_a_deployment_ready() {
        let live = rolling(1, "25%", [2, 1, 1]);
        assert!(is_in_doubt(&live));
        let stuck = [set("u", "old", 1), set("u", "new", 0), set("other", "new", 1)];
        assert_eq!(deployment(&live, Some(&stuck)).reason(), "0 of 1 pods are ready");
        assert_eq!(deployment(&live, Some(&[set("u", "old", 0), set("u", "new", 1)])), Verdict::Met);
        assert!(!is_in_doubt(&rolling(1, "25%", [1, 1, 0])));
    }

    #[test]
    fn a_stale_status_is_not_ready() {
        let mut live = rolling(1, "25%", [1, 1, 1]);
        live["metadata"]["generation"] = 3.into();
        for verdict in [deployment(&live, None), daemon_set(&live), stateful_set(&live), replica_set(&live)] {
            assert_eq!(verdict.reason(), "its controller has not seen the change yet");
        }
    }

    #[test]
    fn daemon_sets() {
        let judge = |kind, updated, ready| {
            let spec = json!({"updateStrategy": {"type": kind, "rollingUpdate": {"maxUnavailable": "10%"}}});
            let status = json!({"desiredNumberScheduled": 3, "updatedNumberScheduled": updated, "numberReady": ready});
            daemon_set(&workload(spec, status)) == Verdict::Met
        };
        assert!(judge("RollingUpdate", 3, 2) && judge("OnDelete", 0, 0));
        assert!(!judge("RollingUpdate", 3, 1) && !judge("RollingUpdate", 2, 3));
    }

    #[test]
    fn stateful_sets() {
        let judge = |kind, partition, updated, ready, current| {
            let spec =
                json!({"replicas": 3, "updateStrategy": {"type": kind, "rollingUpdate": {"partition": partition}}});
            let status = json!({"updatedReplicas": updated, "readyReplicas": ready, "currentRevision": current, "updateRevision": "b"});
            stateful_set(&workload(spec, status)) == Verdict::Met
        };
        assert!(judge("RollingUpdate", 0, 3, 3, "b") && judge("RollingUpdate", 2, 1, 3, "a"));
        assert!(judge("OnDelete", 0, 0, 0, "a"));
        assert!(!judge("RollingUpdate", 0, 3, 3, "a") && !judge("RollingUpdate", 0, 3, 2, "b"));
        assert!(!judge("RollingUpdate", 1, 1, 3, "a"));
    }
}
