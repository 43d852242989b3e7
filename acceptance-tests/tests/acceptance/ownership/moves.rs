//! Renames, replacements and restored states, within one workspace.

use testbed::Workspace;

use super::{LEFT, REFUSED, data, replace, with_data};
use crate::support::{WEB, installed, revisions, web};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Six releases under `count`, and then configured under `for_each`.
fn rekeyed(arguments: &str) -> Workspace {
    let t = Workspace::new();
    t.echo_chart("app", "");
    let releases = |repetition: String| {
        format!("resource \"helm_release\" \"all\" {{\n{repetition}\nchart = \"./app\"\n{arguments}\n}}\n")
    };
    t.configure(&releases(format!("count = 6\nname = {NAMES:?}[count.index]")));
    t.apply();
    t.configure(&releases(format!("for_each = toset({NAMES:?})\nname = each.key")));
    t
}

#[track_caller]
fn assert_state_and_cluster_agree(t: &Workspace) {
    for name in NAMES {
        let is_in_state = t.try_state(&format!("helm_release.all[{name:?}]")).is_some();
        assert_eq!([!t.history(name).is_empty(), t.get("ConfigMap", name).is_some()], [is_in_state; 2], "{name}");
    }
}

#[test]
fn new_keys_without_moved_leave_no_lost_release_in_state_and_the_next_apply_converges() {
    let t = rekeyed("");
    let first = t.spawn_apply().wait();
    if first.code != Some(0) {
        first.fails().says(REFUSED);
    }
    assert_state_and_cluster_agree(&t);
    t.apply();
    assert_state_and_cluster_agree(&t);
    t.plan_is_empty();
}

#[test]
fn new_keys_under_upgrade_install_succeed_with_every_release_there() {
    let t = rekeyed("upgrade_install = true");
    t.apply();
    assert_state_and_cluster_agree(&t);
    t.plan_is_empty();
}

#[test]
fn a_moved_resource_is_still_the_owner() {
    let t = installed("", "");
    t.edit("main.tf", "\"helm_release\" \"web\"", "\"helm_release\" \"site\"");
    t.write("moved.tf", "moved {\nfrom = helm_release.web\nto = helm_release.site\n}");
    t.apply();
    assert_eq!(revisions(&t), 1);
    t.destroy().never_says(LEFT);
    assert_eq!(revisions(&t), 0);
}

#[test]
fn a_replacement_that_is_created_first_is_refused_and_changes_nothing() {
    let t = with_data("lifecycle { create_before_destroy = true }");
    let claim = data(&t);
    replace(&t, WEB).fails().says(REFUSED);
    t.plan_is_empty();
    assert_eq!((data(&t), revisions(&t)), (claim, 1));
}

#[test]
fn a_deposed_resource_leaves_the_release_to_its_replacement() {
    let t = with_data("upgrade_install = true\nlifecycle { create_before_destroy = true }");
    let claim = data(&t);
    let dependant = "depends_on = [helm_release.web]\nprovisioner \"local-exec\" { command = \"exit 1\" }";
    t.write("smoke.tf", format!("resource \"terraform_data\" \"smoke\" {{\n{dependant}\n}}"));
    replace(&t, WEB).fails().says("local-exec");
    assert!(t.read("terraform.tfstate").contains("deposed"));

    t.edit("smoke.tf", "exit 1", "exit 0");
    t.apply().says(LEFT);
    assert_eq!(data(&t), claim);
    t.destroy().never_says(LEFT);
    assert_eq!(revisions(&t), 0);
}

#[test]
fn a_restored_state_draws_from_the_key_in_the_record() {
    let drawing =
        |size| format!("interpret = \"layers\"\nvalues = [\"size: {size}\", \"drawn: '{{{{ randAlphaNum 20 }}}}'\"]");
    let t = installed("", &drawing(1));
    let backup = t.read("terraform.tfstate");
    replace(&t, WEB).succeeds();
    let drawn = t.seen_values("web")["drawn"].take();

    t.write("terraform.tfstate", &backup);
    t.apply();
    assert_eq!(revisions(&t), 1);

    // Also when nothing is refreshed before the plan.
    t.write("terraform.tfstate", &backup);
    t.configure(&web(&drawing(2)));
    t.terraform(&["apply", "-auto-approve", "-refresh=false"]);
    t.apply();
    assert_eq!(t.seen_values("web"), serde_json::json!({"size": 2, "drawn": drawn}));
}

#[test]
fn a_restored_state_does_not_uninstall_a_later_release() {
    let t = with_data("");
    let backup = t.read("terraform.tfstate");
    replace(&t, WEB).succeeds();
    let claim = data(&t);
    t.write("terraform.tfstate", backup);
    t.destroy().says(LEFT);
    assert_eq!((data(&t), t.try_state(WEB)), (claim, None));
}

#[test]
fn a_tainted_owner_uninstalls_and_installs_again() {
    let t = with_data("");
    let claim = data(&t);
    t.terraform(&["taint", WEB]).succeeds();
    t.apply().never_says(LEFT);
    assert_ne!(data(&t), claim);
}
