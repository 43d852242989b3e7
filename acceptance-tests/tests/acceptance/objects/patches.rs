//! `patches` in a release, a template and an application.

use serde_json::json;

use crate::applications::suite;
use crate::support::WEB;
use crate::verbatim::{config_map, deployment, hook, release, workspace};

const PATCHES: &str = r#"patches = [file("company.yaml"), yamlencode({
  target = { kind = "Deployment" }
  patch  = [{ op = "add", path = "/spec/template/spec/hostname", value = "first" }]
})]"#;

const COMPANY: &str = "\
kind: ConfigMap
metadata: {name: unwanted}
$patch: delete
---
target: {kind: ConfigMap}
patch: {metadata: {labels: {team: blue}}}
";

#[test]
fn patches_edit_objects_and_hooks_and_the_plan_shows_their_effect() {
    let t = workspace();
    let objects = [deployment("web", "app"), config_map("unwanted", ""), hook(config_map("hook", ""), "pre-install")];
    t.write("company.yaml", COMPANY);
    t.configure(&release(&t, "web", &objects, PATCHES));
    t.apply();
    assert!(t.get("ConfigMap", "unwanted").is_none());
    assert_eq!(t.object("ConfigMap", "hook")["metadata"]["labels"]["team"], "blue");
    t.plan_is_empty().never_warns();

    t.write("company.yaml", format!("\u{feff}# A comment.\n{COMPANY}").replace('\n', "\r\n"));
    t.apply();
    assert_eq!(t.history("web"), ["deployed"]);

    t.edit("main.tf", "first", "second");
    let plan = t.plan();
    let line = "~ Deployment/web: spec.template.spec.hostname: first -> second (restarts pods)";
    assert_eq!(plan.change(WEB)["after"]["changes"], json!([line]));
    plan.apply();
    assert_eq!(t.object("Deployment", "web")["spec"]["template"]["spec"]["hostname"], "second");
}

#[test]
fn a_bad_patch_stops_the_first_plan() {
    let t = workspace();
    t.configure(&release(&t, "web", &[deployment("web", "app")], "patches = [file(\"patch.yaml\")]"));
    t.write("patch.yaml", "kind: Deployment\nmetadata: {name: wbe}\n");
    t.plan_fails().says("patches[0], line 1 matches no object").says("The nearest are Deployment/web");
    t.write("patch.yaml", "kind: Deployment\nmetadata:\n\tname: web\n");
    t.plan_fails().says("patches[0], line 3: a tab");
    t.write("patch.yaml", "kind: Deployment\nmetadata: {name: wbe}\noptional: true\n");
    t.apply();
}

#[test]
fn a_post_renderer_gets_the_patched_objects() {
    let t = workspace();
    t.write_executable("rewrite", "#!/bin/sh\nsed s/patched/rewritten/\n");
    let arguments =
        "patches = [\"{target: {}, patch: {data: {a: patched}}}\"]\npostrender = { binary_path = \"./rewrite\" }";
    t.configure(&release(&t, "web", &[config_map("web", "")], arguments));
    t.apply();
    assert_eq!(t.object("ConfigMap", "web")["data"]["a"], "rewritten");
}

#[test]
fn an_application_takes_them_for_each_chart() {
    let arguments = format!(
        "patches = {{ db = [\"{{target: {{}}, patch: {{data: {{a: b}}}}}}\"] }}\nextra_manifests = {{ web = [{:?}] }}\nhelm_version = \"4\"",
        config_map("extra", "").to_string()
    );
    let t = suite::installed(&arguments);
    assert_eq!(
        ["db", "web", "extra"].map(|name| t.object("ConfigMap", name)["data"]["a"].take()),
        [json!("b"), json!(null), json!(null)]
    );
    assert_eq!(t.records("db")[0]["apply_method"], "ssa");
    t.plan_is_empty();
    t.edit("main.tf", "a: b", "a: c");
    t.apply();
    assert_eq!(suite::revisions(&t), [2, 1]);
    t.edit("main.tf", "{ db =", "{ bd =");
    t.plan_fails().says("Invalid patches").says("no chart named \"bd\"");
}
