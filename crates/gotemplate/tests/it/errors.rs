use gotemplate::ErrorKind;

use crate::{data, failure, render_files};

#[test]
fn an_error_gives_its_place_cause_source_line_and_callers() {
    let helpers = "{{ define \"image\" }}\n  é: {{ .Values.image.tag.major }}\n{{ end }}\n\
                   {{ define \"pod\" }}{{ template \"image\" . }}{{ end }}";
    let error =
        render_files(&[("_h.tpl", helpers), ("a.yaml", "a:\r\n {{ include \"pod\" . }}\r\n")], data).unwrap_err();
    let lines = [
        "_h.tpl:2:9: nil pointer evaluating interface {}.major (.Values.image.tag is not set)",
        "    é: {{ .Values.image.tag.major }}",
        "          ^",
        "  in \"image\", called from _h.tpl:4:31",
        "  in \"pod\", called from a.yaml:2:5",
    ];
    assert_eq!(error.to_string(), lines.join("\n"));
    assert_eq!(format!("{error:#}"), [lines[0], lines[3], lines[4]].join("\n"));
}

#[test]
fn a_missing_value_is_named_by_its_full_path() {
    for (source, path) in [
        ("{{ with .Values.image }}{{ .pull.policy }}{{ end }}", ".Values.image.pull"),
        ("{{ range $port := .Values.ports }}{{ upper $port.name }}{{ end }}", ".Values.ports[0].name"),
        ("{{ .Values.name | upper }}", ".Values.name"),
        ("{{ len (.Values.names) }}", ".Values.names"),
        ("{{ $own := dict }}{{ $own.a.b }}", "$own.a"),
    ] {
        assert_eq!(failure(source).missing_path(), Some(path), "{source}");
    }
    assert_eq!(failure("{{ upper .Values.image }}").missing_path(), None);
}

#[test]
fn a_failed_function_is_named_unless_the_template_raised_the_error() {
    assert_eq!(failure("{{ index (list) 2 }}").cause(), "error calling index: index out of range: 2");
    let raised = failure("{{ tpl `{{ fail \"no way\" }}` . }}");
    assert_eq!((raised.kind(), raised.cause().as_str()), (ErrorKind::Raised, "no way"));
    assert_eq!(format!("{raised:#}"), "<tpl>:1:4: no way\n  called from a.yaml:1:4");
}

#[test]
fn syntax_errors_point_at_the_fault() {
    for (source, start) in [
        ("a\n{{ if 1 }}\nb\n", "2:1: unexpected EOF: this action has no {{end}}"),
        ("a\n {{ end }}", "2:2: unexpected {{end}}"),
        ("{{ nope 1 }}", "1:4: function \"nope\" not defined"),
        ("{{ .a-b }}", "1:6: bad character U+002D '-'"),
        ("{{ $a }}", "1:4: undefined variable \"$a\""),
        ("{{ (1 }}", "1:7: unclosed left paren"),
        ("{{ 1\n\n", "1:1: unclosed action"),
        ("{{ \"a }}\n", "1:4: unterminated quoted string"),
        ("{{ define \"a\" }}1{{ end }}{{ define \"a\" }}2{{ end }}", "1:27: multiple definition of template \"a\""),
    ] {
        let error = failure(source);
        assert_eq!((error.kind(), format!("{error:#}")), (ErrorKind::Syntax, format!("a.yaml:{start}")));
    }
}

#[test]
fn repeated_calls_are_folded_and_long_lines_are_cut() {
    let ring = r#"{{ define "a" }}{{ include "b" . }}{{ end }}{{ define "b" }}{{ include "a" . }}{{ end }}"#;
    let message = failure(&format!("{0}{ring}{{{{ include \"a\" . }}}}{0}", "x".repeat(5_000))).to_string();
    assert!(message.contains("... those 2 calls repeat 999 more times"), "{message}");
    assert!(message.len() < 1_000, "{message}");
}
