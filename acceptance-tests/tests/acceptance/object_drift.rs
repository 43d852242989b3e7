//! Live objects that were deleted or edited: `drift`, `object_drift` and `ignore_fields`.

use serde_json::json;
use testbed::{Proxy, Workspace, eventually};

use crate::workload::{RELEASE, configure, workspace};

const CORRECT: &str = "object_drift = \"correct\"\nwait = false";

fn tamper(t: &Workspace) {
    t.delete("ConfigMap", "web");
    t.patch("Secret", "web", json!({"stringData": {"password": "marker-of-the-editor"}}));
    t.patch("Service", "web", json!({"spec": {"ports": [{"name": "http", "port": 81}]}}));
    let containers = json!([{"name": "injected", "image": "proxy"}, {"name": "web", "image": "edited"}]);
    t.patch("Deployment", "web", json!({"spec": {"replicas": 3, "template": {"spec": {"containers": containers}}}}));
}

#[test]
fn drift_is_a_warning_by_default_and_can_be_turned_off() {
    let t = workspace("", "wait = false");
    t.apply();
    tamper(&t);
    // The second text is the start of both markers in base64.
    t.plan_is_empty()
        .says("Warning")
        .says("ConfigMap/web: deleted")
        .says("Secret/web: data.password")
        .never_says("marker-of")
        .never_says("bWFya2VyLW9m");
    t.apply();
    let drift = t.state(RELEASE)["drift"].to_string();
    assert!(drift.contains("Deployment/web: spec.replicas, spec.template.spec.containers[0].image"), "{drift}");
    assert!(t.get("ConfigMap", "web").is_none());

    configure(&t, "", "wait = false\nobject_drift = \"off\"");
    t.apply();
    t.plan_is_empty().never_says("ConfigMap/web");
}

#[test]
fn a_correction_restores_what_the_chart_sets_and_nothing_else() {
    let t = workspace("", &format!("{CORRECT}\nignore_fields = [\"Deployment/*:spec.replicas\"]"));
    t.apply();
    tamper(&t);
    let plan = t.plan();
    plan.says("ConfigMap/web: deleted").never_says("Deployment/web: spec.replicas");
    plan.apply();

    assert_eq!(t.object("ConfigMap", "web")["data"]["greeting"], "hello");
    assert_eq!(t.object("Secret", "web")["data"]["password"], "bWFya2VyLW9mLXRoZS1jaGFydA==");
    assert_eq!(t.object("Service", "web")["spec"]["ports"][0]["port"], 80);
    let spec = &t.object("Deployment", "web")["spec"];
    let containers = spec["template"]["spec"]["containers"].as_array().unwrap();
    let mut images: Vec<_> = containers.iter().map(|container| container["image"].as_str().unwrap()).collect();
    images.sort_unstable();
    assert_eq!((images, &spec["replicas"]), (vec!["example.test/web:1", "proxy"], &json!(3)));
    assert!(!t.state(RELEASE)["drift"].to_string().contains("web"));
    t.plan_is_empty().never_says("deleted");
}

#[test]
fn the_work_of_the_server_and_of_controllers_is_not_drift() {
    let t = workspace("jobImage: fine, hookImage: fine, claim: data", CORRECT);
    // The server drops the misplaced field, and replaces the zero by its default.
    t.edit("chart/templates/service.yaml", "  selector: {app: web}", "  selector: {app: web}\n  replicas: 1");
    t.edit(
        "chart/templates/service.yaml",
        "          resources:",
        "          readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 0}\n          resources:",
    );
    t.edit("main.tf", "wait = false", "wait = false\ndisable_openapi_validation = true");
    t.apply();
    eventually("the Job to finish", || t.object("Job", "seed")["status"]["succeeded"].as_i64());
    t.delete("Job", "seed");
    t.patch("ConfigMap", "web", json!({"metadata": {"labels": {"team": "a"}}, "data": {"added": "by hand"}}));
    t.plan_is_empty().never_says("/web:").never_says("Job/");
}

#[test]
fn an_object_whose_api_version_was_retired_is_not_deleted() {
    let t = workspace("", CORRECT);
    let group = format!("{}.example.test", t.namespace());
    let versions = |old_is_served: bool| {
        let schema = json!({"openAPIV3Schema": {"type": "object"}});
        json!([
            {"name": "v1", "served": old_is_served, "storage": false, "schema": schema},
            {"name": "v2", "served": true, "storage": true, "schema": schema},
        ])
    };
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("widgets.{group}")},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}, "versions": versions(true)},
    });
    t.write("chart/crds/widgets.json", definition.to_string());
    t.write("chart/templates/widget.yaml", format!("apiVersion: {group}/v1\nkind: Widget\nmetadata: {{name: web}}"));
    t.apply();

    t.patch("CustomResourceDefinition", &format!("widgets.{group}"), json!({"spec": {"versions": versions(false)}}));
    eventually("the old version to go", || t.api().get(&format!("/apis/{group}/v1")).is_none().then_some(()));
    t.plan_is_empty();
    t.api().delete(&format!("/apis/{group}/v2/namespaces/{}/widgets/web", t.namespace()));
    t.plan().says("Widget/web: deleted");
    t.delete("CustomResourceDefinition", &format!("widgets.{group}"));
}

#[test]
fn unreadable_objects_are_a_warning_and_the_rest_is_judged() {
    let t = workspace("", "wait = false");
    t.apply();
    t.patch("ConfigMap", "web", json!({"data": {"greeting": "edited"}}));
    t.limit_rights(json!([{"apiGroups": [""], "resources": ["secrets", "configmaps"], "verbs": ["get", "list"]}]));
    t.plan_is_empty().says("Warning").says("Deployment/web").says("forbidden").says("ConfigMap/web: data.greeting");
}

#[test]
fn a_malformed_ignore_fields_entry_stops_the_plan() {
    let t = workspace("", "ignore_fields = [\"Deployment/web:spec.replicas\", \"spec.replicas\"]");
    t.plan_fails().says("ignore_fields").says("Kind/name:path");
}

#[test]
fn many_releases_share_their_reads() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.configure(
        r#"resource "helm_release" "app" {
             count = 12
             name  = "app-${count.index}"
             chart = "./app"
           }"#,
    );
    t.apply();
    t.patch("ConfigMap", "app-11", json!({"data": {"values": "edited"}}));
    let proxy = Proxy::start(&t);
    t.plan_is_empty().says("ConfigMap/app-11: data.values");
    let calls = proxy.calls();
    let reads = calls.iter().filter(|call| call.path.contains("/configmaps")).count();
    assert!(reads <= 7 && !calls.iter().any(testbed::Call::is_write), "{calls:#?}");
}
