//! A write-only value in a list, at an upgrade that does not send it again.

use serde_json::json;

use crate::support::{installed, web};

fn arguments(items: &str, index: usize, secret: &str) -> String {
    format!(
        "values = [\"env: [{items}]\"]\nset_wo = [{{ name = \"env[{index}].value\", value = {secret:?} }}]\nset_wo_revision = 1"
    )
}

#[test]
fn it_follows_its_item_when_the_items_move() {
    let t = installed("", &arguments("{name: KEY}, {name: LOG, value: info}", 0, "marker"));
    t.configure(&web(&arguments("{name: LOG, value: info}, {name: KEY}", 1, "marker")));
    t.apply().never_says("marker");
    assert_eq!(
        t.seen_values("web")["env"],
        json!([{"name": "LOG", "value": "info"}, {"name": "KEY", "value": "marker"}])
    );
    assert!(!t.read("terraform.tfstate").contains("marker"));
}

#[test]
fn two_of_them_do_not_swap_when_their_items_do() {
    let both = |first: &str, second: &str| {
        let entries = [first, second].map(|name| format!("{{name: {name}, value: of-{name}}}")).join(", ");
        format!("values = [\"order: {first}\"]\nvalues_wo = [\"env: [{entries}]\"]\nset_wo_revision = 1")
    };
    let singly = |first: &str, second: &str| {
        let entry = |index, name| format!("{{ name = \"env[{index}].value\", value = \"of-{name}\" }}");
        let (entries, items) =
            ([entry(0, first), entry(1, second)].join(", "), format!("{{name: {first}}}, {{name: {second}}}"));
        format!("values = [\"env: [{items}]\"]\nset_wo = [{entries}]\nset_wo_revision = 1")
    };
    for (before, after) in [(both("a", "b"), both("b", "a")), (singly("a", "b"), singly("b", "a"))] {
        let t = installed("", &before);
        t.configure(&web(&after));
        t.apply();
        let mut env = t.seen_values("web")["env"].as_array().unwrap().clone();
        env.sort_by_key(ToString::to_string);
        assert_eq!(env, [json!({"name": "a", "value": "of-a"}), json!({"name": "b", "value": "of-b"})], "{after}");
    }
}
