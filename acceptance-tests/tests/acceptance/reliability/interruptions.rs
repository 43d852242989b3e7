//! Applies that are interrupted, killed, or run at the same time.

use testbed::{Fault, Proxy, Running, Workspace, tools};

use super::is_record;
use crate::workload::{RELEASE, configure, held_pod, workspace};

/// Starts an apply, and returns once it waits for a pod that does not start by itself.
fn stalled_apply(t: &Workspace) -> Running {
    let mut apply = t.spawn_apply();
    apply.until("its pod", || held_pod(t));
    apply
}

/// A second runner with the same state.
fn rival(t: &Workspace, values: &str, arguments: &str) -> Workspace {
    let mut rival = workspace(values, arguments);
    rival.set_env("HELM_NAMESPACE", t.namespace()).write("terraform.tfstate", t.read("terraform.tfstate"));
    rival
}

#[test]
fn one_ctrl_c_stops_a_wait_and_leaves_a_true_record() {
    let t = workspace("image: manual", "timeout = 3000");
    let apply = stalled_apply(&t);
    apply.interrupt();
    apply.wait().fails();
    assert_eq!(t.history("web"), ["failed"]);

    configure(&t, "", "");
    t.apply();
    assert_eq!(t.history("web").last().unwrap(), "deployed");
}

#[test]
fn the_apply_after_a_kill_takes_over_and_removes_what_the_dead_one_added() {
    let t = workspace("", "");
    t.apply();
    configure(&t, "image: manual, extra: litter", "");
    let apply = stalled_apply(&t);
    apply.kill_provider();
    apply.wait();
    assert_eq!(t.history("web"), ["deployed", "pending-upgrade"]);
    t.object("ConfigMap", "litter");

    configure(&t, "", "");
    t.apply();
    assert_eq!(t.history("web"), ["superseded", "failed", "deployed"]);
    assert!(t.get("ConfigMap", "litter").is_none());
    t.plan_is_empty();
}

#[test]
fn the_values_of_a_killed_upgrade_are_not_blamed_on_hashicorp_helm() {
    let t = workspace("", "");
    let without_values = "resource \"helm_release\" \"web\" {\nname = \"web\"\nchart = \"./chart\"\n}\n";
    t.configure(without_values);
    t.apply();
    configure(&t, "image: manual", "");
    let apply = stalled_apply(&t);
    apply.kill_provider();
    apply.wait();
    t.configure(without_values);
    t.plan().never_says("than hashicorp/helm gave it");
}

#[test]
fn a_live_owner_is_waited_for_and_never_taken_over() {
    let t = workspace("", "wait = false");
    t.apply();
    // Longer than the 15 seconds after which a record that stands still is taken over.
    let rival = rival(&t, "greeting: rival", "wait = false\ntimeout = 20");
    configure(&t, "image: manual", "");
    let owner = stalled_apply(&t);
    rival.apply_fails().says("another");
    assert_eq!(t.history("web"), ["deployed", "pending-upgrade"]);
    t.start_pods();
    owner.wait().succeeds();
}

#[test]
fn an_owner_that_was_cut_off_does_not_finish_over_its_successor() {
    let t = workspace("", "wait = false");
    t.apply();
    let rival = rival(&t, "greeting: rival", "wait = false");
    configure(&t, "image: manual", "");
    let proxy = Proxy::start(&t);
    let owner = stalled_apply(&t);
    proxy.fail(Fault::Status(503), is_record);
    rival.apply();
    proxy.heal();
    t.start_pods();
    owner.wait().fails();
    assert_eq!(t.history("web"), ["superseded", "failed", "deployed"]);
    assert_eq!(t.object("ConfigMap", "web")["data"]["greeting"], "rival");
}

#[test]
fn applies_that_race_write_a_revision_each() {
    let t = workspace("", "wait = false");
    t.apply();
    let rivals = ["a", "b", "c"].map(|greeting| rival(&t, &format!("greeting: {greeting}"), "wait = false"));
    let runs = rivals.each_ref().map(Workspace::spawn_apply).map(Running::wait);

    let records = t.records("web");
    let winners: Vec<_> = rivals.iter().zip(&runs).filter(|(_, run)| run.code == Some(0)).collect();
    assert!(!winners.is_empty(), "{runs:?}");
    for (rival, _) in winners {
        let metadata = &rival.state(RELEASE)["metadata"];
        let record = records.iter().find(|record| record["version"] == metadata["revision"]).unwrap();
        assert_eq!(metadata["values"], record["config"].to_string());
    }
    assert_eq!(t.history("web").iter().filter(|status| *status == "deployed").count(), 1);
    assert_eq!(t.object("ConfigMap", "web")["data"]["greeting"], records.last().unwrap()["config"]["greeting"]);
}

#[test]
fn a_create_whose_release_is_uninstalled_just_before_its_record_starts_over() {
    let t = workspace("", "wait = false");
    t.apply();
    let mut newcomer = workspace("greeting: new", "wait = false\nupgrade_install = true");
    newcomer.set_env("HELM_NAMESPACE", t.namespace());
    let proxy = Proxy::start(&newcomer);
    // The provider repeats the write for as long as this answer comes.
    proxy.fail(Fault::Status(429), |call| call.is_write() && is_record(call));
    let mut apply = newcomer.spawn_apply();
    apply.until("its record", || (proxy.faults() > 0).then_some(()));
    t.destroy();
    proxy.heal();
    apply.wait().succeeds();
    assert_eq!(t.history("web"), ["deployed"]);
    assert_eq!(t.object("ConfigMap", "web")["data"]["greeting"], "new");
}

#[test]
fn a_pending_record_of_the_helm_cli_is_live_until_stale_after() {
    let t = workspace("", "wait = false");
    t.apply();
    let mut helm =
        t.spawn_program(&tools::find("helm"), &["upgrade", "web", "./chart", "--wait", "--set=image=manual"]);
    helm.until("its pod", || held_pod(&t));
    drop(helm);

    configure(&t, "", "wait = false\ntimeout = 2");
    t.apply_fails().says("stale_after");
    configure(&t, "", "wait = false\nstale_after = 1");
    t.apply();
    assert_eq!(t.history("web"), ["superseded", "failed", "deployed"]);
}
