//! What a destroy leaves.

use serde_json::Value;

use super::{CLAIM, deploy, fail, secret};
use crate::verbatim::{annotated, claim, config_map, config_maps, listed, workspace};

fn with_policy(object: Value, policy: &str) -> Value {
    annotated(object, "helm.sh/resource-policy", policy)
}

#[test]
fn any_resource_policy_keeps_an_object_or_the_items_of_a_list() {
    let t = workspace();
    let kept = |name, policy| with_policy(config_map(name, ""), policy);
    let list = with_policy(listed(config_map("item", "")), "keep");
    deploy(
        &t,
        &[kept("blank", ""), list, kept("loud", " KEEP "), kept("other", "retain"), listed(config_map("plain", ""))],
    );
    t.destroy();
    assert_eq!(config_maps(&t), ["blank", "item", "loud", "other"]);
}

#[test]
fn a_policy_in_the_last_revision_counts_though_it_was_never_applied() {
    let t = workspace();
    deploy(&t, &[claim("data")]);
    let before = t.uid(CLAIM, "data");
    fail(&t, "pre", &[with_policy(claim("data"), "keep")]);
    t.destroy();
    assert_eq!(t.uid(CLAIM, "data"), before);
}

#[test]
fn data_that_the_last_revision_does_not_name_stays() {
    let t = workspace();
    deploy(&t, &[claim("data"), secret("data", "{}"), config_map("web", "")]);
    let uids = || [t.uid(CLAIM, "data"), t.uid("Secret", "data")];
    let before = uids();
    fail(&t, "pre", &[config_map("web", "")]);
    t.destroy();
    assert_eq!((uids(), config_maps(&t)), (before, Vec::new()));
}
