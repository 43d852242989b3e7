//! Objects that the release made in another way are not foreign to it.

use serde_json::json;

use crate::verbatim::{config_map, hook, object, release, task, workspace};

#[test]
fn a_chart_may_hold_the_namespace_that_create_namespace_makes() {
    let t = workspace();
    let name = format!("{}-own", t.namespace());
    let namespace = object("v1", "Namespace", &name, "metadata: {labels: {tier: mesh}}");
    let arguments = format!("namespace = {name:?}\ncreate_namespace = true\nwait = false");
    // The second apply finds the namespace and the failed record in it.
    t.configure(&release(&t, "web", &[namespace.clone(), hook(task("check", "broken"), "pre-install")], &arguments));
    t.apply_fails().never_says("take_ownership = true");
    t.configure(&release(&t, "web", &[namespace, config_map("web", "")], &arguments));
    t.apply();
    assert_eq!(t.object("Namespace", &name)["metadata"]["labels"]["tier"], "mesh");
    t.plan_is_empty();
    t.destroy();
}

#[test]
fn a_namespace_that_was_there_before_is_not_the_charts() {
    let t = workspace();
    t.configure(&release(&t, "web", &[object("v1", "Namespace", t.namespace(), "{}")], "create_namespace = true"));
    t.apply_fails().says("take_ownership");
}

#[test]
fn a_hook_may_become_an_ordinary_object() {
    let t = workspace();
    t.configure(&release(&t, "web", &[hook(config_map("web", "step: first"), "pre-install")], ""));
    t.apply();
    let uid = t.uid("ConfigMap", "web");
    t.configure(&release(&t, "web", &[config_map("web", "step: second")], ""));
    t.apply();
    assert_eq!(
        (t.uid("ConfigMap", "web"), t.object("ConfigMap", "web")["data"].take()),
        (uid, json!({"step": "second"}))
    );
    t.destroy();
    assert!(t.get("ConfigMap", "web").is_none());
}

#[test]
fn an_ordinary_object_may_become_a_hook() {
    let t = workspace();
    for object in [config_map("web", "step: first"), hook(config_map("web", "step: second"), "pre-upgrade")] {
        t.configure(&release(&t, "web", &[object], ""));
        t.apply();
    }
    assert_eq!(t.object("ConfigMap", "web")["data"]["step"], "second");
}

#[test]
fn the_hook_of_another_release_is_foreign() {
    let t = workspace();
    let first = release(&t, "first", &[hook(config_map("shared", ""), "pre-install")], "");
    t.configure(&first);
    t.apply();
    t.configure(&(first + &release(&t, "second", &[config_map("shared", "")], "")));
    t.apply_fails().says("ConfigMap/shared").says("take_ownership");
}
