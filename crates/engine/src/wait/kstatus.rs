//! When an object is ready by kstatus, which Helm 4 follows for every kind.

use serde_json::Value;

use super::readiness::{Readiness, condition, conditions, count, unseen};
use super::verdict::Verdict;
use crate::json::{items, text};
use crate::manifest::ObjectId;

pub(super) struct Kstatus {
    pub(super) wait_for_jobs: bool,
}

impl Readiness for Kstatus {
    /// Kinds without a status are always ready, so they are not watched.
    fn applies_to(&self, id: &ObjectId) -> bool {
        !matches!(
            (id.group(), id.kind.as_str()),
            ("", "ConfigMap" | "Secret" | "ServiceAccount" | "LimitRange" | "Service")
                | ("batch", "CronJob")
                | ("networking.k8s.io", "NetworkPolicy" | "IngressClass")
                | ("rbac.authorization.k8s.io" | "scheduling.k8s.io" | "storage.k8s.io", _)
        ) && !id.is_webhook_configuration()
    }

    fn judge(&self, id: &ObjectId, live: &Value) -> Verdict {
        let kind = (id.group(), id.kind.as_str());
        let observed = &live["status"]["observedGeneration"];
        if kind == ("apps", "Deployment") && live["spec"]["paused"] == true {
            Verdict::Met
        } else if live["metadata"]["deletionTimestamp"].is_string() {
            Verdict::Pending("is being deleted".into())
        } else if observed.is_i64() && *observed != live["metadata"]["generation"] {
            unseen()
        } else if condition(live, "Reconciling", "True").is_some() {
            Verdict::Pending("is reconciling".into())
        } else if condition(live, "Stalled", "True").is_some() {
            Verdict::Stalled("is stalled".into())
        } else {
            match kind {
                ("apps", "Deployment") => deployment(live),
                ("apps", "StatefulSet") => stateful_set(live),
                ("apps", "ReplicaSet") => replica_set(live),
                ("apps", "DaemonSet") => daemon_set(live),
                ("batch", "Job") => job(live, self.wait_for_jobs),
                ("", "Pod") => pod(live),
                ("", "PersistentVolumeClaim") => {
                    Verdict::met_if(live["status"]["phase"] == "Bound", "is not bound to a volume")
                }
                ("apiextensions.k8s.io", "CustomResourceDefinition") => definition(live),
                _ => {
                    let is_denied = |status| condition(live, "Ready", status).is_some();
                    Verdict::met_if(!is_denied("False") && !is_denied("Unknown"), "is not ready")
                }
            }
        }
    }
}

/// The first counter of the status that is below `wanted`. Each comes with its word for the message.
fn shortfall(live: &Value, wanted: i64, counters: &[(&str, &str)]) -> Option<Verdict> {
    let counted = counters.iter().map(|(field, state)| (count(&live["status"][field]), state));
    let mut short = counted.filter(|(have, _)| *have < wanted);
    short.next().map(|(have, state)| Verdict::Pending(format!("{have} of {wanted} pods are {state}")))
}

/// As [`shortfall`] of `spec.replicas`, and no pod beyond that number may be left.
fn unsettled(live: &Value, counters: &[(&str, &str)]) -> Option<Verdict> {
    let surplus = count(&live["status"]["replicas"]) - replicas(live);
    shortfall(live, replicas(live), counters)
        .or_else(|| (surplus > 0).then(|| Verdict::Pending(format!("{surplus} old pods are still there"))))
}

fn replicas(live: &Value) -> i64 {
    live["spec"]["replicas"].as_i64().unwrap_or(1)
}

const READY: (&str, &str) = ("readyReplicas", "ready");
const AVAILABLE: (&str, &str) = ("availableReplicas", "available");
const UPDATED: (&str, &str) = ("updatedReplicas", "up to date");

