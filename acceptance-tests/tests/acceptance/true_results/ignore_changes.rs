//! `ignore_changes`, for edits to the configuration and for upgrades by another tool.

use serde_json::json;
use testbed::Workspace;
use testbed::publishing::Repository;

use crate::applications::suite;
use crate::support::{installed, revisions, web};

fn ignoring(what: &str) -> String {
    format!("lifecycle {{ ignore_changes = {what} }}")
}

#[test]
fn an_ignored_edit_stays_out_of_the_next_upgrade() {
    let arguments = |text: &str| {
        format!(
            r#"values           = ["layer: {text}"]
               values_sensitive = ["hidden: {text}"]
               set              = [{{ name = "single", value = "{text}" }}]
               set_list         = [{{ name = "list", value = ["{text}"] }}]
               set_sensitive    = [{{ name = "secret", value = "{text}" }}]
               {}"#,
            ignoring("[set, set_list, set_sensitive, values_sensitive]")
        )
    };
    let t = installed("", &arguments("old"));
    t.configure(&web(&arguments("new")));
    t.apply();
    assert_eq!(
        t.seen_values("web"),
        json!({"layer": "new", "hidden": "old", "single": "old", "list": ["old"], "secret": "old"})
    );
    t.plan_is_empty();
}

#[test]
fn an_ignored_chart_or_switch_stays_as_it_was() {
    let ignored = ignoring("[chart, max_history]");
    let t = installed("from: app", &ignored);
    t.echo_chart("other", "from: other");
    t.configure(&web(&format!("values = [\"size: 2\"]\nmax_history = 1\n{ignored}")).replace("./app", "./other"));
    t.apply();
    assert_eq!((t.seen_values("web"), revisions(&t)), (json!({"from": "app", "size": 2}), 2));
}

#[test]
fn all_leaves_plans_empty_and_lets_the_release_be_destroyed() {
    let t = installed("", &format!("values = [\"size: 1\"]\n{}", ignoring("all")));
    t.edit("main.tf", "size: 1", "size: 2");
    t.plan_is_empty();
    t.destroy();
    assert_eq!(revisions(&t), 0);
}

/// Installs version 1.0.0, which the Helm CLI then upgrades.
fn handed_over(repository: &Repository, ignored: &str) -> Workspace {
    let (t, url) = (Workspace::new(), repository.publish("app", &["1.0.0", "2.0.0"]).url());
    let arguments =
        format!("repository = {url:?}\nversion = \"1.0.0\"\nvalues = [\"tag: first\"]\n{}", ignoring(ignored));
    t.configure(&web(&arguments).replace("./app", "app"));
    t.apply();
    t.helm(&["upgrade", "web", "app", "--repo", &url, "--version=2.0.0", "--set=tag=newer"]);
    t
}

#[test]
fn another_tools_upgrade_is_left_alone() {
    for ignored in ["[values, version]", "all"] {
        let repository = Repository::start();
        let t = handed_over(&repository, ignored);
        t.apply();
        t.plan_is_empty();
        assert_eq!((t.seen_values("web"), revisions(&t)), (json!({"from": "2.0.0", "tag": "newer"}), 2), "{ignored}");
    }
}

#[test]
fn an_edit_that_needs_no_revision_does_not_undo_another_tools_upgrade() {
    let repository = Repository::start();
    let t = handed_over(&repository, "[values, version]");
    t.edit("main.tf", "lifecycle", "timeout = 77\nlifecycle");
    t.apply();
    assert_eq!((t.seen_values("web"), revisions(&t)), (json!({"from": "2.0.0", "tag": "newer"}), 2));
}

#[test]
fn what_is_not_ignored_is_still_planned_back() {
    let repository = Repository::start();
    let t = handed_over(&repository, "[version]");
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"from": "2.0.0", "tag": "first"}));

    t.edit("main.tf", "[version]", "[]");
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"from": "1.0.0", "tag": "first"}));
}

#[test]
fn an_applications_ignored_input_stays_out() {
    let arguments = |text| {
        format!("inputs = {{ login = \"{text}\" }}\nvalues = {{ db = [\"layer: {text}\"] }}\n{}", ignoring("[inputs]"))
    };
    let t = suite::installed(&arguments("old"));
    suite::configure(&t, &arguments("new"));
    t.apply();
    assert_eq!(t.seen_values("db"), json!({"login": "old", "layer": "new"}));

    t.edit("main.tf", "[inputs]", "all");
    t.plan_is_empty();
    t.destroy();
}

#[test]
fn an_ignored_set_keeps_what_another_tool_gave_it() {
    let arguments =
        format!("values = [\"size: 1\"]\nset = [{{ name = \"tag\", value = \"first\" }}]\n{}", ignoring("[set]"));
    let t = installed("", &arguments);
    t.helm(&["upgrade", "web", "./app", "--reuse-values", "--set=tag=newer"]);
    t.apply();
    assert_eq!((t.seen_values("web"), revisions(&t)), (json!({"size": 1, "tag": "newer"}), 2));
}
