//! Changes that leave the values as they are, and must be planned all the same.

use serde_json::json;
use testbed::publishing::Repository;
use testbed::{Workspace, eventually};

use crate::applications::suite;
use crate::support::{config_map, installed, revisions, web};
use crate::verbatim::{self, definition, deployment, group, object};

const POST_RENDERED: &str = "postrender = { binary_path = \"./stamp.sh\" }";

fn write_post_renderer(t: &Workspace, stamp: &str) {
    t.write_executable("stamp.sh", &format!("#!/bin/sh\nsed 's/^data:/data:\\n  stamp: {stamp}/'\n"));
}

#[test]
fn an_edited_post_renderer_makes_a_revision() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.configure(&web(POST_RENDERED));
    for stamp in ["first", "second"] {
        write_post_renderer(&t, stamp);
        t.apply();
        assert_eq!(t.object("ConfigMap", "web")["data"]["stamp"], stamp);
    }
    t.plan_is_empty();
}

#[test]
fn a_rollback_or_an_upgrade_past_the_post_renderer_is_planned_back() {
    let t = installed("", "");
    write_post_renderer(&t, "there");
    t.configure(&web(POST_RENDERED));
    t.apply();
    for helm in [["rollback", "web", "1"], ["upgrade", "web", "./app"]] {
        t.helm(&helm);
        t.apply();
        assert_eq!(t.object("ConfigMap", "web")["data"]["stamp"], "there", "{helm:?}");
    }
    t.plan_is_empty();
}

#[test]
fn a_rollback_past_a_change_in_a_subchart_is_planned_back() {
    let t = installed("", "");
    for step in ["first", "second"] {
        t.chart("app/charts/inner", "", &[("inner.yaml", &config_map("inner", &format!("step: {step}")))]);
        t.apply();
    }
    t.helm(&["rollback", "web", "2"]);
    t.apply();
    assert_eq!(t.object("ConfigMap", "inner")["data"]["step"], "second");
    t.plan_is_empty();
}

#[test]
fn upgrade_crds_alone_applies_the_definitions_that_differ() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.configure(&web(""));
    for properties in ["size: {type: integer}", "colour: {type: string}"] {
        t.write("app/crds/widget.yaml", definition(&t, "Widget", properties).to_string());
        t.apply();
    }
    let has_colour = || {
        t.object("CustomResourceDefinition", &format!("widgets.{}", group(&t)))["spec"].to_string().contains("colour")
    };
    assert!(!has_colour());
    t.configure(&web("upgrade_crds = true"));
    t.apply();
    assert!(has_colour());
    t.plan_is_empty();
}

#[test]
fn a_raised_dependency_replaces_the_archive_that_the_chart_holds() {
    let (t, repository) = (Workspace::new(), Repository::start());
    let url = repository.publish("inner", &["1.0.0", "2.0.0"]).url();
    let dependency = json!({"name": "inner", "version": "1.0.0", "repository": url});
    t.write(
        "app/Chart.yaml",
        json!({"apiVersion": "v2", "name": "app", "version": "0.1.0", "dependencies": [dependency]}).to_string(),
    );
    t.helm(&["dependency", "update", "./app"]);
    t.configure(&web("dependency_update = true"));
    t.apply();
    t.edit("app/Chart.yaml", "1.0.0", "2.0.0");
    t.apply();
    assert_eq!((&t.seen_values("web")["from"], revisions(&t)), (&json!("2.0.0"), 2));
    t.plan_is_empty();
}

/// A Deployment whose chart asks for one replica, and an autoscaler that asks for two.
fn autoscaled() -> [serde_json::Value; 2] {
    let mut workload = deployment("scaled", "fine");
    workload["spec"]["replicas"] = 1.into();
    let spec =
        "spec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: scaled}}";
    [workload, object("autoscaling/v2", "HorizontalPodAutoscaler", "scaled", spec)]
}

fn await_scaling(t: &Workspace) {
    eventually("the autoscaler", || (t.object("Deployment", "scaled")["spec"]["replicas"] == 2).then_some(()));
}

#[test]
fn replicas_are_no_drift_beside_the_charts_autoscaler() {
    let t = suite::workspace("values = { web = [\"scaled: true\"] }");
    let [workload, autoscaler] = autoscaled();
    t.write(
        "part/templates/scaled.yaml",
        format!("{{{{ if .Values.scaled }}}}\n{workload}\n---\n{autoscaler}\n{{{{ end }}}}"),
    );
    t.apply();
    await_scaling(&t);
    t.plan_is_empty();
}

#[test]
fn replicas_are_no_drift_beside_an_autoscaler_that_others_made() {
    let t = verbatim::workspace();
    let [workload, autoscaler] = autoscaled();
    t.configure(&verbatim::release(&t, "web", &[workload], "object_drift = \"correct\""));
    t.apply();
    t.create(&autoscaler.to_string());
    await_scaling(&t);
    t.plan_is_empty();

    // A correction of something else leaves them too.
    t.patch(
        "Deployment",
        "scaled",
        json!({"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "edited"}]}}}}),
    );
    t.apply();
    let spec = t.object("Deployment", "scaled")["spec"].take();
    assert_eq!((&spec["replicas"], &spec["template"]["spec"]["containers"][0]["image"]), (&json!(2), &json!("fine")));
}
