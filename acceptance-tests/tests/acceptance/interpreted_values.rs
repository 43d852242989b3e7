//! Interpreted values in a release: what is drawn, read and dated stays put until something else changes.

use serde_json::{Value, json};
use testbed::Workspace;

use crate::support::{WEB, parsed, revisions, web};

const CLOAKED: &str = "(sensitive value)";

#[test]
fn the_example_keeps_its_random_value_and_is_not_upgraded_by_the_clock() {
    let t = Workspace::new();
    let recorded = || t.helm(&["get", "values", "shop", "-o", "json"]).json();
    t.copy_example("interpreted-values");
    t.apply();
    let (first, shown) = (recorded(), t.output("values"));
    let session = first["session"].as_str().unwrap();
    assert_eq!(first["header"], format!("Bearer {session}"));
    assert_eq!([&shown["session"], &shown["header"]], [CLOAKED, CLOAKED]);
    assert_eq!(shown["hosts"], json!(["cart.example.com", "search.example.com"]));
    assert_eq!(shown["alert"], "{{ $labels.instance }} is down");
    t.plan_is_empty();

    t.edit("main.tf", "example.com", "example.org");
    t.apply().never_says(session);
    let second = recorded();
    assert_eq!([&second["session"], &second["units"]["cart"]["host"]], [session, "cart.example.org"]);
    let revision = |values: &Value| values["deployedAs"].as_str().unwrap().split(' ').nth(1).unwrap().to_owned();
    assert_eq!([revision(&first), revision(&second)], ["1", "2"]);
    t.plan_is_empty();

    t.write("recorded.json", second.to_string());
    let replayed = t.helm(&["template", "shop", "./chart", "-f", "recorded.json"]);
    assert_eq!(replayed.stdout.trim(), t.helm(&["get", "manifest", "shop"]).stdout.trim());
}

#[test]
fn lookups_and_secrets_are_followed_and_cloaked_and_faults_stop_the_plan() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: {region: marker-eu}}");
    t.write(
        "layer.yaml",
        "region: '{{ (lookup \"v1\" \"ConfigMap\" .Release.Namespace \"shared\").data.region }}'\n\
         loud: '{{ upper .Values.word }}'\n",
    );
    t.configure(&web("interpret = \"layers\"\nvalues = [file(\"layer.yaml\")]\nvalues_sensitive = [\"word: marker\"]"));
    t.apply().never_says("marker").never_says("MARKER");
    assert_eq!(t.seen_values("web"), json!({"region": "marker-eu", "loud": "MARKER", "word": "marker"}));
    let shown = parsed(&t.state(WEB)["metadata"]["values"]);
    assert_eq!(shown, json!({"region": CLOAKED, "loud": CLOAKED, "word": CLOAKED}));

    t.patch("ConfigMap", "shared", json!({"data": {"region": "marker-us"}}));
    t.apply().never_says("marker");
    assert_eq!((&t.seen_values("web")["region"], revisions(&t)), (&json!("marker-us"), 2));

    t.write("layer.yaml", "a: [{b: '{{ div 1 0 }}'}]");
    t.plan_fails().says("failed to evaluate '{{ div 1 0 }}' at a[0].b (values[0]): integer divide by zero");
    t.write("layer.yaml", "ca: '{{ (genCA \"ca\" 1).Cert }}'");
    t.plan_fails().says("genCA").says("cannot give the same result");
}
