//! A plan that is applied after someone else has changed the release.

use testbed::{Call, Proxy, Workspace};

use crate::applications::suite;
use crate::support::{installed, web};

/// Saves a plan, lets the Helm CLI act, and expects the apply to stop before any write.
#[track_caller]
fn assert_is_stale_after(t: &Workspace, helm: &[&str]) {
    let proxy = Proxy::start(t);
    let plan = t.plan();
    t.helm(helm);
    plan.try_apply().fails().says("plan again").never_says("bug in the provider");
    assert!(!proxy.calls().iter().any(Call::is_write), "{helm:?}: {:#?}", proxy.calls());
    t.apply();
    t.plan_is_empty();
}

#[test]
fn a_planned_upgrade_fails_after_an_upgrade_a_rollback_or_an_uninstall() {
    let t = installed("", "");
    let commands: [&[&str]; 3] =
        [&["upgrade", "web", "./app", "--set=size=0"], &["rollback", "web", "1"], &["uninstall", "web"]];
    for (size, helm) in commands.into_iter().enumerate() {
        t.configure(&web(&format!("values = [\"size: {size}1\"]")));
        assert_is_stale_after(&t, helm);
    }
}

#[test]
fn so_does_a_plan_that_makes_no_revision() {
    let t = installed("", "");
    let commands: [&[&str]; 2] = [&["upgrade", "web", "./app", "--set=size=0"], &["uninstall", "web"]];
    for (timeout, helm) in commands.into_iter().enumerate() {
        t.configure(&web(&format!("timeout = 10{timeout}")));
        assert_is_stale_after(&t, helm);
    }
}

#[test]
fn a_release_that_was_installed_anew_is_another_though_its_revision_is_the_same() {
    let t = installed("", "");
    t.configure(&web("timeout = 100"));
    let plan = t.plan();
    t.helm(&["uninstall", "web"]);
    t.helm(&["install", "web", "./app", "--set=size=0"]);
    plan.try_apply().fails().says("plan again");
}

#[test]
fn an_application_writes_to_no_release_when_a_later_one_has_changed() {
    let t = suite::installed("");
    suite::configure(&t, "inputs = { login = \"ada\" }");
    assert_is_stale_after(&t, &["upgrade", "web", "./part", "--set=size=0"]);
}
