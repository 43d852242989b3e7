//! Puts the small charts of `tests/charts/` before each version of the real `helm`, and before us.
//!
//! A line `== title` begins a chart, and `-- path` one of its files. A chart or subchart with no `Chart.yaml` gets a
//! plain one. Two paths are not files of the chart: `user` holds the user's values, and `error` makes it a chart that
//! both must refuse, we with each of its lines in the message. `error 3` and `error 4` hold for that version alone.

use std::collections::BTreeMap;

use chart::HelmVersion;
use chart::model::Chart;
use chart::render::{Listing, Options, ReleaseInfo, render};
use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::oracle::{TestChart, rng};

/// The content of a template that is left empty: what the chart sees of its values.
const SHOW_VALUES: &str = "{{ .Chart.Name }}: {{ toJson .Values | quote }}\n";

struct Case {
    title: String,
    files: BTreeMap<String, String>,
    user: String,
    /// For each version of Helm.
    errors: [Option<String>; 2],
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
        let errors = HelmVersion::ALL.map(|version| files.remove(&format!("error {version}")).or(error.clone()));
        describe_subcharts(&mut files);
        Case { title, files, user, errors }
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
    listing_of(HelmVersion::V3, chart, user)
}

fn listing_of(version: HelmVersion, chart: &Chart, user: &str) -> Result<String, String> {
    let options = Options::offline(ReleaseInfo::install("release", "space").following(version));
    let rendered = render(chart, &chart::yaml::read(user).unwrap(), &options).map_err(|error| error.to_string())?;
    Ok(Listing::new(&(rendered.crd_manifest() + &rendered.manifest), &rendered.hooks).as_str().to_owned())
}

/// Both results for a chart on disk.
fn render_both(version: HelmVersion, chart: &TestChart, user: &str) -> [Result<String, String>; 2] {
    let folder = tempfile::tempdir().unwrap();
    let user_file = folder.path().join("user.yaml");
    std::fs::write(&user_file, user).unwrap();
    let helms = chart.helm_of(version, &["--namespace=space", "--include-crds", "-f", user_file.to_str().unwrap()]);
    let loaded = Chart::load(chart.path()).map_err(|error| error.to_string());
    [loaded.and_then(|chart| listing_of(version, &chart, user)), helms]
}

fn disagreement(case: &Case, version: HelmVersion, save: fn(&str) -> String) -> Option<String> {
    let chart = TestChart::new(&[]);
    case.files.iter().for_each(|(path, content)| drop(chart.write(path, &save(content))));
    let [ours, helms] = render_both(version, &chart, &save(&case.user));
    let agree = match (&ours, &helms, &case.errors[version as usize]) {
        (Ok(ours), Ok(helms), None) => ours == helms,
        (Err(ours), Err(_), Some(expected)) => expected.lines().all(|line| ours.contains(line)),
        _ => false,
    };
    let show = |result: Result<String, String>| result.unwrap_or_else(|error| format!("error: {error}"));
    (!agree).then(|| format!("== {} (Helm {version})\n-- ours\n{}\n-- helm\n{}", case.title, show(ours), show(helms)))
}

#[track_caller]
fn assert_as_helm(text: &str, save: fn(&str) -> String) {
    assert_cases(&cases(text), save);
}

#[track_caller]
fn assert_cases(cases: &[Case], save: fn(&str) -> String) {
    assert!(!cases.is_empty());
    let reports = cases.iter().flat_map(|case| HelmVersion::ALL.map(|version| disagreement(case, version, save)));
    let reports: Vec<String> = reports.flatten().collect();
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

#[test]
fn each_version_of_helm_is_followed_where_they_differ() {
    assert_as_helm(include_str!("../charts/versions.txt"), str::to_owned);
}

/// A map over few keys, so that layers meet often. `subcharts` are keys too, and only ever hold maps.
fn random_values(rng: &mut impl Rng, depth: usize, subcharts: &[&[&str]]) -> Value {
    let mut values = json!({});
    for key in ["a", "b"] {
        values[key] = match rng.gen_range(0..5) {
            0 => continue,
            1 => Value::Null,
            2 | 3 if depth > 0 => random_values(rng, depth - 1, &[]),
            _ => rng.gen_range(0..100).into(),
        };
    }
    let Some((names, below)) = subcharts.split_first() else { return values };
    for name in names.iter().chain(&["global"]) {
        if rng.gen_bool(0.6) {
            values[name] = random_values(rng, depth, if *name == "global" { &[] } else { below });
        }
    }
    values
}

#[test]
fn random_nulls_globals_aliases_and_imports_are_as_in_helm() {
    let rng = &mut rng();
    let levels: [&[&str]; 3] = [&["mid", "twin"], &["leaf", "bud"], &[]];
    let case = |_| {
        let mut files = BTreeMap::new();
        for (level, (folder, name)) in
            [("", "top"), ("charts/mid/", "mid"), ("charts/mid/charts/leaf/", "leaf")].iter().enumerate()
        {
            let mut description = json!({"apiVersion": "v2", "name": name, "version": "1.0.0"});
            if let [subchart, alias] = levels[level] {
                let import = json!([{"child": "a", "parent": (["a", "b", "."].choose(rng))}]);
                let plain = json!({"name": subchart, "version": "*", "import-values": import});
                let aliased = json!({"name": subchart, "version": "*", "alias": alias, "import-values": import});
                let choices = [Value::Null, json!([plain]), json!([aliased]), json!([plain, aliased])];
                description["dependencies"] = choices.choose(rng).unwrap().clone();
            }
            files.insert(format!("{folder}Chart.yaml"), description.to_string());
            files.insert(format!("{folder}values.yaml"), random_values(rng, 2, &levels[level..]).to_string());
            files.insert(format!("{folder}templates/show.yaml"), SHOW_VALUES.to_owned());
        }
        let user = random_values(rng, 2, &levels).to_string();
        Case { title: format!("{files:#?}\n{user}"), files, user, errors: [None, None] }
    };
    assert_cases(&(0..25).map(case).collect::<Vec<_>>(), str::to_owned);
}
