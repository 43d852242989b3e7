//! From hashicorp/helm and back, and imports.

use serde_json::{Value, json};
use testbed::{ADDRESS, HASHICORP_ADDRESS, Workspace, tools};

use crate::support::{WEB, installed, parsed, revisions, web};

const RELEASES: &str = r#"
variable "none" {
  type    = object({ binary_path = string })
  default = null
}
resource "helm_release" "web" {
  name          = "web"
  chart         = "./app"
  version       = "1.0.0"
  description   = "by hand"
  values        = ["size: 1\ndb: {password: hunter2}"]
  set           = [{ name = "z", value = "1" }, { name = "a", value = "2", type = "string" }]
  set_list      = [{ name = "list", value = ["x", "y"] }]
  set_sensitive = [{ name = "env[0].value", value = sensitive("MARKsensitive") }]
  postrender    = { binary_path = "cat" }
  timeouts      = { create = "10m" }
}
resource "helm_release" "bare" {
  name       = "bare"
  chart      = "./app"
  postrender = var.none
}
resource "helm_release" "hidden" {
  name            = "hidden"
  chart           = "./app"
  values          = ["size: 1"]
  set_wo          = [{ name = "pin", value = "MARKwriteonly" }]
  set_wo_revision = 1
}
data "helm_template" "preview" {
  name  = "preview"
  chart = "./app"
  set   = [{ name = "a", value = "1" }]
}
"#;

fn swap(t: &Workspace, from: &str, to: &str) {
    t.require_provider(to);
    t.terraform(&["state", "replace-provider", "-auto-approve", from, to]).succeeds();
    t.terraform(&["init"]).succeeds();
}

#[test]
fn the_documented_way_there_and_back() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.configure(RELEASES);
    t.use_mirror();
    t.require_provider(HASHICORP_ADDRESS);
    t.terraform(&["init"]).succeeds();
    t.apply();

    swap(&t, HASHICORP_ADDRESS, ADDRESS);
    t.plan_is_empty().says("merged_values");
    t.terraform(&["apply", "-refresh-only", "-auto-approve"]).succeeds().never_says("MARKwriteonly");
    t.plan_is_empty().never_says("Warning");
    assert_eq!(parsed(&t.state(WEB)["metadata"]["values"])["env"][0]["value"], "(sensitive value)");

    t.write("main.tf", t.read("main.tf").replace("size: 1", "size: 2"));
    t.apply();
    assert_eq!((revisions(&t), t.history("bare").len()), (2, 1));
    assert_eq!(t.seen_values("hidden"), json!({"size": 2, "pin": "MARKwriteonly"}));
    assert!(!t.read("terraform.tfstate").contains("MARKwriteonly"));

    let pulled = t.terraform(&["state", "pull"]).succeeds().stdout;
    t.write("reverted.tfstate", t.command_with_input(&["revert-state"], &pulled).succeeds().stdout);
    t.terraform(&["state", "push", "reverted.tfstate"]).succeeds();
    swap(&t, ADDRESS, HASHICORP_ADDRESS);
    t.plan_is_empty();
    t.write("main.tf", t.read("main.tf").replace("size: 2", "size: 3"));
    t.apply();
    assert_eq!(t.seen_values("web")["size"], 3);
}

