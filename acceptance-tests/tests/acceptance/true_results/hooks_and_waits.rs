//! Hooks and waits count as done only when they are, and a failure hides no warning.

use serde_json::json;
use testbed::{Fault, Proxy, Treatment};

use crate::verbatim::{annotated, config_map, config_maps, deployment, hook, job, object, release, task, workspace};
use crate::workload::held_pod;

#[test]
fn a_hook_with_a_generated_name_runs_once_though_the_answer_is_lost() {
    for fault in [Fault::Reset, Fault::Status(504)] {
        let t = workspace();
        let mut migration = task("", "fine");
        migration["metadata"] = json!({"generateName": "migrate-"});
        t.configure(&release(&t, "web", &[hook(migration, "pre-install")], ""));
        let (proxy, mut fault) = (Proxy::start(&t), Some(fault));
        proxy.treat(move |call| {
            fault.take_if(|_| call.is_write() && call.path.ends_with("/pods")).map_or(Treatment::Pass, Treatment::After)
        });
        t.apply();
        assert_eq!((proxy.faults(), t.list("Pod", "").len()), (1, 1));
    }
}

#[test]
fn a_hook_that_is_deleted_before_it_ends_fails_the_revision() {
    for (kind, migration) in [("Job", job("migrate", "manual")), ("Pod", task("migrate", "manual"))] {
        let t = workspace();
        t.configure(&release(&t, "web", &[hook(migration, "pre-install"), config_map("web", "")], ""));
        let mut apply = t.spawn_apply();
        apply.until("the hook's pod", || held_pod(&t));
        t.delete(kind, "migrate");
        apply.wait().fails().says(&format!("{kind}/migrate")).never_says("timed out");
        assert_eq!((t.history("web"), config_maps(&t)), (vec!["failed".to_owned()], Vec::new()));
    }
}

#[test]
fn a_job_that_deletes_itself_once_it_has_succeeded_is_a_success() {
    let t = workspace();
    let mut migration = job("migrate", "fine");
    migration["spec"]["ttlSecondsAfterFinished"] = 0.into();
    t.configure(&release(&t, "web", &[hook(migration, "pre-install")], ""));
    t.apply();
    assert_eq!(t.history("web"), ["deployed"]);
}

#[test]
fn a_wait_needs_one_ready_pod_however_many_may_be_unavailable() {
    let t = workspace();
    let releases = [("one", 1, json!(1)), ("all", 2, json!("100%"))].map(|(name, replicas, unavailable)| {
        let mut workload = deployment(name, "broken");
        workload["spec"]["replicas"] = replicas.into();
        workload["spec"]["strategy"] = json!({"rollingUpdate": {"maxUnavailable": unavailable}});
        release(&t, name, &[workload], "timeout = 3")
    });
    t.configure(&releases.concat());
    t.apply_fails().says("Deployment/one").says("Deployment/all");
    assert_eq!([t.history("one"), t.history("all")], [["failed"]; 2]);
}

#[test]
fn a_workload_with_no_replicas_is_ready() {
    let t = workspace();
    let mut workload = deployment("idle", "broken");
    workload["spec"]["replicas"] = 0.into();
    t.configure(&release(&t, "web", &[workload], "timeout = 60"));
    t.apply();
    assert_eq!(t.history("web"), ["deployed"]);
}

#[test]
fn a_post_delete_hook_that_the_server_refuses_does_not_block_the_destroy() {
    let t = workspace();
    let mut farewell = task("farewell", "fine");
    // The uninstall has removed this account by the time that the hook is created.
    farewell["spec"]["serviceAccountName"] = "web".into();
    t.configure(&release(
        &t,
        "web",
        &[object("v1", "ServiceAccount", "web", "{}"), hook(farewell, "post-delete")],
        "timeout = 3",
    ));
    t.apply();
    t.terraform(&["destroy", "-auto-approve"]).says("Pod/farewell");
    assert!(t.history("web").is_empty());
    t.destroy();
}

#[test]
fn warnings_are_shown_when_the_action_fails() {
    let t = workspace();
    let kept = |name| annotated(config_map(name, ""), "helm.sh/resource-policy", "keep");
    let failing = |events| hook(task("check", "broken"), events);
    let misspelt = object("v1", "ConfigMap", "web", "dada: {}");
    t.configure(&release(&t, "web", &[misspelt, failing("post-install")], ""));
    t.apply_fails().says("Warning").says("unknown field \"dada\"");

    t.configure(&release(&t, "web", &[kept("first"), kept("second")], ""));
    t.apply();
    t.configure(&release(&t, "web", &[kept("second"), failing("post-upgrade,post-delete")], ""));
    t.apply_fails().says("ConfigMap/first was kept");
    t.terraform(&["destroy", "-auto-approve"]).says("Pod/check").says("ConfigMap/second was kept");
}
