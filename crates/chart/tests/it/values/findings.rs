//! What a chart adds to the classifier: the values that it writes into Secrets, and the texts that it holds.

use chart::values::{CLOAKED, Cloak, Findings, Redactor, Secrets, Subject, View};
use serde_json::json;

use super::*;

fn secret(fields: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: '{{{{ .Values.other }}}}'}}\n{fields}\n")
}

/// The findings after a trip through private state.
fn stored(findings: Findings) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.findings = Some(findings);
    serde_json::from_str(&serde_json::to_string(&secrets).unwrap()).unwrap()
}

fn subject<'a>(chart: &'a Chart, values: &'a Value) -> Subject<'a> {
    Subject { chart: Some(chart), values, name: "release", namespace: "default", helm_version: HelmVersion::V3 }
}

fn shown(files: &[(&str, &str)], values: &Value) -> Value {
    let findings = Findings::of(subject(&TestChart::new(files).load(), values));
    View::of(values, &stored(findings), Cloak::Credentials, None).cloaked
}

#[track_caller]
fn assert_traced(template: &str, value: Value) {
    let shown = shown(&[("templates/secret.yaml", template)], &json!({"licence": value, "other": "ordinary-name"}));
    assert_eq!(shown, json!({"licence": CLOAKED, "other": "ordinary-name"}), "{template}");
}

#[test]
fn a_value_in_a_secret_is_cloaked_in_any_encoding() {
    let pipelines = [
        ".",
        "upper .",
        "b64enc .",
        "b32enc .",
        "urlquery .",
        "html .",
        "printf \"%x\" .",
        "sha256sum .",
        "htpasswd \"user\" .",
        "printf \"prefix%ssuffix\" .",
        "dict \"auth\" (printf \"user:%s\" . | b64enc) | toJson",
        "dict \"a\" (dict \"b\" . | toJson) | toYaml",
        "splitList \" & \" . | last",
    ];
    for pipeline in pipelines {
        let entry = |field: &str, last: &str| {
            secret(&format!(
                "{field}: {{a: {{{{ with .Values.licence }}}}{{{{ {pipeline} | {last} }}}}{{{{ end }}}} }}"
            ))
        };
        assert_traced(&entry("data", "b64enc"), json!("plain & looking words"));
        assert_traced(&entry("stringData", "quote"), json!("plain & looking words"));
    }
}

#[test]
fn a_value_of_any_form_is_found_in_a_secret() {
    let entry = |pipeline: &str| secret(&format!("data: {{a: {{{{ {pipeline} | b64enc }}}} }}"));
    assert_traced(&entry("toString .Values.licence"), json!("ab"));
    assert_traced(&entry("printf \"user=%s;\" .Values.licence"), json!("bob"));
    assert_traced(&entry("printf \"number %v\" .Values.licence"), json!(52428800.0));
    assert_traced(&entry("tpl .Values.licence ."), json!("owner: {{ .Release.Name }}\nphrase: open sesame"));
    assert_traced(&entry("fromYaml .Values.licence | toJson"), json!("phrase: open sesame\nowner: alice"));
}

#[test]
fn a_secret_is_found_wherever_and_whenever_the_chart_may_write_it() {
    let plain = secret("stringData: {a: {{ .Values.licence }} }");
    let conditions = [
        ".Release.IsInstall",
        ".Release.IsUpgrade",
        ".Capabilities.APIVersions.Has \"example.com/v1\"",
        "not (.Capabilities.APIVersions.Has \"example.com/v1\")",
        "(lookup \"v1\" \"Secret\" \"a\" \"b\").data",
        "not (lookup \"v1\" \"Secret\" \"a\" \"b\")",
    ];
    let guarded = conditions.map(|condition| format!("{{{{ if {condition} }}}}\n{plain}{{{{ end }}}}"));
    let others = [
        plain.replace("{name:", "{annotations: {helm.sh/hook: pre-install}, name:"),
        "kind: List\nitems: [{\"kind\": \"Secret\", stringData: {a: {{ .Values.licence }} } }]".into(),
        format!("{{{{ fail \"not yet\" }}}}\n{plain}"),
    ];
    guarded.iter().chain(&others).for_each(|template| assert_traced(template, json!("plain-looking-words")));

    let files = [
        ("charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0"),
        ("charts/db/templates/secret.yaml", &secret("stringData: {a: {{ .Values.global.licence }} }")),
        ("charts/db/templates/z-fails-first.yaml", "{{ .Values.missing.key }}"),
    ];
    assert_eq!(shown(&files, &json!({"global": {"licence": "words"}})), json!({"global": {"licence": CLOAKED}}));
}

