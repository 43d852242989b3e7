//! What a chart says about values: which it writes into Secrets, and which texts it holds itself.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::classifier::{self, Doubt, Part};
use super::secret_data::{SecretData, searcher};
use crate::model::{Chart, File};
use crate::render::probe;
use crate::values::{Path, Step};
use crate::{HelmVersion, json, yaml};

/// People keep their own values and state beside a local chart, in files with these endings.
const USERS_FILES: [&str; 8] = [".yaml", ".yml", ".json", ".env", ".tf", ".tfvars", ".tfstate", ".backup"];

/// A real render draws other text each time. A shorter value would now and then be found in a key or a certificate, and
/// so be cloaked in an apply but not in its plan.
const SHORTEST_AMONG_RANDOM_TEXT: usize = 7;

/// What was found for one revision. It is stored, since a refresh has neither the subcharts nor a render.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// The values that reach a Secret.
    pub(super) in_secrets: BTreeSet<Path>,
    /// Digests of the doubtful texts that are in the chart's own files.
    published: BTreeSet<String>,
}

/// The release that [`Findings`] are about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Its chart, unless there is only a record.
    pub chart: Option<&'a Chart>,
    /// Its values.
    pub values: &'a Value,
    /// Its name, which is public.
    pub name: &'a str,
    /// Its namespace, which is public.
    pub namespace: &'a str,
    /// Whose rendering it follows.
    pub helm_version: HelmVersion,
}

impl Findings {
    /// The findings in the chart. They depend on nothing but the subject. Blocks.
    pub fn of(subject: Subject) -> Self {
        let Subject { chart: Some(chart), values, name, namespace, helm_version } = subject else {
            return Self::default();
        };
        let mut files = Vec::new();
        collect_files(chart, &mut files);
        let says_secret = |text: &[u8]| memchr::memmem::find(text, b"Secret").is_some();
        let may_write_secret =
            files.iter().any(|(_, data)| says_secret(data)) || says_secret(values.to_string().as_bytes());
        files.retain(|(name, _)| chart.is_packaged || is_charts_own(name));
        let mut findings = Self { published: published(values, &files), ..Self::default() };
        if may_write_secret && !Path::leaves(values).is_empty() {
            let outputs = probe(chart, values, name, namespace, helm_version);
            findings.add(subject, SecretData::of(outputs.iter().map(String::as_str)).find(values));
        }
        findings
    }

    /// The findings in the `chart` field of a release record. Add its manifests with [`Self::add_manifests`].
    ///
    /// The record's defaults do not count, as `helm upgrade --reuse-values` puts the user's values among them.
    pub fn of_record(chart: &Value, values: &Value) -> Self {
        let decode = |file: &Value| {
            Some((file["name"].as_str()?.to_owned(), BASE64_STANDARD.decode(file["data"].as_str()?).ok()?))
        };
        let files = ["templates", "files"].into_iter().filter_map(|field| chart[field].as_array()).flatten();
        let files: Vec<_> = files.filter_map(decode).filter(|(name, _)| is_charts_own(name)).collect();
        let files: Vec<_> = files.iter().map(|(name, data)| (name.as_str(), data.as_slice())).collect();
        Self { published: published(values, &files), ..Self::default() }
    }

    /// Adds the values that the Secrets of these manifests hold, and tells whether one is new.
    pub fn add_manifests<'a>(&mut self, subject: Subject, manifests: impl IntoIterator<Item = &'a str>) -> bool {
        let is_long = |path: &Path| {
            let text = path.get(subject.values).map(json::to_string).unwrap_or_default();
            text.chars().filter(|c| c.is_alphanumeric()).count() >= SHORTEST_AMONG_RANDOM_TEXT
        };
        let mut found = SecretData::of(manifests).find(subject.values);
        found.retain(|(path, is_entry)| *is_entry || is_long(path));
        let before = self.in_secrets.len();
        self.add(subject, found);
        self.in_secrets.len() > before
    }

    /// Adds what was found for an earlier revision, for the paths that pass `still_holds`. A password stays one when the
    /// chart begins to take it from elsewhere.
    pub fn inherit(&mut self, earlier: &Self, still_holds: impl Fn(&Path) -> bool) {
        self.in_secrets.extend(earlier.in_secrets.iter().filter(|path| still_holds(path)).cloned());
    }

    /// Some charts keep all their settings in a Secret. A value in such a document is public if the chart's own values
    /// have the same at the same place.
    fn add(&mut self, subject: Subject, found: Vec<(Path, bool)>) {
        let charts_own = LazyCell::new(|| subject.chart.map(own_values).unwrap_or_default());
        for (path, is_entry) in found {
            let Some(value) = path.get(subject.values) else { continue };
            let is_public = value == subject.name
                || value == subject.namespace
                || !is_entry && charts_own.contains(&setting(&path, value));
            if !is_public {
                self.in_secrets.insert(path);
            }
        }
    }

    /// The parts of `text` that the chart's own files do not hold.
    pub(super) fn unpublished(&self, text: &str, mut parts: Vec<Part>) -> Vec<Part> {
        parts.retain(|part| {
            self.published.is_empty() || !self.published.contains(&digest(&text[part.evidence.clone()]))
        });
        parts
    }
}

