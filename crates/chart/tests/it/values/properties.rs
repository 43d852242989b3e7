//! Random layers, held against a naive model and against the real `helm`.

use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::{Map, json};

use super::*;
use crate::oracle::{answer, answers, rng};

/// A random map over few keys, so that layers collide. `l` is always a list, and `directives` may stand before keys.
fn map(rng: &mut impl Rng, depth: usize, directives: bool, nulls: bool) -> Value {
    let mut map = Map::new();
    for key in ["a", "b", "c", "l"] {
        let value = match (key, rng.gen_range(0..8)) {
            (_, 0..3) => continue,
            ("l", _) => (0..rng.gen_range(0..3)).map(|_| f64::from(rng.gen_range(0..100))).collect(),
            (_, 3) if nulls => Value::Null,
            (_, 5..) if depth > 0 => self::map(rng, depth - 1, directives, nulls),
            _ => f64::from(rng.gen_range(0..100)).into(),
        };
        let choices: &[&str] =
            if key == "l" { &["", "(append)", "(prepend)"] } else { &["", "", "", "(replace)", "(delete)"] };
        map.insert(format!("{}{key}", if directives { choices.choose(rng).unwrap() } else { "" }), value);
    }
    map.into()
}

/// The plainest possible statement of merging and of the directives.
fn naive(lower: &Value, upper: &Value) -> Value {
    let Value::Object(upper) = upper else { return upper.clone() };
    let mut result = lower.as_object().cloned().unwrap_or_default();
    for (key, value) in upper {
        let (directive, key) = key.split_once(')').unwrap_or(("", key));
        let below = result.remove(key).unwrap_or_default();
        let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let merged = match directive {
            "(delete" => continue,
            "(replace" => naive(&Value::Null, value),
            "(append" => [items(&below), items(value)].concat().into(),
            "(prepend" => [items(value), items(&below)].concat().into(),
            _ => naive(&below, value),
        };
        result.insert(key.into(), merged);
    }
    result.into()
}

fn resolve_maps(layers: &[Value], chart: Option<&Chart>) -> Value {
    let texts: Vec<_> = layers.iter().map(chart::yaml::write).collect();
    run_layers(yaml_layers(&texts.iter().map(String::as_str).collect::<Vec<_>>()), chart).unwrap().values
}

#[test]
fn merging_agrees_with_a_naive_model() {
    let mut rng = rng();
    for case in 0..600 {
        let layers: Vec<_> = (0..rng.gen_range(0..5)).map(|_| map(&mut rng, 3, case % 2 == 0, true)).collect();
        assert_eq!(
            resolve_maps(&layers, None),
            layers.iter().fold(json!({}), |lower, upper| naive(&lower, upper)),
            "{layers:?}"
        );
    }
}

/// Whether a layer puts a scalar where another has a map. Helm lets the defaults show again if a map then follows,
/// which the model does not know.
fn hides_a_map(lower: &Value, upper: &Value) -> bool {
    let inside = |(key, value): (&String, &Value)| lower.get(key).is_some_and(|below| hides_a_map(below, value));
    lower.is_object() && upper.as_object().is_none_or(|upper| upper.iter().any(inside))
}

/// Defaults and layers with directives, and what a chart should see of them.
type Case = (Value, [Value; 3], Value);

fn directive_case(rng: &mut impl Rng) -> Case {
    loop {
        let defaults = map(rng, 3, false, false);
        let layers = [(); 3].map(|()| map(rng, 3, true, false));
        if !layers[..2].iter().any(|layer| hides_a_map(&defaults, layer)) {
            let seen = layers.iter().fold(defaults.clone(), |lower, upper| naive(&lower, upper));
            return (defaults, layers, seen);
        }
    }
}

