//! What a chart says about values: which it writes into Secrets, and which texts it holds itself.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::classifier::{self, Doubt, Part};
use super::secret_data::{SecretData, searcher};
use crate::model::Chart;
use crate::render::probe;
use crate::values::Path;

/// People keep their own values and state beside a local chart, in files with these endings.
const USERS_FILES: [&str; 8] = [".yaml", ".yml", ".json", ".env", ".tf", ".tfvars", ".tfstate", ".backup"];

/// What was found for one revision. It is stored, since a refresh has neither the subcharts nor a render.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// The values that reach a Secret.
    pub(super) in_secrets: BTreeSet<Path>,
    /// Digests of the doubtful texts that are in the chart's own files.
    published: BTreeSet<String>,
}

impl Findings {
    /// The findings for a release of `chart`. They depend on nothing but the arguments. Blocks.
    pub fn of(chart: &Chart, values: &Value, name: &str, namespace: &str) -> Self {
        let mut files = Vec::new();
        collect_files(chart, &mut files);
        let mut findings = Self { published: published(values, &files), ..Self::default() };
        let says_secret = |text: &[u8]| memchr::memmem::find(text, b"Secret").is_some();
        let has_values = !Path::leaves(values).is_empty();
        if has_values && (mentions(chart, &says_secret) || says_secret(values.to_string().as_bytes())) {
            let outputs = probe(chart, values, name, namespace);
            findings.add_manifests(values, outputs.iter().map(String::as_str), [name, namespace]);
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

    /// Adds the values that the Secrets of these manifests hold, and tells whether one is new. The release's name and
    /// namespace are public.
    pub fn add_manifests<'a>(
        &mut self,
        values: &Value,
        manifests: impl IntoIterator<Item = &'a str>,
        release: [&str; 2],
    ) -> bool {
        let is_public = |path: &Path| path.get(values).is_some_and(|value| release.iter().any(|name| value == name));
        let before = self.in_secrets.len();
        self.in_secrets.extend(SecretData::of(manifests).find(values).into_iter().filter(|path| !is_public(path)));
        self.in_secrets.len() > before
    }

    /// The parts of `text` that the chart's own files do not hold.
    pub(super) fn unpublished(&self, text: &str, mut parts: Vec<Part>) -> Vec<Part> {
        parts.retain(|part| {
            self.published.is_empty() || !self.published.contains(&digest(&text[part.evidence.clone()]))
        });
        parts
    }
}

/// Whether one of the files that a template can print passes the test.
fn mentions(chart: &Chart, test: &dyn Fn(&[u8]) -> bool) -> bool {
    let files = chart.templates.iter().map(|template| &template.file).chain(&chart.files);
    files.map(|file| &file.data).chain(&chart.values_file).any(|data| test(data))
        || chart.subcharts().iter().any(|subchart| mentions(subchart, test))
}

fn collect_files<'a>(chart: &'a Chart, files: &mut Vec<(&'a str, &'a [u8])>) {
    let others = chart.templates.iter().map(|template| &template.file).chain(&chart.files);
    files.extend(others.filter(|file| is_charts_own(&file.name)).map(|file| (file.name.as_str(), &*file.data)));
    files.push(("Chart.yaml", &chart.chart_file));
    files.extend(chart.values_file.as_deref().map(|data| ("values.yaml", data)));
    files.extend(chart.schema.as_ref().map(|schema| ("values.schema.json", schema.source())));
    chart.subcharts().iter().for_each(|subchart| collect_files(subchart, files));
}

fn is_charts_own(name: &str) -> bool {
    ["templates/", "crds/", "files/"].iter().any(|folder| name.starts_with(folder))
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
