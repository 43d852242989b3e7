//! Says why a wait failed: the objects, their pods' reasons, the last warning events and a hook's logs.
//!
//! All of it is an extra. What cannot be read, or not soon, is left out.

use std::time::Duration;

use futures::future::join_all;
use serde_json::Value;

use super::follow::{Report, name};
use super::readiness::{condition, conditions};
use super::verdict::Goal;
use crate::abridged;
use crate::json::{items, text};
use crate::kube::{Cluster, Query};
use crate::manifest::pod_selector;

const OBJECTS_SHOWN: usize = 5;
const PODS_SHOWN: usize = 3;
const CONDITIONS_SHOWN: usize = 10;
const EVENTS_SHOWN: usize = 3;
const LOG_LINES_SHOWN: u32 = 30;
const LINE_WIDTH: usize = 400;
/// How long gathering the details may delay the error.
const TIME_TO_GATHER: Duration = Duration::from_secs(10);

/// One line for the log.
pub(super) fn summary<'a>(pending: impl Iterator<Item = &'a Report<'a>>) -> String {
    // Releases that are applied side by side often have the same names in different namespaces.
    let placed = |report: &Report<'_>| match report.id.namespace.as_str() {
        "" => headline(report),
        namespace => format!("{} (namespace {namespace})", headline(report)),
    };
    abridged(pending.map(placed), OBJECTS_SHOWN).join("; ")
}

/// Completes "timed out waiting for …".
pub(super) async fn delay(cluster: &Cluster, pending: &[Report<'_>], goal: Goal<'_>) -> String {
    let subject = match pending {
        [only] => only.id.to_string(),
        many => format!("{} objects", many.len()),
    };
    let detailed = join_all(pending.iter().take(OBJECTS_SHOWN).map(|report| failure(cluster, report, goal))).await;
    let parts = abridged(detailed.into_iter().chain(pending.iter().skip(OBJECTS_SHOWN).map(headline)), OBJECTS_SHOWN);
    format!("{subject} {}:\n\n{}", goal.infinitive(), parts.join("\n"))
}

/// One object's verdict, with the details below it. Terraform does not wrap indented lines.
pub(super) async fn failure(cluster: &Cluster, report: &Report<'_>, goal: Goal<'_>) -> String {
    let mut lines = Vec::new();
    // On a timeout the lines gathered so far remain.
    let _ = tokio::time::timeout(TIME_TO_GATHER, gather(cluster, report, goal, &mut lines)).await;
    lines.iter().fold(headline(report), |all, line| all + "\n  " + &line.chars().take(LINE_WIDTH).collect::<String>())
}

fn headline(report: &Report<'_>) -> String {
    format!("{}: {}", report.id, report.verdict.reason())
}

async fn gather(cluster: &Cluster, report: &Report<'_>, goal: Goal<'_>, lines: &mut Vec<String>) {
    let (live, namespace) = (&report.live, report.id.namespace.as_str());
    if live.is_null() {
        return;
    }
    if matches!(goal, Goal::Ready(rules) if rules.reads_conditions()) {
        let line = |it: &Value| format!("Condition {}={} {}", text(&it["type"]), text(&it["status"]), cause(it));
        lines.extend(conditions(live).take(CONDITIONS_SHOWN).map(line));
    } else {
        // A quota or an admission policy that refuses the pods shows only here.
        lines.extend(condition(live, "ReplicaFailure", "True").map(cause));
    }
    let pods = if matches!(goal, Goal::Gone) { Vec::new() } else { troubled_pods(cluster, report).await };
    lines.extend(pods.iter().map(|pod| format!("Pod/{}: {}", name(pod), pod_reasons(pod))));

    let warnings = Query::new("v1", "Event", namespace).fields("type=Warning");
    let events = cluster.list(&warnings).await.unwrap_or_default();
    lines.extend(last_warnings(&events, &pods.iter().chain([live]).collect::<Vec<_>>()));

    if let Some(pod) = pods.first().filter(|_| matches!(goal, Goal::Finished { .. }) || report.id.kind == "Job") {
        for container in containers(pod).filter(|status| has_failed_or_runs(status)).map(|status| text(&status["name"]))
        {
            let log = cluster.logs(namespace, name(pod), container, LOG_LINES_SHOWN).await.unwrap_or_default();
            if !log.trim().is_empty() {
                lines.push(format!("Last log lines of Pod/{}, container {container}:", name(pod)));
                lines.extend(log.lines().map(|line| format!("  {line}")));
            }
        }
    }
}

/// The newest of the object's pods that are neither ready nor successfully finished.
async fn troubled_pods(cluster: &Cluster, report: &Report<'_>) -> Vec<Value> {
    let selector = pod_selector(&report.live);
    let mut pods = if report.id.kind == "Pod" {
        vec![report.live.clone()]
    } else if selector.is_empty() || report.id.kind == "PersistentVolumeClaim" {
        Vec::new()
    } else {
        cluster.list(&Query::new("v1", "Pod", &report.id.namespace).labels(selector)).await.unwrap_or_default()
    };
    pods.retain(|pod| condition(pod, "Ready", "True").is_none() && pod["status"]["phase"] != "Succeeded");
    pods.sort_by(|a, b| text(&b["metadata"]["creationTimestamp"]).cmp(text(&a["metadata"]["creationTimestamp"])));
    pods.truncate(PODS_SHOWN);
    pods
}

fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    items(&pod["status"]["initContainerStatuses"]).chain(items(&pod["status"]["containerStatuses"]))
}