#[test]
fn what_is_in_a_secret_by_chance_is_shown() {
    let template = secret("stringData: {a: 'release 127.0.0.1 true db webhook {{ (genCA \"a\" 1).Cert | b64enc }}'}");
    let values = json!({"replicas": 1, "on": true, "name": "release", "db": "db", "app": "web", "other": "a"});
    assert_eq!(shown(&[("templates/secret.yaml", &template)], &values), values);
}

#[test]
fn a_text_in_the_charts_own_files_is_shown() {
    let files = [
        ("values.yaml", "# id: Zx81Kq0pWm\nconfig: password = changeme\nother: Ab3dE9fGh2\n"),
        ("values-production.yaml", "id: Qw3rtyZx99"),
        ("charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0"),
        ("charts/db/templates/_helpers.tpl", "7hQ2vXk9LmP4sT1z"),
    ];
    let public = json!(["Zx81Kq0pWm", "id = 7hQ2vXk9LmP4sT1z", "password = changeme"]);
    let values = json!({"a": public, "b": ["Qw3rtyZx99", "7hQ2vXk9LmP4", "token = other"], "token": "Ab3dE9fGh2"});
    let expected = json!({"a": public, "b": [CLOAKED, CLOAKED, format!("token = {CLOAKED}")], "token": CLOAKED});
    assert_eq!(shown(&files, &values), expected);
}

#[test]
fn a_default_is_shown_inside_a_secrets_document_but_not_as_an_entry() {
    let template = secret("stringData: {user: {{ .Values.user }}, all: {{ toJson .Values | quote }} }");
    let files = [("values.yaml", "{user: admin, level: info, mode: fast}"), ("templates/secret.yaml", &template)];
    let values = json!({"user": "admin", "level": "info", "mode": "slow", "other": "fast"});
    assert_eq!(shown(&files, &values), json!({"user": CLOAKED, "level": "info", "mode": CLOAKED, "other": CLOAKED}));
}

#[test]
fn a_secret_in_the_notes_is_only_an_example() {
    let notes = format!("Use {{{{ .Values.other }}}} like this: a: b\n{}", secret("data: {}"));
    let values = json!({"other": "ordinary-name"});
    assert_eq!(shown(&[("templates/NOTES.txt", &notes)], &values), values);
}

#[test]
fn a_record_tells_the_same_of_the_top_chart() {
    let template = secret("stringData: {a: {{ .Values.licence }} }\n# Zx81Kq0pWm");
    let chart = TestChart::new(&[("templates/secret.yaml", &template)]).load();
    let values = json!({"licence": "words", "id": "Zx81Kq0pWm", "other": "a"});
    let rendered = chart::render::render(&chart, &values, &Options::offline(ReleaseInfo::install("a", "b"))).unwrap();
    let mut findings = Findings::of_record(&chart.to_record(&values, HelmVersion::V3).unwrap(), &values);
    let recorded = Subject { chart: None, ..subject(&chart, &values) };
    assert!(findings.add_manifests(recorded, rendered.manifests()));
    assert!(!findings.add_manifests(recorded, rendered.manifests()));
    assert_eq!(findings, Findings::of(subject(&chart, &values)));
}

#[test]
fn notes_keep_their_own_text_and_lose_what_the_chart_drew() {
    let chart = TestChart::new(&[("templates/NOTES.txt", "Password: ask the team\nSee Zx81Kq0pWm")]).load();
    let secrets = stored(Findings::of(subject(&chart, &json!({}))));
    let mut redactor = Redactor::new(&json!({}), &secrets, Cloak::Credentials);
    let notes = |last: &str| format!("Password: ask the team\nSee Zx81Kq0pWm {last}");
    assert_eq!(redactor.redact_output(&notes("7hQ2vXk9LmP4")), notes(CLOAKED));
    redactor.add_manifests(["kind: Secret\nstringData: {a: 7hQ2vXk9LmP4, b: admin}"]);
    assert_eq!(redactor.redact("admin 7hQ2vXk9LmP4"), format!("admin {CLOAKED}"));
}
