//! `values_from`, and releases that `environment.only` leaves out.

use base64::prelude::*;
use serde_json::json;
use testbed::Workspace;

use crate::support::{WEB, config_map, parsed, revisions, web};

#[test]
fn sources_lie_under_values_and_targets_over_everything() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.create(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: {values.yaml: \"a: shared\\nb: shared\"}}",
    );
    t.create("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: '007,{x}'}}");
    t.configure(&web(r#"
        values = ["b: layer"]
        set = [{ name = "db.pin", value = "set" }]
        values_from {
          kind        = "Secret"
          name        = "db"
          key         = "password"
          target_path = "db.pin"
        }
        values_from {
          kind = "ConfigMap"
          name = "shared"
        }
        values_from {
          kind     = "Secret"
          name     = "absent"
          optional = true
        }"#));
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"a": "shared", "b": "layer", "db": {"pin": "007,{x}"}}));
    assert_eq!(
        parsed(&t.state(WEB)["merged_values"]),
        json!({"a": "shared", "b": "layer", "db": {"pin": "(sensitive value)"}})
    );
    t.plan_is_empty();

    let hash = t.state(WEB)["values_hash"].clone();
    t.patch("Secret", "db", json!({"stringData": {"password": "rotated"}}));
    t.plan().apply();
    assert_eq!((revisions(&t), &t.seen_values("web")["db"]["pin"]), (2, &json!("rotated")));
    assert_ne!(t.state(WEB)["values_hash"], hash);

    t.edit("main.tf", "values = [", "timeout = 99\nvalues = [");
    t.apply();
    assert_eq!(revisions(&t), 2);
    t.delete("ConfigMap", "shared");
    t.apply_fails().says("values_from[1]").says("shared");
}

#[test]
fn a_source_that_the_same_apply_makes_or_changes_is_read_then() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.chart("operator", "", &[("a.yaml", &config_map("made", "values.yaml: 'host: {{ .Values.host }}'"))]);
    let operator = "resource \"helm_release\" \"operator\" {\n name = \"operator\"\n chart = \"./operator\"\n values = [\"host: one\"]\n}\n";
    let source = "values_from {\n kind = \"ConfigMap\"\n name = \"made\"\n}\ndepends_on = [helm_release.operator]";
    t.configure(&(web(&format!("values = [\"size: 1\"]\n{source}")) + operator));
    t.apply();
    t.edit("main.tf", "host: one", "host: two");
    t.edit("main.tf", "size: 1", "size: 2");
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"host": "two", "size": 2}));
}

#[test]
fn only_skips_installs_and_uninstalls_by_replacement() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.configure(&web("environment {\n name = \"dev\"\n only = [\"prod\"]\n}\nlifecycle {\n prevent_destroy = true\n}"));
    t.apply();
    assert_eq!((revisions(&t), &t.state(WEB)["status"]), (0, &json!("skipped")));
    t.plan_is_empty();

    t.edit("main.tf", "name = \"dev\"", "name = \"prod\"");
    t.apply();
    assert_eq!((revisions(&t), &t.state(WEB)["status"]), (1, &json!("deployed")));

    t.edit("main.tf", "name = \"prod\"", "name = \"dev\"");
    t.plan_fails().says("prevent_destroy");
    t.edit("main.tf", "prevent_destroy = true", "");
    t.apply();
    assert_eq!((revisions(&t), &t.state(WEB)["status"]), (0, &json!("skipped")));
    t.destroy();
}

#[test]
fn an_expression_that_looks_up_what_the_same_apply_makes_waits_for_it() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.chart("operator", "", &[("a.yaml", &config_map("made", "host: db"))]);
    t.write(
        "layer.yaml",
        "host: '{{ (lookup \"v1\" \"ConfigMap\" .Release.Namespace \"made\").data.host | required \"no host\" }}'",
    );
    let operator = "resource \"helm_release\" \"operator\" {\n name = \"operator\"\n chart = \"./operator\"\n}\n";
    t.configure(
        &(web("values = [file(\"layer.yaml\")]\ninterpret = \"layers\"\ndepends_on = [helm_release.operator]")
            + operator),
    );
    t.apply().says("cannot be checked yet");
    assert_eq!(t.seen_values("web"), json!({"host": "db"}));
}

#[test]
fn the_example_uses_a_password_that_never_reaches_state() {
    let t = Workspace::new();
    t.copy_example("references");
    t.apply();
    let encoded = t.object("Secret", "database")["data"]["password"].clone();
    let password = String::from_utf8(BASE64_STANDARD.decode(encoded.as_str().unwrap()).unwrap()).unwrap();
    assert_eq!(t.object("Secret", "web")["data"]["password"], encoded);
    let env = &t.object("Deployment", "web")["spec"]["template"]["spec"]["containers"][0]["env"];
    assert_eq!(env[0]["valueFrom"], json!({"secretKeyRef": {"name": "database", "key": "password"}}));
    assert!(!t.read("terraform.tfstate").contains(&password));
    t.plan_is_empty();
}
