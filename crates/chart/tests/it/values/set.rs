use chart::values::{Body, Layer, MAX_DOTS, MAX_INDEX, SetKind};

use super::*;

fn set_over(base: &str, name: &str, value: &str, kind: SetKind) -> String {
    outcome(run_layers([yaml_layers(&[base]), vec![set_layer(name, value, kind)]].concat(), None))
}

fn auto(name: &str, value: &str) -> String {
    set_over("", name, value, SetKind::Auto)
}

#[test]
fn auto_types_as_helm_does() {
    for (value, expected) in [("TRUE", "true"), ("Null", "null"), ("+5", "5"), ("0", "0"), ("{x,1}", r#"["x",1]"#)] {
        assert_eq!(auto("a", value), format!("{{\"a\":{expected}}}"));
    }
    for text in ["012", "1.5", "1e3", "yes", "[]", "12345678901234567890", ""] {
        assert_eq!(auto("a", text), format!("{{\"a\":\"{text}\"}}"));
    }
    assert_eq!(auto("a", "9007199254740993"), r#"{"a":9007199254740993}"#);
    assert_eq!(auto(r"a\.b[1]", r"x\,y=a\b"), r#"{"a.b":[null,"x,y=ab"]}"#);
}

#[test]
fn an_entry_sets_one_path_and_a_flag_several() {
    for kind in [SetKind::Auto, SetKind::String] {
        for value in ["dc=hunter2,dc=com", "hunter2,", ",hunter2=1", r"x\\,hunter2=1", "{x},hunter2=1"] {
            let message = set_over("", "a", value, kind);
            assert!(message.starts_with("set[0]: cannot set a: ") && message.contains("verbatim"), "{message}");
            assert!(!message.contains("hunter2"), "{message}");
        }
    }
    assert!(set_over("", "a", "1,b=2", SetKind::Json).ends_with("more text follows it"));
    let flag = |line| outcome(run_layers(vec![flag_layer(line, SetKind::Auto)], None));
    assert_eq!(flag("a=dc=example,dc=com,"), r#"{"a":"dc=example","dc":"com"}"#);
    assert_eq!(["a[0]", "a.b[1]", "a."].map(flag), [r#"{"a":[]}"#, r#"{"a":{"b":[]}}"#, "{}"]);
}

#[test]
fn a_value_that_changes_on_the_way_is_warned_of() {
    let resolved = |body| run_layers(vec![Layer::plain("set[0]", body)], None).unwrap();
    let null = |kind| resolved(Body::SetNull { name: "a".into(), kind });
    assert_eq!(null(SetKind::Auto).values["a"], "");
    assert!(null(SetKind::Auto).warnings[0].starts_with(r#"set[0]: the value is null, which sets a to "". To skip"#));
    assert!(null(SetKind::Json).values["a"].is_null() && null(SetKind::Json).warnings.is_empty());

    let warnings = |value: &str, kind| resolved(Body::Set { name: "a".into(), value: value.into(), kind }).warnings;
    for value in [r"hunter\2", r"hunter\"] {
        let warning = &warnings(value, SetKind::Auto)[0];
        assert!(warning.contains("backslash") && !warning.contains("hunter"), "{warning}");
        assert!(warnings(value, SetKind::Verbatim).is_empty());
    }
    assert!(["", r"a\,b\.c", r"\\d"].iter().all(|value| warnings(value, SetKind::Auto).is_empty()));
    assert_eq!(resolved(Body::SetList { name: "a".into(), items: vec![r"\d".into()] }).warnings.len(), 1);
}

#[test]
fn each_type_reads_its_value_in_its_own_way() {
    let base = "a: {old: 1}";
    assert_eq!(set_over(base, "a.b", "{1,true}", SetKind::String), json_of("a: {old: 1, b: ['1', 'true']}"));
    assert_eq!(set_over(base, "a.b", "[1, no]", SetKind::Literal), json_of("{a: {old: 1}, a.b: [1, false]}"));
    assert_eq!(set_over(base, "a", "{new: 1}", SetKind::Literal), json_of("a: {new: 1}"));
    assert_eq!(set_over(base, "a.b[0]", r"{1,\x=", SetKind::Verbatim), json_of(r"a: {old: 1, b: ['{1,\x=']}"));
    assert_eq!(set_over(base, "a", r#" {"new": [1, null]} "#, SetKind::Json), json_of("a: {new: [1, null]}"));
    assert_eq!(set_over(base, "a", "", SetKind::Json), json_of("a: null"));
}

#[test]
fn set_list_gives_one_item_for_each() {
    let list = |items: &[&str]| {
        let body = Body::SetList { name: "a".into(), items: items.iter().map(|item| item.to_string()).collect() };
        outcome(run_layers(vec![Layer::plain("set_list[0]", body)], None))
    };
    assert_eq!(list(&["1", "x,y", r"c\,d", "{e}", "true"]), r#"{"a":[1,"x,y","c,d","{e}",true]}"#);
    assert_eq!(list(&[]), r#"{"a":[]}"#);
    assert_eq!(list(&[""]), r#"{"a":[""]}"#);
}

#[test]
fn errors_name_the_entry_and_never_quote_the_value() {
    assert_eq!(
        set_over("a: {b: 1}", "a.b.c", "x", SetKind::Auto),
        "set[0]: cannot set a.b.c: a.b is a number, not a map"
    );
    let values = ["hunter2,hunter2", "x,a.hunter2=1", "x,hunter2[hunter2]=1", "{hunter2", "{x}hunter2"];
    for message in values.map(|value| auto("a", value)) {
        assert!(message.starts_with("set[0]: cannot set a: ") && message.contains("verbatim"), "{message}");
        assert!(!message.contains("hunter2"), "{message}");
    }
    for (value, kind) in [("*hunter2", SetKind::Literal), ("hunter2", SetKind::Json), ("1 hunter2", SetKind::Json)] {
        let message = set_over("", "a", value, kind);
        assert!(message.contains("the value is not") && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn indexes_and_depth_are_limited() {
    assert!(auto(&format!("a[{MAX_INDEX}]"), "x").ends_with(r#"null,"x"]}"#));
    assert_eq!(auto("a[65537]", "x"), "set[0]: cannot set a[65537]: an index must be at most 65536");
    assert!(auto("a[100000000000000000000]", "x").ends_with("at most 65536"));
    assert_eq!(auto("a[-1]", "x"), "set[0]: cannot set a[-1]: an index must not be negative");
    assert!(auto(&format!("a{}", ".a".repeat(MAX_DOTS)), "x").starts_with('{'));
    for name in [".a".repeat(MAX_DOTS + 1), "[0]".repeat(1_000_000)] {
        let message = auto(&format!("a{name}"), "x");
        assert!(message.ends_with("at most 30 dots and 120 parts") && message.len() < 400, "{message}");
    }
    assert!(auto(&format!("a{}", "[65536]".repeat(100)), "x").contains("would add more than 1000000 values"));
}
