use chart::render::{Options, ReleaseInfo};
use chart::values::{Cloak, Context, Inputs, Secrecy, View, resolve};
use serde_json::{Value, json};

use super::{Given, InputValue, Release, Template};

const SHOP: &str = "\
name: shop
charts:
  - name: {{ inputs.team }}-web
    chart: stable/web
    version: 1.10
    values:
      - user: {{ inputs.user }}
        url: https://{{ inputs.user }}@db
        port: 80
        greeting: {{ .Release.Name }}
      - tls: {{ inputs.tls }}
        class: '{{inputs.class}}'
        port: 443
  - name: blue-web
    chart: ./cache
inputs:
  - {name: team, type: select}
  - {name: user, type: string, lable: User Name, defualt: 007}
  - {name: tls, type: checkbox, default: yes, immutable: true}
  - {name: class, type: select, options: [nginx, 1.10], default: 1.10}
";

fn given(plain: &[(&str, &str)], sensitive: &[(&str, &str)]) -> Given {
    let answer = |secrecy| {
        move |(name, text): &(&str, &str)| (name.to_string(), InputValue { text: Some(text.to_string()), secrecy })
    };
    plain.iter().map(answer(Secrecy::Plain)).chain(sensitive.iter().map(answer(Secrecy::Sensitive))).collect()
}

fn releases(text: &str, given: &Given) -> Result<Vec<Release>, String> {
    Template::parse(text).and_then(|template| template.releases(given)).map_err(|error| error.to_string())
}

/// The first release's values, as a plan shows them.
fn shown(text: &str, given: &Given) -> Value {
    let inputs = Inputs { layers: releases(text, given).unwrap().remove(0).layers, ..Inputs::default() };
    let resolved =
        resolve(&inputs, &Context::new(None, &Options::offline(ReleaseInfo::install("web", "default")))).unwrap();
    serde_json::from_str(&View::of(&resolved.values, &resolved.secrets, Cloak::Declared, None).json).unwrap()
}

#[test]
fn defaults_fill_placeholders_and_keep_their_spelling() {
    let inputs = given(&[("team", "red")], &[]);
    let expected = json!({
        "user": "007", "url": "https://007@db", "port": 443, "greeting": "{{ .Release.Name }}", "tls": true, "class": "1.10",
    });
    assert_eq!(shown(SHOP, &inputs), expected);
    assert_eq!(shown(&format!("\u{feff}{}", SHOP.trim_end().replace('\n', "\r\n")), &inputs), expected);

    let web = releases(SHOP, &inputs).unwrap().remove(0);
    assert_eq!(
        (web.name.as_str(), web.chart.as_str(), web.version.as_deref()),
        ("red-web", "stable/web", Some("1.10"))
    );
    assert_eq!(Template::parse(SHOP).unwrap().inputs[1].label.as_deref(), Some("User Name"));
}

#[test]
fn an_input_is_always_data() {
    for text in ["x\nevil: true", "true", "", "{{ inputs.team }}", "a # 'b' \"c\""] {
        let values = shown(SHOP, &given(&[("team", "red"), ("user", text), ("tls", "false")], &[]));
        assert_eq!((&values["user"], &values["tls"], &values["evil"]), (&json!(text), &json!(false), &Value::Null));
    }
}

#[test]
fn a_sensitive_input_is_cloaked_where_it_lands_and_refused_in_names() {
    let values = shown(SHOP, &given(&[("team", "red")], &[("user", "hunter2")]));
    assert_eq!([&values["user"], &values["url"], &values["class"]], ["(sensitive value)", "(sensitive value)", "1.10"]);

    let error = releases(SHOP, &given(&[], &[("team", "red")])).err().unwrap();
    assert_eq!(error, "line 3: a sensitive input cannot stand in a chart's name, which is never cloaked");
}

#[test]
fn names_that_an_input_makes_equal_are_refused() {
    let error = releases(SHOP, &given(&[("team", "blue")], &[])).err().unwrap();
    assert_eq!(error, "line 14: the chart name \"blue-web\" is repeated; it is first used on line 3");
}

#[test]
fn wrong_missing_and_unknown_inputs_are_all_named() {
    let mut inputs = given(&[("colour", "red"), ("tls", "maybe")], &[("class", "hunter2")]);
    let template = Template::parse(SHOP).unwrap();
    assert_eq!(
        template.check(&inputs).iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            r#"The input "colour" is unknown: the template declares team, user, tls, class."#,
            r#"The input "team" is required: it has no default."#,
            r#"The input "tls" must be true or false, not "maybe"."#,
            r#"The input "class" must be one of nginx, 1.10."#,
        ]
    );
    inputs = ["team", "tls"].map(|name| (name.to_owned(), InputValue { text: None, secrecy: Secrecy::Plain })).into();
    assert!(template.check(&inputs).is_empty());
}

#[test]
fn each_fault_is_reported_with_its_line() {
    for (old, new, expected) in [
        (SHOP, "", "line 1: the template has no \"name\""),
        (SHOP, "- a", "line 1: the template must be a map"),
        (SHOP, "name: a\ncharts: []", "line 2: \"charts\" must be a list of at least one chart"),
        ("inputs:\n", "---\ninputs:\n", "line 17: a second YAML document"),
        ("name: shop", "title: shop", "line 1: unknown key \"title\" in the template"),
        ("name: shop", "name: {{ inputs.team }}", "line 1: the input \"team\" is used outside"),
        ("    version:", "\tversion:", "line 5: a tab is used"),
        ("    version:", "    verison:", "line 5: unknown key \"verison\" in a chart"),
        ("    chart: ./cache", "", "line 14: a chart has no \"chart\""),
        ("./cache", "./cache\n    values: [text]", "line 16: a layer of values must be a map"),
        ("blue-web", "{{inputs.team}}-web", "line 14: the chart name \"{{ inputs.team }}-web\" is repeated"),
        ("inputs.tls", "inputs.ssl", "line 11: the input \"ssl\" is not declared"),
        ("name: class", "name: user", "line 20: the input name \"user\" is repeated; it is first used on line 18"),
        ("name: class", "name: a b", "line 20: an input's name must be letters"),
        ("type: string", "type: number", "line 18: unknown type \"number\""),
        ("type: string, ", "", "line 18: an input has no \"type\""),
        ("type: string", "type: string, options: [a]", "line 18: only a select takes options"),
        ("type: string", "type: string, label: Again", "line 18: \"label\" is given twice"),
        ("default: yes", "default: maybe", "line 19: the default must be true or false"),
        ("immutable: true", "immutable: 1", "line 19: \"immutable\" must be true or false"),
        ("default: 1.10", "default: 1.1", "line 20: the default must be one of nginx, 1.10"),
    ] {
        let error = Template::parse(&SHOP.replace(old, new)).err().expect(expected).to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}
