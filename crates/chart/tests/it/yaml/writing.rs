use chart::render::{Options, ReleaseInfo, render};
use chart::yaml;
use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use super::{SCALAR_PIECES, joined};
use crate::oracle::{answers, asking, assert_agree, rng};

const WORDS: &[&str] = &["word ", "word ", "a ", "longer-word-than-most ", "  ", "it's ", "é日本 ", "x"];
const SYNTAX: &[&str] = &[
    "a", "b c", " ", "\n", "\n", "\t", "\r", ": ", ":", " #", "#", "-", "- ", "?", "---", "...", "'", "\"", "\\", "[",
    "{", ",", "&", "*", "!", "|", ">", "%", "@", "`", "<", "\u{0}", "\u{1b}", "\u{a0}", "\u{2028}", "\u{feff}", "😀",
];
/// Characters that do not survive Helm's trip through JSON.
const FRAGILE: &[&str] = &["a", " ", "\u{7f}", "\u{85}", "\u{85}", "\u{9f}", "\u{ffff}"];

fn text(rng: &mut impl Rng) -> String {
    match rng.gen_range(0..5) {
        0 => joined(rng, SCALAR_PIECES, 4),
        1 => joined(rng, SYNTAX, 4),
        2 => joined(rng, WORDS, 50),
        _ => (0..3).map(|_| joined(rng, WORDS, 20) + &joined(rng, SYNTAX, 2)).collect(),
    }
}

/// Digits come last, since Helm's order of keys such as `a2`, `a12` and `a1b` is a matter of chance.
fn key(rng: &mut impl Rng) -> String {
    if rng.gen_bool(0.2) {
        return text(rng).replace(|c: char| c.is_ascii_digit(), "");
    }
    joined(rng, &["a", "B", "_", "-", ".", "é", "Z", "~", "→", ""], 2) + &joined(rng, &["", "", "0", "1", "2", "10"], 3)
}

fn value(rng: &mut impl Rng, depth: usize) -> Value {
    match rng.gen_range(0..if depth == 0 { 6 } else { 10 }) {
        0 => [json!(null), json!(true), json!(""), json!(-0.0)].choose(rng).unwrap().clone(),
        1 => (f64::from(rng.gen_range(-2000..2000)) * 10f64.powi(rng.gen_range(-10..22))).into(),
        2..6 => text(rng).into(),
        6 | 7 => (0..rng.gen_range(0..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.gen_range(0..6)).map(|_| (key(rng), value(rng, depth - 1))).collect(),
    }
}

fn cases() -> Vec<Value> {
    let mut rng = rng();
    let mut cases: Vec<Value> = (0..1200).map(|_| value(&mut rng, 3)).collect();
    cases.extend((0..3000).map(|_| joined(&mut rng, SCALAR_PIECES, 4).into()));
    cases
}

#[test]
fn write_agrees_with_helm() {
    let cases = cases();
    let ours: Vec<_> =
        cases.iter().map(yaml::write).map(|text| text.strip_suffix('\n').unwrap_or(&text).to_owned()).collect();
    assert_agree(&cases, &ours, &answers(&asking("toYaml .", &cases).helm(&[]).unwrap()));
}

fn assert_function_agrees(pipeline: &str, cases: &[Value]) {
    let chart = asking(pipeline, cases);
    let rendered = render(&chart.load(), &json!({}), &Options::offline(ReleaseInfo::install("release", "default")));
    assert_agree(cases, &answers(&rendered.unwrap().manifest), &answers(&chart.helm(&[]).unwrap()));
}

#[test]
fn to_yaml_agrees_with_helm_on_what_json_garbles() {
    let mut rng = rng();
    let mut cases: Vec<Value> = (0..100).map(|_| joined(&mut rng, FRAGILE, 4).into()).collect();
    cases.extend((0..30).map(|_| json!({ joined(&mut rng, FRAGILE, 3): 1 })));
    cases.extend((1020..1026).map(|length| json!({ "k".repeat(length): 1 })));
    cases.extend((0..200).map(|_| value(&mut rng, 3)));
    assert_function_agrees("toYaml .", &cases);
}

#[test]
fn to_yaml_pretty_agrees_with_helm() {
    assert_function_agrees("toYamlPretty .", &cases());
}

#[test]
fn both_agree_with_helm_on_broken_utf8() {
    let cases = [json!("日本"), json!("日本語".repeat(20))];
    assert_function_agrees(r#"dict "a" (trunc -2 .) "b" (list (substr 1 99 .)) | toYaml"#, &cases);
    assert_function_agrees(r#"dict "a" (trunc -2 .) "b" (list (substr 1 99 .)) | toYamlPretty"#, &cases);
}

#[test]
fn keys_are_in_natural_order_and_integers_exact() {
    let value = json!({"a10": 9007199254740993_i64, "a2": 1e6, "B": "yes", "_": "1:30"});
    assert_eq!(yaml::write(&value), "_: \"1:30\"\nB: \"yes\"\na2: 1000000\na10: 9007199254740993\n");
}

#[test]
fn keys_whose_order_has_cycles_are_all_written() {
    let mut rng = rng();
    let map: Value =
        (0..2000).map(|_| (format!("k{}", joined(&mut rng, &["1", "2", "0", "b"], 6)), Value::Null)).collect();
    assert_eq!(yaml::read(yaml::write(&map)).unwrap(), map);
}
