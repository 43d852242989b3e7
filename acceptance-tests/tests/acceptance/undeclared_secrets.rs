//! Secrets that are passed in `values`, where the provider cannot see that Terraform holds them sensitive.

use serde_json::{Value, json};
use testbed::{Fault, Proxy, Workspace};

use crate::support::{WEB, parsed, revisions, web};

const CLOAKED: &str = "(sensitive value)";
const VALUES: &str = r#"values = [sensitive(file("values.yaml"))]"#;

/// A template that writes the value `licence` into a Secret under this condition.
fn secret_if(condition: &str) -> String {
    format!(
        "{{{{ if {condition} }}}}\napiVersion: v1\nkind: Secret\nmetadata: {{name: licence}}\n\
         data: {{a: {{{{ .Values.licence | b64enc }}}}, b: {{{{ randAlpha 9 | b64enc }}}} }}\n{{{{ end }}}}"
    )
}

/// A workspace with `web` configured, whose `licence` is `amber-otter`.
fn workspace(templates: &[(&str, &str)]) -> Workspace {
    let t = Workspace::new();
    t.chart("app", "", templates);
    t.write("values.yaml", "{licence: amber-otter, colour: green}");
    t.configure(&web(VALUES));
    t
}

fn shown(t: &Workspace) -> Value {
    parsed(&t.state(WEB)["metadata"]["values"])
}

#[test]
fn a_rotation_prints_neither_the_old_secret_nor_the_new() {
    let notes = "{{ .Values.licence }} {{ .Values.hook }} {{ .Values.colour }} {{ randAlphaNum 32 }}";
    let t = workspace(&[("secret.yaml", &secret_if("true")), ("NOTES.txt", notes)]);
    let rounds = [["amber-otter", "x9Yk2LmQ7pRs4TuV", "horse"], ["brave-heron", "Zk3nQ9vX2mB7wL5t", "staple"]];
    for [licence, token, password] in rounds {
        let hook = format!("https://hooks.example.com/{token}");
        let values = json!({"licence": licence, "hook": hook, "args": ["--password", password], "colour": "green"});
        t.write("values.yaml", values.to_string());
        let plan = t.plan();
        let printed = plan.text() + &plan.apply().text() + &t.terraform(&["show"]).succeeds().text();
        assert!(rounds.as_flattened().iter().all(|secret| !printed.contains(secret)), "{printed}");
        assert_eq!(parsed(&t.state(WEB)["merged_values"]), values);
        t.plan_is_empty();
    }
    let hook = format!("https://hooks.example.com/{CLOAKED}");
    assert_eq!(
        shown(&t),
        json!({"licence": CLOAKED, "hook": hook, "args": ["--password", CLOAKED], "colour": "green"})
    );
    assert_eq!(t.state(WEB)["metadata"]["notes"], format!("{CLOAKED} {hook} green {CLOAKED}"));
    t.destroy().never_says("brave-heron");
}

#[test]
fn a_refresh_cloaks_as_the_apply_did_without_the_chart() {
    let t = workspace(&[]);
    t.chart("app/charts/db", "id: Zx81Kq0pWm", &[("secret.yaml", &secret_if(".Release.IsUpgrade"))]);
    t.write("values.yaml", "db: {licence: amber-otter, id: Zx81Kq0pWm}");
    t.apply();
    let applied = t.state(WEB);
    assert_eq!(shown(&t), json!({"db": {"licence": CLOAKED, "id": "Zx81Kq0pWm"}}));
    std::fs::remove_dir_all(t.path("app")).unwrap();
    t.terraform(&["apply", "-refresh-only", "-auto-approve"]).succeeds().says("No changes");
    assert_eq!(t.state(WEB), applied);
}

