//! `switch`: this provider under the name of hashicorp/helm, with a real `init` and a lock file.

mod folders;
mod line_2;
mod line_3;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use testbed::{Workspace, tools};

const LOCK: &str = ".terraform.lock.hcl";

/// A root module that calls `module`, initialised with hashicorp/helm `version`.
///
/// That comes from the home folder's mirror, so no registry is asked, and no `provider_installation` block is set.
fn with_module(mut t: Workspace, version: &str, root: &str, module: &str) -> Workspace {
    let binary = if version.starts_with('2') { tools::hashicorp_helm_2() } else { tools::hashicorp_helm() };
    for host in ["registry.terraform.io", "registry.opentofu.org"] {
        let folder = t.home().join(".terraform.d/plugins").join(package(host, version));
        fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(&binary, folder.join(format!("terraform-provider-helm_v{version}"))).unwrap();
    }
    t.unset_env("TF_CLI_CONFIG_FILE").unset_env("TF_DISABLE_PLUGIN_TLS");
    t.echo_chart("app", "");
    t.write("main.tf", root);
    t.write("module/main.tf", module);
    let requirement = "helm = { source = \"hashicorp/helm\", version = \">= 2.9\" }";
    t.write("module/versions.tf", format!("terraform {{\n required_providers {{\n {requirement}\n }}\n}}\n"));
    init(&t);
    t
}

fn package(host: &str, version: &str) -> PathBuf {
    let os = std::env::consts::OS.replace("macos", "darwin");
    let arch = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    format!("{host}/hashicorp/helm/{version}/{os}_{arch}").into()
}

#[track_caller]
fn init(t: &Workspace) {
    t.terraform(&["init"]).succeeds();
}

/// Runs `switch` with `args`, and then `init`, which must find the lock file right.
#[track_caller]
fn switch(t: &Workspace, args: &[&str]) {
    t.command(&[&["switch"], args].concat()).succeeds();
    t.terraform(&["init", "-lockfile=readonly"]).succeeds();
}

#[track_caller]
fn runs_us(t: &Workspace) -> bool {
    t.terraform(&["providers", "schema", "-json"]).succeeds().stdout.contains("merged_values")
}

/// The whole way for a root module with `size = 1`: an empty plan, an upgrade, and back to an empty plan.
#[track_caller]
fn there_and_back(t: &Workspace) {
    t.apply();
    let (lock, state) = (t.read(LOCK), t.read("terraform.tfstate"));
    let values = t.seen_values("web");

    switch(t, &[]);
    assert_eq!(t.read("terraform.tfstate"), state);
    t.terraform(&["show", "-json"]).succeeds();
    t.plan_is_empty();

    t.edit("main.tf", "size = 1", "size = 2");
    t.apply().never_says("MARKsensitive");
    let mut expected: Value = values;
    expected["size"] = 2.into();
    assert_eq!((t.seen_values("web"), t.output("revision")), (expected, 2.into()));
    assert_eq!(t.state("module.app.helm_release.web")["served_by"], "terraform-provider-helm");
    t.plan_is_empty();

    switch(t, &["--back"]);
    assert_eq!(t.read(LOCK), lock);
    assert!(!t.path("terraform.d").exists() && !runs_us(t));
    t.plan_is_empty();
}
