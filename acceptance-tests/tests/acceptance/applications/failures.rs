//! A failure in the second of three charts.

use testbed::Proxy;

use super::{APPLICATION, Shop, writes};
use crate::workload::held_pod;

const BROKEN: &str = "inputs = { user = \"ada\", image = \"broken\" }";

#[test]
fn a_failed_deploy_keeps_what_succeeded_and_the_next_goes_on() {
    let t = Shop::new();
    t.set(BROKEN);
    t.apply_fails().says("Cannot install api").says("stay in the cluster: db, api");
    assert_eq!((t.try_state(APPLICATION), t.revisions()), (None, [1, 1, 0]));
    t.apply_fails();
    assert_eq!(t.revisions(), [1, 2, 0]);

    t.set("inputs = { user = \"bob\" }");
    t.apply();
    assert_eq!(t.recorded(), ["api 3 deployed", "db 2 deployed", "web 1 deployed"]);
    t.plan_is_empty();
}

#[test]
fn an_atomic_failure_removes_what_the_apply_installed_in_reverse() {
    let t = Shop::new();
    let proxy = Proxy::start(&t);
    t.set(&format!("{BROKEN}\natomic = true"));
    t.apply_fails().never_says("stay in the cluster");
    assert_eq!(writes(&proxy), ["+db", "+api", "-api", "-db"]);
    assert_eq!((t.try_state(APPLICATION), t.revisions()), (None, [0; 3]));

    t.set("atomic = true");
    t.apply();
    t.edit("template.yaml", "name: db", "name: store");
    t.set(&format!("{BROKEN}\natomic = true"));
    t.apply_fails();
    assert_eq!(t.recorded(), ["api 3 deployed", "db 1 deployed", "web 1 deployed"]);
    assert!(t.history("store").is_empty() && t.seen_values("api")["image"] == "");
}

#[test]
fn an_update_that_fails_halfway_records_what_it_did() {
    let t = Shop::new();
    t.apply();
    t.edit("template.yaml", "name: web", "name: site");
    t.set(BROKEN);
    t.apply_fails().says("Cannot upgrade api");
    assert_eq!(t.recorded(), ["api 2 failed", "db 2 deployed", "web 1 deployed"]);

    t.set("inputs = { user = \"ada\" }");
    t.apply();
    assert_eq!(t.recorded(), ["api 3 deployed", "db 2 deployed", "site 1 deployed"]);
    assert!(t.history("web").is_empty());
}

#[test]
fn a_wait_holds_back_the_next_chart_until_ctrl_c_or_the_timeout() {
    let t = Shop::new();
    t.copy("acceptance-tests/charts/workload", "workload");
    t.edit("template.yaml", "chart: team/part\n    version: ^1.0.0", "chart: ./workload");
    // The workload's objects are named `web`.
    t.edit("template.yaml", "name: web", "name: site");
    let revisions = || ["db", "api", "site"].map(|name| t.history(name).len());
    t.set("inputs = { image = \"manual\" }");
    let mut apply = t.spawn_apply();
    apply.until("a pod waits", || held_pod(&t));
    apply.interrupt();
    apply.wait().fails();
    assert_eq!(revisions(), [1, 1, 0]);

    t.edit("main.tf", "inputs =", "timeout = 1\ninputs =");
    t.apply_fails().says("timed out after 1s");
    t.edit("main.tf", "timeout = 1", "wait = false");
    t.apply();
    assert_eq!(revisions(), [1, 3, 1]);
}
