//! `redeploy_on` and `labels`.

use serde_json::json;

use crate::support::{installed, revisions, web};

#[test]
fn each_change_of_redeploy_on_makes_one_revision() {
    let t = installed("", "");
    for (entries, expected) in [("", 1), ("a = 1", 2), ("a = 2", 3), ("a = 2, b = null", 3), ("", 4)] {
        t.configure(&web(&format!("redeploy_on = {{ {entries} }}")));
        t.apply();
        assert_eq!(revisions(&t), expected, "{entries}");
    }
    t.plan_is_empty();
}

#[test]
fn labels_reach_helm_with_or_without_a_revision() {
    let t = installed("", "labels = { team = \"blue\", tier = \"a\" }");
    let finds = |selector| t.helm(&["list", "--selector", selector, "-q"]).stdout.contains("web");
    assert!(finds("team=blue,tier=a"));
    t.patch("Secret", "sh.helm.release.v1.web.v1", json!({"metadata": {"labels": {"theirs": "x"}}}));

    t.configure(&web("labels = { team = \"red\" }"));
    t.apply();
    assert!(finds("team=red,!tier,theirs=x") && revisions(&t) == 1);
    t.configure(&web("labels = { size = \"large\" }\nvalues = [\"a: 1\"]"));
    t.apply();
    assert!(finds("size=large,!team,theirs=x") && revisions(&t) == 2);

    t.configure(&web("labels = { status = \"fine\" }"));
    t.plan_fails().says("The label \"status\" is one that Helm or this provider sets");
}
