//! An application owns its releases by the rules of a `helm_release`.

use serde_json::Value;
use testbed::Workspace;

use super::{LEFT, REFUSED, replace};
use crate::applications::suite::{SUITE, configure, installed, revisions, workspace};
use crate::support::import;
use crate::workload::held_pod;

#[test]
fn a_copy_of_the_configuration_is_refused_with_an_import_block() {
    let first = installed("");
    let second = first.fork();
    second.apply_fails().says(REFUSED).says("import {");
    second.destroy();
    assert_eq!(revisions(&first), [1, 1]);
}

#[test]
fn it_is_imported_by_any_one_of_its_releases() {
    let first = installed("");
    let second = first.fork();
    second.write("import.tf", import(SUITE, &format!("{}/web", first.namespace())));
    second.apply();
    second.plan_is_empty();
    assert_eq!((revisions(&first), &second.state(SUITE)["releases"]["db"]["revision"]), ([1, 1], &1.into()));
    second.destroy().never_says(LEFT);
    assert_eq!(revisions(&first), [0, 0]);
}

#[test]
fn releases_of_the_helm_cli_are_imported_by_naming_them_all() {
    let t = workspace("");
    for name in ["db", "web"] {
        t.helm(&["install", name, "./part", "--set=login=by-hand"]);
    }
    let uid = t.uid("ConfigMap", "db");
    t.terraform(&["import", SUITE, &format!("{}/db,web", t.namespace())]).succeeds();
    t.apply();
    assert_eq!((t.uid("ConfigMap", "db"), &t.seen_values("db")["login"]), (uid, &"guest".into()));
    t.plan_is_empty();
}

#[test]
fn an_import_of_a_release_that_does_not_exist_fails() {
    let t = workspace("");
    t.helm(&["install", "db", "./part"]);
    let import = t.terraform(&["import", SUITE, &format!("{}/db,absent", t.namespace())]).fails();
    assert!(import.stderr.contains("absent") && t.try_state(SUITE).is_none(), "{import}");
}

#[test]
fn a_killed_first_deploy_is_resumed_with_other_inputs() {
    let t = workspace("inputs = { image = \"manual\" }");
    let mut apply = t.spawn_apply();
    apply.until("the second chart's pod", || held_pod(&t));
    apply.kill();
    apply.wait();
    configure(&t, "inputs = { image = \"fixed\", login = \"ada\" }");
    t.apply();
    t.plan_is_empty();
    t.destroy().never_says(LEFT);
    assert_eq!(revisions(&t), [0, 0]);
}

#[test]
fn an_unfinished_deploy_of_another_template_is_refused() {
    let t = workspace("inputs = { image = \"broken\" }");
    t.apply_fails();
    t.edit("suite.yaml", "name: suite", "name: other");
    configure(&t, "");
    t.apply_fails().says(REFUSED);
    assert_eq!(revisions(&t), [1, 1]);
}

#[test]
fn a_resumed_deploy_counts_as_finished_also_for_a_release_that_it_did_not_touch() {
    let t = workspace("inputs = { image = \"broken\" }");
    t.apply_fails();
    configure(&t, "");
    t.apply();
    let second = t.fork();
    second.edit("suite.yaml", "name: web", "name: site");
    second.apply_fails().says(REFUSED);
    t.destroy().never_says(LEFT);
    assert_eq!(revisions(&t), [0, 0]);
}

#[test]
fn a_restored_state_upgrades_the_releases_and_then_owns_them() {
    let t = installed("");
    let backup = t.read("terraform.tfstate");
    replace(&t, SUITE).succeeds();
    t.write("terraform.tfstate", backup);
    t.apply();
    assert_eq!(revisions(&t), [1, 1]);

    // Only `db` takes the login, and so only it changes hands.
    configure(&t, "inputs = { login = \"ada\" }");
    t.apply();
    t.destroy().says(LEFT);
    assert_eq!(revisions(&t), [0, 1]);
}

#[test]
fn a_chart_that_is_added_takes_no_release_by_guess() {
    let t = installed("");
    t.helm(&["install", "cache", "./part"]);
    t.edit("suite.yaml", "charts:", "charts:\n  - {name: cache, chart: ./part, values: [{ours: true}]}");
    t.apply_fails().says(REFUSED);
    t.destroy();
    assert_eq!(t.history("cache"), ["deployed"]);
}

#[test]
fn no_label_or_annotation_is_a_function_of_a_sensitive_input() {
    let metadata = |login: &str| -> Value {
        let t: Workspace = installed(&format!("inputs_sensitive = {{ login = {login:?} }}"));
        t.object("Secret", "sh.helm.release.v1.db.v1")["metadata"].take()
    };
    let [first, again, other] = ["0000", "0000", "1234"].map(metadata);
    for place in ["labels", "annotations"] {
        for (name, value) in first[place].as_object().into_iter().flatten().filter(|(name, _)| *name != "modifiedAt") {
            assert!(again[place][name] != *value || other[place][name] == *value, "{name} lets one test a guess");
        }
    }
}

#[test]
fn a_tainted_application_is_uninstalled_and_installed_again() {
    let t = installed("");
    let uid = t.uid("ConfigMap", "db");
    t.terraform(&["taint", SUITE]).succeeds();
    t.apply().never_says(LEFT);
    assert_ne!(t.uid("ConfigMap", "db"), uid);
}
