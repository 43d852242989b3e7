//! The arguments of `helm_release` that shape what is rendered.

use serde_json::json;
use testbed::Workspace;

use crate::support::{WEB, config_map, installed, revisions, web};

#[test]
fn a_post_renderer_rewrites_the_manifest_and_a_new_one_makes_a_revision() {
    let t = Workspace::new();
    t.chart("app", "", &[("a.yaml", &config_map("web", "color: plain"))]);
    t.write_executable("paint", "#!/bin/sh\nsed \"s/plain/$1/\"\n");
    t.configure(&web(r#"postrender = { binary_path = "./paint", args = ["red; $HOME"] }"#));
    t.apply();
    assert_eq!(t.object("ConfigMap", "web")["data"]["color"], "red; $HOME");
    t.plan_is_empty();

    t.edit("main.tf", "red; $HOME", "blue");
    let plan = t.plan();
    plan.says("~ ConfigMap/web: data.color");
    plan.apply();
    assert_eq!((revisions(&t), &t.object("ConfigMap", "web")["data"]["color"]), (2, &json!("blue")));

    for (program, complaint) in [("echo no paint >&2; exit 3", "no paint"), ("cat >/dev/null", "printed nothing")] {
        t.write_executable("faulty", &format!("#!/bin/sh\n{program}\n"));
        t.configure(&web(r#"postrender = { binary_path = "./faulty" }"#));
        t.apply_fails().says(complaint);
    }
    t.configure(&web(""));
    t.apply();
    assert_eq!((revisions(&t), &t.object("ConfigMap", "web")["data"]["color"]), (3, &json!("plain")));
}

#[test]
fn the_notes_of_subcharts_are_included_unless_turned_off() {
    let t = Workspace::new();
    t.chart("app", "", &[("NOTES.txt", "parent")]);
    t.write("app/charts/child/Chart.yaml", "apiVersion: v2\nname: child\nversion: 1.0.0\n");
    t.write("app/charts/child/templates/NOTES.txt", "child");
    t.configure(&(web("") + &web("render_subchart_notes = false").replace("\"web\"", "\"quiet\"")));
    t.apply();
    assert_eq!(t.state(WEB)["metadata"]["notes"], "parent\nchild");
    assert_eq!(t.state("helm_release.quiet")["metadata"]["notes"], "parent");
}

#[test]
fn a_plan_warns_when_the_key_behind_random_values_is_lost() {
    let t = installed("", "values = [\"pin: '{{ randAlphaNum 16 }}'\"]\ninterpret = \"layers\"");
    let pin = t.seen_values("web");
    // Helm drops the key from the record that it supersedes.
    t.helm(&["rollback", "web", "1"]);
    t.plan_is_empty();
    t.remove("terraform.tfstate");
    t.terraform(&["import", WEB, &format!("{}/web", t.namespace())]).succeeds();
    let plan = t.plan();
    plan.says("Random values will change");
    plan.apply();
    assert_ne!(t.seen_values("web"), pin);
}

#[test]
fn skip_schema_validation_lets_values_break_the_schema() {
    let t = testbed::Workspace::new();
    t.echo_chart("app", "size: large");
    t.write("app/values.schema.json", r#"{"properties": {"size": {"type": "integer"}}}"#);
    let configure = |skip: bool| {
        let argument = format!("skip_schema_validation = {skip}");
        let template = format!("data \"helm_template\" \"t\" {{\nname = \"t\"\nchart = \"./app\"\n{argument}\n}}\n");
        let charts = "name: shop\ncharts: [{name: part, chart: ./app}]";
        let application = format!("resource \"helm_application\" \"a\" {{\ntemplate = {charts:?}\n{argument}\n}}\n");
        t.configure(&(web(&format!("lint = true\n{argument}")) + &template + &application));
    };
    configure(false);
    t.plan_fails()
        .says("do not meet the schema")
        .says("helm_release.web")
        .says("helm_template.t")
        .says("helm_application.a");
    configure(true);
    t.apply();
    assert_eq!([&t.seen_values("web")["size"], &t.seen_values("part")["size"]], ["large"; 2]);
    t.command(&["template", "./app"]).fails().says("do not meet the schema");
    t.command(&["template", "./app", "--skip-schema-validation"]).succeeds();
}
