//! Puts the small charts of `tests/charts/` before the real `helm` and before us.
//!
//! A line `== title` begins a chart, and `-- path` one of its files. A chart or subchart with no `Chart.yaml` gets a
//! plain one. Two paths are not files of the chart: `user` holds the user's values, and `error` makes it a chart that
//! both must refuse, we with each of its lines in the message.

use std::collections::BTreeMap;

use chart::model::Chart;
use chart::render::{Listing, Options, ReleaseInfo, render};

use crate::oracle::TestChart;

/// The content of a template that is left empty: what the chart sees of its values.
const SHOW_VALUES: &str = "{{ .Chart.Name }}: {{ toJson .Values | quote }}\n";

struct Case {
    title: String,
    files: BTreeMap<String, String>,
    user: String,
    error: Option<String>,
}

fn cases(text: &str) -> Vec<Case> {
    let case = |text: &str| {
        let mut sections = text.split("\n-- ");
        let title = sections.next().unwrap().lines().next().unwrap().to_owned();
        let file = |section: &str| {
            let (path, content) = section.split_once('\n').unwrap_or((section, ""));
            let is_default = path.ends_with("show.yaml") && content.is_empty();
            (path.to_owned(), if is_default { SHOW_VALUES.to_owned() } else { format!("{}\n", content.trim_end()) })
        };
        let mut files: BTreeMap<_, _> = sections.map(file).collect();
        let (user, error) = (files.remove("user").unwrap_or_default(), files.remove("error"));
        describe_subcharts(&mut files);
        Case { title, files, user, error }
    };
    text.split("\n== ").skip(1).map(|text| case(text.trim_end())).collect()
}

fn describe_subcharts(files: &mut BTreeMap<String, String>) {
    for path in files.keys().cloned().collect::<Vec<_>>() {
        for (at, _) in path.match_indices("charts/") {
            let Some((name, _)) = path[at + "charts/".len()..].split_once('/') else { continue };
            let description = format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n");
            files.entry(format!("{}charts/{name}/Chart.yaml", &path[..at])).or_insert(description);
        }
    }
}

/// Our `helm template`.
pub(crate) fn listing(chart: &Chart, user: &str) -> Result<String, String> {
    let options = Options::offline(ReleaseInfo::install("release", "space"));
    let rendered = render(chart, &chart::yaml::read(user).unwrap(), &options).map_err(|error| error.to_string())?;
    Ok(Listing::new(&(rendered.crd_manifest() + &rendered.manifest), &rendered.hooks).as_str().to_owned())
}

/// Both results for a chart on disk.
fn render_both(chart: &TestChart, user: &str) -> [Result<String, String>; 2] {
    let folder = tempfile::tempdir().unwrap();
    let user_file = folder.path().join("user.yaml");
    std::fs::write(&user_file, user).unwrap();
    let helms = chart.helm(&["--namespace=space", "--include-crds", "-f", user_file.to_str().unwrap()]);
    let loaded = Chart::load(chart.path()).map_err(|error| error.to_string());
    [loaded.and_then(|chart| listing(&chart, user)), helms]
}

fn disagreement(case: &Case, save: fn(&str) -> String) -> Option<String> {
    let chart = TestChart::new(&[]);
    case.files.iter().for_each(|(path, content)| drop(chart.write(path, &save(content))));
    let [ours, helms] = render_both(&chart, &save(&case.user));
    let agree = match (&ours, &helms, &case.error) {
        (Ok(ours), Ok(helms), None) => ours == helms,
        (Err(ours), Err(_), Some(expected)) => expected.lines().all(|line| ours.contains(line)),
        _ => false,
    };
    let show = |result: Result<String, String>| result.unwrap_or_else(|error| format!("error: {error}"));
    (!agree).then(|| format!("== {}\n-- ours\n{}\n-- helm\n{}", case.title, show(ours), show(helms)))
}

#[track_caller]
fn assert_as_helm(text: &str, save: fn(&str) -> String) {
    let cases = cases(text);
    assert!(!cases.is_empty());
    let reports: Vec<String> = cases.iter().filter_map(|case| disagreement(case, save)).collect();
    assert!(reports.is_empty(), "{}", reports.join("\n"));
}

#[test]
fn subcharts_and_their_values_are_as_in_helm() {
    assert_as_helm(include_str!("../charts/subcharts.txt"), str::to_owned);
}

#[test]
fn the_built_in_objects_are_as_in_helm() {
    assert_as_helm(include_str!("../charts/objects.txt"), str::to_owned);
}

#[test]
fn documents_and_hooks_are_split_and_ordered_as_in_helm() {
    assert_as_helm(include_str!("../charts/documents.txt"), str::to_owned);
}

#[test]
fn charts_are_loaded_and_refused_as_in_helm() {
    assert_as_helm(include_str!("../charts/loading.txt"), str::to_owned);
}

#[test]
fn schemas_are_applied_as_in_helm() {
    assert_as_helm(include_str!("../charts/schemas.txt"), str::to_owned);
}

#[test]
fn files_saved_in_other_ways_are_read_as_in_helm() {
    let ways: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{FEFF}{text}"),
        |text| text.trim_end().to_owned(),
        |text| format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n")),
    ];
    ways.into_iter().for_each(|save| assert_as_helm(include_str!("../charts/saved.txt"), save));
}
