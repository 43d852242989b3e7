use crate::{data, failure, render, render_files};

#[test]
fn a_later_definition_wins_unless_it_is_blank() {
    let define = |body: &str| format!("{{{{ define \"x\" }}}}{body}{{{{ end }}}}");
    let (one, two, blank) = (define("one"), define("two"), define(" {{/* */}}\n"));
    let files = [("1", &*one), ("2", &*two), ("3", &*blank), ("4", "{{ template \"x\" }}")];
    assert_eq!(render_files(&files, data).unwrap(), "two");
}

#[test]
fn what_a_text_defines_lasts_as_long_as_the_text() {
    let file = r#"{{ define "x" }}file{{ end }}{{ define "y" }}{{ include "x" . }}{{ end }}"#;
    let text = r#"{{ tpl `{{ define "x" }}text{{ end }}{{ include "y" . }} {{ tpl . . }}` `{{ template "x" }}` }}"#;
    assert_eq!(render(&format!("{file}{text} {{{{ include \"y\" . }}}}")).unwrap(), "text text file");
    let error = failure(r#"{{ tpl `{{ define "z" }}z{{ end }}` . }}{{ template "z" }}"#);
    assert_eq!(error.message(), "template \"z\" not defined");
}
