//! Who sees which secret where.

use base64::prelude::*;
use serde_json::json;
use testbed::{Run, Workspace};

use crate::support::{WEB, config_map, installed, parsed, revisions, web};

const CLOAKED: &str = "(sensitive value)";

const SENSITIVE: [&str; 6] = ["MARKlayer", "MARKset", "MARKindexed", "MARKescaped", "MARKpath", "MARKcredential"];
const NEVER_STORED: [&str; 4] = ["MARKwolayer", "MARKwoset", "MARKsecretlayer", "MARKsecrettarget"];

/// The markers come from variables, since Terraform itself prints and saves the configuration's text.
const EVERY_SOURCE: &str = r#"
variable "m" {
  type      = map(string)
  sensitive = true
}
variable "e" {
  type      = map(string)
  ephemeral = true
}
variable "size" { default = 1 }
variable "label" { default = "size" }
provider "helm" {
  experiments = { manifest = true }
}
resource "helm_release" "web" {
  name             = "web"
  chart            = "./app"
  values           = ["size: ${var.size}\nlabel: ${var.label}", "named: ${var.m.path}\ndb: {password: ${var.m.credential}}"]
  sensitive_paths  = ["named"]
  values_sensitive = ["layer: ${var.m.layer}"]
  values_wo        = ["wolayer: ${var.e.layer}"]
  set_sensitive = [
    { name = "set", value = var.m.set },
    { name = "env[0].value", value = var.m.indexed },
    { name = "a\\.b", value = var.m.escaped },
  ]
  set_wo = [{ name = "woset", value = var.e.set }]
  values_from {
    kind = "Secret"
    name = "source"
  }
  values_from {
    kind        = "Secret"
    name        = "source"
    key         = "one"
    target_path = "target"
  }
}
"#;

#[track_caller]
fn assert_clean(text: &str, markers: &[&str]) {
    for marker in markers {
        // Without padding, and without the last character, which depends on what follows.
        let encoded = BASE64_STANDARD_NO_PAD.encode(marker);
        assert!(!text.contains(marker) && !text.contains(&encoded[..encoded.len() - 1]), "{marker} is in:\n{text}");
    }
}

#[track_caller]
fn assert_quiet(run: &Run) {
    assert_clean(&run.text(), &SENSITIVE);
    assert_clean(&run.text(), &NEVER_STORED);
}

