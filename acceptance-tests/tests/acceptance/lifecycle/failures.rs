//! What a revision that fails leaves behind, with and without `atomic` and `cleanup_on_fail`.

use serde_json::json;
use testbed::{Fault, Proxy};

use crate::verbatim::{config_map, config_maps, deployment, hook, object, refused, release, task, workspace};

#[test]
fn a_failed_upgrade_is_left_cleaned_or_rolled_back_and_the_next_apply_converges() {
    let t = workspace();
    let configure = |value: &str, fails: bool| {
        let releases = [("atomic", "atomic = true"), ("clean", "cleanup_on_fail = true"), ("plain", "")].map(
            |(name, arguments)| {
                let mut objects = vec![config_map(name, &format!("{value}: x"))];
                objects.push(hook(config_map(&format!("{name}-rolled-back"), ""), "post-rollback"));
                if fails {
                    objects.extend([config_map(&format!("{name}-added"), ""), refused()]);
                }
                release(&t, name, &objects, arguments)
            },
        );
        t.configure(&releases.concat());
    };
    configure("first", false);
    t.apply();

    configure("second", true);
    t.apply_fails().says("cannot create Service/refused").says("rolled back to revision 1");
    assert_eq!(config_maps(&t), ["atomic", "atomic-rolled-back", "clean", "plain", "plain-added"]);
    assert_eq!(t.history("atomic"), ["superseded", "failed", "deployed"]);
    assert_eq!(t.object("ConfigMap", "atomic")["data"], json!({"first": "x"}));
    assert_eq!([t.history("clean"), t.history("plain")], [["deployed", "failed"]; 2]);

    // Both what the failed revision added and the field that it set are gone.
    configure("third", false);
    t.apply();
    assert_eq!(config_maps(&t), ["atomic", "atomic-rolled-back", "clean", "plain"]);
    assert_eq!(t.object("ConfigMap", "plain")["data"], json!({"third": "x"}));
    assert_eq!(t.history("plain"), ["superseded", "failed", "deployed"]);
}

#[test]
fn atomic_removes_a_failed_install_and_waits_even_without_wait() {
    let t = workspace();
    let objects = [config_map("web", ""), deployment("web", "broken")];
    t.configure(&release(&t, "web", &objects, "atomic = true\nwait = false\ntimeout = 1"));
    t.apply_fails().says("was uninstalled because `atomic` is set");
    assert!(config_maps(&t).is_empty() && t.history("web").is_empty());
}

#[test]
fn a_resumed_install_replaces_what_the_failed_one_made_and_cannot_be_changed() {
    let t = workspace();
    let configure = |image: &str, more: &[serde_json::Value]| {
        let mut job = object("batch/v1", "Job", "migrate", "spec: {backoffLimit: 0}");
        job["spec"]["template"]["spec"] = task("", image)["spec"].take();
        t.configure(&release(&t, "web", &[&[job], more].concat(), "wait_for_jobs = true"));
    };
    configure("first", &[hook(task("check-1", "broken"), "post-install")]);
    t.apply_fails().says("post-install hook Pod/check-1 failed");

    configure("second", &[]);
    t.apply();
    assert_eq!(t.object("Job", "migrate")["spec"]["template"]["spec"]["containers"][0]["image"], "second");
    assert!(t.get("Pod", "check-1").is_some(), "a hook's object is left to its deletion policy");
    assert_eq!(t.history("web"), ["failed", "deployed"]);
}

#[test]
fn the_overall_timeout_ends_a_longer_wait() {
    let t = workspace();
    t.configure(&release(&t, "web", &[deployment("web", "broken")], "timeout = 3000\ntimeouts = { create = \"3s\" }"));
    t.apply_fails().says("timed out");
}

#[test]
fn timeouts_bound_a_refresh_an_upgrade_and_a_destroy_too() {
    let t = crate::support::installed(
        "",
        "values = [\"a: 1\"]\ntimeouts = { read = \"3s\", update = \"4s\", delete = \"5s\" }",
    );
    let proxy = Proxy::start(&t);
    proxy.fail(Fault::Silence, |_| true);
    t.plan_fails().says("timeouts.read");

    proxy.fail(Fault::Silence, |call| call.is_write() && call.path.contains("/configmaps/"));
    t.edit("main.tf", "a: 1", "a: 2");
    t.terraform(&["apply", "-auto-approve", "-refresh=false"]).fails().says("the 4 seconds that `timeouts` allows");
    t.terraform(&["destroy", "-auto-approve", "-refresh=false"]).fails().says("the 5 seconds that `timeouts` allows");
}
