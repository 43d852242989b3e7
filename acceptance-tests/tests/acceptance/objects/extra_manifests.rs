//! `extra_manifests`, with a chart and without.

use serde_json::{Value, json};
use testbed::Workspace;

use crate::support::WEB;
use crate::verbatim::{config_map, config_maps, custom, definition, deployment, group, object, release, workspace};
use crate::workload::held_pod;

const EXTRA: &str = "extra_manifests = [sensitive(file(\"extra.yaml\"))]";

fn write_extra(t: &Workspace, objects: &[Value]) {
    t.write("extra.yaml", objects.iter().map(|object| format!("---\n{object}\n")).collect::<String>());
}

#[test]
fn they_are_owned_checked_and_removed_like_the_charts_own() {
    let t = workspace();
    write_extra(&t, &[config_map("extra", "a: '{{ .Values.a }}'")]);
    t.configure(&release(&t, "web", &[config_map("own", "")], &format!("{EXTRA}\nobject_drift = \"correct\"")));
    t.apply();
    assert_eq!(t.object("ConfigMap", "extra")["metadata"]["annotations"]["meta.helm.sh/release-name"], "web");
    t.patch("ConfigMap", "extra", json!({"data": {"a": "edited"}}));
    t.apply();
    assert_eq!(t.object("ConfigMap", "extra")["data"]["a"], "{{ .Values.a }}");
    assert_eq!(t.history("web"), ["deployed"]);

    write_extra(&t, &[]);
    let plan = t.plan();
    assert_eq!(plan.change(WEB)["after"]["changes"], json!(["- ConfigMap/extra"]));
    plan.apply();
    assert_eq!(config_maps(&t), ["own"]);
}

#[test]
fn one_waits_for_the_definition_and_the_webhook_of_its_release() {
    let t = workspace();
    let rule = format!("{{apiGroups: [{}], apiVersions: [v1], resources: [issuers], operations: [CREATE]}}", group(&t));
    let webhook = format!(
        "webhooks: [{{name: gate.example.test, sideEffects: None, admissionReviewVersions: [v1], rules: [{rule}], \
         clientConfig: {{service: {{name: gate, namespace: {}}}}}}}]",
        t.namespace()
    );
    let chart = [
        definition(&t, "Issuer", ""),
        deployment("gate", "manual"),
        object("v1", "Service", "gate", "spec: {selector: {app: gate}, ports: [{port: 443}]}"),
        object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", t.namespace(), &webhook),
    ];
    write_extra(&t, &[custom(&t, "Issuer", "main", "")]);
    t.configure(&release(&t, "web", &chart, EXTRA));
    let mut apply = t.spawn_apply();
    apply.until("the webhook's pod", || held_pod(&t));
    apply.until("the webhook", || t.get("ValidatingWebhookConfiguration", t.namespace()));
    let issuers = format!("Issuer.{}", group(&t));
    assert!(t.get(&issuers, "main").is_none());
    t.start_pods();
    apply.wait().succeeds();
    t.object(&issuers, "main");
    t.plan_is_empty();
    t.destroy();
}

#[test]
fn without_a_chart_they_are_a_release_that_helm_can_roll_back() {
    let t = Workspace::new();
    let template = format!("data \"helm_template\" \"web\" {{\nname = \"web\"\n{EXTRA}\n}}\n");
    t.configure(&format!("resource \"helm_release\" \"web\" {{\nname = \"web\"\n{EXTRA}\n}}\n{template}"));
    for word in ["first", "second"] {
        write_extra(&t, &[config_map("web", &format!("word: {word}"))]);
        t.apply();
    }
    assert!(t.state("data.helm_template.web")["manifest"].as_str().unwrap().contains("second"));
    t.plan_is_empty().never_warns();
    assert_eq!(t.helm(&["list", "-o", "json"]).json()[0]["chart"], "extra-manifests-0.0.0");
    t.helm(&["rollback", "web", "1"]);
    assert_eq!(t.object("ConfigMap", "web")["data"]["word"], "first");
    t.apply();
    assert_eq!(t.object("ConfigMap", "web")["data"]["word"], "second");
    t.destroy();
    assert!(config_maps(&t).is_empty());
}

#[test]
fn a_secret_among_them_stays_out_of_changes_and_errors() {
    let t = workspace();
    let secret = |fields: &str| object("v1", "Secret", "login", fields);
    t.configure(&release(&t, "web", &[], EXTRA));
    write_extra(&t, &[secret("stringData: {word: markone}")]);
    t.apply().never_says("markone");
    write_extra(&t, &[secret("stringData: {word: marktwo}")]);
    t.apply().says("~ Secret/login").never_says("markone").never_says("marktwo");
    write_extra(&t, &[secret("stringData: {word: [markthree]}")]);
    t.apply_fails().says("Secret/login").never_says("markthree");
    t.write("extra.yaml", "kind: Secret\nstringData:\n  word: markfour: x\n");
    t.plan_fails().says("extra_manifests[0], line 3").never_says("markfour");
}

#[test]
fn a_release_needs_a_chart_or_objects() {
    let t = Workspace::offline();
    for (arguments, expected) in
        [("", "chart is required"), ("extra_manifests = []\nversion = \"1.0.0\"", "belong to a chart")]
    {
        t.configure(&format!("resource \"helm_release\" \"web\" {{\nname = \"web\"\n{arguments}\n}}\n"));
        t.plan_fails().says(expected);
    }
}
