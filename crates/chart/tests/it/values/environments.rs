use chart::values::{Environment, EnvironmentFile, Filling, Placeholders, Secrecy};

use super::*;

const GREETINGS: &str = "
values:
- name: greeting
  environments:
  - {environmentName: env2, value: This is environment 2}
  - {environmentName: prod, source: PROD_GREETING}
  - {environmentName: default, value: This is the default environment}
- {name: replica-count, environments: [{environmentName: default, value: 3}]}
- {name: version, environments: [{environmentName: default, value: 1.10}]}
- {name: zones, environments: [{environmentName: prod, value: [a, b]}]}
";

fn environment(name: &str, files: &[&str], greeting: Option<&str>) -> Environment {
    let file =
        |(index, text): (usize, &&str)| EnvironmentFile { label: format!("file[{index}]"), text: text.to_string() };
    Environment {
        name: name.into(),
        files: files.iter().enumerate().map(file).collect(),
        variables: greeting.map(|text| ("PROD_GREETING".into(), text.into())).into_iter().collect(),
    }
}

fn filled(environment: Environment, layers: Vec<Layer>) -> String {
    outcome(run(&Inputs { layers, environment: Some(environment), ..Inputs::default() }, None))
}

fn in_environment(name: &str, layer: &str) -> String {
    filled(environment(name, &[GREETINGS], Some("hello")), yaml_layers(&[layer]))
}

#[test]
fn the_exact_entry_is_picked_and_else_the_default() {
    let layer = "content: {{ .Values.greeting }}";
    assert_eq!(in_environment("env2", layer), json_of("content: This is environment 2"));
    assert_eq!(in_environment("prod", layer), json_of("content: hello"));
    assert_eq!(in_environment("other", layer), json_of("content: This is the default environment"));
}

#[test]
fn what_is_missing_is_named() {
    assert_eq!(
        in_environment("env2", "\na: {{ .Values.zones }}"),
        r#"values[0], line 2: the value "zones" has no entry for the environment "env2" and none for "default""#
    );
    let unset = filled(environment("prod", &[GREETINGS], None), yaml_layers(&["a: {{ .Values.greeting }}"]));
    assert!(unset.ends_with(r#"comes from the variable "PROD_GREETING", which is not set"#), "{unset}");
    assert_eq!(in_environment("env2", "# {{ .Values.zones }}"), "{}");
}

#[test]
fn later_files_win_by_name_and_environment() {
    let later = "values: [{name: greeting, environments: [{environmentName: env2, value: later}]}]";
    let content =
        |name| filled(environment(name, &[GREETINGS, later], Some("x")), yaml_layers(&["a: {{.Values.greeting}}"]));
    assert_eq!((content("env2"), content("prod")), (json_of("a: later"), json_of("a: x")));
}

#[test]
fn a_whole_scalar_keeps_its_type_and_a_part_is_text() {
    let layer =
        "a: [{{ .Values.replica-count }}, '{{ .Values.zones }}']\nv{{ .Values.version }}: {{ .Values.replica-count }}x";
    assert_eq!(in_environment("prod", layer), json_of("{a: [3, [a, b]], v1.10: 3x}"));
    let set = set_layer("a", "{{ .Values.replica-count }}", SetKind::Auto);
    assert_eq!(filled(environment("prod", &[GREETINGS], None), vec![set]), json_of("a: 3"));
}

#[test]
fn other_braces_are_left_for_the_chart() {
    let quoted = r#"a: "{{ include \"x\" . }} {{ .Values.unknown }} {{ .Values.greeting | upper }}""#;
    assert_eq!(in_environment("prod", quoted), json_of(quoted));
    let unquoted = in_environment("prod", "a: {{ .Release.Name }}-{{ .Values.greeting }}\nb: {c: {d: 1}}");
    assert_eq!(unquoted, json_of("{a: '{{ .Release.Name }}-hello', b: {c: {d: 1}}}"));
}

#[test]
fn a_value_stays_text_whatever_it_holds() {
    let nasty = "x\" # '\nevil: true\n{{ .Values.version }}";
    let layer = "a: {{ .Values.greeting }}\nb: \"<{{ .Values.greeting }}>\"\nc: |\n  {{ .Values.greeting }}\n";
    let expected = serde_json::json!({"a": nasty, "b": format!("<{nasty}>"), "c": format!("{nasty}\n")});
    assert_eq!(
        filled(environment("prod", &[GREETINGS], Some(nasty)), yaml_layers(&[layer])),
        chart::json::to_string(&expected)
    );
}

#[test]
fn a_malformed_file_is_named_with_its_line() {
    let fault = |file: &str| filled(environment("a", &[file], None), Vec::new());
    assert_eq!(fault("values:\n- nmae: a"), "file[0], line 2: unknown key `nmae`; expected `name`, `environments`");
    let neither = fault("values:\n- name: a\n  environments:\n  - environmentName: b");
    assert_eq!(neither, "file[0], line 4: an entry needs either `value` or `source`");
}

#[test]
fn placeholders_cannot_grow_without_bound() {
    let large = "x".repeat(1 << 20);
    let layer = format!("a: x{}", "{{ .Values.greeting }}".repeat(100));
    assert!(
        filled(environment("prod", &[GREETINGS], Some(&large)), yaml_layers(&[&layer])).contains("would add more than")
    );
}

#[test]
fn a_sensitive_filling_is_secret_wherever_it_lands() {
    let (nodes, placeholders) =
        Placeholders::read("a: x{{ inputs.key }}\n(append)l: [1, {{ inputs.key }}]", "inputs.", &|_| true).unwrap();
    assert_eq!(placeholders.used_in(&nodes[0]), [("key", 1), ("key", 2)]);
    let filling = |_: &str| Ok(Filling { value: "k".into(), written: None, secrecy: Secrecy::Sensitive });
    let patch = placeholders.fill(&nodes[0], &filling).unwrap();
    let resolved = run_layers(vec![Layer::plain("template", Body::Tree(patch))], None).unwrap();
    assert_eq!(resolved.secrets.iter().map(|(path, _)| path.to_string()).collect::<Vec<_>>(), ["a", "l[1]"]);
}