fn deployment(live: &Value) -> Verdict {
    let progress = conditions(live).find(|condition| condition["type"] == "Progressing");
    let reason = progress.map_or("", |progress| text(&progress["reason"]));
    if reason == "ProgressDeadlineExceeded" {
        return Verdict::Stalled("has passed its progress deadline".into());
    }
    // Without a deadline the controller does not report progress.
    let has_deadline = live["spec"]["progressDeadlineSeconds"].as_i64().is_some_and(|limit| limit < i32::MAX.into());
    let has_progressed = !has_deadline || reason == "NewReplicaSetAvailable";
    unsettled(live, &[READY, UPDATED, AVAILABLE]).unwrap_or_else(|| {
        Verdict::met_if(has_progressed && condition(live, "Available", "True").is_some(), "is still rolling out")
    })
}

fn stateful_set(live: &Value) -> Verdict {
    let (strategy, status) = (&live["spec"]["updateStrategy"], &live["status"]);
    if strategy["type"] == "OnDelete" {
        return Verdict::Met;
    }
    unsettled(live, &[READY]).unwrap_or_else(|| match strategy["rollingUpdate"]["partition"].as_i64() {
        Some(partition) => shortfall(live, replicas(live) - partition, &[UPDATED]).unwrap_or(Verdict::Met),
        None => Verdict::met_if(
            count(&status["currentReplicas"]) >= replicas(live)
                && status["currentRevision"] == status["updateRevision"],
            "is still rolling out",
        ),
    })
}

fn replica_set(live: &Value) -> Verdict {
    unsettled(live, &[READY, AVAILABLE, ("fullyLabeledReplicas", "labelled")])
        .unwrap_or_else(|| Verdict::met_if(condition(live, "ReplicaFailure", "True").is_none(), "cannot make pods"))
}

fn daemon_set(live: &Value) -> Verdict {
    if live["status"]["observedGeneration"].is_null() {
        return unseen();
    }
    let counters = [
        ("numberReady", "ready"),
        ("updatedNumberScheduled", "up to date"),
        ("numberAvailable", "available"),
        ("currentNumberScheduled", "scheduled"),
    ];
    shortfall(live, count(&live["status"]["desiredNumberScheduled"]), &counters).unwrap_or(Verdict::Met)
}

fn job(live: &Value, must_complete: bool) -> Verdict {
    let has = |kind| condition(live, kind, "True").is_some();
    match condition(live, "Failed", "True") {
        Some(failed) => Verdict::Failed(format!("failed: {}", text(&failed["reason"]))),
        None if must_complete => Verdict::met_if(has("Complete"), "has not completed"),
        None => Verdict::met_if(live["status"]["startTime"].is_string() || has("Suspended"), "has not started"),
    }
}

fn pod(live: &Value) -> Verdict {
    let is_looping = |status: &Value| status["state"]["waiting"]["reason"] == "CrashLoopBackOff";
    match text(&live["status"]["phase"]) {
        "Succeeded" | "Failed" => Verdict::Met,
        "Running" if condition(live, "Ready", "True").is_some() => Verdict::Met,
        "Running" if items(&live["status"]["containerStatuses"]).any(is_looping) => {
            Verdict::Stalled("keeps crashing".into())
        }
        _ => Verdict::Pending("is not ready".into()),
    }
}

