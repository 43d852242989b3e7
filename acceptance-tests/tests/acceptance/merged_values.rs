//! Seeing the result of a merge: `helm_values`, the provider's functions and the `values` command.

use serde_json::json;
use testbed::Workspace;

use crate::support::{installed, parsed};

#[test]
fn the_example_shows_values_and_their_sources_without_a_cluster() {
    for t in [Workspace::offline(), Workspace::offline().with_tofu()] {
        t.copy_example("merged-values");
        t.apply();
        let environment = json!([
            {"name": "LOG_FORMAT", "value": "json"},
            {"name": "DB_PASSWORD", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}},
            {"name": "DB_HOST", "valueFrom": {"configMapKeyRef": {"name": "db", "key": "host", "optional": true}}},
        ]);
        let expected = json!({"replicas": 3, "image": {"repository": "shop", "tag": "2.1.0"}, "extraEnv": environment});
        assert_eq!(parsed(&t.state("data.helm_values.shop")["json"]), expected);
        let sources = t.output("sources");
        let leaves = ["image.repository", "replicas", "extraEnv[1].name", "image.tag"];
        assert_eq!(leaves.map(|leaf| &sources[leaf]), ["values[0]", "values[1]", "values[2]", "set[0]"]);
        let files =
            "extraEnv:\n- name: LOG_FORMAT\n  value: json\nimage:\n  repository: shop\n  tag: stable\nreplicas: 3\n";
        assert_eq!(t.output("files_alone"), files);
    }
}

#[test]
fn the_data_source_lays_values_over_a_chart_and_cloaks_secrets() {
    let t = Workspace::new();
    t.echo_chart("app", "replicaCount: 1\nargs: [a]\ngone: 1\n");
    t.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: {values.yaml: 'region: eu'}}");
    t.configure(
        r#"
data "helm_values" "all" {
  chart            = "./app"
  values           = ["{ (append)args: [b], (delete)gone: , replicaCont: 2, token: t, size: {{ .Values.size }} }"]
  values_sensitive = ["{ hidden: marker }"]
  set_list         = [{ name = "ports", value = ["80"] }]
  sensitive_paths  = ["ports"]
  values_from {
    kind = "ConfigMap"
    name = "shared"
  }
  environment {
    values = ["values: [{ name: size, environments: [{ environmentName: default, value: 5 }] }]"]
  }
}
output "hash_is_of_json" { value = data.helm_values.all.hash == sha256(data.helm_values.all.json) }
"#,
    );
    t.apply().says("the chart does not know replicaCont. Did you mean replicaCount?").never_says("marker");

    let (state, cloak) = (t.state("data.helm_values.all"), "(sensitive value)");
    let mut expected = json!({
        "args": ["a", "b"], "replicaCount": 1, "replicaCont": 2, "region": "eu", "size": 5,
        "token": cloak, "hidden": cloak, "ports": cloak,
    });
    assert_eq!(parsed(&state["json"]), expected);
    assert!(state["yaml"].as_str().unwrap().starts_with("args:\n- a\n- b\nhidden: (sensitive value)\n"));
    (expected["token"], expected["hidden"], expected["ports"]) = (json!("t"), json!("marker"), json!([80]));
    assert_eq!(parsed(&state["merged_values"]), expected);
    let leaves = ["replicaCount", "args[0]", "args[1]", "region", "hidden", "ports"];
    let layers = ["chart", "chart", "values[0]", "values_from[0]", "values_sensitive[0]", "set_list[0]"];
    assert_eq!(leaves.map(|leaf| &state["sources"][leaf]), layers);
    assert_eq!(t.output("hash_is_of_json"), true);

    t.edit("main.tf", "\"ConfigMap\"", "\"Secret\"");
    t.plan_fails().says("values_from[0] names a Secret");
}

#[test]
fn the_data_source_tells_interpreted_values_about_the_release() {
    let t = Workspace::new();
    t.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: there}}");
    t.configure(
        r#"
locals {
  layer = <<-YAML
    release: '{{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.IsUpgrade }}'
    cluster: '{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "x/v1" }}'
    found: '{{ lookup "v1" "ConfigMap" .Release.Namespace "there" | empty | not }}'
    random: '{{ randAlphaNum 20 }}'
  YAML
}
data "helm_values" "offline" {
  values       = [local.layer]
  interpret    = "layers"
  name         = "web"
  namespace    = "shop"
  is_upgrade   = true
  kube_version = "1.20.0"
  api_versions = ["x/v1"]
  seed         = "one"
}
data "helm_values" "live" {
  for_each  = toset(["one", "two"])
  values    = [local.layer]
  interpret = "layers"
  validate  = true
  seed      = each.key
}
output "live" {
  value     = { for seed, data in data.helm_values.live : seed => jsondecode(data.merged_values) }
  sensitive = true
}
"#,
    );
    t.apply();
    let (offline, live) = (parsed(&t.state("data.helm_values.offline")["merged_values"]), t.output("live"));
    assert_eq!(["release", "cluster", "found"].map(|key| &offline[key]), ["web shop true", "20 true", "false"]);
    assert_eq!(live["one"]["found"], "true");
    assert_eq!(live["one"]["random"], offline["random"]);
    assert_ne!(live["two"]["random"], offline["random"]);
}

