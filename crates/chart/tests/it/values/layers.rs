use chart::values::{MAX_DEPTH, Path, SetKind};
use serde_json::json;

use super::*;

#[test]
fn maps_merge_and_everything_else_replaces() {
    let layers = ["a: {b: 1, c: [1, 2], d: {e: 1}}", "a: {c: [3], d: {}, f: null}", "a: {b: {g: on}}"];
    assert_eq!(merged(&layers), json_of("a: {b: {g: true}, c: [3], d: {e: 1}, f: null}"));
}

#[test]
fn empty_layers_and_documents_do_not_count() {
    let empty = ["a: 1", "", "  \n", "# note", "null", "{}", "---", "\u{feff}", "---\n---\nb: 2\n---\n{}\n...\n"];
    assert_eq!(merged(&empty), json_of("{a: 1, b: 2}"));
}

#[test]
fn bad_layers_are_named_with_line_and_cause() {
    assert_eq!(
        merged(&["", "a: 1\nb: c: d"]),
        "values[1], line 2, column 5: mapping values are not allowed in this context"
    );
    assert_eq!(merged(&["\n- a"]), "values[0], line 2: expected a map of keys to values, but found a list");
    let several = merged(&["a: 1\n---\nb: 2"]);
    assert!(
        several.starts_with("values[0], line 3: a second YAML document") && several.contains("helm_version"),
        "{several}"
    );
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize| format!("{}1{}", "{a: ".repeat(depth), "}".repeat(depth));
    let deepest = merged(&[&nested(MAX_DEPTH)]);
    assert!(serde_json::from_str::<Value>(&format!("{{\"config\":{deepest}}}")).is_ok());
    assert_eq!(merged(&[&nested(MAX_DEPTH + 1)]), "values[0], line 1: values are nested more than 120 deep");
}

#[test]
fn each_leaf_knows_its_layer_its_line_and_what_it_overrode() {
    let mut layers = yaml_layers(&["a:\n  b: 1\n  c: 1\nl:\n- x: 1\n  z: 1", "\n\na: {b: 2}"]);
    layers.push(set_layer("l[0].x", "3", SetKind::Auto));
    let chart = chart_with_defaults("a: {b: 0, d: 0}");
    let resolved = run_layers(layers, Some(&chart)).unwrap().with_defaults(&chart).unwrap();
    let leaves = Path::leaves(&resolved.values);
    let sources: Vec<_> = leaves.iter().map(|leaf| format!("{leaf} {}", resolved.source_of(leaf))).collect();
    let expected = [
        "a.b values[1], line 3",
        "a.c values[0], line 3",
        "a.d chart, line 1",
        "l[0].x set[0]",
        "l[0].z values[0], line 6",
    ];
    assert_eq!(sources, expected);
    let overridden = resolved.overridden_at(&path("a.b")).into_iter();
    let overridden: Vec<_> = overridden.map(|old| format!("{} {}", old.value, old.source)).collect();
    assert_eq!(overridden, ["0.0 chart, line 1", "1.0 values[0], line 2"]);
}

#[test]
fn paths_read_print_and_edit() {
    let odd = path(r"a\.b.c[1].d\=e");
    assert_eq!(odd.to_string(), r"a\.b.c[1].d\=e");
    assert_eq!(serde_json::to_value(&odd).unwrap(), json!(["a.b", "c", 1, "d=e"]));
    let mut values = json!({"a.b": 1});
    odd.set(&mut values, json!(2));
    assert_eq!(values, json!({"a.b": {"c": [null, {"d=e": 2}]}}));
    assert_eq!(odd.remove(&mut values), Some(json!(2)));
    assert_eq!(odd.get(&values), None);
    assert!(["", "a..b", "a[", "a[-1]", "a[0]b"].iter().all(|text| text.parse::<Path>().is_err()));
}

#[test]
fn a_directive_before_an_empty_later_document_is_passed_over() {
    for rest in ["...\n%YAML 1.2\n---\n", "%YAML 1.2\r\n--- {}\r\n# no values", "...\n%YAML 1.1", "...\n%OTHER\n---"] {
        assert_eq!(merged(&[&format!("a: é\n{rest}")]), r#"{"a":"é"}"#, "{rest}");
    }
    assert!(merged(&["a: 1\n...\n%YAML 1.1\n---\nb: 2"]).contains("a second YAML document holds values"));
}

fn merged_by_helm_4(texts: &[&str], chart: Option<&Chart>) -> String {
    let options = Options::offline(ReleaseInfo::install("release", "default").following(HelmVersion::V4));
    outcome(resolve(&Inputs { layers: yaml_layers(texts), ..Inputs::default() }, &Context::new(chart, &options)))
}

#[test]
fn the_documents_of_a_layer_are_merged_as_in_helm_4() {
    let layers = ["a: {x: 1}\nl: [1]", "a: null\nb: {x: 1}\n---\n---\na: {z: 2}\nb: {z: null}\nl: [2]\nt: |\n  last"];
    let show = crate::oracle::answer("toJson .Values");
    let chart = TestChart::new(&[("templates/a.yaml", &show), ("0.yaml", layers[0]), ("1.yaml", layers[1])]);
    let helms = crate::oracle::answers(&chart.helm_of(HelmVersion::V4, &["-f", "0.yaml", "-f", "1.yaml"]).unwrap());
    assert_eq!([merged_by_helm_4(&layers, None)], helms[..]);
    let directives = "l: [1]\n---\n(append)l: [2]\nm: [1]\n(append)m: [2]\n---\nm: [3]";
    assert_eq!(merged_by_helm_4(&[directives], None), json_of("{l: [1, 2], m: [3]}"));
}

#[test]
fn a_default_that_helm_4_drops_needs_no_null_to_delete_it() {
    let chart = chart_with_defaults("m: {gone: null, old: 1}");
    assert_eq!(merged_by_helm_4(&["(replace)m: {new: 1}"], Some(&chart)), json_of("m: {old: null, new: 1}"));
}
