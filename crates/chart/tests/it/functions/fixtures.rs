//! Each line of `fixtures/functions/TOPIC.txt` is a pipeline or a template, and `TOPIC.recorded` holds what Helm 3
//! made of it. `TOPIC.helm4.recorded` holds the lines that differ for Helm 4. `scripts/record-fixtures` asks both again.

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bstr::BStr;
use chart::HelmVersion;

use super::{recorder, render_files_as, render_template};
use crate::oracle::answer;

/// What takes the place of each argument of a usual call: nils, empty values, and values of every type.
const ODD_ARGUMENTS: [&str; 8] = ["nil", ".Values.none", "\"\"", "0", ".Values.one", "true", "(list)", "(dict)"];

/// The variables that a case may use.
const VARIABLES: [(&str, &str); 2] = [
    ("$time", r#"toDate "2006-01-02 15:04:05 Z07" "2020-02-29 17:04:05.678 +00""#),
    ("$ca", r#"genCAWithKey "ca" 1 (genPrivateKey "ed25519")"#),
];

/// The files of a chart that answers each of the cases in turn.
pub(super) fn chart_for(cases: &[&str]) -> Vec<(&'static str, String)> {
    let mut template = String::from(r#"{{ define "greeting" }}Hello, {{ . }}{{ end }}"#);
    for (index, case) in cases.iter().enumerate() {
        template += &format!("\n{{{{ define \"case {index}\" }}}}");
        for (variable, pipeline) in VARIABLES.iter().filter(|(variable, _)| case.contains(variable)) {
            template += &format!("{{{{ {variable} := {pipeline} }}}}");
        }
        template +=
            &if case.starts_with("{{") { case.to_string() } else { format!("{{{{ {case} | printf \"%T %[1]v\" }}}}") };
        template += &format!("{{{{ end }}}}\n---\n{}", answer(&format!("include \"case {index}\" .")));
    }
    let values = "one: 1\nbig: 1000000\nnone: null\nnumbers: [1, 2]\nmap: {a: 1}\n";
    vec![("templates/ask.yaml", template), ("values.yaml", values.into()), ("note.txt", "hi".into())]
}

/// The answers in a manifest, quoted, since they need not be UTF-8.
pub(super) fn outputs(manifest: &str) -> Vec<String> {
    let encoded = manifest.lines().filter_map(|line| line.strip_prefix("answer: "));
    encoded.map(|text| format!("{:?}", BStr::new(&STANDARD.decode(text.trim_matches('"')).unwrap()))).collect()
}

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/functions").join(name)
}

fn lines(topic: &str) -> Vec<String> {
    let text = fs::read_to_string(path(&format!("{topic}.txt"))).unwrap();
    text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect()
}

fn line(case: &str, output: Option<&str>) -> String {
    format!("{case}  =>  {}\n", output.unwrap_or("error"))
}

fn record(cases: &[String], [file, helm_4_file]: [PathBuf; 2]) {
    let [old, new] = HelmVersion::ALL.map(|version| {
        let outputs = recorder::ask_helm(version, cases);
        cases.iter().zip(&outputs).map(|(case, output)| line(case, output.as_deref())).collect::<Vec<_>>()
    });
    fs::write(file, old.concat()).unwrap();
    let changed = old.iter().zip(&new).filter(|(old, new)| old != new);
    fs::write(helm_4_file, changed.map(|(_, new)| new.as_str()).collect::<String>()).unwrap();
}

fn check(topic: &str, cases: &[String]) {
    let files = ["recorded", "helm4.recorded"].map(|ending| path(&format!("{topic}.{ending}")));
    if std::env::var_os("RECORD_FIXTURES").is_some() {
        return record(cases, files);
    }
    let [recorded, changed] = files.map(|file| fs::read_to_string(file).unwrap());
    assert_eq!(recorded.lines().count(), cases.len(), "the cases have changed: run scripts/record-fixtures");
    let mut differences = Vec::new();
    for (case, old) in cases.iter().zip(recorded.split_inclusive('\n')) {
        let start = format!("{case}  =>  ");
        let new = changed.split_inclusive('\n').find(|line| line.starts_with(&start)).unwrap_or(old);
        for (version, helms) in HelmVersion::ALL.into_iter().zip([old, new]) {
            let ours = render_files_as(version, &chart_for(&[case]), true).map(|manifest| outputs(&manifest).concat());
            if line(case, ours.as_deref().ok()) != helms {
                differences.push(format!("Helm {version}: {helms}  ours: {}", ours.unwrap_or_else(|error| error)));
            }
        }
    }
    assert!(differences.is_empty(), "{} cases differ from Helm:\n{}", differences.len(), differences.join("\n"));
}

/// Splits at the spaces that are outside quotes and parentheses.
fn words(call: &str) -> Vec<&str> {
    let (mut depth, mut quote, mut escaped) = (0, None, false);
    let is_gap = |c| {
        match (quote, c) {
            _ if std::mem::take(&mut escaped) => {}
            (Some('"'), '\\') => escaped = true,
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '`') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            _ => {}
        }
        c == ' ' && depth == 0 && quote.is_none()
    };
    call.split(is_gap).collect()
}

/// The call, and each way of giving it one odd argument.
fn variations(call: &str) -> Vec<String> {
    let words = words(call);
    let mut all = vec![call.to_owned()];
    for position in (1..words.len()).take_while(|position| words[*position] != "|") {
        all.extend(ODD_ARGUMENTS.map(|odd| [&words[..position], &[odd], &words[position + 1..]].concat().join(" ")));
    }
    all
}

#[test]
fn every_function_of_helm_exists_and_has_a_fixture() {
    let (names, calls) = (lines("names").join(" "), lines("calls"));
    let called: Vec<&str> = calls.iter().map(|call| words(call)[0]).collect();
    assert_eq!(names.split(' ').collect::<Vec<_>>(), called);

    let mention = |names: &str| {
        names.split(' ').map(|name| format!("{{{{ if false }}}}{{{{ {name} }}}}{{{{ end }}}}")).collect::<String>()
    };
    render_template(&mention(&names)).unwrap();
    for absent in ["env", "expandenv"] {
        assert!(render_template(&mention(absent)).unwrap_err().contains(absent));
    }
}

#[test]
fn usual_empty_nil_and_wrongly_typed_arguments() {
    check("calls", &lines("calls").iter().flat_map(|call| variations(call)).collect::<Vec<_>>());
}

macro_rules! topics {
    ($($topic:ident),*) => {$(
        #[test]
        fn $topic() {
            check(stringify!($topic), &lines(stringify!($topic)));
        }
    )*};
}

topics!(collections, encodings, language, numbers, regexps, strings, syntax, times, versions);