#[test]
fn the_functions_name_what_is_wrong() {
    let t = Workspace::offline();
    t.configure(
        r#"
output "layers" { value = provider::helm::merge_values([null, "a: 1\nb: c: d"]) }
output "field" { value = provider::helm::env_refs({ secretKeyRefs = [{ name = "A", key = "k" }] }) }
output "twice" {
  value = provider::helm::env_refs({ configMapKeyRefs = [for key in ["a", "b"] : { name = "A", configMapName = "c", key = key }] })
}
"#,
    );
    t.plan_fails()
        .says("values[1], line 2, column 5: mapping values are not allowed")
        .says("secretKeyRefs[0] has no secretName")
        .says(r#"configMapKeyRefs[1] repeats the name "A" of configMapKeyRefs[0]"#);
}

#[test]
fn short_references_can_be_built_with_indexed_sets() {
    let sets = [("secretKeyRefs", "secretName"), ("configMapKeyRefs", "configMapName")].map(|(list, object)| {
        ["name", object, "key"]
            .map(|field| format!("set {{\n name = \"env.{list}[0].{field}\"\n value = \"{field}\"\n}}\n"))
    });
    let t = installed("env: {variables: {}}", &sets.concat().concat());
    let expected = json!({
        "variables": {},
        "secretKeyRefs": [{"name": "name", "secretName": "secretName", "key": "key"}],
        "configMapKeyRefs": [{"name": "name", "configMapName": "configMapName", "key": "key"}],
    });
    assert_eq!(t.seen_values("web")["env"], expected);
}

#[test]
fn the_command_takes_helms_flags_in_helms_order() {
    let t = Workspace::offline();
    t.chart("app", "kept: 1\ngone: 1\n", &[("values.yaml", "{{ toYaml .Values }}")]);
    t.write("a.yaml", "\u{feff}a: {b: 1, c: 1}\r\nlist: [{x: 1}]");
    t.write("b.yaml", "a: {b: 2}\ngone: null\n...\n%YAML 1.2\n---\n");
    t.write("text", "x,y\n");
    #[rustfmt::skip]
    let flags = [
        "--set-literal", r"p\q.r=a,b\c", "--set-file", "file=text,again=text", "--set-string", "order=1,s={1,2}",
        "--set", r"order=2,list[0].y=true,e\=f=g", "--set-json", r#"order=3,j={"k":[1e6]}"#, "-f", "a.yaml,b.yaml",
        "--set", "empty[0]", "--set-literal", "blank[0]",
    ];
    let ours = t.command(&[&["values", "./app"], &flags[..]].concat()).succeeds();
    let helms = t.helm(&[&["template", "./app"], &flags[..]].concat());
    assert_eq!(format!("---\n# Source: app/templates/values.yaml\n{}", ours.stdout), helms.stdout);

    let stored = t.command_with_input(&["values", "./app", "--no-defaults", "-f", "-"], "(delete)gone:").succeeds();
    assert_eq!(stored.stdout, "gone: null\n");
    t.command(&["values", "--set", "a"]).fails().says("--set[0]: cannot set a: the name has no value");
    t.command(&["values", "-f", "missing.yaml"]).fails().says("cannot read missing.yaml");
}

#[test]
fn the_command_explains_each_leaf_and_reads_variables() {
    let mut t = Workspace::offline();
    t.copy("examples/environments", "");
    let arguments =
        ["values", "./chart", "-f", "layer.yaml", "--set=footer=<b>", "-e", "prod", "--env-values=environments.yaml"];
    t.command(&arguments).fails().says("PROD_GREETING");
    let explained = t.set_env("PROD_GREETING", "Hi").command(&[&arguments[..], &["--explain"]].concat()).succeeds();
    let expected = r#"cacheMegabytes: 512  # layer.yaml, line 2
  # overrides 1 from chart, line 2
content: "Hi"  # layer.yaml, line 1
  # overrides "Hello" from chart, line 1
footer: "<b>"  # --set[0]
  # overrides "Served by {{ .Release.Name }}" from layer.yaml, line 4
  # overrides "" from chart, line 3
"#;
    assert_eq!(explained.stdout, expected);
}

#[test]
fn the_command_interprets_as_the_next_revision_of_the_live_release_would() {
    let t = installed("", "interpret = \"layers\"\nvalues = [\"random: '{{ randAlpha 20 }}'\"]");
    let random = t.seen_values("web")["random"].as_str().unwrap().to_owned();
    let found = r#"{{ lookup "v1" "ConfigMap" .Release.Namespace "web" | empty | not }}"#;
    t.write("layer.yaml", format!("random: '{{{{ randAlpha 20 }}}}'\nseen: '{{{{ .Release.Revision }}}} {found}'"));
    let values = |flags: &[&str]| {
        t.command(&[&["values", "--name=web", "--interpret=layers", "-f", "layer.yaml"], flags].concat()).succeeds()
    };
    values(&[]).says("seen: 2 true").says(&random);
    values(&["--install"]).says("seen: 1 true").never_says(&random);
    values(&["--offline"]).says("seen: 1 false").never_says(&random);
}
