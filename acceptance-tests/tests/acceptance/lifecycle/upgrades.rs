//! What an upgrade and an uninstall add, keep and remove.

use serde_json::json;
use testbed::{Proxy, eventually};

use crate::verbatim::{annotated, config_map, config_maps, deployment, release, workspace};

#[test]
fn dropped_objects_go_unless_they_are_kept_and_unchanged_ones_are_not_written() {
    let t = workspace();
    let proxy = Proxy::start(&t);
    let kept = |name| annotated(config_map(name, ""), "helm.sh/resource-policy", "keep");
    let steady = [config_map("steady", "a: b"), deployment("steady", "web"), kept("kept-to-the-end")];
    let dropped = [config_map("dropped", ""), kept("kept"), config_map("kept-by-hand", "")];
    t.configure(&release(&t, "web", &[steady.clone(), dropped].concat(), ""));
    t.apply();

    t.patch("ConfigMap", "kept-by-hand", json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}));
    t.configure(&release(&t, "web", &[&steady[..], &[config_map("added", "")]].concat(), ""));
    proxy.heal();
    t.apply().says("ConfigMap/kept was kept");
    assert_eq!(config_maps(&t), ["added", "kept", "kept-by-hand", "kept-to-the-end", "steady"]);
    assert!(!proxy.calls().iter().any(|call| call.is_write() && call.path.ends_with("/steady")));

    t.destroy().says("ConfigMap/kept-to-the-end was kept");
    assert_eq!(config_maps(&t), ["kept", "kept-by-hand", "kept-to-the-end"]);
    assert!(t.get("Deployment", "steady").is_none() && t.history("web").is_empty());
}

#[test]
fn force_update_with_server_side_apply_fails_the_plan() {
    let t = workspace();
    t.configure(&release(&t, "web", &[config_map("web", "")], "force_update = true\nserver_side_apply = true"));
    t.terraform(&["plan"]).fails().says("replaces objects whole");
}

#[test]
fn force_update_recreate_pods_max_history_and_description_each_change_an_upgrade() {
    let t = workspace();
    let apply = |round: u32| {
        let of = |name, arguments| {
            release(&t, name, &[config_map(name, &format!("round: r{round}")), deployment(name, "web")], arguments)
        };
        let tuned = "force_update = true\nrecreate_pods = true\nmax_history = 2\ndescription = \"by the test\"";
        t.configure(&(of("plain", "") + &of("tuned", tuned)));
        t.apply();
    };
    let pod = |name| {
        let running = |pod: &serde_json::Value| pod["metadata"]["deletionTimestamp"].is_null();
        eventually("a pod", || t.list("Pod", &format!("app={name}")).into_iter().find(running))["metadata"]["uid"]
            .clone()
    };
    apply(1);
    let pods = ["plain", "tuned"].map(pod);
    for name in ["plain", "tuned"] {
        t.patch("ConfigMap", name, json!({"data": {"foreign": "x"}}));
    }
    apply(2);
    apply(3);

    assert_eq!(t.object("ConfigMap", "plain")["data"], json!({"round": "r3", "foreign": "x"}));
    assert_eq!(t.object("ConfigMap", "tuned")["data"], json!({"round": "r3"}));
    assert!(pod("plain") == pods[0] && pod("tuned") != pods[1]);
    let lines =
        |name| t.records(name).iter().map(|it| json!([it["version"], it["info"]["description"]])).collect::<Vec<_>>();
    assert_eq!(
        json!(lines("plain")),
        json!([[1, "Install complete"], [2, "Upgrade complete"], [3, "Upgrade complete"]])
    );
    assert_eq!(json!(lines("tuned")), json!([[2, "by the test"], [3, "by the test"]]));
}

#[test]
fn an_unknown_field_is_a_warning_unless_validation_is_off() {
    let t = workspace();
    let odd = |name: &str| {
        let mut object = config_map(name, "");
        object[format!("{name}Typo")] = 1.into();
        [object]
    };
    let unchecked = release(&t, "unchecked", &odd("unchecked"), "disable_openapi_validation = true");
    t.configure(&(release(&t, "checked", &odd("checked"), "") + &unchecked));
    t.apply()
        .says(r#"ConfigMap/checked: unknown field "checkedTypo""#)
        .never_says("ConfigMap/unchecked: unknown field");
    assert_eq!(config_maps(&t), ["checked", "unchecked"]);
}
