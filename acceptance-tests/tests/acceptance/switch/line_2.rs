//! Modules that are written for hashicorp/helm 2.x.

use serde_json::json;
use testbed::{ADDRESS, HASHICORP_ADDRESS, Workspace};

use super::{init, switch, there_and_back, with_module};

const ROOT: &str = r#"
provider "helm" {
  kubernetes {
    insecure = false
  }
  experiments {
    manifest = false
  }
}
module "app" {
  source = "./module"
  size = 1
}
output "revision" { value = try(module.app.metadata[0].revision, null) }
output "metadata" { value = module.app.metadata }
resource "terraform_data" "dependant" { triggers_replace = module.app.metadata }
"#;

/// It holds each argument that 2.x stores otherwise than it is written, or reads in a way of its own.
const MODULE: &str = r#"
variable "size" {}
resource "helm_release" "web" {
  name        = "web"
  chart       = "./app"
  version     = "^1.0.0"
  values      = ["size: ${var.size}", ""]
  description = ""
  devel       = false
  keyring     = "unused"
  dynamic "set" {
    for_each = ["a", "b", "c", "d", "e", "f"]
    content {
      name  = "twice"
      value = set.value
    }
  }
  set {
    name  = "text"
    value = 1
    type  = "string"
  }
  set_list {
    name  = "list"
    value = ["x", "", "y"]
  }
  set_sensitive {
    name  = "pin"
    value = "MARKsensitive"
  }
  postrender {
    binary_path = "cat"
  }
}
resource "helm_release" "bare" {
  name        = "bare"
  chart       = "./app"
  version     = "9.9.9"
  max_history = var.size
}
data "helm_template" "preview" {
  name  = "preview"
  chart = "./app"
  set {
    name  = "a"
    value = "1"
  }
}
resource "terraform_data" "rendered" { triggers_replace = data.helm_template.preview.manifest }
output "metadata" { value = helm_release.web.metadata }
"#;

#[test]
fn a_module_runs_unedited_and_goes_back() {
    there_and_back(&with_module(Workspace::new(), "2.17.0", ROOT, MODULE));
}

#[test]
fn the_same_under_opentofu() {
    there_and_back(&with_module(Workspace::new().with_tofu(), "2.17.0", ROOT, MODULE));
}

#[test]
fn a_module_is_installed_with_values_that_are_unknown_in_the_plan() {
    let module = MODULE
        .replace(r#"["a", "b", "c", "d", "e", "f"]"#, "terraform_data.late.output")
        .replace("\"cat\"", "terraform_data.late.output[0]")
        + "resource \"terraform_data\" \"late\" { input = [\"cat\"] }\n";
    let t = with_module(Workspace::new(), "2.17.0", ROOT, &module);
    switch(&t, &[]);
    t.apply();
    assert_eq!((t.seen_values("web")["twice"].clone(), t.output("revision")), (json!("cat"), json!(1)));
    t.plan_is_empty();
    t.destroy();
    assert!(t.get("ConfigMap", "web").is_none());
}

#[test]
fn state_moves_up_to_3x_and_to_our_own_address() {
    let entry = |name: &str| format!("{{\n name = \"{name}\"\n value = 1\n}}");
    let release = |set: &str| crate::support::web(&format!("version = \"^1.0.0\"\n{set}"));
    let names = ["z", "a", "m"];
    let blocks = release(&names.map(|name| format!("set {}", entry(name))).join("\n"));
    let t = with_module(Workspace::new(), "2.17.0", "module \"app\" { source = \"./module\" }", &blocks);
    t.apply();
    switch(&t, &[]);
    t.terraform(&["apply", "-refresh-only", "-auto-approve"]).succeeds();

    t.write("module/main.tf", release(&format!("set = [{}]", names.map(entry).join(", "))));
    switch(&t, &["--version", "3.1.2"]);
    assert!(!t.path("terraform.d/plugins/registry.terraform.io/hashicorp/helm/2.17.0").exists());
    t.plan_is_empty();
    t.terraform(&["apply", "-refresh-only", "-auto-approve"]).succeeds();

    t.command(&["install"]).succeeds();
    t.edit("module/versions.tf", "\"hashicorp/helm\", version = \">= 2.9\"", &format!("{ADDRESS:?}"));
    t.terraform(&["state", "replace-provider", "-auto-approve", HASHICORP_ADDRESS, ADDRESS]).succeeds();
    t.command(&["switch", "--back"]).succeeds();
    init(&t);
    t.plan_is_empty();
    assert_eq!(t.history("web").len(), 1);
}
