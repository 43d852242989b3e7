//! Releases that something else installed: `data "helm_release"`, and `terraform query`.

use serde_json::json;
use testbed::Workspace;
use testbed::publishing::Repository;

use crate::support::parsed;

const TOKEN: &str = "q7Zr2Lk9Xw4Pn8Vb1Tc6";

#[test]
fn the_data_source_reads_a_release_with_its_values_cloaked() {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.configure("data \"helm_release\" \"web\" {\nname = \"web\"\n}\n");
    t.plan_fails().says(&format!("There is no release web in the namespace {}", t.namespace()));
    t.helm(&["install", "web", "./app", "--set", &format!("size=2,ticket={TOKEN}")]);
    t.apply();
    let read = t.state("data.helm_release.web");
    assert_eq!(
        [&read["status"], &read["metadata"]["chart"], &read["metadata"]["version"]],
        ["deployed", "app", "1.0.0"]
    );
    assert_eq!(parsed(&read["metadata"]["values"]), json!({"size": 2, "ticket": "(sensitive value)"}));
    assert!(!t.read("terraform.tfstate").contains(TOKEN));
}

fn query(t: &Workspace, config: &str) {
    t.write(
        "releases.tfquery.hcl",
        format!("list \"helm_release\" \"all\" {{\nprovider = helm\nlimit = 10000\n{config}\n}}\n"),
    );
}

/// The steps of the guide to importing.
#[test]
fn ten_releases_are_found_imported_and_planned_with_no_revision() {
    let t = Workspace::new();
    let repository = Repository::start();
    let template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}'}, data: {size: '{{ .Values.size }}', all: {{ toJson .Values | quote }}}}";
    for version in ["1.0.0", "2.0.0"] {
        repository.publish_package(
            "app",
            version,
            testbed::publishing::package("app", version, &[("templates/a.yaml", template)]),
        );
    }
    t.write("large.yaml", "size: 52428800\nlist: [{a: 'on'}, null]\ntext: \"${x}\\n%{y}\\n\"\n");
    let secret = format!("--set=size=2,login.password={TOKEN}");
    let flags = ["--set=size=52428800", "--values=large.yaml", &secret, "--version=1.0.0", "--wait=false"];
    for number in 0..10 {
        let arguments = ["install", &format!("r{number}"), "app", "--repo", &repository.url(), flags[number % 5]];
        if number < 5 {
            t.helm(&arguments)
        } else {
            t.helm4(&arguments)
        };
    }
    t.configure("provider \"helm\" {}");
    query(&t, &format!("config {{\nnamespace = {:?}\n}}", t.namespace()));
    t.terraform(&["query", "-generate-config-out=releases.tf"]).succeeds().says("r9 (app 2.0.0)").never_says(TOKEN);
    assert!(!t.read("releases.tf").contains(TOKEN));

    let with_repository = |line: &str| match line.split_whitespace().next() {
        Some("repository") => format!("repository = {:?}\n", repository.url()),
        _ => format!("{line}\n"),
    };
    t.write("releases.tf", t.read("releases.tf").lines().map(with_repository).collect::<String>());
    t.plan_fails().says("left out the secrets at login.password");
    t.edit("releases.tf", "(secret left out)", TOKEN);
    t.apply().says("10 imported");
    t.plan_is_empty();
    assert!((0..10).all(|number| t.history(&format!("r{number}")) == ["deployed"]));
}

#[test]
fn a_query_without_a_namespace_lists_all() {
    let (t, other) = (Workspace::new(), Workspace::new());
    other.echo_chart("app", "");
    other.helm(&["install", "web", "./app"]);
    t.configure("provider \"helm\" {}");
    query(&t, "");
    t.terraform(&["query"]).succeeds().says(&format!("{}/web (app 1.0.0)", other.namespace()));
    query(&t, "config {\nnamespace = \"Not valid\"\n}");
    t.terraform(&["query"]).fails().says("Invalid namespace");
}