#[test]
fn helm_arrives_at_the_same_values_from_the_plain_ones() {
    let mut rng = rng();
    let cases: Vec<_> = (0..150).map(|_| directive_case(&mut rng)).collect();
    let all = |part: &dyn Fn(&Case) -> &Value| -> Value {
        cases.iter().enumerate().map(|(index, case)| (format!("case{index}"), part(case).clone())).collect()
    };
    let (defaults, seen) = (all(&|case| &case.0), all(&|case| &case.2));
    let with_globals = json!({"own": defaults, "global": defaults}).to_string();
    let chart = TestChart::new(&[
        (
            "Chart.yaml",
            "apiVersion: v2\nname: test\nversion: 1.0.0\ndependencies: [{name: sub, version: 1.0.0, alias: db}]",
        ),
        ("values.yaml", &with_globals),
        ("templates/seen.yaml", &answer("toJson .Values")),
        ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0"),
        ("charts/sub/values.yaml", &with_globals),
    ]);
    let layers = [0, 1, 2].map(|index| all(&move |case| &case.1[index]));
    let layers = layers.map(|layer| json!({"own": layer, "global": layer, "db": {"own": layer}}));
    chart.write("plain.json", &resolve_maps(&layers, Some(&chart.load())).to_string());
    let helms = value_of(&answers(&chart.helm(&["--values", "plain.json"]).unwrap())[0]);
    for place in ["own", "global", "db.own", "db.global"] {
        for (name, expected) in seen.as_object().unwrap() {
            let layers = layers.each_ref().map(|layer| layer["own"][name].to_string());
            let found = &path(place).get(&helms).unwrap()[name];
            assert_eq!(found.to_string(), expected.to_string(), "{place}: {} under {layers:?}", defaults[name]);
        }
    }
}

const NAME_PIECES: &[&str] =
    &[".a", ".a", ".b", "[0]", "[0]", "[1]", "[2]", r"\.", ".", "[", "]", "[+1]", "é", "\\", " "];
const VALUE_PIECES: &[&str] = &[
    "", "x", "0", "1", "-", "+", "true", "NULL", "{", "}", "{x,1}", ",", "\\", "=", ",c=", ",d[1]", ",e.", " ", "1.5",
];

#[test]
fn set_agrees_with_helm() {
    let mut rng = rng();
    let mut pieces = |pieces: &[&str], most| -> String {
        (0..rng.gen_range(0..=most)).map(|_| *pieces.choose(&mut rng).unwrap()).collect()
    };
    let chart = TestChart::new(&[("templates/seen.yaml", &answer("toJson .Values"))]);
    for (flag, kind) in [("--set", SetKind::Auto), ("--set-string", SetKind::String)] {
        let helm = |entries: &[(String, String)]| {
            let arguments: Vec<_> = entries.iter().map(|(name, value)| format!("{flag}={name}={value}")).collect();
            chart.helm(&arguments.iter().map(String::as_str).collect::<Vec<_>>())
        };
        let ours = |entries: &[(String, String)]| {
            run_layers(entries.iter().map(|(name, value)| flag_layer(&format!("{name}={value}"), kind)).collect(), None)
        };
        // Each case is a few entries under one key of its own. One run of Helm can show only one refusal.
        let (mut accepted, mut refused) = (Vec::new(), Vec::new());
        for case in 0..1500 {
            let mut entry = || (format!("k{case}{}", pieces(NAME_PIECES, 3)), pieces(VALUE_PIECES, 3));
            let entries = [entry(), entry()];
            if ours(&entries).is_ok() { accepted.extend(entries) } else { refused.push(entries) }
        }
        let (ours, helms) = (value_of(&outcome(ours(&accepted))), value_of(&answers(&helm(&accepted).unwrap())[0]));
        for (key, value) in helms.as_object().unwrap() {
            let entries: Vec<_> = accepted.iter().filter(|(name, _)| name.starts_with(key)).take(4).collect();
            assert_eq!(ours.get(key), Some(value), "{key}: {entries:?}");
        }
        assert_eq!(ours, helms);
        for entries in &refused[..12] {
            assert!(helm(entries).is_err(), "Helm accepts {entries:?}");
        }
    }
}
