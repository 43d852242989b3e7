//! What a render gives that `helm template` does not print: notes, hooks' settings, influences, errors and lint.

use std::process::Command;
use std::sync::Arc;

use chart::HelmVersion;
use chart::model::SchemaFetcher;
use chart::render::{Capabilities, HookEvent, Influences, Listing, Lookup, LookupError, Options, ReleaseInfo};
use chart::render::{lint, render};
use serde_json::{Value, json};

use crate::oracle::TestChart;

const SUBCHART: (&str, &str) = ("charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0}");

fn offline() -> Options {
    Options::offline(ReleaseInfo::install("release", "space"))
}

struct Cluster;

impl Lookup for Cluster {
    fn lookup(&self, api_version: &str, kind: &str, namespace: &str, name: &str) -> Result<Option<Value>, LookupError> {
        match name {
            "absent" => Ok(None),
            "forbidden" => Err("no rights".into()),
            _ => Ok(Some(json!({"asked": format!("{api_version} {kind} {namespace} {name}"), "count": 1_000_000}))),
        }
    }
}

impl SchemaFetcher for Cluster {
    fn fetch(&self, url: &str) -> Result<Vec<u8>, LookupError> {
        assert_eq!(url, "https://schemas.test/all.json");
        Ok(br#"{"$defs": {"port": {"type": "integer"}}}"#.into())
    }
}

#[test]
fn the_notes_of_subcharts_follow_on_request() {
    let files = [("templates/NOTES.txt", "{{ .Release.Name }}\n"), SUBCHART, ("charts/sub/templates/NOTES.txt", "sub")];
    let chart = TestChart::new(&files).load();
    let notes = |subchart_notes| render(&chart, &json!({}), &Options { subchart_notes, ..offline() }).unwrap().notes;
    assert_eq!([notes(false), notes(true)], ["release\n", "release\n\nsub"]);
}

#[test]
fn a_hook_has_its_events_weight_and_policies() {
    let hook = "kind: Job\nmetadata:\n  name: seed\n  annotations:\n    helm.sh/hook: Pre-Install, test-success\n    \
                helm.sh/hook-weight: -5\n    helm.sh/hook-delete-policy: hook-failed, Hook-Succeeded\n    \
                helm.sh/hook-output-log-policy: hook-failed";
    let rendered = render(&TestChart::new(&[("templates/a.yaml", hook)]).load(), &json!({}), &offline()).unwrap();
    let [hook] = &rendered.hooks[..] else { panic!("{:?}", rendered.hooks) };
    assert_eq!((hook.document.name.as_str(), hook.weight), ("seed", -5));
    assert_eq!(hook.events, [HookEvent::PreInstall, HookEvent::Test]);
    assert_eq!(hook.delete_policies, ["hook-failed", "hook-succeeded"]);
    assert_eq!(hook.output_log_policies, ["hook-failed"]);
}

#[test]
fn each_document_says_what_it_depends_on() {
    let chart = TestChart::new(&[
        ("templates/a.yaml", "a: {{ .Release.Name }} {{ .Capabilities.HelmVersion.Version }}"),
        ("templates/b.yaml", "a: {{ randAlpha 3 | quote }}"),
        ("templates/c.yaml", "a: {{ index .Release `Revision` }}"),
        ("templates/d.yaml", "a: {{ .Release.Revision }} {{ .Capabilities.APIVersions.Has `v1` }}"),
        ("templates/e.yaml", "{{ if lookup `v1` `Secret` `a` `b` }}a: 1{{ end }}"),
        ("templates/NOTES.txt", "{{ now }}"),
    ]);
    let rendered = render(&chart.load(), &json!({}), &offline()).unwrap();
    let none = Influences::default();
    let (volatile, revision) = (Influences { volatile: true, ..none }, Influences { revision: true, ..none });
    let found: Vec<_> = rendered.documents.iter().map(|document| document.influences).collect();
    assert_eq!(found, [none, volatile, revision, Influences { capabilities: true, ..revision }]);
    assert_eq!(rendered.notes_influences, volatile);
    assert!(rendered.influences.lookup);
}

#[test]
fn a_render_sees_the_cluster_that_it_is_given() {
    let template = "a: {{ lookup `v1` `Pod` `ns` .Values.name }} {{ .Capabilities.APIVersions.Has `later/v1` }}";
    let chart = TestChart::new(&[("templates/a.yaml", template)]).load();
    let capabilities = Arc::new(Capabilities { has_every_api: true, ..Capabilities::assumed(HelmVersion::V3) });
    let options = Options { lookup: Some(Arc::new(Cluster)), capabilities, ..offline() };
    let text = |name| render(&chart, &json!({"name": name}), &options).map(|mut done| done.documents.remove(0).text);
    assert_eq!(text("web").unwrap(), "a: map[asked:v1 Pod ns web count:1000000] true");
    assert_eq!(text("absent").unwrap(), "a: map[] true");
    let error = text("forbidden").unwrap_err();
    assert!(error.to_string().contains("no rights") && error.influences().cluster(), "{error}");
}

#[test]
fn a_schema_may_refer_to_one_that_is_fetched() {
    let schema = r#"{"properties": {"port": {"$ref": "https://schemas.test/all.json#/$defs/port"}}}"#;
    let mut chart = TestChart::new(&[("values.schema.json", schema)]).load();
    let values = json!({"port": "http"});
    assert!(render(&chart, &values, &offline()).unwrap_err().to_string().contains("schemas.test"));
    chart.set_schema_fetcher(Arc::new(Cluster));
    let error = render(&chart, &values, &offline()).unwrap_err();
    let message = error.explain(&|path| Some(format!("the layer of {path}")), &str::to_owned);
    assert!(
        message.ends_with("port (set by the layer of port): is a string, which is not of type \"integer\""),
        "{message}"
    );
}

#[test]
fn what_a_schema_does_not_need_is_not_fetched() {
    let schema = r#"{"$defs": {"unused": {"$ref": "https://schemas.test/unused.json"}},
        "properties": {"a": {"$schema": "https://json-schema.org/draft-07/schema#"}}}"#;
    let mut chart = TestChart::new(&[("values.schema.json", schema)]).load();
    // This fetcher panics at either URL.
    chart.set_schema_fetcher(Arc::new(Cluster));
    assert!(render(&chart, &json!({"a": 1}), &offline()).is_ok());
}

