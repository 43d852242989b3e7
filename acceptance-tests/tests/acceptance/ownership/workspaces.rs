//! Who owns a release that two workspaces and the Helm CLI work on.

use testbed::Workspace;

use super::{LEFT, REFUSED, data, taken_over, with_data};
use crate::support::{WEB, import, installed, revisions, web};

#[track_caller]
fn assert_owner(t: &Workspace, other: &Workspace) {
    let before = t.history("web");
    other.destroy().says(LEFT);
    assert_eq!((t.history("web"), other.try_state(WEB)), (before, None));
    t.destroy().never_says(LEFT);
    assert_eq!((revisions(t), t.get("ConfigMap", "web")), (0, None));
}

#[test]
fn a_copy_of_the_configuration_is_refused_and_its_destroy_removes_nothing() {
    let first = with_data("");
    let (claim, second) = (data(&first), first.fork());
    second.apply_fails().says(REFUSED).says("import {").says(&format!("\"{}/web\"", first.namespace()));
    second.destroy();
    assert_eq!((data(&first), revisions(&first)), (claim, 1));
}

#[test]
fn upgrade_install_takes_the_release_from_its_owner() {
    let (first, second) = taken_over();
    assert_owner(&second, &first);
}

#[test]
fn the_former_owner_may_upgrade_and_so_owns_it_again() {
    let (first, second) = taken_over();
    first.apply();
    assert_eq!(first.seen_values("web")["by"], "first");
    assert_owner(&first, &second);
}

#[test]
fn a_helm_upgrade_changes_no_owner_even_when_it_prunes_our_records() {
    let (first, second) = taken_over();
    for _ in 0..2 {
        first.helm(&["upgrade", "web", "./app", "--history-max=1"]);
    }
    assert_owner(&second, &first);
}

#[test]
fn a_helm_rollback_to_the_former_owners_revision_changes_no_owner() {
    let (first, second) = taken_over();
    first.helm(&["rollback", "web", "1"]);
    assert_owner(&second, &first);
}

#[test]
fn an_import_takes_on_the_owner_of_the_record() {
    let first = installed("", "");
    let second = first.fork();
    second.write("import.tf", import(WEB, &format!("{}/web", first.namespace())));
    second.apply();
    second.destroy().never_says(LEFT);
    assert_eq!(revisions(&first), 0);
}

#[test]
fn a_release_that_never_had_an_owner_is_anybodys() {
    let t = installed("", "");
    t.helm(&["uninstall", "web"]);
    t.helm(&["install", "web", "./app"]);
    t.destroy().never_says(LEFT);
    assert_eq!(revisions(&t), 0);
}

#[test]
fn a_saved_destroy_leaves_a_release_that_was_taken_since() {
    let first = installed("", "");
    let second = first.fork();
    first.configure("");
    let plan = first.plan();
    second.configure(&web("upgrade_install = true"));
    second.apply();
    plan.try_apply();
    assert_eq!(first.history("web"), ["superseded", "deployed"]);
}

#[test]
fn a_tainted_resource_that_is_not_the_owner_uninstalls_nothing() {
    let (first, _second) = taken_over();
    first.terraform(&["taint", WEB]).succeeds();
    first.apply_fails().says(LEFT).says(REFUSED);
    assert_eq!(first.seen_values("web")["by"], "second");
}
