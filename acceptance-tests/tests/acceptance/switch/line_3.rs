//! Modules that are written for hashicorp/helm 3.x.

use serde_json::json;
use testbed::Workspace;

use super::{switch, there_and_back, with_module};

const ROOT: &str = r#"
module "app" {
  source = "./module"
  size = 1
}
output "revision" { value = module.app.metadata.revision }
output "metadata" { value = module.app.metadata }
resource "terraform_data" "dependant" { triggers_replace = module.app.metadata }
"#;

const MODULE: &str = r#"
variable "size" {}
resource "helm_release" "web" {
  name            = "web"
  chart           = "./app"
  values          = ["size: ${var.size}"]
  set             = [{ name = "z", value = "1" }, { name = "a", value = "2", type = "string" }]
  set_list        = [{ name = "list", value = ["x", "y"] }]
  set_sensitive   = [{ name = "pin", value = "MARKsensitive" }]
  postrender      = { binary_path = "cat" }
  timeouts        = { create = "10m" }
}
resource "helm_release" "bare" {
  name  = "bare"
  chart = "./app"
}
data "helm_template" "preview" {
  name  = "preview"
  chart = "./app"
  set   = [{ name = "a", value = "2" }, { name = "a", value = "1" }]
}
resource "terraform_data" "rendered" { triggers_replace = data.helm_template.preview.manifest }
output "metadata" { value = helm_release.web.metadata }
"#;

#[test]
fn a_module_runs_unedited_and_goes_back() {
    there_and_back(&with_module(Workspace::new(), "3.1.2", ROOT, MODULE));
}

#[test]
fn the_same_under_opentofu() {
    there_and_back(&with_module(Workspace::new().with_tofu(), "3.1.2", ROOT, MODULE));
}

/// One release, with more arguments.
fn module(arguments: &str) -> String {
    let output = "output \"metadata\" { value = helm_release.web.metadata }";
    format!("variable \"size\" {{}}\n{}{output}\n", crate::support::web(arguments))
}

#[test]
fn outputs_stay_as_they_were_until_the_next_update() {
    let t =
        with_module(Workspace::new(), "3.1.2", ROOT, &module(r#"values = ["size: ${var.size}\npassword: hunter2"]"#));
    t.apply();
    switch(&t, &[]);
    t.plan_is_empty().says("next update");
    t.edit("main.tf", "size = 1", "size = 2");
    t.apply();
    assert_eq!(t.output("metadata")["values"], r#"{"password":"(sensitive value)","size":2}"#);
}

#[test]
fn other_values_than_before_are_planned_with_the_reason() {
    let t = with_module(Workspace::new(), "3.1.2", ROOT, &module(r#"set_list = [{ name = "l", value = ["x,y"] }]"#));
    t.apply();
    switch(&t, &[]);
    let plan = t.plan();
    plan.says("other values than hashicorp/helm gave it").says("set_list[0] has an item with a comma");
    plan.apply();
    assert_eq!(t.seen_values("web"), json!({"l": ["x,y"]}));
}

#[test]
fn our_arguments_and_ephemeral_values_work() {
    let arguments = r#"values_sensitive = ["size: 1"]
        set_wo = [{ name = "pin", value = var.pin }]
        lifecycle { ignore_changes = all }"#;
    let pin = "variable \"pin\" {\n default = \"MARKephemeral\"\n ephemeral = true\n}\n";
    let t = with_module(Workspace::new(), "3.1.2", ROOT, &(module(arguments) + pin));
    switch(&t, &[]);
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"size": 1, "pin": "MARKephemeral"}));
    assert!(!t.read("terraform.tfstate").contains("MARKephemeral"));
    t.write("app/values.yaml", "edited: true");
    t.plan_is_empty();
}

#[test]
fn a_release_is_still_owned_after_a_second_switch() {
    let t = with_module(Workspace::new(), "3.1.2", ROOT, &module(r#"values = ["size: ${var.size}"]"#));
    switch(&t, &[]);
    t.apply();
    switch(&t, &["--back"]);
    t.edit("main.tf", "size = 1", "size = 2");
    t.apply();
    switch(&t, &[]);
    t.destroy();
    assert!(t.get("ConfigMap", "web").is_none());
}

#[test]
fn a_mock_provider_fills_in_metadata() {
    let t = with_module(Workspace::offline(), "3.1.2", ROOT, MODULE);
    let check = "assert {\n condition = length(output.metadata.name) > 0\n error_message = \"no name\"\n}";
    t.write("main.tftest.hcl", format!("mock_provider \"helm\" {{}}\nrun \"mocked\" {{\n{check}\n}}\n"));
    t.write("provider.tf", "provider \"helm\" {}\n");
    switch(&t, &[]);
    t.terraform(&["test"]).succeeds().says("1 passed");
}
