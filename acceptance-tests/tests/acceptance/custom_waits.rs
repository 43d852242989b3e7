//! kstatus, `wait_for` and `run_tests`. The test itself is the controller, and sets conditions late, stale and false.

use serde_json::{Value, json};
use testbed::{Fault, Proxy, Running, Workspace};

use crate::verbatim::{config_map, custom, definition, group, hook, release, task, workspace};

const READY: &str = "wait_for {\nkind = \"Widget\"\ncondition = \"Ready\"\n}";

/// A workspace whose cluster serves Widgets with a status.
fn with_widgets() -> Workspace {
    let t = workspace();
    let mut widgets = definition(&t, "Widget", "size: {type: integer}");
    let version = &mut widgets["spec"]["versions"][0];
    version["subresources"] = json!({"status": {}});
    version["schema"]["openAPIV3Schema"]["properties"]["status"] =
        json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    t.create(&widgets.to_string());
    t.list(&kind(&t), "");
    t
}

fn kind(t: &Workspace) -> String {
    format!("Widget.{}", group(t))
}

fn configure(t: &Workspace, size: u32, arguments: &str) {
    t.configure(&release(t, "web", &[custom(t, "Widget", "web", &format!("size: {size}"))], arguments));
}

fn report(t: &Workspace, status: Value) {
    t.patch(&kind(t), "web/status", json!({"status": status}));
}

fn condition(kind: &str, status: &str, generation: u32) -> Value {
    let condition = json!({"type": kind, "status": status, "reason": "Why", "message": "the issuer is missing"});
    json!({"observedGeneration": generation, "conditions": [condition]})
}

/// Starts an apply, and returns when it has written this generation of the Widget and is watching it.
fn waiting(t: &Workspace, generation: u32) -> (Running, Proxy) {
    let proxy = Proxy::start(t);
    let mut apply = t.spawn_apply();
    apply.until("the Widget", || t.get(&kind(t), "web").filter(|live| live["metadata"]["generation"] == generation));
    apply
        .until("a watch", || proxy.calls().into_iter().find(|call| call.is_watch() && call.path.ends_with("/widgets")));
    (apply, proxy)
}

#[test]
fn wait_for_passes_only_on_a_true_condition_of_the_new_generation() {
    let t = with_widgets();
    configure(&t, 1, &format!("timeout = 3\n{READY}"));
    t.apply_fails().says("Widget/web: has no status yet");
    report(&t, condition("Ready", "False", 1));
    t.apply_fails().says("its condition Ready is not true").says("Ready=False Why: the issuer is missing");

    report(&t, condition("Ready", "True", 1));
    configure(&t, 2, &format!("timeout = 3\n{READY}"));
    t.apply_fails().says("Widget/web: its controller has not seen the change yet");

    configure(&t, 3, READY);
    let (apply, _proxy) = waiting(&t, 3);
    report(&t, condition("Ready", "True", 3));
    apply.wait().succeeds();
}

#[test]
fn wait_for_awaits_a_field_even_without_wait() {
    let t = with_widgets();
    configure(
        &t,
        1,
        "wait = false\nwait_for {\nkind = \"Widget\"\nname = \"w*\"\npath = \"status.phase\"\nvalue = \"Up\"\n}",
    );
    let (apply, _proxy) = waiting(&t, 1);
    report(&t, json!({"phase": "Starting"}));
    assert_eq!(t.history("web"), ["pending-install"]);
    report(&t, json!({"phase": "Up"}));
    apply.wait().succeeds();
    t.plan_is_empty();
}

#[test]
fn a_block_that_cannot_work_fails_the_plan() {
    let t = workspace();
    let configure = |arguments: &str| t.configure(&release(&t, "web", &[config_map("web", "")], arguments));
    configure(READY);
    t.plan_fails().says("wait_for[0] waits for Widget/*").says("ConfigMap/web");
    configure("wait_for {\nkind = \"ConfigMap\"\n}");
    t.plan_fails().says("wait_for[0] needs a condition or a path");
    configure("");
    t.apply();
    configure(READY);
    t.plan_fails().says("wait_for[0] waits for Widget/*");
}

#[test]
fn only_helm_4_waits_for_a_custom_resource_by_itself() {
    let t = with_widgets();
    configure(&t, 1, "");
    t.apply();
    report(&t, condition("Ready", "False", 2));
    configure(&t, 2, "helm_version = \"4\"\ntimeout = 3");
    t.apply_fails().says("timed out").says("Widget/web: is not ready").says("the issuer is missing");

    configure(&t, 3, "helm_version = \"4\"");
    let (apply, _proxy) = waiting(&t, 3);
    report(&t, condition("Stalled", "True", 3));
    apply.wait().fails().says("Widget/web: is stalled").never_says("timed out");
    report(&t, condition("Ready", "True", 3));
    t.apply();
}

fn tested(t: &Workspace, image: &str, arguments: &str) {
    let objects = [config_map("web", &format!("image: {image}")), hook(task("check", image), "test")];
    t.configure(&release(t, "web", &objects, arguments));
}

#[test]
fn tests_run_only_with_run_tests_and_the_plan_says_so() {
    let t = workspace();
    tested(&t, "broken", "");
    t.apply();
    assert!(t.get("Pod", "check").is_none());
    tested(&t, "fine", "run_tests = true");
    let plan = t.plan();
    plan.says("> Pod/check runs as a test hook");
    plan.apply();
    assert_eq!(t.records("web")[1]["hooks"][0]["last_run"]["phase"], "Succeeded");

    tested(&t, "fine", "run_tests = true\ndisable_webhooks = true");
    t.plan_fails().says("Invalid run_tests");
}

#[test]
fn a_failed_test_shows_its_log_and_atomic_rolls_back() {
    let t = workspace();
    tested(&t, "fine", "run_tests = true\natomic = true");
    t.apply();
    let proxy = Proxy::start(&t);
    proxy.fail(Fault::Reply(200, "connection refused\n".into()), |call| call.path.ends_with("/log"));
    tested(&t, "broken", "run_tests = true\natomic = true");
    t.apply_fails().says("the test hook Pod/check failed").says("connection refused").says("rolled back to revision 1");
    assert_eq!(t.history("web"), ["superseded", "failed", "deployed"]);
    assert_eq!(t.object("ConfigMap", "web")["data"]["image"], "fine");
}
