//! The arguments that an application shares with `helm_release`.

use serde_json::json;
use testbed::Workspace;

use super::suite::{configure, installed, revisions, workspace};

fn edit_both(t: &Workspace) {
    for name in ["db", "web"] {
        t.patch("ConfigMap", name, json!({"data": {"values": "\"edited\""}}));
    }
}

#[test]
fn object_drift_may_only_warn_or_be_off() {
    let t = installed("object_drift = \"warn\"");
    edit_both(&t);
    t.plan_is_empty().says("Warning").says("ConfigMap/db: data.values");

    configure(&t, "object_drift = \"off\"");
    t.apply();
    t.plan_is_empty().never_says("ConfigMap/db");
    assert_eq!((t.seen_values("db"), revisions(&t)), (json!("edited"), [1, 1]));
}

#[test]
fn by_default_drift_is_corrected_apart_from_ignore_fields() {
    let t = installed("ignore_fields = [\"ConfigMap/web:data.values\"]");
    edit_both(&t);
    t.apply();
    assert_eq!([t.seen_values("db"), t.seen_values("web")], [json!({"login": "guest"}), json!("edited")]);
    assert_eq!(revisions(&t), [1, 1]);
    t.plan_is_empty();
}

#[test]
fn max_history_prunes_each_release_and_it_stays_ours() {
    let t = workspace("");
    for login in ["ada", "bob", "cy"] {
        configure(&t, &format!("max_history = 2\ninputs = {{ login = {login:?} }}"));
        t.apply();
    }
    assert_eq!((revisions(&t), &t.records("db")[1]["version"]), ([2, 1], &json!(3)));
    t.destroy();
    assert_eq!(revisions(&t), [0, 0]);
}

#[test]
fn bad_values_stop_the_plan_by_name() {
    let t = workspace("");
    for (name, value) in
        [("object_drift", "\"sometimes\""), ("ignore_fields", "[\"spec.replicas\"]"), ("max_history", "-1")]
    {
        configure(&t, &format!("{name} = {value}"));
        t.plan_fails().says(name).never_says("Unsupported argument");
    }
}
