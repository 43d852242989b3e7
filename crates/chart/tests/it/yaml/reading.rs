use chart::json;
use chart::yaml::{self, Cause, MAX_BYTES, MAX_DEPTH, MAX_NODES};
use serde_json::{Value, json};

use super::{SCALAR_PIECES, joined};
use crate::oracle::{answers, asking, assert_agree, rng};

const GRAMMAR: &[&str] = &[
    "a", "b", "1", " ", " ", "\n", "\n  ", "\n  ", "\r\n", "\t", ": ", "k: ", ":", "- ", "? ", "?", "[", "]", "{", "}",
    ",", "'", "\"", "\\", "\\'", "\\/", " #", "|", ">", "|-\n    ", ">+\n    ", "&x ", "*x", "<<: ", "!!str ",
    "!!int ", "!t ", "! ", "\n---\n", "\n...\n", "[a:]", "{a:, b}", "%",
];

/// Compares the JSON of each text, or that both refuse it.
fn assert_read_as_helm_does(texts: impl Iterator<Item = String>) {
    let cases: Vec<Value> = texts.map(Value::from).collect();
    let read = |case: &Value| match yaml::read(case.as_str().unwrap()) {
        Ok(map @ Value::Object(_)) => json::to_string(&map),
        _ => "refused".to_owned(),
    };
    let mut helms = answers(&asking("fromYaml . | toJson", &cases).helm(&[]).unwrap());
    helms.iter_mut().filter(|text| text.starts_with("{\"Error\"")).for_each(|text| *text = "refused".into());
    assert_agree(&cases, &cases.iter().map(read).collect::<Vec<_>>(), &helms);
}

#[test]
fn scalars_and_keys_are_typed_as_helm_does() {
    let mut rng = rng();
    assert_read_as_helm_does((0..8000).map(|index| {
        let scalar = joined(&mut rng, SCALAR_PIECES, 4);
        if index % 4 == 0 { format!("{scalar}: x") } else { format!("x: {scalar}") }
    }));
}

#[test]
fn the_grammar_is_helms() {
    let mut rng = rng();
    assert_read_as_helm_does((0..15_000).map(|_| format!("x: {}", joined(&mut rng, GRAMMAR, 7))));
}

#[test]
fn tags_merges_and_files_as_people_save_them_are_read_as_helm_does() {
    let texts = [
        "\u{feff}a: 1\r\nb: |\r\n  x\r\n  y",
        "a: [1,\n2]\nb: {c: 1}\nb: {d: 2}",
        "base: &b {x: 1, y: 1}\nmore: &m {x: 2, z: 2}\na: {y: 0, <<: [*b, *m], z: 3}",
        "a: 1\n\u{feff}b: a mark left by joining two files",
        "a: {<<: 1}",
        "a: {'<<': 1}",
        "a: &a [*a]",
        "a: !!binary aGk=\nb: !!float 1\nc: !!str 1\nd: !!null ''\ne: !!timestamp 2001-01-01\nf: !!bool yes",
        "a: !!binary '*'",
        "a: !!int 1.5",
        "~: 1",
        "a: {{ b }}",
        "a: \"it\\'s\"\nb: 'c:\\'\nc: [http://x:, y:]",
        "%YAML 1.1\n---\na: 1",
        "%YAML 1.2\n---\na: 1",
        "a: 1\n---\n}{",
        "a: \u{7}",
    ];
    assert_read_as_helm_does(texts.into_iter().map(str::to_owned));
}

#[test]
fn templates_get_helms_wording_of_errors() {
    let texts = [
        "a: b: c",
        "a: 1\nb: c: d",
        "a:\n  - 1\n b: 2",
        "a: [",
        "a: 1\n\tb: 2",
        "a: *b",
        "a: .inf",
        "a: 'x",
        "a: 1\nb\n",
    ];
    let cases = texts.map(Value::from);
    let ours = texts.map(|text| yaml::read(text).unwrap_err().helm_message());
    assert_agree(&cases, &ours, &answers(&asking("(fromYaml .).Error", &cases).helm(&[]).unwrap()));
}

#[test]
fn errors_give_the_place_and_never_quote_the_text() {
    let message = |text: &str| yaml::read(text).unwrap_err().to_string();
    assert_eq!(message("a:\n\tb: 1"), "line 2, column 1: a tab is used for indentation; YAML allows only spaces there");
    assert_eq!(message("a: 1\nb\n\nc: 2"), "line 2, column 1: could not find expected ':'");
    assert_eq!(message("a: 'x\nb: 2\n"), "line 3, column 1: found unexpected end of stream (in what begins on line 1)");
    assert!(message("a: 1\nb: {{ x }}").starts_with("line 2, column 5: a map or list is used as a key"));
    assert!(message("a:\u{a0}1\nb: 2").starts_with("line 1, column 3: a non-breaking space"));
    assert!(message("```yaml\na: 1\n```").starts_with("line 1, column 1: a Markdown code fence"));
    for text in ["a: *hunter2", "a: !!int hunter2", "a: &hunter2 [*hunter2]", "a: {{hunter2}}"] {
        assert!(!message(text).contains("hunter2"), "{text}");
    }
}

#[test]
fn manifests_keep_integers_exact() {
    let text = "a: 9007199254740993\nb: 2.0\nc: 2.5";
    assert_eq!(yaml::read_manifest(text).unwrap(), json!({"a": 9007199254740993_i64, "b": 2, "c": 2.5}));
    assert_eq!(yaml::read(text).unwrap(), json!({"a": 9007199254740992.0, "b": 2.0, "c": 2.5}));
}

#[test]
fn nodes_have_lines_and_their_text_as_written() {
    let nodes = yaml::read_nodes("---\n---\na: 1\nversion: 1.10\n---\n[]").unwrap();
    let version = nodes[0].get("version").unwrap();
    assert_eq!((nodes.len(), version.line, version.text()), (2, 4, Some("1.10")));
}

fn refusal(text: &str) -> Cause {
    yaml::read(text).unwrap_err().cause
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize, inside: &str| format!("{}{inside}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(yaml::read(nested(MAX_DEPTH, "")).is_ok());
    assert_eq!(refusal(&nested(MAX_DEPTH + 1, "")), Cause::TooDeep);
    assert_eq!(refusal(&nested(1_000_000, "")), Cause::TooDeep);
    assert_eq!(refusal(&"- ".repeat(1_000_000)), Cause::TooDeep);
    assert_eq!(refusal(&format!("a: &a {}\nb: {}", nested(300, ""), nested(300, "*a"))), Cause::TooDeep);
}

#[test]
fn alias_bombs_are_refused() {
    let levels = (1..30).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)));
    assert_eq!(refusal(&format!("a0: &a0 x\n{}", levels.collect::<String>())), Cause::ExcessiveAliasing);
    assert_eq!(refusal(&format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(100))), Cause::TooLarge);
}

#[test]
fn size_is_limited() {
    assert_eq!(refusal(&" ".repeat(MAX_BYTES + 1)), Cause::TooLarge);
    let repeated = "*a,".repeat(MAX_NODES / 2);
    assert_eq!(refusal(&format!("a: &a x\nb: [{repeated}]")), Cause::TooLarge);
}
