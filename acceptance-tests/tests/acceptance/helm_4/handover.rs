//! Releases that pass between the provider and Helm 4.

use serde_json::{Value, json};
use testbed::Workspace;

use crate::support::import;
use crate::verbatim::{config_map, deployment, hook, release, values, workspace};

fn objects(turn: usize) -> [Value; 3] {
    [
        config_map("web", &format!("turn{turn}: x")),
        deployment("web", &format!("app:{turn}")),
        hook(config_map("hook", &format!("turn{turn}: x")), "pre-install,pre-upgrade"),
    ]
}

/// Each object's content, and which fields Helm's manager holds, and how.
fn snapshot(t: &Workspace) -> Vec<Value> {
    let describe = |(kind, name)| {
        let live = t.object(kind, name);
        let managers = live["metadata"]["managedFields"].as_array().unwrap().iter();
        let managers = managers.filter(|entry| entry["manager"] != "kube-controller-manager");
        let managers: Vec<_> = managers.map(|it| json!([it["manager"], it["operation"], it["fieldsV1"]])).collect();
        json!([live["data"], live["spec"], live["metadata"]["labels"], managers])
    };
    [("ConfigMap", "web"), ("Deployment", "web"), ("ConfigMap", "hook")].map(describe).into()
}

#[test]
fn turns_with_helm_4_leave_the_objects_and_managers_that_it_leaves_alone() {
    let (ours, twin) = (workspace(), workspace());
    let by_helm = |t: &Workspace, turn| {
        values(t, "turn", &objects(turn));
        t.helm4(&["upgrade", "--install", "web", "./chart", "-f", "turn.yaml"]);
    };
    for turn in 1..=4 {
        by_helm(&twin, turn);
        if turn % 2 == 0 {
            by_helm(&ours, turn);
        } else {
            ours.configure(&release(&ours, "web", &objects(turn), "helm_version = \"4\""));
            ours.apply();
        }
        assert_eq!(snapshot(&ours), snapshot(&twin), "turn {turn}");
        assert_eq!(ours.records("web")[turn - 1]["manifest"], twin.records("web")[turn - 1]["manifest"]);
    }
}

#[test]
fn an_imported_release_stays_on_helm_4() {
    let t = workspace();
    t.write(
        "chart/templates/helm.yaml",
        config_map("helm", "is: '{{ trunc 6 .Capabilities.HelmVersion.Version }}'").to_string(),
    );
    let imported = release(&t, "web", &objects(1), "") + &import("helm_release.web", &format!("{}/web", t.namespace()));
    t.helm4(&["install", "web", "./chart", "-f", "web.yaml"]);
    t.configure(&imported);
    t.apply();
    assert_eq!(t.history("web"), ["deployed"]);

    t.configure(&release(&t, "web", &objects(2), ""));
    t.apply();
    assert_eq!(t.object("ConfigMap", "helm")["data"]["is"], "v4.2.0");
    assert_eq!(t.records("web")[1]["apply_method"], "ssa");
}