fn has_failed_or_runs(status: &Value) -> bool {
    let failed = |state: &Value| state["terminated"]["exitCode"].as_i64().is_some_and(|code| code != 0);
    failed(&status["state"]) || failed(&status["lastState"]) || status["state"]["running"].is_object()
}

fn pod_reasons(pod: &Value) -> String {
    let unscheduled = condition(pod, "PodScheduled", "False").map(cause);
    let evicted = pod["status"]["reason"].is_string().then(|| cause(&pod["status"]));
    let reasons: Vec<_> =
        unscheduled.into_iter().chain(evicted).chain(containers(pod).filter_map(container_reason)).collect();
    if reasons.is_empty() { text(&pod["status"]["phase"]).to_owned() } else { reasons.join("; ") }
}

fn container_reason(status: &Value) -> Option<String> {
    let exit = |state: &Value| {
        let code = state["terminated"]["exitCode"].as_i64().filter(|&code| code != 0)?;
        Some(format!("exit code {code} ({})", text(&state["terminated"]["reason"])))
    };
    let state = &status["state"];
    let now = if state["waiting"].is_object() {
        cause(&state["waiting"])
    } else if state["running"].is_object() && status["ready"] != true {
        "running but not ready".to_owned()
    } else {
        exit(state)?
    };
    let before = exit(&status["lastState"]).map(|exit| format!(", after {exit}")).unwrap_or_default();
    Some(format!("container {}: {now}{before}", text(&status["name"])))
}

/// The latest warnings about these objects, oldest first.
fn last_warnings(events: &[Value], objects: &[&Value]) -> Vec<String> {
    let is_ours = |event: &&Value| {
        let about = &event["involvedObject"];
        objects.iter().any(|live| match text(&about["uid"]) {
            "" => about["kind"] == live["kind"] && about["name"] == name(live),
            uid => live["metadata"]["uid"] == uid,
        })
    };
    let mut events: Vec<_> = events.iter().filter(is_ours).collect();
    events.sort_by_key(|event| {
        event["lastTimestamp"].as_str().unwrap_or_else(|| text(&event["metadata"]["creationTimestamp"]))
    });
    let line = |event: &&Value| {
        let about = &event["involvedObject"];
        format!("Warning on {}/{}: {}", text(&about["kind"]), text(&about["name"]), cause(event))
    };
    events[events.len().saturating_sub(EVENTS_SHOWN)..].iter().map(line).collect()
}

/// `reason: message`, as conditions, container states and events all have them.
fn cause(of: &Value) -> String {
    match text(&of["message"]).trim() {
        "" => text(&of["reason"]).to_owned(),
        message => format!("{}: {}", text(&of["reason"]), message.replace('\n', " ")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pod_is_explained_by_its_containers_or_its_scheduling() {
        let crashing = json!({"status": {
            "initContainerStatuses": [{"name": "setup", "state": {"terminated": {"exitCode": 0}}}],
            "containerStatuses": [{
                "name": "web",
                "state": {"waiting": {"reason": "CrashLoopBackOff"}},
                "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}},
            }],
        }});
        assert_eq!(pod_reasons(&crashing), "container web: CrashLoopBackOff, after exit code 137 (OOMKilled)");
        let condition =
            json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no cpu"});
        assert_eq!(pod_reasons(&json!({"status": {"conditions": [condition]}})), "Unschedulable: no cpu");
        assert_eq!(pod_reasons(&json!({"status": {"phase": "Pending"}})), "Pending");
    }

    #[test]
    fn only_the_latest_warnings_about_our_objects_are_shown() {
        let event = |uid, second| {
            let about = json!({"uid": uid, "kind": "Pod", "name": "web"});
            json!({"involvedObject": about, "lastTimestamp": format!("2025-01-01T00:00:0{second}Z"), "reason": format!("R{second}")})
        };
        let events = [event("ours", 4), event("ours", 1), event("namesake", 5), event("ours", 2), event("ours", 3)];
        let pod = json!({"kind": "Pod", "metadata": {"uid": "ours", "name": "web"}});
        assert_eq!(
            last_warnings(&events, &[&pod]),
            ["R2", "R3", "R4"].map(|reason| format!("Warning on Pod/web: {reason}"))
        );
    }
}
