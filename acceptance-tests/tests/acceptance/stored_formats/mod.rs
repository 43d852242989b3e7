//! What a released provider stored opens whole: state, private state and release records of format 1.

mod fixture;

use serde_json::{Value, json};

use self::fixture::Fixture;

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
    t.write("import.tf", "import {\nto = helm_release.shop\nid = \"format-1/shop\"\n}");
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
