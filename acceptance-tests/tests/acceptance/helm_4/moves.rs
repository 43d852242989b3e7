//! Changing the version that a release follows.

use serde_json::json;
use testbed::Workspace;

use crate::support::{WEB, config_map, installed, revisions, web};

const FOUR: &str = "helm_version = \"4\"";

#[test]
fn a_change_that_renders_the_same_objects_makes_no_revision() {
    let t = installed("size: 1", "");
    t.write("app/templates/random.yaml", config_map("random", "text: {{ randAlpha 12 }}"));
    t.apply();
    t.configure(&web(FOUR));
    t.apply();
    t.plan_is_empty();
    assert_eq!(revisions(&t), 2);
}

#[test]
fn a_change_that_renders_other_objects_shows_how_and_then_stays() {
    let t = Workspace::new();
    t.chart("app", "unset: null", &[("a.yaml", &config_map("web", "has: '{{ hasKey .Values \"unset\" }}'"))]);
    t.configure(&web(""));
    t.apply();
    t.configure(&web(FOUR));
    let plan = t.plan();
    assert_eq!(plan.change(WEB)["after"]["changes"], json!(["~ ConfigMap/web: data.has: true -> false"]));
    plan.apply();

    t.configure(&web("values = [\"more: 1\"]"));
    t.apply();
    assert_eq!((&t.object("ConfigMap", "web")["data"]["has"], revisions(&t)), (&json!("false"), 3));
}

#[test]
fn the_providers_version_holds_where_a_resource_names_none() {
    let t = Workspace::new();
    t.chart("app", "", &[("a.yaml", &config_map("web", "helm: {{ .Capabilities.HelmVersion.Version }}"))]);
    let template = "data \"helm_template\" \"web\" {\nname = \"web\"\nchart = \"./app\"\n}\n";
    let provider = format!("provider \"helm\" {{\n{FOUR}\n}}\n{template}");
    for (arguments, expected) in [("", "v4.2.0"), ("helm_version = 3", "v3.19.0")] {
        t.configure(&(web(arguments) + &provider));
        t.apply();
        assert_eq!(t.object("ConfigMap", "web")["data"]["helm"], expected);
    }
    assert!(t.state("data.helm_template.web")["manifest"].as_str().unwrap().contains("v4.2.0"));
}

#[test]
fn an_error_that_only_helm_3_gives_names_the_argument() {
    let t = Workspace::new();
    let layer = "values = [\"a: 1\\n---\\nb: 2\"]";
    t.echo_chart("app", "");
    t.configure(&web(layer));
    t.plan_fails().says("make each a separate layer").says("helm_version");
    t.write("app/templates/must.yaml", config_map("must", "text: {{ mustToYaml .Values | quote }}"));
    t.configure(&web(""));
    t.plan_fails().says("mustToYaml").says("helm_version");
    t.configure(&web("helm_version = \"5\""));
    t.plan_fails().says("Invalid helm_version");

    t.configure(&web(&format!("{layer}\n{FOUR}")));
    t.apply();
    t.plan_is_empty();
    assert_eq!(t.seen_values("web"), json!({"a": 1, "b": 2}));
}

#[test]
fn hooks_pass_through_the_post_renderer() {
    let t = Workspace::new();
    let hook = config_map("hook", "word: plain")
        .replace("metadata:", "metadata:\n  annotations: {helm.sh/hook: 'post-install,post-upgrade'}");
    t.chart("app", "", &[("a.yaml", &config_map("web", "word: plain")), ("hook.yaml", &hook)]);
    t.write_executable("rewrite", "#!/bin/sh\nsed s/plain/edited/\n");
    for (version, of_hook) in [("", "plain"), (FOUR, "edited")] {
        t.configure(&web(&format!("postrender = {{ binary_path = \"./rewrite\" }}\n{version}")));
        t.apply();
        assert_eq!(["web", "hook"].map(|name| t.object("ConfigMap", name)["data"]["word"].take()), ["edited", of_hook]);
    }
    t.plan_is_empty();
}
