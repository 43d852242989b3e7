//! The data source with no cluster.

use serde_json::{Value, json};
use testbed::publishing::Repository;
use testbed::{Workspace, tools};

use super::{manifest, template, write_chart};
use crate::support::parsed;

#[test]
fn each_argument_gives_what_it_gives_in_hashicorp_helm() {
    let variants = [
        "",
        r#"namespace = "elsewhere""#,
        r#"kube_version = "1.31.2""#,
        r#"api_versions = ["extra/v1"]"#,
        "include_crds = true",
        "disable_webhooks = true",
        "skip_tests = true",
        r#"show_only = ["templates/hooks/*", "", "charts/db/templates/service.yaml", "templates/*/test.yaml"]"#,
        r#"values = ["size: 2", "more: {a: 1}"]"#,
        r#"set = [{ name = "size", value = "3" }, { name = "text", value = "4", type = "string" }]"#,
        r#"set_list = [{ name = "list", value = ["a", "1"] }]"#,
        r#"set_sensitive = [{ name = "size", value = "5" }]"#,
        r#"set_wo = [{ name = "size", value = "6" }]"#,
    ];
    let t = Workspace::offline();
    write_chart(&t);
    t.configure(
        &variants
            .iter()
            .enumerate()
            .map(|(index, variant)| template(&format!("v{index}"), variant))
            .collect::<String>(),
    );
    let read = || -> Vec<Value> {
        t.apply();
        let states = (0..variants.len()).map(|index| t.state(&format!("data.helm_template.v{index}")));
        let attributes = ["id", "namespace", "timeout", "skip_tests", "manifest", "manifests", "crds", "notes"];
        states.map(|state| attributes.map(|name| (name, state[name].clone())).into_iter().collect()).collect()
    };
    let ours = read();
    t.remove("terraform.tfstate");
    t.use_binary(&tools::hashicorp_helm());
    for ((variant, state), theirs) in variants.iter().zip(&ours).zip(read()) {
        assert_eq!(*state, theirs, "{variant}");
        assert_eq!(state["manifest"] == ours[0]["manifest"], variant.is_empty(), "{variant}");
    }
}

