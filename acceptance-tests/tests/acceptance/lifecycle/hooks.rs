//! Hooks: when they run, in which order, and what becomes of their objects.

use serde_json::{Value, json};
use testbed::Proxy;

use crate::verbatim::{annotated, config_map, config_maps, hook, release, task, workspace};

fn with_policy(object: Value, policy: &str) -> Value {
    annotated(object, "helm.sh/hook-delete-policy", policy)
}

/// The ConfigMaps that were created since the last call, in order.
fn created(proxy: &Proxy) -> Vec<String> {
    let posts = proxy.calls().into_iter().filter(|call| call.is_write() && call.path.ends_with("/configmaps"));
    proxy.heal();
    posts
        .map(|call| serde_json::from_str::<Value>(&call.body).unwrap()["metadata"]["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn hooks_run_at_their_events_by_weight_and_name_unless_they_are_disabled() {
    let t = workspace();
    let proxy = Proxy::start(&t);
    let weighed = |name, weight| annotated(hook(config_map(name, ""), "pre-install"), "helm.sh/hook-weight", weight);
    let configure = |object| {
        let objects = [
            weighed("a-heavy", "10"),
            weighed("c-light", "-1"),
            weighed("b-light", "-1"),
            config_map(object, ""),
            hook(config_map("after", ""), "post-install,post-upgrade"),
            with_policy(hook(config_map("before", ""), "pre-upgrade,pre-delete"), "hook-succeeded"),
            hook(config_map("last", ""), "post-delete"),
            hook(config_map("test", ""), "test"),
        ];
        let never = hook(config_map("never", ""), "pre-install,post-upgrade,pre-delete");
        let quiet = release(&t, "quiet", &[annotated(never, "round", object)], "disable_webhooks = true");
        t.configure(&(release(&t, "web", &objects, "") + &quiet));
    };
    configure("first");
    t.apply();
    assert_eq!(created(&proxy), ["b-light", "c-light", "a-heavy", "first", "after"]);
    let record = &t.records("web")[0];
    let phase =
        |name| &record["hooks"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["last_run"]["phase"];
    assert_eq!([phase("after"), phase("test")], ["Succeeded", ""]);

    configure("second");
    t.apply();
    assert_eq!(created(&proxy), ["before", "second", "after"]);

    t.destroy();
    assert_eq!(created(&proxy), ["before", "last"]);
    assert_eq!(config_maps(&t), ["a-heavy", "after", "b-light", "c-light", "last"]);
}

#[test]
fn a_hook_that_cannot_be_created_leaves_the_earlier_ones_as_helm_does() {
    let t = workspace();
    let configure = |key: &str| {
        let mut objects =
            ["a", "b"].map(|name| with_policy(hook(config_map(name, ""), "pre-install"), "hook-succeeded"));
        objects[1]["data"] = json!({key: ""});
        t.configure(&release(&t, "web", &objects, ""));
    };
    configure("no key");
    t.apply_fails().says("pre-install hook ConfigMap/b failed");
    assert_eq!(config_maps(&t), ["a"]);
    configure("key");
    t.apply();
    assert!(config_maps(&t).is_empty());
}

#[test]
fn a_failed_hook_stops_the_revision_and_never_blocks_the_next() {
    let t = workspace();
    let configure = |image| {
        let helper = with_policy(hook(config_map("a-helper", ""), "pre-install"), "hook-succeeded");
        let stays = with_policy(hook(task("stays", image), "pre-install"), "hook-succeeded");
        let goes = with_policy(hook(task("goes", image), "pre-install"), "hook-failed");
        t.configure(
            &(release(&t, "web", &[helper, stays, config_map("web", "")], "") + &release(&t, "tidy", &[goes], "")),
        );
    };
    configure("broken");
    t.apply_fails().says("pre-install hook Pod/stays failed").says("pre-install hook Pod/goes failed");
    assert!(config_maps(&t).is_empty() && t.get("Pod", "stays").is_some() && t.get("Pod", "goes").is_none());

    configure("fixed");
    t.apply();
    assert_eq!(config_maps(&t), ["web"]);
    assert!(t.get("Pod", "stays").is_none() && t.get("Pod", "goes").is_some());
}

#[test]
fn a_failed_pre_delete_hook_keeps_the_release_and_a_failed_post_delete_hook_does_not() {
    let t = workspace();
    let of = |name: &str| {
        release(&t, name, &[config_map(name, ""), hook(task(name, "broken"), &format!("{name}-delete"))], "")
    };
    t.configure(&(of("pre") + &of("post")));
    t.apply();
    t.terraform(&["destroy", "-auto-approve"]).fails().says("hook Pod/pre failed").says("hook Pod/post failed");
    assert_eq!(config_maps(&t), ["pre"]);
    assert_eq!((t.history("pre"), t.history("post").len()), (vec!["deployed".to_owned()], 0));
}
