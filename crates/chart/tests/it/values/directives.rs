use chart::values::SetKind;

use super::*;

/// The values for the record, given the chart's defaults.
fn over(defaults: &str, texts: &[&str]) -> String {
    outcome(run_layers(yaml_layers(texts), Some(&chart_with_defaults(defaults))))
}

#[test]
fn lists_are_extended_at_either_end_or_created() {
    let layers = ["l: [b]", "{(append)l: [c], (prepend)l: [a], (append)new: [x]}", "{(append)m: [2], m: [1]}"];
    assert_eq!(merged(&layers), json_of("{l: [a, b, c], new: [x], m: [1, 2]}"));
    assert_eq!(
        over("a: {l: [1], k: 1}", &["a: {(append)l: [2]}", "a: {(prepend)l: [0]}"]),
        json_of("a: {l: [0, 1, 2]}")
    );
    assert_eq!(over("l: [1]", &["l: null", "(append)l: [2]"]), json_of("l: [2]"));
}

#[test]
fn extending_anything_else_is_an_error() {
    assert_eq!(
        merged(&["a: {b: 1}", "a:\n  (append)b: [1]"]),
        "values[1], line 2: cannot append to a.b: it is a number in values[0], not a list"
    );
    assert!(over("a: {}", &["(prepend)a: [1]"]).ends_with("cannot prepend to a: it is a map in chart, not a list"));
    assert!(merged(&["(append)a: 1"]).ends_with("(append) at a must be given a list, not a number"));
}

#[test]
fn replace_and_delete_become_nulls_for_the_defaults_alone() {
    let defaults = "m: {a: 1, b: {c: 1, d: 1}}\ngone: 1";
    let layers = ["m: {z: 1}\nmine: 1", "{(replace)m: {b: {c: 2}}, (delete)gone: , (delete)mine: , (delete)never: }"];
    assert_eq!(over(defaults, &layers), json_of("{m: {a: null, b: {c: 2, d: null}}, gone: null}"));
    assert_eq!(over(defaults, &["(delete)m: ", "m: {z: 1}"]), json_of("m: {a: null, b: null, z: 1}"));
}

#[test]
fn a_subchart_that_is_replaced_keeps_its_globals() {
    let chart = TestChart::new(&[
        ("values.yaml", "global: {a: {b: 1}}"),
        ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0"),
        ("charts/sub/values.yaml", "{c: 1, global: {d: 1}}"),
    ])
    .load();
    assert_eq!(
        outcome(run_layers(yaml_layers(&["(replace)sub: {e: 1}"]), Some(&chart))),
        json_of("sub: {c: null, e: 1}")
    );
    assert_eq!(outcome(run_layers(yaml_layers(&["(delete)sub:"]), Some(&chart))), json_of("sub: {c: null}"));
}

#[test]
fn other_keys_in_brackets_are_ordinary() {
    let layer = "{(other)a: 1, (append): 2, '(Append)b': 3, 'c(delete)': 4}";
    assert_eq!(merged(&[layer]), json_of(layer));
}

#[test]
fn raw_is_dropped_from_the_key_and_can_stand_alone() {
    assert_eq!(
        over("a: {b: 1}\nc: 1", &["{(raw)a: {d: 1}, (raw)c: , (raw)(append)l: [1]}"]),
        json_of("{a: {d: 1}, l: [1]}")
    );
}

#[test]
fn set_takes_directives() {
    let sets = [set_layer("a.(append)l", "{2,3}", SetKind::Auto), set_layer("a.l[0]", "0", SetKind::Auto)];
    let layers = [&sets[..], &[set_layer("(delete)b", "", SetKind::Auto)]].concat();
    let resolved = run_layers(layers, Some(&chart_with_defaults("{a: {l: [1]}, b: 1}")));
    assert_eq!(outcome(resolved), json_of("{a: {l: [0, 2, 3]}, b: null}"));
}

#[test]
fn templates_are_inherited_in_order_with_own_keys_last() {
    let kinds = "k: {a: {x: a, w: a, l: [a], m: {p: a}}, b: {x: b, z: b, l: [b], m: {q: b}}}";
    let heir = |layer: &str| chart::json::to_string(&value_of(&merged(&[layer, kinds]))["u"]);
    assert_eq!(
        heir("u: {(templates): [k.a, k.b], z: u, l: [u]}"),
        json_of("{x: b, w: a, z: u, l: [a, b, u], m: {p: a, q: b}}")
    );
    assert_eq!(
        heir("u: {(templates): [k.a], (prepend)l: [u], (replace)m: {r: u}, (delete)w: }"),
        json_of("{x: a, l: [u, a], m: {r: u}}")
    );
    assert_eq!(heir("u: [{(templates): [k.a.m]}]"), json_of("[{p: a}]"));
}

#[test]
fn templates_may_inherit_themselves_in_any_order_of_definition() {
    let layer = "a: {(templates): [b.in]}\nb: {(templates): [c]}\nc: {in: {(templates): [d], l: [c]}}\nd: {l: [d]}";
    assert_eq!(merged(&[layer]), json_of("{a: {l: [d, c]}, b: {in: {l: [d, c]}}, c: {in: {l: [d, c]}}, d: {l: [d]}}"));
}

#[test]
fn templates_come_from_and_override_the_defaults() {
    let defaults = "{base: {n1: 3, l: [b]}, web: {n1: 1, port: 80, l: [w]}}";
    assert_eq!(over(defaults, &["web: {(templates): [base]}"]), json_of("web: {n1: 3, l: [b]}"));
}

#[test]
fn missing_templates_and_cycles_name_the_path() {
    assert_eq!(
        merged(&["u:\n  (templates): [k.job]"]),
        "values[0], line 2: (templates) at u names k.job, which does not exist"
    );
    assert!(merged(&["{u: {(templates): [k]}, k: 1}"]).ends_with("names k, which is a number, not a map"));
    assert!(merged(&["u: {(templates): [{}]}"]).ends_with("(templates) at u must be a list of dotted paths"));
    assert!(merged(&["{a: {(templates): [b]}, b: {(templates): [a]}}"]).ends_with("cycle: a → b → a"));
    assert!(merged(&["a: {b: {(templates): [a]}}"]).ends_with("cycle: a.b → a.b"));
}

#[test]
fn inheritance_cannot_grow_without_bound() {
    let doubling = (1..60).map(|level| format!("t{level}: {{(templates): [t{0}, t{0}]}}\n", level - 1));
    let layer = format!("t0: {{l: [{}]}}\n{}", "x".repeat(10_000), doubling.collect::<String>());
    assert!(merged(&[&layer]).contains("(templates) would add more than"));
    let chain: String = (0..5000).map(|level| format!("t{level:04}: {{(templates): [t{:04}]}}\n", level + 1)).collect();
    assert!(merged(&[&chain]).ends_with("nested more than 120 deep"));
}