#[test]
fn the_arguments_that_hashicorp_helm_lacks_or_ignores_work() {
    let t = Workspace::offline();
    write_chart(&t);
    t.write_executable("rename", "#!/bin/sh\nsed \"s/name: facts/name: $1/\"\n");
    t.write("environments.yaml", "values:\n- name: tier\n  environments: [{environmentName: prod, value: gold}]\n");
    let random =
        |seed: &str| format!("interpret = \"layers\"\nvalues = [\"id: '{{{{ randAlpha 20 }}}}'\"]\nseed = \"{seed}\"");
    let environment = |only: &str| {
        format!(
            "values = [\"tier: {{{{ .Values.tier }}}}\"]\n\
             environment {{\n name = \"prod\"\n values = [file(\"environments.yaml\")]\n only = [\"{only}\"]\n}}"
        )
    };
    let sources = [
        template("notes", "render_subchart_notes = true\nwait = true"),
        template("upgrade", "is_upgrade = true"),
        template("renamed", r#"postrender = { binary_path = "./rename", args = ["renamed"] }"#),
        template("blocks", "set {\n name = \"size\"\n value = 9\n}\nset {\n name = \"size\"\n value = 2\n}"),
        template(
            "secret",
            "values_sensitive = [\"key: first\"]\nvalues = [\"other: a\"]\nsensitive_paths = [\"other\"]",
        ),
        template(
            "rotated",
            "values_sensitive = [\"key: second\"]\nvalues = [\"other: b\"]\nsensitive_paths = [\"other\"]",
        ),
        template("seeded", &random("a")),
        template("same_seed", &random("a")),
        template("other_seed", &random("b")),
        template("wanted", &environment("prod")),
        template("unwanted", &environment("test")),
    ];
    t.configure(&sources.concat());
    t.apply().says("wait has no effect");

    let state = |label: &str| t.state(&format!("data.helm_template.{label}"));
    assert_eq!(state("notes")["notes"], "Notes of web\n\nNotes of db\n");
    assert!(manifest(&t, "upgrade").contains(r#"IsUpgrade\":true"#));
    assert!(manifest(&t, "renamed").contains("name: renamed"));
    assert_eq!(parsed(&state("blocks")["merged_values"]), json!({"size": 2}));
    assert!(manifest(&t, "secret").contains("first"));
    assert_eq!(state("secret")["values_hash"], state("rotated")["values_hash"]);
    assert_ne!(state("secret")["values_hash"], state("blocks")["values_hash"]);
    assert_eq!(manifest(&t, "seeded"), manifest(&t, "same_seed"));
    assert_ne!(manifest(&t, "seeded"), manifest(&t, "other_seed"));
    assert!(manifest(&t, "wanted").contains("gold"));
    assert_eq!(manifest(&t, "unwanted"), "");
}

#[test]
fn a_chart_comes_from_a_repository_or_rules_out_the_default_kubernetes() {
    let repository = Repository::start();
    repository.publish("echo", &["1.0.0", "1.1.0", "2.0.0-rc.1"]).require_login("user", "word");
    let t = Workspace::offline();
    write_chart(&t);
    t.edit("app/Chart.yaml", "version:", "kubeVersion: '>=1.25'\nversion:");
    let remote = |label: &str, more: &str| {
        let access = format!(
            "repository = \"{}\"\nrepository_username = \"user\"\nrepository_password = \"word\"",
            repository.url()
        );
        template(label, &format!("{access}\n{more}")).replace("./app", "echo")
    };
    let sources = [remote("newest", ""), remote("pinned", "version = \"~1.0\""), remote("devel", "devel = true")];
    t.configure(&(sources.concat() + &template("local", "")));
    t.apply();
    for (label, version) in [("newest", "1.1.0"), ("pinned", "1.0.0"), ("devel", "2.0.0-rc.1")] {
        assert!(manifest(&t, label).contains(version), "{label}");
    }
    assert_eq!(t.state("data.helm_template.newest")["version"], "1.1.0");
    assert!(manifest(&t, "local").contains("kube: v1.34.0"));
}

#[test]
fn errors_name_the_argument_and_the_cause() {
    let t = Workspace::offline();
    write_chart(&t);
    t.write("app/values.schema.json", r#"{"properties": {"size": {"type": "integer"}}}"#);
    t.write("app/templates/broken.yaml", "{{ with .Values.pin }}a: {{ . }}: b{{ end }}");
    t.write_executable("slow", "#!/bin/sh\nexec sleep 600\n");
    let sources = [
        template("schema", r#"values = ["size: 2", "size: large"]"#),
        template("yaml", r#"set_sensitive = [{ name = "pin", value = lower("HUNTER2-HUNTER2") }]"#),
        template("shown", r#"show_only = ["templates/none.yaml"]"#),
        template("slow", "postrender = { binary_path = \"./slow\" }\ntimeouts = { read = \"1s\" }"),
    ];
    t.configure(&sources.concat());
    t.plan_fails()
        .says("size (set by values[1], line 1): is a string")
        .says("app/templates/broken.yaml renders invalid YAML")
        .never_says("hunter2")
        .says("no document comes from \"templates/none.yaml\"")
        .says("timeouts.read (1s) has passed");

    let secret = "values_from {\n kind = \"Secret\"\n name = \"db\"\n}";
    t.configure(&(template("version", r#"kube_version = "new""#) + &template("secret", secret)));
    t.plan_fails().says("\"new\" is not a Kubernetes version").says("values_from[0] names a Secret");
}

#[test]
fn the_example_gives_one_text_for_each_template() {
    let t = Workspace::offline();
    t.copy_example("render-manifests");
    t.apply();
    let service = t.output("manifests")["templates/service.yaml"].as_str().unwrap().to_owned();
    assert!(service.contains("name: docs") && service.contains("port: 8080"), "{service}");
}
