//! The rules for inputs.

use serde_json::json;
use testbed::Workspace;

use super::{APPLICATION, Shop};

const TYPED: &str = "name: typed
charts:
  - name: db
    chart: team/part
    values:
      - text: {{ inputs.text }}
        id: {{ inputs.id }}
        tls: {{ inputs.tls }}
        link: https://db.test/{{ inputs.key }}
inputs:
  - {name: text, type: string}
  - {name: id, type: select, options: ['007', '008'], default: '007', immutable: true}
  - {name: tls, type: checkbox, default: false}
  - {name: key, type: string, default: none}
";

#[test]
fn every_wrong_input_fails_the_plan_by_name() {
    let t = Workspace::offline();
    t.write("template.yaml", TYPED);
    let application = |name: &str, arguments: &str| {
        format!("resource \"helm_application\" {name:?} {{\ntemplate = file(\"template.yaml\")\n{arguments}\n}}\n")
    };
    t.configure(
        &[
            application("a", "inputs = { id = 9, txet = \"x\" }\ninputs_sensitive = { tls = \"s3cret\" }"),
            application("b", "inputs = { text = \"x\" }\nvalues = { bd = [\"a: 1\"] }"),
            application("c", "inputs = { text = \"x\" }\nvalues = { db = [\"\", \"a: [\"] }"),
            application("d", "inputs = { text = \"x\" }\ninputs_sensitive = { text = \"s3cret\" }"),
            "resource \"helm_application\" \"e\" {}".into(),
        ]
        .concat(),
    );
    t.plan_fails()
        .says("\"text\" is required")
        .says("\"txet\" is unknown")
        .says("\"id\" must be one of 007, 008")
        .says("\"tls\" must be true or false")
        .says("no chart named \"bd\", only db")
        .says("values[\"db\"][1]")
        .says("\"text\" is in both")
        .says("exactly one of template and template_revision")
        .never_says("s3cret");
}

#[test]
fn inputs_are_data_and_may_be_secret_late_or_fixed() {
    let t = Shop::new();
    t.write("template.yaml", TYPED);
    t.write("late.tf", "resource \"terraform_data\" \"late\" { input = \"x\\nevil: true\" }");
    t.set("inputs = { text = terraform_data.late.output, tls = true }\ninputs_sensitive = { key = \"s3cret-1\" }");
    t.apply().never_says("s3cret");
    let link = "https://db.test/s3cret-1";
    assert_eq!(t.seen_values("db"), json!({"text": "x\nevil: true", "id": "007", "tls": true, "link": link}));

    let before = t.state(APPLICATION)["releases"]["db"].clone();
    t.edit("main.tf", "s3cret-1", "s3cret-2");
    t.apply().never_says("s3cret");
    let after = t.state(APPLICATION)["releases"]["db"].clone();
    assert!(after["values"].as_str().unwrap().contains(r#""link":"(sensitive value)""#));
    assert!(after["revision"] == 2 && after["values_hash"] != before["values_hash"]);

    t.edit("main.tf", "tls = true", "id = \"008\"");
    t.plan_fails().says("\"id\" is immutable");
    t.edit("main.tf", "id = \"008\"", "tls = true");
    t.edit("template.yaml", "default: '007'", "default: '008'");
    t.plan_fails().says("\"id\" is immutable");
    t.write("template.yaml", format!("{TYPED}  - {{name: region, type: string}}\n"));
    t.plan_fails().says("\"region\" is required");
}
