//! `wait`, `wait_for_jobs` and hooks: when a wait ends, and what a failed one says.

use serde_json::json;
use testbed::{Fault, Proxy};

use crate::workload::{RELEASE, configure, held_pod, workspace};

#[test]
fn an_apply_ends_when_the_new_pods_are_ready_and_logs_what_it_waits_for() {
    let mut t = workspace("", "");
    t.apply();
    assert_eq!(t.object("Deployment", "web")["status"]["readyReplicas"], 1);

    // The old pod stays ready throughout, and must not count.
    configure(&t, "image: manual", "");
    let proxy = Proxy::start(&t);
    let mut apply = t.set_env("TF_LOG_PROVIDER", "INFO").set_env("TF_LOG_PATH", "log").spawn_apply();
    apply.until("the new pod", || held_pod(&t));
    apply.until("a line in the log", || t.read("log").contains("Deployment/web: 0 of 1 pods are ready").then_some(()));
    assert_eq!(t.history("web"), ["deployed", "pending-upgrade"]);
    t.start_pods();
    apply.wait().succeeds();

    assert_eq!(t.history("web"), ["superseded", "deployed"]);
    let lists = proxy.calls().iter().filter(|call| call.path.ends_with("/deployments") && !call.is_watch()).count();
    assert!(lists <= 3, "a wait watches, but this one listed {lists} times");
}

#[test]
fn a_wait_that_times_out_names_the_objects_the_pods_reasons_and_the_warnings() {
    let t = workspace("image: broken, claim: data", "wait = false");
    t.apply();
    let pod = testbed::eventually("a failing pod", || {
        t.list("Pod", "").into_iter().find(|pod| pod["status"]["containerStatuses"].is_array())
    });
    let about = json!({"kind": "Pod", "namespace": t.namespace(), "name": pod["metadata"]["name"], "uid": pod["metadata"]["uid"]});
    let event = json!({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": "pull"}, "involvedObject": about,
        "type": "Warning", "reason": "Failed", "message": "manifest unknown",
    });
    t.create(&event.to_string());

    configure(&t, "image: broken, claim: data, greeting: hi", "timeout = 8");
    t.apply_fails()
        .says("Deployment/web: 0 of 1 pods are ready")
        .says("container web: ImagePullBackOff")
        .says("Failed: manifest unknown")
        .says("PersistentVolumeClaim/data: is not bound");
    assert_eq!(t.history("web"), ["deployed", "failed"]);
}

#[test]
fn jobs_count_only_with_wait_for_jobs() {
    let t = workspace("jobImage: broken", "");
    t.apply();
    configure(&t, "jobImage: broken, greeting: hi", "wait_for_jobs = true");
    t.apply_fails().says("Job/seed: failed: BackoffLimitExceeded").says("exit code 1").never_says("timed out");
}

#[test]
fn a_failed_hook_shows_its_log() {
    let t = workspace("hookImage: broken", "");
    // The simulated node runs no container, so the proxy stands in for its log.
    let proxy = Proxy::start(&t);
    proxy.fail(Fault::Reply(200, "connecting\nrelation \"users\" exists\n".into()), |call| call.path.ends_with("/log"));
    t.apply_fails().says("Job/migrate: failed").says("container main: connecting relation \"users\" exists");
    assert!(t.get("Deployment", "web").is_none());
}

#[test]
fn a_user_who_may_not_list_workloads_can_wait() {
    let t = workspace("hookImage: fine", "");
    t.limit_rights(json!([
        {"apiGroups": [""], "resources": ["secrets"], "verbs": ["*"]},
        {"apiGroups": ["", "apps", "batch"], "resources": ["*"], "verbs": ["get", "create", "patch", "delete"]},
    ]));
    t.apply();
    assert_eq!(t.object("Deployment", "web")["status"]["readyReplicas"], 1);
    t.destroy();
}

#[test]
fn a_destroy_waits_for_finalizers_and_names_them() {
    let t = workspace("", "");
    t.apply();
    t.patch("ConfigMap", "web", json!({"metadata": {"finalizers": ["example.test/hold"]}}));
    configure(&t, "", "timeout = 6\nobject_drift = \"off\"");
    t.apply();
    t.terraform(&["destroy", "-auto-approve"])
        .fails()
        .says("ConfigMap/web: is held by the finalizers example.test/hold");
    assert!(t.try_state(RELEASE).is_some());

    t.patch("ConfigMap", "web", json!({"metadata": {"finalizers": null}}));
    t.destroy();
    assert!(t.history("web").is_empty());
}
