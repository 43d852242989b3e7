//! `printf` with random formats and arguments.

use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::Value;

use super::render_template;
use crate::oracle::{TestChart, answer, answers, assert_agree, rng};

const CASES: usize = 4000;
/// Without `p`, which prints addresses.
const VERBS: &str = "vvvdddsssfffqqxxggeeXEFGbcoOtTUw%!zé";
const SIZES: [&str; 9] = ["", "", "", "0", "1", "3", "8", "21", "*"];
const INDEXES: [&str; 7] = ["[1]", "[2]", "[3]", "[0]", "[9]", "[x]", "["];

fn pick<'a>(random: &mut impl Rng, choices: &[&'a str]) -> &'a str {
    choices.choose(random).unwrap()
}

fn directive(random: &mut impl Rng) -> String {
    let mut text = String::from("%");
    for _ in 0..random.gen_range(0..3) {
        text += pick(random, &["+", "-", "#", "0", " "]);
    }
    for (chance, start, choices) in
        [(0.03, "", &INDEXES[..]), (0.6, "", &SIZES), (0.4, ".", &SIZES), (0.1, "", &INDEXES)]
    {
        if random.gen_bool(chance) {
            text.extend([start, pick(random, choices)]);
        }
    }
    text.extend(VERBS.chars().nth(random.gen_range(0..=VERBS.chars().count())));
    text
}

fn argument(random: &mut impl Rng, depth: u32) -> String {
    // Whether a code point is printable depends on the version of Unicode, so large numbers are none.
    let whole = (random.r#gen::<i64>() >> random.gen_range(0..43)) | 1 << 21;
    match random.gen_range(0..if depth < 2 { 12 } else { 10 }) {
        0 => random.gen_range(-12..130).to_string(),
        1 => whole.to_string(),
        2 => format!("(int64 {whole})"),
        3 => format!("{:e}", random.gen_range(-10.0..10.0) * 10f64.powi(random.gen_range(-25..25))),
        4 => format!("{:?}", f64::from(random.gen_range(-2000..2000)) / 8.0),
        5 => format!("(float64 {:?})", pick(random, &["NaN", "Inf", "-Inf", "-0", "1e6", "1e21", "0.0001", "5e-324"])),
        6 | 7 => pick(random, &[r#""""#, r#""abc""#, r#""héllo wörld""#, r#""a\"b`\n\t""#, r#""😀\u00a0\x7f""#]).into(),
        8 => pick(random, &["nil", "true", "false", "1.5-2i", r#"(index "a" 0)"#, r#"(semver "1.2").Minor"#]).into(),
        9 => pick(random, &["(concat)", "(until 2)", r#"(split "," "a,b")"#, r#"(.Files.GetBytes "none")"#, "(dict)"])
            .into(),
        10 => format!("(list {} {})", argument(random, depth + 1), argument(random, depth + 1)),
        _ => format!(r#"(dict "b" {} "a" {})"#, argument(random, depth + 1), argument(random, depth + 1)),
    }
}

fn call(random: &mut impl Rng) -> String {
    let count = random.gen_range(1..=2);
    let format: Vec<String> = (0..count).map(|_| directive(random)).collect();
    let format = format.join(" | ");
    let wanted = count + format.matches('*').count() + [1, 1, 1, 1, 1, 0, 2].choose(random).unwrap() - 1;
    // A width taken from an argument must stay small.
    let mut next = || if format.contains('*') { random.gen_range(-9..20).to_string() } else { argument(random, 0) };
    format!("printf {format:?} {}", (0..wanted).map(|_| next()).collect::<Vec<_>>().join(" "))
}

#[test]
fn printf_agrees_with_helm() {
    let mut random = rng();
    let calls: Vec<String> = (0..CASES).map(|_| call(&mut random)).collect();
    let template: String = calls.iter().map(|call| answer(call)).collect();
    let helms = TestChart::new(&[("templates/ask.yaml", &template)]).helm(&[]).unwrap();
    let cases: Vec<Value> = calls.into_iter().map(Value::from).collect();
    assert_agree(&cases, &answers(&render_template(&template).unwrap()), &answers(&helms));
}