fn definition(live: &Value) -> Verdict {
    if condition(live, "NamesAccepted", "False").is_some() {
        return Verdict::Stalled("has a name that another definition uses".into());
    }
    Verdict::met_if(condition(live, "Established", "True").is_some(), "is not established")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::yaml;

    #[test]
    fn each_kind_is_judged_by_its_status() {
        let having = |kind: &str, status: &str| format!("{{conditions: [{{type: {kind}, status: '{status}'}}]}}");
        let rolled_out = "replicas: 1, readyReplicas: 1, updatedReplicas: 1, availableReplicas: 1, \
            conditions: [{type: Available, status: 'True'}, {type: Progressing, reason: NewReplicaSetAvailable}]";
        let deadline = "{progressDeadlineSeconds: 600}";
        let partition = "{replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}}";
        let crashing = "{phase: Running, containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]}";
        let scheduled = "observedGeneration: 2, desiredNumberScheduled: 1, currentNumberScheduled: 1, numberReady: 1";
        for (kind, spec, status, expected) in [
            ("a.test/Widget", "{}", "null", "Met"),
            ("a.test/Widget", "{}", &having("Ready", "True"), "Met"),
            ("a.test/Widget", "{}", &having("Ready", "False"), "Pending"),
            ("a.test/Widget", "{}", &having("Ready", "Unknown"), "Pending"),
            ("a.test/Widget", "{}", &having("Issued", "False"), "Met"),
            ("a.test/Widget", "{}", &having("Reconciling", "True"), "Pending"),
            ("a.test/Widget", "{}", &having("Stalled", "True"), "Stalled"),
            ("a.test/Widget", "{}", "{observedGeneration: 1}", "Pending"),
            ("a.test/Deployment", "{}", "{}", "Met"),
            ("apps/Deployment", deadline, "{}", "Pending"),
            ("apps/Deployment", "{paused: true}", "{observedGeneration: 1}", "Met"),
            ("apps/Deployment", deadline, &format!("{{{rolled_out}}}"), "Met"),
            (
                "apps/Deployment",
                deadline,
                &format!("{{{}}}", rolled_out.replace("replicas: 1", "replicas: 2")),
                "Pending",
            ),
            (
                "apps/Deployment",
                deadline,
                &format!("{{{}}}", rolled_out.replace("NewReplicaSetAvailable", "Updated")),
                "Pending",
            ),
            (
                "apps/Deployment",
                deadline,
                "{conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}",
                "Stalled",
            ),
            ("apps/StatefulSet", "{updateStrategy: {type: OnDelete}}", "{}", "Met"),
            ("apps/StatefulSet", partition, "{replicas: 2, readyReplicas: 2, updatedReplicas: 1}", "Met"),
            ("apps/StatefulSet", partition, "{replicas: 2, readyReplicas: 2}", "Pending"),
            ("apps/StatefulSet", "{}", "{readyReplicas: 1, currentReplicas: 1, updateRevision: b}", "Pending"),
            ("apps/DaemonSet", "{}", "{}", "Pending"),
            ("apps/DaemonSet", "{}", &format!("{{{scheduled}, numberAvailable: 1}}"), "Pending"),
            ("apps/DaemonSet", "{}", &format!("{{{scheduled}, numberAvailable: 1, updatedNumberScheduled: 1}}"), "Met"),
            ("batch/Job", "{}", "{}", "Pending"),
            ("batch/Job", "{}", "{startTime: now}", "Met"),
            ("batch/Job", "{}", &having("Failed", "True"), "Failed"),
            ("/Pod", "{}", "{phase: Failed}", "Met"),
            ("/Pod", "{}", "{phase: Running}", "Pending"),
            ("/Pod", "{}", crashing, "Stalled"),
            ("/PersistentVolumeClaim", "{}", "{phase: Pending}", "Pending"),
        ] {
            let (group, name) = kind.split_once('/').unwrap();
            let id = ObjectId::new(format!("{group}/v1").trim_start_matches('/'), name, "apps", "web");
            let live = yaml(&format!("{{metadata: {{generation: 2}}, spec: {spec}, status: {status}}}"));
            let verdict = Kstatus { wait_for_jobs: false }.judge(&id, &live);
            assert!(format!("{verdict:?}").starts_with(expected), "{kind} {spec} {status}: {verdict:?}");
        }
    }

    #[test]
    fn with_wait_for_jobs_a_job_must_complete() {
        assert!(matches!(job(&yaml("status: {startTime: now}"), true), Verdict::Pending(_)));
        assert_eq!(job(&yaml("status: {conditions: [{type: Complete, status: 'True'}]}"), true), Verdict::Met);
    }
}
