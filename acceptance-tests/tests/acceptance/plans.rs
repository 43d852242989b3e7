//! Plans that a person can review, and that the apply keeps.

use serde_json::json;
use testbed::Workspace;

use crate::support::{WEB, config_map, installed, parsed, revisions, web};

#[test]
fn a_one_line_edit_is_a_small_plan() {
    let t = Workspace::new();
    t.chart(
        "app",
        "",
        &[("a.yaml", &config_map("web", "size: '{{ .Values.group.key33 }}'")), ("NOTES.txt", "Welcome")],
    );
    t.write("layer.yaml", format!("group:\n{}", (0..200).map(|n| format!("  key{n}: {n}\n")).collect::<String>()));
    let dependent = "resource \"terraform_data\" \"d\" {\n triggers_replace = [helm_release.web.id, \
        [for field in [\"name\", \"namespace\", \"chart\", \"version\", \"app_version\", \"first_deployed\", \"notes\"] : \
        helm_release.web.metadata[field]]]\n}\n";
    t.configure(&(web("values = [file(\"layer.yaml\")]") + dependent));
    let first = t.plan();
    assert_eq!(first.change(WEB)["after_unknown"]["metadata"]["values"], true);
    assert_eq!(parsed(&first.change(WEB)["after"]["merged_values"])["group"]["key33"], 33);
    first.apply();

    t.edit("layer.yaml", "key33: 33", "key33: 999");
    let plan = t.plan();
    plan.says("= 33 -> 999").says("~ ConfigMap/web: data.size: 33 -> 999").says("0 to add, 1 to change, 0 to destroy");
    let marked =
        plan.stdout.lines().filter(|line| ["~ ", "+ ", "- "].iter().any(|mark| line.trim_start().starts_with(mark)));
    assert!(marked.count() <= 20, "{}", plan.stdout);
    plan.apply();
}

#[test]
fn changes_lists_objects_and_warns_of_lost_data() {
    let claim = "{{ if .Values.old }}\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n\
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n{{ end }}";
    let by_version = "{{ if and (not .Values.old) (semverCompare \">=1.20-0\" .Capabilities.KubeVersion.Version) }}\n";
    let t = Workspace::new();
    t.chart(
        "app",
        "",
        &[("claim.yaml", claim), ("new.yaml", &(by_version.to_owned() + &config_map("new", "a: b") + "{{ end }}"))],
    );
    t.configure(&web("wait = false\nvalues = [\"old: true\"]"));
    t.apply();
    t.edit("main.tf", "old: true", "old: false");
    let plan = t.plan();
    plan.says(&format!("Warning: The upgrade of {}/web deletes data", t.namespace()));
    let expected = json!(["- PersistentVolumeClaim/data (its data is deleted)", "+ ConfigMap/new"]);
    assert_eq!(plan.change(WEB)["after"]["changes"], expected);
    plan.apply();
    t.plan_is_empty();
}