#[test]
fn errors_quote_values_only_through_the_redactor() {
    let secret = format!("{}{{{{ nosuch }}}}{}", "hunter2".repeat(30), "hunter2".repeat(30));
    for template in ["a: {{ .Values.key }}: x", "{{ fail .Values.key }}", "{{ tpl .Values.key . }}"] {
        let chart = TestChart::new(&[("templates/a.yaml", template)]).load();
        let error = render(&chart, &json!({"key": secret}), &offline()).unwrap_err();
        let message = error.explain(&|_| None, &|text| text.replace(&secret, "(hidden)"));
        assert!(message.contains("templates/a.yaml") && !message.contains("hunter"), "{message}");
    }
}

#[test]
fn kube_versions_are_read_as_helm_reads_its_flag() {
    let template = "a: {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion | print | quote }} \
                    {{ with .Capabilities.KubeVersion }}{{ .GitVersion }} {{ .Major }} {{ .Minor }}{{ end }}";
    let chart = TestChart::new(&[("templates/a.yaml", template)]);
    for version in HelmVersion::ALL {
        for text in ["1.30", " v1.30.2-gke.1", "1.030.2.7+x", "01.30", "1", "latest"] {
            let ours = text.parse().map(|kube_version| {
                let capabilities = Arc::new(Capabilities { kube_version, ..Capabilities::assumed(version) });
                let options = Options { capabilities, release: offline().release.following(version), ..offline() };
                render(&chart.load(), &json!({}), &options).unwrap().manifest
            });
            assert_eq!(ours.ok(), chart.helm_of(version, &["--kube-version", text]).ok(), "{text}");
        }
    }
}

#[test]
fn an_error_that_helm_4_gives_too_does_not_name_helm_version() {
    let error = |template| {
        let chart = TestChart::new(&[("templates/a.yaml", template)]).load();
        render(&chart, &json!({}), &offline()).unwrap_err().to_string()
    };
    for template in ["{{ fail `no` }}", "{{ .Values.a.b }}", "{{ nosuch }}", "a: ["] {
        assert!(!error(template).contains("helm_version"), "{template}");
    }
    let two_demands =
        "{{ if hasPrefix `v3` .Capabilities.HelmVersion.Version }}{{ fail `old` }}{{ end }}{{ fail `no` }}";
    assert!(error(two_demands).contains("helm_version"));
}

