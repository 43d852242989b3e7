//! `helm_application_template`: its revisions, and what it tells a form.

use serde_json::{Value, json};
use testbed::Workspace;

const TEMPLATE: &str = "\
# Kept byte for byte.\r
name:   shop
charts:
  - name: web
    chart: ./web
    values:
      - user: {{ inputs.user }}
inputs:
  - {name: user, type: string, lable: User Name, immutable: true}
  - {name: class, type: select, options: [nginx, internal], defualt: nginx}
  - {name: tls, type: checkbox, default: false}";

fn configure(t: &Workspace, text: &str, arguments: &str) {
    t.write("shop.yaml", text);
    t.configure(&format!(
        "resource \"helm_application_template\" \"shop\" {{\n template = file(\"shop.yaml\")\n{arguments}\n}}"
    ));
}

fn publish(t: &Workspace, text: &str, arguments: &str) -> Value {
    configure(t, text, arguments);
    t.apply();
    t.state("helm_application_template.shop")
}

/// Each revision's number, with `*` for the default and `-` if it is disabled.
fn summary(state: &Value) -> String {
    let describe = |(number, revision): (&String, &Value)| {
        let mark = |field, value, mark| if revision[field] == value { mark } else { "" };
        format!("{number}{}{}", mark("default", true, "*"), mark("enabled", false, "-"))
    };
    state["revisions"].as_object().unwrap().iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_new_text_is_a_revision_and_no_number_is_used_twice() {
    let t = Workspace::offline();
    let first = publish(&t, TEMPLATE, "description = \"first\"");
    assert_eq!((&first["name"], &first["revision"], summary(&first)), (&json!("shop"), &json!(1), "1*".into()));
    assert_eq!(first["default"], first["revisions"]["1"]);
    assert_eq!(first["default"]["template"], TEMPLATE);
    assert!(first["default"]["creation_date"].as_str().unwrap().ends_with('Z'));
    let input = |name, kind, label: Option<&str>, options: &[&str], default: Option<&str>, fixed| {
        json!({"name": name, "type": kind, "label": label, "options": options, "default": default,
               "required": default.is_none(), "immutable": fixed})
    };
    let form = json!([
        input("user", "string", Some("User Name"), &[], None, true),
        input("class", "select", None, &["nginx", "internal"], Some("nginx"), false),
        input("tls", "checkbox", None, &[], Some("false"), false),
    ]);
    assert_eq!(first["inputs"], form);

    let described = publish(&t, TEMPLATE, "description = \"second\"");
    assert_eq!(described["revisions"], first["revisions"]);

    let renamed = TEMPLATE.replace("shop", "store").replace("user", "owner");
    let second = publish(&t, &renamed, "description = \"second\"");
    assert_eq!((&second["name"], summary(&second)), (&json!("store"), "1 2*".into()));
    assert_eq!((&second["default"]["description"], &second["inputs"][0]["name"]), (&json!("second"), &json!("owner")));
    for field in ["template", "description", "creation_date"] {
        assert_eq!(second["revisions"]["1"][field], first["default"][field]);
    }

    let disabled = publish(&t, &renamed, "disabled_revisions = [2]");
    assert_eq!((summary(&disabled), &disabled["inputs"]), ("1* 2-".into(), &form));
    assert_eq!(summary(&publish(&t, &renamed, "deleted_revisions = [2]")), "1*");
    assert_eq!(summary(&publish(&t, TEMPLATE, "default_revision = 1")), "1* 3");
    t.plan_is_empty();

    for (arguments, complaint) in [
        ("default_revision = 1\n disabled_revisions = [1]", "Revision 1 is the default, so it cannot be disabled"),
        ("default_revision = 3\n deleted_revisions = [3]", "Revision 3 is the default, so it cannot be deleted"),
        ("default_revision = 2", "Revision 2 was deleted"),
        ("deleted_revisions = [4]", "Revision 4 does not exist"),
        ("disabled_revisions = [1]\n deleted_revisions = [3]", "no enabled revision would be left"),
    ] {
        configure(&t, TEMPLATE, arguments);
        t.plan_fails().says(complaint);
    }
}

#[test]
fn a_faulty_template_fails_the_plan_with_its_line() {
    let t = Workspace::offline();
    configure(&t, &TEMPLATE.replace("inputs.user", "inputs.usr"), "");
    t.plan_fails().says("Invalid template").says("line 7: the input \"usr\" is not declared");
}

#[test]
fn a_text_that_is_unknown_at_plan_time_makes_a_revision_only_if_it_differs() {
    let t = Workspace::offline();
    t.write("shop.yaml", TEMPLATE);
    t.configure(
        r#"resource "terraform_data" "source" { input = { text = file("shop.yaml"), turn = "first" } }
           resource "helm_application_template" "shop" { template = terraform_data.source.output.text }"#,
    );
    t.apply();
    t.edit("main.tf", "first", "second");
    t.apply();
    assert_eq!(summary(&t.state("helm_application_template.shop")), "1*");
}