#[test]
fn a_chart_that_cannot_render_stops_the_plan() {
    let t = Workspace::new();
    let needs = "version: '{{ .Capabilities.KubeVersion }}'\nhost: {{ required \"host is needed\" .Values.host }}";
    t.chart("app", "size: 1", &[("a.yaml", &config_map("web", needs))]);
    t.write("app/values.schema.json", r#"{"properties": {"size": {"type": "integer"}}}"#);
    t.configure(&web(""));
    t.plan_fails().says("host is needed");
    t.configure(&web(r#"values = ["host: h", "size: big"]"#));
    t.plan_fails().says("size").says("values[1]");
}

#[test]
fn what_another_resource_brings_about_neither_stops_nor_breaks_the_plan() {
    let t = Workspace::new();
    let group = format!("{}.example.com", t.namespace());
    let crd = format!(
        "{{{{ if .Values.on }}}}\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: things.{group}}}\n\
         spec: {{group: {group}, scope: Namespaced, names: {{plural: things, kind: Thing}}, \
         versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object}}}}}}]}}\n{{{{ end }}}}"
    );
    t.chart(
        "base",
        "",
        &[
            ("crd.yaml", &crd.replace(".Values.on", ".Values.crd")),
            ("a.yaml", &config_map("base", "crd: '{{ .Values.crd }}'")),
        ],
    );
    let has = format!(".Capabilities.APIVersions.Has \"{group}/v1\"");
    t.chart(
        "app",
        "",
        &[("a.yaml", &config_map("web", &format!("has: '{{{{ {has} }}}}'\nsize: '{{{{ .Values.size }}}}'")))],
    );
    t.chart("by-api", "", &[("a.yaml", &format!("{{{{ if not ({has}) }}}}{{{{ fail \"no CRD\" }}}}{{{{ end }}}}"))]);
    let lookup = "{{ if ne (lookup \"v1\" \"ConfigMap\" .Release.Namespace \"base\").data.crd \"true\" }}{{ fail \"not yet\" }}{{ end }}";
    t.chart("by-lookup", "", &[("a.yaml", lookup)]);
    let release = |name: &str, more: &str| {
        format!("resource \"helm_release\" \"{name}\" {{\n name = \"{name}\"\n chart = \"./{name}\"\n {more}\n}}\n")
    };
    let after = "depends_on = [helm_release.base]";
    t.configure(&(release("base", "values = [\"crd: false\"]") + &web(&format!("values = [\"size: 1\"]\n{after}"))));
    t.apply();

    let later = release("by-api", after) + &release("by-lookup", after);
    t.configure(
        &(release("base", "values = [\"crd: true\"]") + &web(&format!("values = [\"size: 2\"]\n{after}")) + &later),
    );
    let plan = t.plan();
    assert_eq!(plan.change(WEB)["after"]["changes"], json!(["~ ConfigMap/web: data.size: 1 -> 2"]));
    plan.apply().says("Not in the plan: ~ ConfigMap/web: data.has: false -> true");
    assert_eq!(t.object("ConfigMap", "web")["data"], json!({"has": "true", "size": "2"}));
    t.destroy();
}

#[test]
fn random_and_dated_text_is_no_perpetual_diff() {
    let t = Workspace::new();
    let data = "random: {{ randAlphaNum 8 | quote }}\ndate: {{ now | unixEpoch | quote }}\nsize: '{{ .Values.size }}'";
    t.chart("app", "", &[("a.yaml", &config_map("web", data)), ("NOTES.txt", "{{ randAlpha 8 }}")]);
    t.configure(
        &("provider \"helm\" {\n experiments = { manifest = true }\n}\n".to_owned() + &web("values = [\"size: 1\"]")),
    );
    t.apply();
    t.plan_is_empty();
    t.edit("main.tf", "size: 1", "size: 2");
    let plan = t.plan();
    let after = plan.change(WEB)["after"].take();
    let lines = ["data.date (drawn anew)", "data.random (drawn anew)", "data.size: 1 -> 2"];
    assert_eq!(after["changes"], json!(lines.map(|line| format!("~ ConfigMap/web: {line}"))));
    let data = parsed(&after["manifest"])["configmap/v1/web"]["data"].take();
    assert_eq!([&data["size"], &data["random"]], ["2", "(known after apply)"]);
    plan.apply().never_warns();
    t.plan_is_empty();
}

#[test]
fn the_manifest_experiment_shows_objects_in_the_plan() {
    let t = Workspace::new();
    t.chart("app", "", &[("a.yaml", &config_map("web", "color: {{ .Values.color }}"))]);
    t.configure(&web("values = [\"color: red\"]"));
    t.apply();
    assert_eq!(t.state(WEB)["manifest"], json!(null));
    t.write("provider.tf", "provider \"helm\" {\n experiments = { manifest = true }\n}\n");
    t.plan_is_empty();
    t.edit("main.tf", "red", "blue");
    let plan = t.plan();
    assert!(plan.change(WEB)["after"]["manifest"].as_str().unwrap().contains("blue"));
    plan.apply();
    t.plan_is_empty();

    t.patch("ConfigMap", "web", json!({"data": {"color": "green", "theirs": "stays"}}));
    t.apply();
    let live = parsed(&t.state(WEB)["resources"][format!("configmap/v1/{}/web", t.namespace())]);
    assert_eq!((&live["data"], revisions(&t)), (&json!({"color": "blue", "theirs": "stays"}), 2));
    t.plan_is_empty();
}

#[test]
fn value_sources_name_each_layer_and_change_only_where_it_does() {
    let t = installed("", "values = [\"{a: 1, b: {c: 1, d: 1}}\", \"b: {d: 2}\"]\nset = [{ name = \"e\", value = 1 }]");
    let mut expected = json!({"a": "values[0]", "b.c": "values[0]", "b.d": "values[1]", "e": "set[0]"});
    assert_eq!(t.state(WEB)["value_sources"], expected);
    t.edit("main.tf", "b: {d: 2}", "{a: 1, b: {d: 2}}");
    let plan = t.plan();
    expected["a"] = "values[1]".into();
    assert_eq!(plan.change(WEB)["after"]["value_sources"], expected);
    plan.apply();
    assert_eq!(revisions(&t), 1);
    t.plan_is_empty();
}

#[test]
fn a_slip_in_a_key_gets_a_suggestion() {
    let t = Workspace::new();
    t.chart("app", "replicaCount: 1", &[("a.yaml", &config_map("web", "n: '{{ .Values.replicaCount }}'"))]);
    t.configure(&web(r#"values = ["", "replicaCont: 3"]"#));
    t.plan().says("replicaCont").says("replicaCount").says("values[1]");
}

#[test]
fn another_chart_is_an_upgrade_whoever_changed_it() {
    let t = installed("size: 1", "");
    let digest = t.state(WEB)["chart_digest"].clone();
    t.write("app/values.yaml", "size: 2");
    t.apply();
    assert_ne!(t.state(WEB)["chart_digest"], digest);
    assert_eq!((revisions(&t), t.seen_values("web")), (2, json!({"size": 2})));

    t.echo_chart("other", "size: 3");
    t.helm(&["upgrade", "web", "./other"]);
    t.plan().apply();
    assert_eq!((revisions(&t), t.seen_values("web")), (4, json!({"size": 2})));

    t.helm(&["package", "./app"]);
    t.edit("main.tf", "./app", "./app-1.0.0.tgz");
    t.apply();
    assert_eq!(revisions(&t), 4);
}

#[test]
fn a_chart_edited_after_the_plan_is_not_installed() {
    let t = installed("size: 1", "");
    t.write("app/values.yaml", "size: 2");
    let plan = t.plan();
    t.write("app/values.yaml", "size: 3");
    plan.try_apply().fails();
    assert_eq!(revisions(&t), 1);
}

#[test]
fn unknown_provider_settings_keep_the_prior_state() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    let provider = format!(
        "resource \"terraform_data\" \"cluster\" {{\n input = {{ path = {:?}, size = 1 }}\n}}\n\
         provider \"helm\" {{\n kubernetes = {{ config_path = terraform_data.cluster.output.path }}\n}}\n",
        t.kubeconfig()
    );
    t.configure(&(provider + &web("values = [\"a: 1\"]")));
    t.apply();
    t.edit("main.tf", "size = 1", "size = 2");
    assert_eq!(t.plan().change(WEB)["actions"], json!(["no-op"]));
    t.edit("main.tf", "a: 1", "a: 2");
    let plan = t.plan();
    assert_eq!(plan.change(WEB)["actions"], json!(["update"]));
    plan.apply();
    assert_eq!((revisions(&t), t.seen_values("web")), (2, json!({"a": 2})));
}