#[cfg(unix)]
#[test]
fn a_stream_comes_back_from_a_post_renderer_as_in_helm_4() {
    let plugin = "{apiVersion: v1, name: edit, type: postrenderer/v1, version: 1.0.0, runtime: subprocess, \
                  runtimeConfig: {platformCommand: [{command: sed, args: [-f, edit.sed]}]}}";
    let script = "s/Old/Secret/\n$a\\\n---\\\nkind: Added\n";
    let template = "# about\nkind: Widget\nmetadata:\n  name: a # b\n---\n# nothing\n---\nkind: Old\n---\n\
                    kind: Old\nmetadata:\n  annotations:\n    helm.sh/hook: test\n  name: hook\n";
    let chart =
        TestChart::new(&[("templates/a.yaml", template), ("plugins/edit/plugin.yaml", plugin), ("edit.sed", script)]);
    let mut helm = crate::oracle::helm_command(HelmVersion::V4);
    helm.args(["template", "release", ".", "--post-renderer=edit"]).env("HELM_PLUGINS", chart.path().join("plugins"));
    let helms = helm.current_dir(chart.path()).output().unwrap();

    let options = Options::offline(offline().release.following(HelmVersion::V4));
    let rendered = render(&chart.load(), &json!({}), &options).unwrap();
    let edited = rendered.to_stream().replace("Old", "Secret") + "---\nkind: Added\n";
    let rendered = rendered.with_stream(&edited, HelmVersion::V4).unwrap();
    let ours = Listing::new(&rendered.manifest, &rendered.hooks);
    assert_eq!(ours.as_str(), String::from_utf8_lossy(&helms.stdout), "{}", String::from_utf8_lossy(&helms.stderr));
}

#[test]
fn lint_fails_the_charts_that_helm_lint_fails() {
    let description = |more: &str| ("Chart.yaml", format!("{{apiVersion: v2, name: a, version: 1.0.0, {more}}}"));
    let file = |path, text: &str| (path, text.to_owned());
    let cases = [
        (file("templates/a.yaml", "a: {{ required `needed` .Values.a }}{{ fail `no` }}"), None),
        (file("templates/a.yaml", "a: {{ if .Release.IsInstall }}[{{ end }}"), None),
        (description("maintainers: [{name: A, email: a@example.test, url: example.test/a}], icon: 'data:x'"), None),
        (description("appVersion: 1.0"), Some("appVersion must be a string")),
        (description("maintainers: [{email: a@example.test}]"), Some("needs a name")),
        (description("maintainers: [{name: A, email: nobody}]"), Some("email of A")),
        (description("maintainers: [{name: A, url: nowhere}]"), Some("url of A")),
        (description("sources: [example.test]"), Some("is not a URL")),
        (file("Chart.yaml", "{name: a, version: 1.0.0}"), Some("apiVersion must be v1 or v2")),
        (
            file("Chart.yaml", "{apiVersion: v1, name: a, version: 1.0.0, type: application}"),
            Some("needs apiVersion v2"),
        ),
        (file(SUBCHART.0, SUBCHART.1), Some("not among the dependencies")),
        (file("templates/a.json", "{}"), Some("must end in")),
        (file("templates/a.yaml", "a: {{ .Release.Time }}"), Some(".Release.Time")),
        (file("templates/a.yaml", "kind: Deployment"), Some("needs matchLabels")),
        (file("templates/a.yaml", "a: ["), Some("invalid YAML")),
        (
            file(
                "templates/a.yaml",
                "{kind: List, items: [{metadata: {annotations: {helm.sh/resource-policy: keep}}}]}",
            ),
            Some("List"),
        ),
        (file("values.schema.json", r#"{"required": ["a"]}"#), Some("a: is required")),
    ];
    for ((path, text), expected) in cases {
        let chart = TestChart::new(&[(path, &text)]);
        let passes = Command::new("helm").arg("lint").arg(chart.path()).output().unwrap().status.success();
        let findings = lint(&chart.load(), &json!({}), "space", HelmVersion::V3, false, &str::to_owned).join("\n");
        assert_eq!((passes, findings.is_empty()), (expected.is_none(), expected.is_none()), "{text}: {findings}");
        assert!(findings.contains(expected.unwrap_or_default()), "{text}: {findings}");
    }
}
