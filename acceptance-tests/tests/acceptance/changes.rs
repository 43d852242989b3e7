//! `changes`: known in a saved plan for any chart, and held against the apply's own render.

use serde_json::{Value, json};
use testbed::{Plan, Workspace};

use crate::support::{WEB, config_map, revisions, web};
use crate::verbatim::{self, definition, hook, release, task};

const CLAIM: &str = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n\
                     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";

#[track_caller]
fn changes(plan: &Plan) -> Value {
    let mut change = plan.change(WEB);
    assert_eq!(change["before"]["changes"], json!([]), "the refresh clears the last upgrade's lines");
    change["after"]["changes"].take()
}

#[test]
fn a_password_that_the_chart_looks_up_is_no_change() {
    let secret = "{{ $old := lookup \"v1\" \"Secret\" .Release.Namespace \"db\" }}\n\
                  apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n\
                  data: {password: {{ dig \"data\" \"password\" (randAlphaNum 12 | b64enc) $old }} }";
    let t = Workspace::new();
    t.chart("app", "", &[("secret.yaml", secret), ("a.yaml", &config_map("web", "tag: {{ .Values.tag }}"))]);
    t.configure(&web("values = [\"tag: v1\"]"));
    t.apply();
    for (old, new) in [("v1", "v2"), ("v2", "v3")] {
        t.edit("main.tf", old, new);
        let plan = t.plan();
        assert_eq!(changes(&plan), json!([format!("~ ConfigMap/web: data.tag: {old} -> {new}")]));
        plan.apply().never_warns();
    }
    t.plan_is_empty();
}

#[test]
fn text_that_one_template_hands_to_another_is_never_inconsistent() {
    let draw = "{{ $_ := set .Values \"drawn\" (randAlpha 8) }}\
                {{ $_ := set .Values \"found\" (len (lookup \"v1\" \"ConfigMap\" .Release.Namespace \"\").items) }}";
    let shown = config_map("web", "drawn: {{ .Values.drawn }}\nsize: '{{ .Values.size }}'");
    let t = Workspace::new();
    t.chart("app", "", &[("z.yaml", draw), ("a.yaml", &shown), ("NOTES.txt", "{{ .Values.found }} maps")]);
    t.configure(&web("values = [\"size: 1\"]"));
    t.apply();
    t.edit("main.tf", "size: 1", "size: 2");
    let plan = t.plan();
    assert_eq!(
        changes(&plan),
        json!(["~ ConfigMap/web: data.drawn (drawn anew)", "~ ConfigMap/web: data.size: 1 -> 2"])
    );
    t.create(&config_map("other", "a: b"));
    plan.apply();
}

#[test]
fn only_the_fields_of_a_write_only_value_stay_unknown() {
    let t = Workspace::new();
    let data = "sum: {{ .Values.pin | sha256sum | quote }}\nsize: '{{ .Values.size }}'";
    t.chart("app", "", &[("a.yaml", &config_map("web", data))]);
    t.configure(&web("values = [\"size: 1\"]\nset_wo = [{ name = \"pin\", value = \"first\" }]\nset_wo_revision = 1"));
    t.apply();
    t.configure(&web("values = [\"size: 2\"]\nset_wo = [{ name = \"pin\", value = \"second\" }]\nset_wo_revision = 2"));
    let plan = t.plan();
    let expected = json!(["~ ConfigMap/web: data.size: 1 -> 2", "~ ConfigMap/web: data.sum (known after apply)"]);
    assert_eq!(changes(&plan), expected);
    plan.apply();
}

#[test]
fn reverting_a_failed_upgrade_shows_what_that_had_changed() {
    let t = verbatim::workspace();
    let configure = |size: u8, hooks: &[Value]| {
        t.configure(&release(
            &t,
            "web",
            &[&[verbatim::config_map("web", &format!("size: '{size}'"))], hooks].concat(),
            "",
        ));
    };
    configure(1, &[]);
    t.apply();
    configure(2, &[hook(task("check", "broken"), "post-upgrade")]);
    let plan = t.plan();
    assert_eq!(
        changes(&plan),
        json!(["~ ConfigMap/web: data.size: 1 -> 2", "> Pod/check runs as a post-upgrade hook"])
    );
    plan.try_apply().fails();
    configure(3, &[hook(task("check", "broken"), "pre-upgrade")]);
    t.apply_fails();

    configure(1, &[]);
    assert_eq!(changes(&t.plan()), json!(["~ ConfigMap/web: data.size: 2 -> 1"]));
}

#[test]
fn an_edited_definition_is_listed_whether_or_not_it_is_applied() {
    let t = verbatim::workspace();
    let write = |kind: &str| {
        t.write("chart/crds/widget.yaml", definition(&t, "Widget", &format!("size: {{type: {kind}}}")).to_string())
    };
    write("integer");
    t.configure(&release(&t, "web", &[], ""));
    t.apply();
    write("number");
    t.plan().says("! CustomResourceDefinition/widgets.").says("is not applied without upgrade_crds");
    t.configure(&release(&t, "web", &[], "upgrade_crds = true"));
    t.plan().says("~ CustomResourceDefinition/widgets.").says("size.type: integer -> number");
}

#[test]
fn an_apply_stops_rather_than_delete_data_that_the_plan_did_not_show() {
    let claim =
        format!("{{{{ if not (lookup \"v1\" \"ConfigMap\" .Release.Namespace \"switch\") }}}}\n{CLAIM}{{{{ end }}}}");
    let t = Workspace::new();
    t.chart("app", "", &[("claim.yaml", &claim), ("a.yaml", &config_map("web", "size: '{{ .Values.size }}'"))]);
    t.configure(&web("wait = false\nvalues = [\"size: 1\"]"));
    t.apply();
    t.edit("main.tf", "size: 1", "size: 2");
    let plan = t.plan();
    t.create(&config_map("switch", "a: b"));
    plan.try_apply().fails().says("no longer has PersistentVolumeClaim/data");
    assert_eq!((revisions(&t), &t.object("ConfigMap", "web")["data"]["size"]), (1, &json!("1")));

    t.patch("PersistentVolumeClaim", "data", json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}));
    t.apply().says("Not in the plan: - PersistentVolumeClaim/data");
    assert!(t.object("PersistentVolumeClaim", "data")["metadata"]["deletionTimestamp"].is_null());
}

#[test]
fn the_guides_policy_shows_undone_drift_and_refuses_a_deleted_claim() {
    let guide = std::fs::read_to_string(testbed::tools::repository().join("docs/guides/review.md")).unwrap();
    let policy = guide.split("```jq\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let t = Workspace::new();
    t.chart("app", "", &[("claim.yaml", &format!("{{{{ if .Values.claim }}}}\n{CLAIM}{{{{ end }}}}"))]);
    t.write("app/templates/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: map}, data: {a: chart}}");
    t.write("policy.jq", policy);
    let verdict = |values: &str| {
        t.configure(&web(&format!("wait = false\nvalues = [\"{values}\"]")));
        t.write("plan.json", t.plan().json().to_string());
        t.spawn_program(&testbed::tools::find("jq"), &["-r", "-f", "policy.jq", "plan.json"]).wait()
    };
    verdict("claim: true").succeeds();
    t.apply();
    t.patch("ConfigMap", "map", json!({"data": {"a": "hotfix"}}));
    verdict("claim: true").succeeds().never_says("ConfigMap");
    verdict("{claim: true, more: 1}").succeeds().says("~ ConfigMap/map: data.a (edited outside Terraform");
    verdict("claim: false").fails().says("helm_release.web: - PersistentVolumeClaim/data");
}
