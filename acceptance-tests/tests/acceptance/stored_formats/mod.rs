//! What a released provider stored opens whole: state, private state and release records of format 1.

mod fixture;

use serde_json::{Value, json};

use self::fixture::Fixture;
use crate::ownership::{LEFT, REFUSED};
use crate::support::import;

const RELEASES: [&str; 3] = ["shop", "db", "web"];
const STORED_REVISIONS: [usize; 3] = [3, 1, 3];

fn revisions(t: &Fixture) -> [usize; 3] {
    RELEASES.map(|name| t.history(name).len())
}

fn values(t: &Fixture) -> [Value; 3] {
    RELEASES.map(|name| t.seen_values(name))
}

#[test]
fn the_plan_is_empty_and_an_apply_makes_no_revision() {
    let t = Fixture::load();
    t.plan_is_empty().never_says("marker").never_says("Random values").never_says("crds/ differ");
    t.apply();
    assert_eq!(revisions(&t), STORED_REVISIONS);
    t.plan_is_empty();
}

#[test]
fn an_upgrade_keeps_drawn_and_write_only_values_and_shows_no_secret() {
    let t = Fixture::load();
    let mut expected = values(&t);
    let drawn = expected[0]["drawn"].as_str().unwrap().to_owned();
    // Write-only values are sent again only when `set_wo_revision` changes.
    t.edit("main.tf", "marker-write-only", "marker-not-sent");
    t.edit("main.tf", "third", "fourth");
    t.apply().never_says("marker").never_says(&drawn);

    (expected[0]["greeting"], expected[2]["greeting"]) = (json!("fourth"), json!("fourth"));
    assert_eq!((values(&t), revisions(&t)), (expected, [4, 1, 4]));
    assert_eq!(t.object("ConfigMap", "shop")["data"]["stamp"], "stamped");
    assert_eq!(t.object("Till.format-1.example.test", "shop")["spec"]["greeting"], "fourth");
    assert!(!t.read("terraform.tfstate").contains("marker-write-only"));
    t.plan_is_empty();
}

#[test]
fn an_import_finds_the_key_and_the_secrets_in_the_records() {
    let t = Fixture::load();
    let before = t.seen_values("shop");
    t.terraform(&["state", "rm", "helm_release.shop"]).succeeds();
    t.write("import.tf", import("helm_release.shop", "format-1/shop"));
    t.apply().never_says("marker").never_says(before["drawn"].as_str().unwrap());
    assert_eq!(t.seen_values("shop"), before);
}

#[test]
fn unfinished_first_deploys_are_resumed() {
    let t = Fixture::load();
    let drawn = t.seen_values("draft")["drawn"].take();
    t.terraform(&["apply", "-auto-approve", "-var=unfinished_image=fixed"]).succeeds();
    assert_eq!(t.seen_values("draft")["drawn"], drawn);
    for name in ["draft", "queue", "worker"] {
        assert_eq!(t.history(name).last().unwrap(), "deployed", "{name}");
    }
}

#[test]
fn the_stored_resources_own_their_releases() {
    let t = Fixture::load();
    t.destroy().never_says("was not uninstalled");
    assert_eq!(revisions(&t), [0; 3]);
    assert!(RELEASES.iter().all(|name| t.get("ConfigMap", name).is_none()));
}

#[test]
fn a_second_workspace_takes_neither_by_guess() {
    let t = Fixture::load();
    let second = t.fork();
    for target in ["-target=helm_release.shop", "-target=helm_application.suite"] {
        second.terraform(&["apply", "-auto-approve", target]).fails().says(REFUSED);
    }
    second.destroy();
    assert_eq!(revisions(&t), STORED_REVISIONS);
}

#[test]
fn a_stored_resource_leaves_a_release_that_another_has_taken() {
    let t = Fixture::load();
    let second = t.fork();
    second.edit("main.tf", "set_wo_revision  = 1", "upgrade_install = true");
    second.terraform(&["apply", "-auto-approve", "-target=helm_release.shop"]).succeeds();
    t.destroy().says(LEFT);
    assert_eq!(revisions(&t), [4, 0, 0]);
}

#[test]
fn a_resource_from_before_leaves_the_stored_releases() {
    let t = Fixture::empty();
    t.apply();
    t.helm(&["uninstall", "shop", "db", "web"]);
    t.load_objects();
    t.destroy().says(LEFT);
    assert_eq!(revisions(&t), STORED_REVISIONS);
}

#[test]
fn the_stored_resources_own_their_releases_when_tainted_too() {
    let t = Fixture::load();
    for address in ["helm_release.shop", "helm_application.suite"] {
        t.terraform(&["taint", address]).succeeds();
    }
    t.apply().never_says(LEFT);
    assert_eq!(revisions(&t), [1; 3]);
}
