//! Gives two texts to a template function that parses its arguments. The first byte picks the function.

#![no_main]

use std::sync::LazyLock;

use chart::model::{Chart, File};
use chart::render::{Options, ReleaseInfo, render};

const CALLS: [&str; 16] = [
    "fromJson $a | toJson",
    "fromJsonArray $a | toPrettyJson",
    "fromToml $a | toToml",
    "fromYaml $a | toToml",
    "semver $a",
    "semverCompare $a $b",
    "regexFindAll $a $b -1",
    "regexReplaceAll $a $b $b",
    "urlParse $a | urlJoin",
    "mustToDate $a $b",
    "dateInZone $a 1700000000 \"UTC\"",
    "mustDateModify $a (toDate \"2006\" \"2020\")",
    "durationRound $a",
    ".Files.Glob $a",
    "list (float64 $a) (int64 $a) (toDecimal $a)",
    "list (snakecase $a) (camelcase $a) (clean $a) (wrap 3 $a)",
];

static OPTIONS: LazyLock<Options> = LazyLock::new(|| Options::offline(ReleaseInfo::install("fuzz", "default")));
static CHARTS: LazyLock<[Chart; CALLS.len()]> = LazyLock::new(|| {
    CALLS.map(|call| {
        let template = format!("{{{{ $a := .Values.a }}}}{{{{ $b := .Values.b }}}}{{{{ $_ := {call} }}}}");
        let metadata = "{apiVersion: v2, name: fuzz, version: 1.0.0}";
        let files = [("Chart.yaml", metadata), ("templates/a.yaml", &template), ("a/b.txt", "")];
        let files = files.map(|(name, text)| File { name: name.into(), data: text.as_bytes().into() });
        Chart::from_files(files.into()).unwrap()
    })
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, Ok(text))) = input.split_first().map(|(first, rest)| (first, str::from_utf8(rest))) else {
        return;
    };
    let (a, b) = text.split_once('\0').unwrap_or((text, ""));
    if let Err(error) =
        render(&CHARTS[usize::from(choice) % CALLS.len()], &serde_json::json!({"a": a, "b": b}), &OPTIONS)
    {
        assert!(!error.to_string().is_empty());
    }
});