#[test]
fn no_marker_reaches_any_output() {
    let mut t = Workspace::new();
    let all = ".Values.layer .Values.set (index .Values.env 0).value (index .Values \"a.b\") .Values.named \
        .Values.db.password .Values.wolayer .Values.woset .Values.secretlayer .Values.target";
    let secret = format!(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: web\n  labels:\n    size: '{{{{ .Values.size }}}}'\n    \
         {{{{- if eq .Values.label \"rejected\" }}}}\n    bad: '{{{{ list {all} | join \"!\" }}}}'\n    {{{{- end }}}}\n\
         stringData:\n  all: {{{{ list {all} | join \" \" }}}}{{{{ if eq .Values.label \"broken\" }}}}: [{{{{ end }}}}\n"
    );
    let notes = format!("{{{{ range list {all} }}}}{{{{ . }}}} {{{{ b64enc . }}}} {{{{ end }}}}");
    let plain = config_map("web", &format!("all: {{{{ list {all} | join \" \" }}}}"));
    t.chart("app", "", &[("secret.yaml", &secret), ("plain.yaml", &plain), ("NOTES.txt", &notes)]);
    t.create("{apiVersion: v1, kind: Secret, metadata: {name: source}, stringData: {values.yaml: 'secretlayer: MARKsecretlayer', one: MARKsecrettarget}}");
    t.configure(EVERY_SOURCE);
    let variables = json!({"layer": "MARKlayer", "set": "MARKset", "indexed": "MARKindexed", "escaped": "MARKescaped", "path": "MARKpath", "credential": "MARKcredential"});
    t.set_env("TF_VAR_m", variables.to_string());
    t.set_env("TF_VAR_e", r#"{"layer": "MARKwolayer", "set": "MARKwoset"}"#);
    t.set_env("TF_LOG_PROVIDER", "TRACE");

    for size in ["1", "2"] {
        t.set_env("TF_VAR_size", size);
        let plan = t.plan();
        assert_quiet(&plan);
        assert_clean(&plan.json().to_string(), &NEVER_STORED);
        assert_quiet(&plan.apply());
    }
    let live = t.object("ConfigMap", "web")["data"]["all"].to_string();
    assert!(SENSITIVE.iter().chain(&NEVER_STORED).all(|marker| live.contains(marker)), "{live}");
    assert_quiet(&t.terraform(&["show"]).succeeds());
    assert_clean(&t.read("terraform.tfstate"), &NEVER_STORED);
    let mut state = t.state(WEB);
    assert_eq!(parsed(&state["merged_values"])["env"][0]["value"], "MARKindexed");
    for sensitive in ["merged_values", "values", "values_sensitive", "set_sensitive"] {
        state[sensitive].take();
    }
    assert_clean(&state.to_string(), &SENSITIVE);

    t.patch("Secret", "web", json!({"stringData": {"all": "edited"}}));
    assert_quiet(t.plan().says("Secret/web"));
    for (label, cause) in [("broken", "secret.yaml"), ("rejected", "metadata.labels")] {
        t.set_env("TF_VAR_label", label);
        assert_quiet(t.apply_fails().says(cause));
    }
    assert_quiet(&t.plan());
    assert_quiet(&t.destroy());
}

#[test]
fn the_cloak_setting_decides_what_else_is_hidden() {
    let t = installed(
        "",
        r#"
        values = ["db: {password: hunter2, existingSecret: db, port: 5432}"]
        set_sensitive = [{ name = "pin", value = "1234" }]"#,
    );
    let shown = || parsed(&t.state(WEB)["metadata"]["values"]);
    assert_eq!(shown(), json!({"db": {"password": CLOAKED, "existingSecret": "db", "port": 5432}, "pin": CLOAKED}));
    for (cloak, db) in [
        ("declared", json!({"password": "hunter2", "existingSecret": "db", "port": 5432})),
        ("all", json!({"password": CLOAKED, "existingSecret": CLOAKED, "port": CLOAKED})),
    ] {
        t.write("provider.tf", format!("provider \"helm\" {{\n cloak = \"{cloak}\"\n}}\n"));
        t.apply();
        assert_eq!(shown(), json!({"db": db, "pin": CLOAKED}));
    }
    assert_eq!(revisions(&t), 1);
}

#[test]
fn the_hash_follows_a_secret_and_declaring_one_makes_no_revision() {
    let t = installed("", r#"set = [{ name = "pin", value = "1234" }]"#);
    t.edit("main.tf", "set =", "set_sensitive =");
    t.apply();
    let before = t.state(WEB);
    assert_eq!((revisions(&t), parsed(&before["metadata"]["values"])), (1, json!({"pin": CLOAKED})));
    t.edit("main.tf", "1234", "4321");
    t.plan().never_says("4321");
    t.apply();
    assert_ne!(t.state(WEB)["values_hash"], before["values_hash"]);
    assert_eq!(t.seen_values("web"), json!({"pin": 4321}));
}

#[test]
fn verbatim_and_json_take_what_auto_would_split() {
    let t = installed(
        "",
        r#"set_sensitive = [
        { name = "a.b", value = "x,y\\{z}", type = "verbatim" },
        { name = "c", value = "{\"d\": [1, \"2\"]}", type = "json" },
    ]"#,
    );
    assert_eq!(t.seen_values("web"), json!({"a": {"b": "x,y\\{z}"}, "c": {"d": [1, "2"]}}));
    t.write("secret", "MARKone,MARKtwo");
    t.configure(&web("set_sensitive = [{ name = \"a\", value = file(\"secret\") }]"));
    t.plan_fails().says("set_sensitive[0]").says("verbatim").never_says("MARK");
}

#[test]
fn a_write_only_value_is_sent_only_when_its_revision_changes() {
    let t = installed("", "values = [\"size: 1\"]\nset_wo = [{ name = \"db.pin\", value = \"first\" }]");
    assert_eq!(t.seen_values("web")["db"]["pin"], "first");
    t.edit("main.tf", "first", "second");
    t.plan_is_empty();
    t.edit("main.tf", "size: 1", "size: 2");
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"size": 2, "db": {"pin": "first"}}));

    t.helm(&["upgrade", "web", "./app", "--set", "size=2"]);
    t.plan_is_empty();
    t.edit("main.tf", "size: 2", "size: 3");
    t.apply();
    assert_eq!(t.seen_values("web"), json!({"size": 3, "db": {"pin": "second"}}));

    t.edit("main.tf", "\"second\" }]", "\"third\" }]\nset_wo_revision = 1");
    t.apply();
    assert_eq!(t.seen_values("web")["db"]["pin"], "third");
    assert_clean(&t.read("terraform.tfstate"), &["first\"", "second", "third"]);
}

#[test]
fn a_secret_of_a_failed_upgrade_stays_cloaked() {
    let t = Workspace::new();
    let job = "{{ if .Values.pin }}\napiVersion: v1\nkind: Pod\nmetadata: {name: check, annotations: {helm.sh/hook: post-upgrade}}\n\
        spec: {restartPolicy: Never, containers: [{name: c, image: broken}]}\n{{ end }}";
    t.chart("app", "", &[("hook.yaml", job)]);
    t.configure(&web(""));
    t.apply();
    t.configure(&web(r#"set_wo = [{ name = "pin", value = "MARKfailed" }]
        set_wo_revision = 1"#));
    t.apply_fails();
    t.terraform(&["apply", "-refresh-only", "-auto-approve"]).succeeds().never_says("MARKfailed");
    assert_eq!(t.state(WEB)["status"], "failed");
    assert_clean(&t.read("terraform.tfstate"), &["MARKfailed"]);
}