#[test]
fn a_secret_that_waits_for_an_object_of_the_same_apply_is_cloaked_in_both_plans() {
    let t = workspace(&[("secret.yaml", &secret_if(r#"lookup "v1" "ConfigMap" .Release.Namespace "gate""#))]);
    t.apply();
    t.edit("values.yaml", "amber-otter", "brave-heron");
    let plan = t.plan();
    plan.never_says("brave-heron");
    assert_eq!(parsed(&plan.change(WEB)["after"]["metadata"]["values"]), shown(&t));
    t.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: gate}}");
    plan.apply().never_says("brave-heron");
    assert!(t.get("Secret", "licence").is_some());
    assert_eq!(shown(&t), json!({"licence": CLOAKED, "colour": "green"}));
    t.plan_is_empty();
}

#[test]
fn values_stay_unknown_where_only_this_cluster_sends_one_into_a_secret() {
    let open = r#"eq (dig "data" "state" "" (lookup "v1" "ConfigMap" .Release.Namespace "gate")) "open""#;
    let t = workspace(&[("secret.yaml", &secret_if(open))]);
    t.apply();
    t.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: gate}, data: {state: open}}");
    t.edit("values.yaml", "amber-otter", "brave-heron");
    let plan = t.plan();
    plan.never_says("brave-heron");
    assert_eq!(plan.change(WEB)["after_unknown"]["metadata"]["values"], true);
    plan.apply().never_says("brave-heron");
    assert_eq!(shown(&t), json!({"licence": CLOAKED, "colour": "green"}));
    t.plan_is_empty();
}

#[test]
fn a_value_stays_cloaked_when_the_chart_stops_writing_it() {
    let t = workspace(&[("secret.yaml", &secret_if(r#"eq .Values.colour "green""#))]);
    t.apply();
    t.edit("values.yaml", "green", "blue");
    t.apply().says("blue").never_says("amber-otter");
    assert_eq!(shown(&t), json!({"licence": CLOAKED, "colour": "blue"}));
}

#[test]
fn a_revision_of_helms_is_cloaked_by_its_record() {
    let t = workspace(&[("secret.yaml", &secret_if("true"))]);
    t.write("values.yaml", "colour: green\nlicence: ''");
    t.apply();
    t.helm(&["upgrade", "web", "./app", "--set", "colour=green,licence=brave-heron"]);
    t.plan().never_says("brave-heron");
    t.write("values.yaml", "colour: green\nlicence: brave-heron");
    t.apply().never_says("brave-heron");
    assert_eq!((shown(&t), revisions(&t)), (json!({"licence": CLOAKED, "colour": "green"}), 2));
    t.plan_is_empty();
}

#[test]
fn errors_and_hook_logs_quote_no_secret() {
    let hook = "apiVersion: v1\nkind: Pod\nmetadata: {name: check-7d4b9c8f6d, annotations: {helm.sh/hook: pre-install}}\n\
        spec: {restartPolicy: Never, containers: [{name: c, image: broken}]}";
    let check = r#"{{ if eq .Values.colour "green" }}{{ fail (print "expired: " .Values.licence) }}{{ end }}"#;
    let t = workspace(&[("secret.yaml", &secret_if("true")), ("hook.yaml", hook), ("check.yaml", check)]);
    t.plan_fails().says("expired: (sensitive value)").never_says("amber-otter");

    t.edit("values.yaml", "green", "blue");
    let proxy = Proxy::start(&t);
    let log = "using amber-otter\nsession x9Yk2LmQ7pRs4TuV opened\npassword: horse\ngiving up\n";
    proxy.fail(Fault::Reply(200, log.into()), |call| call.path.ends_with("/log"));
    t.apply_fails()
        .says("Pod/check-7d4b9c8f6d")
        .says(&format!("using {CLOAKED} session {CLOAKED} opened password: {CLOAKED} giving up"));
}

#[test]
fn applications_and_data_sources_cloak_alike() {
    let t = workspace(&[("secret.yaml", &secret_if("true"))]);
    let arguments = format!("name = \"web\"\nchart = \"./app\"\nseed = file(\"seed\")\n{VALUES}");
    t.write("seed", "quiet-raven");
    t.configure(&format!(
        r#"
resource "helm_application" "shop" {{
  template = "{{name: shop, charts: [{{name: web, chart: ./app}}]}}"
  values   = {{ web = [sensitive(file("values.yaml"))] }}
}}
data "helm_values" "web" {{
{arguments}
}}
data "helm_template" "web" {{
{arguments}
}}
"#
    ));
    t.apply();
    t.edit("values.yaml", "amber-otter", "brave-heron");
    t.apply().never_says("amber-otter").never_says("brave-heron");
    t.terraform(&["show"]).succeeds().never_says("brave-heron").never_says("quiet-raven");
    let expected = json!({"licence": CLOAKED, "colour": "green"});
    assert_eq!(parsed(&t.state("helm_application.shop")["releases"]["web"]["values"]), expected);
    assert_eq!(parsed(&t.state("data.helm_values.web")["json"]), expected);
    assert_eq!(t.state("data.helm_template.web")["values_hash"], t.state("data.helm_values.web")["hash"]);
    t.plan_is_empty();
}