/// The leaves of the defaults, and of the other files of values that a packaged chart brings.
fn own_values(chart: &Chart) -> HashSet<(Path, String)> {
    let is_values = |file: &&File| chart.is_packaged && !file.name.contains('/') && file.name.ends_with(".yaml");
    let others = chart.files.iter().filter(is_values).filter_map(|file| yaml::read(&file.data).ok());
    let mut settings = HashSet::new();
    for values in others.chain([chart.all_defaults(HelmVersion::LATEST)]) {
        settings.extend(Path::leaves(&values).iter().filter_map(|path| Some(setting(path, path.get(&values)?))));
    }
    settings
}

/// A value with its keys, wherever it stands in its lists.
fn setting(path: &Path, value: &Value) -> (Path, String) {
    (path.steps().iter().filter(|step| matches!(step, Step::Key(_))).cloned().collect(), json::to_string(value))
}

fn collect_files<'a>(chart: &'a Chart, files: &mut Vec<(&'a str, &'a [u8])>) {
    let others = chart.templates.iter().map(|template| &template.file).chain(&chart.files);
    files.extend(others.map(|file| (file.name.as_str(), &*file.data)));
    files.push(("Chart.yaml", &chart.chart_file));
    files.extend(chart.values_file.as_deref().map(|data| ("values.yaml", data)));
    files.extend(chart.schema.as_ref().map(|schema| ("values.schema.json", schema.source())));
    chart.subcharts().iter().for_each(|subchart| collect_files(subchart, files));
}

/// Whether a file of a chart's folder is surely not its user's.
fn is_charts_own(name: &str) -> bool {
    matches!(name, "Chart.yaml" | "values.yaml" | "values.schema.json")
        || ["templates/", "crds/", "files/"].iter().any(|folder| name.starts_with(folder))
        || !USERS_FILES.iter().any(|ending| name.ends_with(ending))
}

/// The digests of what is doubtful in the notes' own text, and in the values but also in a file.
fn published(values: &Value, files: &[(&str, &[u8])]) -> BTreeSet<String> {
    let mut wanted = BTreeSet::new();
    for (path, doubt) in classifier::doubts(values) {
        if let (Doubt::Parts(parts), Some(Value::String(text))) = (doubt, path.get(values)) {
            wanted.extend(parts.into_iter().map(|part| &text[part.evidence]));
        }
    }
    let wanted = Vec::from_iter(wanted);
    let searcher = searcher(&wanted);
    let mut published = BTreeSet::new();
    for (name, data) in files {
        if !wanted.is_empty() {
            let stands_alone = |start: usize, end: usize| {
                !data[..start].last().into_iter().chain(data.get(end)).any(u8::is_ascii_alphanumeric)
            };
            let found = searcher.find_overlapping_iter(data).filter(|found| stands_alone(found.start(), found.end()));
            published.extend(found.map(|found| wanted[found.pattern()]));
        }
        if let (true, Ok(notes)) = (name.ends_with("NOTES.txt"), str::from_utf8(data)) {
            let parts = classifier::doubtful_parts(notes, false).into_iter().map(|part| &notes[part.evidence]);
            published.extend(parts.filter(|part| !part.contains("{{")));
        }
    }
    published.into_iter().map(digest).collect()
}

fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}
