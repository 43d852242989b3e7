//! A create or an import that finds an install which failed.

use testbed::Workspace;

use super::{REFUSED, data};
use crate::support::{WEB, import, web};
use crate::verbatim::{claim, config_map, hook, object, task};

const PASSWORD: &str = "apiVersion: v1
kind: Secret
metadata:
  name: password
  annotations: {helm.sh/hook: pre-install}
stringData:
  password: {{ randAlphaNum 20 }}
";

/// With the charts `app` and `other`. `app` has a claim, draws a password, and fails unless its `image` is set.
fn workspace() -> Workspace {
    let t = Workspace::new();
    let check = hook(task("check", "'{{ .Values.image }}'"), "post-install,post-upgrade").to_string();
    t.chart(
        "app",
        "image: broken",
        &[("claim.yaml", &claim("data").to_string()), ("password.yaml", PASSWORD), ("check.yaml", &check)],
    );
    t.echo_chart("other", "");
    t
}

const FIXED: &str = "values = [\"image: fixed\"]";

#[test]
fn a_failed_install_of_the_helm_cli_is_refused_whatever_the_chart() {
    let t = workspace();
    t.try_helm(&["install", "web", "./app"]).fails();
    let claim = data(&t);
    for chart in ["./app", "./other"] {
        t.configure(&web(FIXED).replace("./app", chart));
        t.apply_fails().says(REFUSED).says("import {");
    }
    assert_eq!((data(&t), t.history("web")), (claim, vec!["failed".to_owned()]));
}

#[test]
fn replace_installs_over_a_failed_install_of_the_helm_cli() {
    let t = workspace();
    t.try_helm(&["install", "web", "./app"]).fails();
    let claim = data(&t);
    t.configure(&web(&format!("{FIXED}\nreplace = true")));
    t.apply();
    assert_eq!((data(&t), &t.records("web")[1]["info"]["description"]), (claim, &"Install complete".into()));
}

#[test]
fn our_unfinished_install_is_resumed_only_from_the_same_chart() {
    let t = workspace();
    t.configure(&web(""));
    t.apply_fails();
    let claim = data(&t);
    t.configure(&web("").replace("./app", "./other"));
    t.apply_fails().says(REFUSED);

    t.configure(&web(FIXED));
    t.apply();
    assert_eq!((data(&t), t.history("web").len()), (claim, 2));
}

#[test]
fn our_release_whose_last_upgrade_failed_is_not_resumed() {
    let t = workspace();
    t.configure(&web(FIXED));
    t.apply();
    let second = t.fork();
    t.configure(&web(""));
    t.apply_fails();
    second.apply_fails().says(REFUSED);
    assert_eq!(t.history("web"), ["deployed", "failed"]);
}

#[test]
fn a_release_whose_only_revision_failed_is_upgraded_after_an_import_or_with_upgrade_install() {
    for is_imported in [true, false] {
        let t = workspace();
        t.try_helm(&["install", "web", "./app"]).fails();
        let password = t.object("Secret", "password");
        t.configure(&web(&format!("{FIXED}\nupgrade_install = {}", !is_imported)));
        if is_imported {
            t.write("import.tf", import(WEB, &format!("{}/web", t.namespace())));
        }
        t.apply();
        assert_eq!(t.object("Secret", "password"), password, "imported: {is_imported}");
        assert_eq!(t.records("web")[1]["info"]["description"], "Upgrade complete");
    }
}

#[test]
fn a_resumed_install_keeps_what_its_hooks_drew_and_replaces_only_what_cannot_be_changed() {
    let t = workspace();
    let fixed = object("v1", "ConfigMap", "fixed", "{immutable: true, data: {image: '{{ .Values.image }}'}}");
    t.write("app/templates/fixed.yaml", hook(fixed, "pre-install").to_string());
    t.write("app/templates/id.yaml", hook(config_map("id", "id: '{{ uuidv4 }}'"), "pre-install").to_string());
    t.configure(&web(""));
    t.apply_fails();
    let drawn = || [t.object("Secret", "password")["data"].take(), t.object("ConfigMap", "id")["data"].take()];
    let before = drawn();
    t.configure(&web(FIXED));
    t.apply();
    assert_eq!((drawn(), t.object("ConfigMap", "fixed")["data"]["image"].take()), (before, "fixed".into()));
}

#[test]
fn atomic_does_not_uninstall_what_an_earlier_attempt_made() {
    let t = workspace();
    t.configure(&web(""));
    t.apply_fails();
    let claim = data(&t);
    t.configure(&web("atomic = true"));
    t.apply_fails().says("recorded as failed");
    assert_eq!(data(&t), claim);
}
