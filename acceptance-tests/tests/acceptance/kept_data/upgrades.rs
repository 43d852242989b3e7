//! Upgrades that succeed.

use serde_json::json;

use super::{CLAIM, define_widget, deploy, keys, secret};
use crate::verbatim::{claim, config_map, custom, release, workspace};

#[test]
fn keys_that_are_dropped_from_string_data_stay() {
    let t = workspace();
    deploy(&t, &[secret("login", "stringData: {user: ada, password: first}")]);
    t.patch("Secret", "login", json!({"stringData": {"theirs": "x"}}));
    for fields in ["stringData: {user: bob}", "{}"] {
        deploy(&t, &[secret("login", fields)]);
        assert_eq!(keys(&t, "Secret", "login"), ["password", "theirs", "user"], "{fields}");
    }
}

#[test]
fn a_blank_in_the_chart_keeps_what_a_controller_filled_in() {
    let t = workspace();
    let kind = define_widget(&t);
    let widget = |size| [custom(&t, "Widget", "web", &format!("size: {size}, volume: ''"))];
    deploy(&t, &widget(1));
    t.patch(&kind, "web", json!({"spec": {"volume": "filled"}}));
    deploy(&t, &widget(2));
    assert_eq!(t.object(&kind, "web")["spec"], json!({"size": 2, "volume": "filled"}));
}

#[test]
fn a_chart_can_still_clear_a_field_that_it_had_set() {
    let t = workspace();
    let kind = define_widget(&t);
    for volume in ["chosen", ""] {
        deploy(&t, &[custom(&t, "Widget", "web", &format!("volume: '{volume}'"))]);
        assert_eq!(t.object(&kind, "web")["spec"]["volume"], volume);
    }
}

#[test]
fn force_update_leaves_a_claim_bound() {
    let t = workspace();
    let apply = |size: &str| {
        let mut labelled = claim("data");
        labelled["metadata"]["labels"]["size"] = size.into();
        t.configure(&release(&t, "web", &[labelled, config_map("web", "")], "force_update = true"));
        t.apply();
        t.object(CLAIM, "data")
    };
    let (before, after) = (apply("small"), apply("large"));
    assert_eq!([&after["spec"], &after["metadata"]["uid"]], [&before["spec"], &before["metadata"]["uid"]]);
    assert_eq!([&after["status"]["phase"], &after["metadata"]["labels"]["size"]], ["Bound", "large"]);
}
