//! Absurd arguments are refused by a limit, and never swallowed as "" or an `Error` key.

use super::render_template;

#[track_caller]
fn assert_refused(template: &str) {
    let error = render_template(template).expect_err(template);
    assert!(error.contains("limit") && error.len() < 2000, "{template}: {error}");
}

#[test]
fn results_of_billions_are_refused() {
    for call in [
        r#"repeat 9000000000 "ab""#,
        r#"repeat 9223372036854775807 "abc""#,
        "until 9000000000",
        "until -9223372036854775808",
        "untilStep 0 9223372036854775807 2",
        "seq 9000000000",
        "seq 9223372036854775807",
        r#"indent 9000000000 "a""#,
        r#"nindent 1000000 (repeat 1000 "\n")"#,
        "randAlphaNum 9000000000",
        "randBytes 9000000000",
        r#"replace "" $wide $wide"#,
        r#"regexReplaceAll "a" $wide $wide"#,
        r#"regexReplaceAll "a+" $wide (repeat 1000 "$0")"#,
        "wrapWith 1 $wide $wide",
        "join $wide (until 1000)",
    ] {
        assert_refused(&format!(r#"{{{{ $wide := repeat 100000 "a" }}}}{{{{ $_ := {call} }}}}"#));
    }
}

#[test]
fn a_map_that_holds_itself_is_refused() {
    let maps = r#"{{ $a := dict }}{{ $_ := set $a "k" $a }}{{ $b := dict }}{{ $_ := set $b "k" $b }}"#;
    for call in
        ["toJson", "toPrettyJson", "toYaml", "toYamlPretty", "toToml", "toString", "quote", "deepCopy", "merge $b"]
    {
        assert_refused(&format!("{maps}{{{{ $_ := {call} $a }}}}"));
    }
}

#[test]
fn deeply_nested_text_is_refused() {
    for (function, start, level) in [
        ("fromJson", "", r#"{\"a\":"#),
        ("fromJsonArray", "", "["),
        ("mustFromJson", "", "["),
        ("fromYaml", "a: ", "["),
    ] {
        assert_refused(&format!(r#"{{{{ $_ := print "{start}" (repeat 100000 "{level}") | {function} }}}}"#));
    }
}

#[test]
fn deeply_nested_toml_gives_an_error_value() {
    for (start, level) in [("a = ", "["), ("a = ", "{a = "), ("", "a.")] {
        let template =
            format!(r#"has: {{{{ hasKey (print "{start}" (repeat 100000 "{level}") | fromToml) "Error" }}}}"#);
        assert!(render_template(&template).unwrap().contains("has: true"));
    }
}

#[test]
fn enormous_patterns_are_refused() {
    for pattern in [r#"2000 "(""#, r"2000 `\pL`", r#"300000 "a""#] {
        assert_refused(&format!(r#"{{{{ regexMatch (repeat {pattern}) "a" }}}}"#));
    }
}

#[test]
fn searching_a_list_counts_as_work_and_appending_only_by_what_it_adds() {
    assert_refused("{{ $a := until 1000000 }}{{ range 1000 }}{{ $_ := has 0 $a }}{{ end }}");
    let grown = "{{ $a := list }}{{ range 100000 }}{{ $a = append $a . }}{{ end }}count: {{ len $a }}";
    assert!(render_template(grown).unwrap().contains("count: 100000"));
}
