//! Layered values, installed, kept in state, and planned back when they drift.

use serde_json::json;
use sha2::{Digest, Sha256};
use testbed::Workspace;

use crate::support::{WEB, installed, parsed, revisions, web};

const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.server.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, team: {{ .Values.server.team }}}}
    spec: {containers: [{name: web, image: {{ .Values.server.image }}}]}
";

fn whole_life(t: &Workspace) {
    t.chart("app", "server: {replicas: 1, team: nobody, image: example.com/old}", &[("web.yaml", DEPLOYMENT)]);
    t.write("company.yaml", "server:\n  team: platform\n  replicas: 5\n");
    t.write("project.yaml", "server:\n  replicas: 2\n");
    t.configure(&web(r#"
        values = [file("company.yaml"), file("project.yaml")]
        set {
          name  = "server.image"
          value = "example.com/web"
        }"#));
    t.apply();
    let deployment = t.object("Deployment", "web");
    assert_eq!(deployment["status"]["readyReplicas"], 2);
    assert_eq!(deployment["spec"]["template"]["metadata"]["labels"]["team"], "platform");
    t.plan_is_empty();

    t.edit("project.yaml", "2", "3");
    t.plan().apply();
    assert_eq!(t.object("Deployment", "web")["status"]["readyReplicas"], 3);
    assert_eq!(t.history("web"), ["superseded", "deployed"]);

    t.destroy();
    assert_eq!((t.get("Deployment", "web"), revisions(t)), (None, 0));
}

#[test]
fn installs_upgrades_and_destroys_under_terraform() {
    whole_life(&Workspace::new());
}

#[test]
fn installs_upgrades_and_destroys_under_opentofu() {
    whole_life(&Workspace::new().with_tofu());
}

#[test]
fn layers_merge_in_order_and_state_holds_the_result() {
    let t = installed(
        "kept: chart\nover: {a: chart}",
        r#"
        values = ["over: {a: first, b: first, list: [1, 2]}", null, "", "over: {b: second, list: [3]}\non: yes"]
        set = [{ name = "over.c", value = "12" }, { name = "over.d", value = "12", type = "string" }, { name = "last", value = "set" }]
        set_list = [{ name = "last", value = ["x", "1"] }]"#,
    );
    let merged = r#"{"last":["x",1],"over":{"a":"first","b":"second","c":12,"d":"12","list":[3]},"true":true}"#;
    let state = t.state(WEB);
    assert_eq!(state["metadata"]["values"], merged);
    assert_eq!(state["merged_values"], merged);
    assert_eq!(state["values_hash"], hex::encode(Sha256::digest(merged)));
    assert_eq!(
        (&state["id"], &state["status"], &state["version"]),
        (&json!("web"), &json!("deployed"), &json!("1.0.0"))
    );
    assert_eq!(t.seen_values("web")["kept"], "chart");
    assert_eq!(t.helm(&["get", "values", "web", "-o", "json"]).json(), parsed(&state["merged_values"]));
}

#[test]
fn set_means_the_same_as_blocks_dynamic_blocks_and_a_list() {
    let t = installed("", r#"set = [{ name = "a", value = "1" }, { name = "b" }]"#);
    assert_eq!(t.seen_values("web"), json!({"a": 1, "b": ""}));
    t.configure(&web("set {\n name = \"a\"\n value = 1\n}\nset {\n name = \"b\"\n type = \"auto\"\n}"));
    t.plan_is_empty();
    t.configure(&web(
        "dynamic \"set\" {\n for_each = { a = 1, b = null }\n content {\n name = set.key\n value = set.value\n}\n}",
    ));
    t.plan_is_empty();
}

#[test]
fn only_an_effective_change_makes_a_revision() {
    let t = installed("", r#"values = ["a: 1\nb: 2"]"#);
    let before = t.state(WEB);
    t.configure(&web("values = [\"# why\\nb: 2\", \"a: 1\"]\ntimeout = 99\ndescription = \"new\""));
    t.apply();
    let after = t.state(WEB);
    assert_eq!((revisions(&t), &after["timeout"]), (1, &json!(99)));
    assert_eq!((&after["metadata"], &after["values_hash"]), (&before["metadata"], &before["values_hash"]));

    t.configure(&web(""));
    t.apply();
    assert_eq!((revisions(&t), t.seen_values("web")), (2, json!({})));
}

#[test]
fn what_helm_changes_is_planned_back() {
    let t = installed("", r#"values = ["size: 1"]"#);
    t.helm(&["upgrade", "web", "./app", "--set", "size=7"]);
    let plan = t.plan();
    plan.says("size = 7 -> 1");
    plan.apply();
    assert_eq!(t.seen_values("web"), json!({"size": 1}));

    t.helm(&["rollback", "web", "2"]);
    t.apply();
    assert_eq!((revisions(&t), t.seen_values("web")), (5, json!({"size": 1})));

    // Back to the same values and chart by hand: nothing to do.
    t.helm(&["rollback", "web", "1"]);
    t.plan_is_empty();

    t.helm(&["uninstall", "web"]);
    let plan = t.plan();
    assert_eq!(plan.change(WEB)["actions"], json!(["create"]));
    plan.apply();
    assert_eq!(t.history("web"), ["deployed"]);
}

#[test]
fn values_unknown_until_apply_make_a_revision_only_if_they_differ() {
    let with = |input: &str, layer: &str| {
        format!("resource \"terraform_data\" \"d\" {{\n input = {input}\n}}\n{}", web(layer))
    };
    let layer = "values = [\"size: ${terraform_data.d.output.size}\"]\nversion = terraform_data.d.output.version";
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.configure(&with(r#"{ size = 1, version = "1.0.0" }"#, layer));
    t.apply();
    t.configure(&with(r#"{ size = 1, version = "1.0.0", other = 1 }"#, layer));
    t.apply();
    assert_eq!(revisions(&t), 1);
    t.configure(&with(r#"{ size = 2, version = "1.0.0" }"#, layer));
    t.apply();
    assert_eq!((revisions(&t), t.seen_values("web")), (2, json!({"size": 2})));
}

#[test]
fn a_new_name_replaces_the_release() {
    let t = installed("", "");
    t.edit("main.tf", "name = \"web\"", "name = \"shop\"");
    let plan = t.plan();
    assert_eq!(plan.change(WEB)["actions"], json!(["delete", "create"]));
    plan.apply();
    assert_eq!((revisions(&t), t.history("shop").len()), (0, 1));
}

#[test]
fn a_replacement_that_creates_first_is_refused_and_changes_nothing() {
    let t = installed("", "lifecycle {\n create_before_destroy = true\n}");
    t.terraform(&["apply", "-auto-approve", "-replace", WEB]).fails().says("cannot re-use a name");
    assert_eq!(t.history("web"), ["deployed"]);
    t.plan_is_empty();
}

#[test]
fn reuse_values_keeps_what_the_configuration_does_not_set() {
    let t = installed("", "values = [\"a: 1\"]\nreuse_values = true");
    t.helm(&["upgrade", "web", "./app", "--reuse-values", "--set", "b=2"]);
    t.plan_is_empty();
    t.edit("main.tf", "a: 1", "a: 3");
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"a": 3, "b": 2}));
    t.edit("main.tf", "reuse_values = true", "reuse_values = true\nreset_values = true");
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"a": 3}));
}

#[test]
fn ignore_values_leaves_paths_to_another_owner() {
    let t =
        installed("", "values = [\"image: {tag: v1}\\nsize: 1\"]\nignore_values = [\"image.tag\", \"added.by.hand\"]");
    t.helm(&["upgrade", "web", "./app", "--reuse-values", "--set", "image.tag=v2,added.by.hand=x"]);
    t.plan_is_empty();
    t.edit("main.tf", "size: 1", "size: 2");
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"image": {"tag": "v2"}, "size": 2, "added": {"by": {"hand": "x"}}}));
}

#[test]
fn bad_input_stops_the_plan_and_says_where() {
    let t = Workspace::offline();
    t.echo_chart("app", "");
    let cases = [
        (r#"values = ["a: 1", "a: 1\nb: [\nc: 2"]"#, "values[1]"),
        (r#"values = ["", "", "a:\n\tb: 1"]"#, "line 2"),
        (r#"set = [{ name = "a", value = "1" }, { name = "b[x]", value = "1" }]"#, "set[1]"),
        (r#"set = [{ name = "a", value = "1", type = "text" }]"#, "set[0].type must be"),
        ("set {\n value = 1\n}", "set[0].name is required"),
        ("timeout = 1.5", "timeout must be a whole number"),
        ("timeouts = { create = \"soon\" }", "timeouts.create must be a duration"),
        ("postrender = { binary = \"x\" }", "postrender has no field \"binary\""),
        ("object_drift = \"fix\"", "object_drift must be"),
        ("namespace = \"Not/One\"", "A namespace's name"),
    ];
    let resources = cases
        .iter()
        .enumerate()
        .map(|(n, (arguments, _))| web(arguments).replace("\"web\" {", &format!("\"r{n}\" {{")));
    t.configure(&resources.collect::<String>());
    let refused = t.plan_fails();
    for (_, message) in cases {
        refused.says(message);
    }

    t.configure(&web("").replace("./app", "./missing"));
    t.plan_fails().says("./missing");
}

#[test]
fn lint_stops_the_plan_only_when_asked() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.write("app/templates/stray.md", "");
    t.configure(&web("disable_crd_hooks = true"));
    t.plan().says("disable_crd_hooks has no effect");
    t.configure(&web("lint = true"));
    t.plan_fails().says("stray.md");
}

#[test]
fn no_cluster_is_assumed() {
    let t = Workspace::offline();
    t.echo_chart("app", "");
    t.configure(&web(""));
    t.apply_fails().says("no Kubernetes cluster is configured");
}