#[test]
fn drift_that_hashicorp_helm_missed_shows_in_the_first_plan() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.use_binary(&tools::hashicorp_helm());
    t.configure(&web(r#"values = ["size: 1"]"#));
    t.apply();
    t.helm(&["upgrade", "web", "./app", "--set", "size=MARKbyhand"]);
    t.use_binary(tools::provider());
    let plan = t.plan();
    plan.never_says("MARKbyhand");
    plan.apply();
    assert_eq!(t.seen_values("web"), json!({"size": 1}));
}

/// The attributes as hashicorp/helm 2.x stored them.
fn state_of_2x(t: &Workspace, schema_version: u8) -> Value {
    let mut attributes = json!({
        "id": "web", "name": "web", "namespace": t.namespace(), "chart": "./app", "version": "1.0.0", "status": "deployed",
        "atomic": false, "timeout": 300, "wait": true, "max_history": 0, "render_subchart_notes": true, "description": null,
        "values": ["size: 1"], "postrender": [], "set_sensitive": [],
        "set": [{"name": "a", "value": "2", "type": ""}, {"name": "z", "value": "1", "type": ""}],
        "metadata": [{
            "name": "web", "namespace": t.namespace(), "revision": 1, "chart": "app", "version": "1.0.0", "app_version": "",
            "values": r#"{"a":2,"size":1,"z":1}"#,
        }],
    });
    if schema_version == 1 {
        attributes["set_list"] = json!([]);
        attributes["pass_credentials"] = json!(false);
    }
    let instance = json!({"schema_version": schema_version, "attributes": attributes, "private": "eyJzY2hlbWFfdmVyc2lvbiI6IjEifQ=="});
    let provider = format!("provider[\"{ADDRESS}\"]");
    let resource = json!({"mode": "managed", "type": "helm_release", "name": "web", "provider": provider, "instances": [instance]});
    json!({"version": 4, "terraform_version": "1.5.0", "serial": 1, "lineage": "old", "outputs": {}, "resources": [resource]})
}

#[test]
fn states_of_the_2x_line_plan_empty_with_their_blocks() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.helm(&["install", "web", "./app", "--set", "size=1,z=1,a=2"]);
    t.configure(&web(
        "values = [\"size: 1\"]\nset {\n name = \"z\"\n value = 1\n}\nset {\n name = \"a\"\n value = 2\n}",
    ));
    for schema_version in [0, 1] {
        t.write("terraform.tfstate", state_of_2x(&t, schema_version).to_string());
        t.plan_is_empty();
    }
    t.edit("main.tf", "size: 1", "size: 2");
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"size": 2, "z": 1, "a": 2}));
}

#[test]
fn an_import_that_matches_makes_no_revision_and_exposes_nothing() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.helm(&["install", "web", "./app", "--set", "size=1,pin=MARKimported", "--post-renderer", "cat"]);
    let release = web(
        "values = [\"size: 1\"]\nset_wo = [{ name = \"pin\", value = \"MARKimported\" }]\nset_wo_revision = 1\npostrender = { binary_path = \"cat\" }",
    );
    let id = format!("{}/web", t.namespace());
    let by_id = format!("import {{\n to = {WEB}\n id = \"{id}\"\n}}\n");
    let by_identity =
        format!("import {{\n to = {WEB}\n identity = {{ namespace = local.namespace, release_name = \"web\" }}\n}}\n");

    t.configure(&release);
    t.terraform(&["import", WEB, "web"]).fails().says("namespace/name");
    t.terraform(&["import", WEB, &format!("{id}x")]).fails().says("There is no release webx");
    t.terraform(&["import", WEB, &id]).succeeds();
    assert!(!t.read("terraform.tfstate").contains("MARKimported"));
    for import in ["", &by_id, &by_identity] {
        t.configure(&(release.clone() + import));
        t.apply().never_says("MARKimported");
        assert_eq!(parsed(&t.state(WEB)["metadata"]["values"]), json!({"size": 1, "pin": "(sensitive value)"}));
        t.remove("terraform.tfstate");
    }
    assert_eq!(revisions(&t), 1);
}

#[test]
fn an_import_finds_the_key_of_our_own_release() {
    let t = installed("", r#"set_sensitive = [{ name = "pin", value = "1234" }]"#);
    let hash = t.state(WEB)["values_hash"].clone();
    t.remove("terraform.tfstate");
    t.terraform(&["import", WEB, &format!("{}/web", t.namespace())]).succeeds();
    t.apply();
    assert_eq!((revisions(&t), &t.state(WEB)["values_hash"]), (1, &hash));
}

#[test]
fn a_generated_configuration_leaves_the_release_alone() {
    let t = Workspace::new();
    t.echo_chart("charts-app", "");
    t.helm(&["package", "charts-app"]);
    std::fs::remove_dir_all(t.path("charts-app")).unwrap();
    t.helm(&["install", "web", "./charts-app-1.0.0.tgz", "--set", "size=1"]);
    t.configure(&format!("import {{\n to = {WEB}\n id = \"{}/web\"\n}}\n", t.namespace()));
    t.terraform(&["plan", "-generate-config-out=generated.tf"]).succeeds().says("chart was not found");
    assert!(t.read("generated.tf").contains("\"charts-app\""));
    t.apply();
    assert_eq!((revisions(&t), t.seen_values("web")), (1, json!({"size": 1})));
}
