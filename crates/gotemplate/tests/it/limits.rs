use gotemplate::ErrorKind;
use gotemplate::limits::{MAX_SYNTAX_DEPTH, MAX_TEXT_BYTES, check_items};

use crate::{failure, render};

#[track_caller]
fn assert_refused(source: &str, cause: &str) {
    let error = failure(source);
    let message = error.to_string();
    assert!(matches!(error.kind(), ErrorKind::Limit | ErrorKind::Syntax) && message.contains(cause), "{message}");
    assert!(message.len() < 2_000, "{message}");
}

fn parentheses(depth: usize, inside: &str) -> String {
    format!("{{{{ {}{inside}{} }}}}", "(".repeat(depth), ")".repeat(depth))
}

#[test]
fn nesting_in_a_template() {
    assert_eq!(render(&parentheses(MAX_SYNTAX_DEPTH, "1")).unwrap(), "1");
    assert_refused(&parentheses(1_000_000, "1"), "nest deeper than the limit of 1000");
    assert_refused(&"{{ if 1 }}".repeat(100_000), "nest deeper than the limit of 1000");
}

#[test]
fn long_chains_are_not_nesting() {
    let branches = format!("{{{{ if 0 }}}}{}{{{{ else }}}}last{{{{ end }}}}", "{{ else if 0 }}".repeat(5_000));
    assert_eq!(render(&branches).unwrap(), "last");
    assert_eq!(render(&format!("{{{{ 1 {} }}}}", "| print ".repeat(5_000))).unwrap(), "1");
    let variables: String = (0..200).map(|index| format!("{{{{ $v{} := {index} }}}}", index % 150)).collect();
    let shadowed = "{{ if 1 }}{{ $v100 := 0 }}{{ end }}{{ $v0 }} {{ $v60 }} {{ $v100 }}";
    assert_eq!(render(&(variables + shadowed)).unwrap(), "150 60 100");
}

#[test]
fn calls_without_end() {
    let calling = |call: &str| format!("{{{{ define \"a\" }}}}{call}{{{{ end }}}}{{{{ template \"a\" . }}}}");
    assert_refused(&calling("{{ include \"a\" . }}"), "\"a\" includes itself more than the limit of 1001 deep");
    assert_refused(&calling("{{ template \"a\" . }}"), "call each other too deeply");
    assert_refused("{{ tpl `{{ tpl . . }}` `{{ tpl . . }}` }}", "call each other too deeply");
    assert_refused(&calling(&parentheses(MAX_SYNTAX_DEPTH - 1, "include \"a\" .")), "limit");
}

#[test]
fn work_without_end() {
    assert_refused("{{ range 10000000000 }}{{ end }}", "million steps");
    assert_eq!(render("{{ range 10000000000 }}{{ . }}{{ break }}{{ end }}").unwrap(), "0");
    assert_refused("{{ $a := zeros 9000000 }}{{ range 1000000 }}{{ $_ := index $a }}{{ end }}", "million steps");
}

#[test]
fn text_without_end() {
    assert_refused(
        "{{ $a := zeros 1000000 }}{{ range 1000 }}{{ $a }}{{ end }}",
        "output is longer than the limit of 64 MiB",
    );
    assert_refused("{{ $a := `a` }}{{ range 100 }}{{ $a = print $a $a }}{{ end }}", "limit of 64 MiB");
    assert_refused(&format!("{{{{ len (zeros {}) }}}}", MAX_TEXT_BYTES + 1), "limit of 64 MiB");
    assert!(check_items(4_000_000).is_ok() && check_items(4_000_001).is_err());
}

#[test]
fn memory_that_is_held() {
    assert_refused("{{ $a := list }}{{ range 99 }}{{ $a = list $a (zeros 20000000) }}{{ end }}", "limit of 512 MiB");
    assert_eq!(render("{{ range 30 }}{{ $a := list (zeros 20000000) }}{{ end }}").unwrap(), "");
}

#[test]
fn values_that_hold_themselves_or_nest_deeply() {
    let ring = "{{ $a := dict }}{{ $_ := set $a `a` $a }}";
    assert_eq!(render(&format!("{ring}{{{{ len $a.a.a }}}}")).unwrap(), "1");
    assert_refused(&format!("{ring}{{{{ $a }}}}"), "holds itself");
    assert_refused(&format!("{ring}{{{{ deepCopy $a }}}}"), "holds itself");
    assert_refused("{{ $a := list }}{{ range 3000 }}{{ $a = list $a }}{{ end }}{{ $a }}", "limit of 2000");
}

#[test]
fn a_deep_value_is_dropped_on_a_small_stack() {
    let nest = |inner, _| gotemplate::Value::from(vec![inner]);
    let deep = (0..200_000).fold(gotemplate::Value::Nil, nest);
    assert!(deep.is_true());
    drop(deep);
}
