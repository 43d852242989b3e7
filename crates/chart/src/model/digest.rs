//! The digest of a chart's content. It is stored in state, so what goes into it must never change.

use sha2::{Digest, Sha256};

use super::{Chart, File};

/// `helm package` rewrites `Chart.yaml` and the lock file, reorders files and unpacks subcharts. So the first two
/// enter by their meaning, files by name, and subcharts by their own digests.
pub(super) fn of(chart: &Chart) -> String {
    let mut hasher = Sha256::new();
    let mut add = |name: &str, data: &[u8]| {
        for part in [name.as_bytes(), data] {
            hasher.update((part.len() as u64).to_be_bytes());
            hasher.update(part);
        }
    };
    add("Chart.yaml", serde_json::json!(chart.metadata).to_string().as_bytes());
    if let Some(lock) = &chart.lock {
        add("Chart.lock", serde_json::json!(lock.dependencies).to_string().as_bytes());
    }
    if let Some(values) = &chart.values_file {
        add("values.yaml", values);
    }
    if let Some(schema) = &chart.schema {
        add("values.schema.json", schema.source());
    }
    let mut files: Vec<&File> = chart.templates.iter().map(|template| &template.file).chain(&chart.files).collect();
    files.sort_by_key(|file| &file.name);
    files.iter().for_each(|file| add(&file.name, &file.data));
    let mut subcharts: Vec<&str> = chart.subcharts.iter().map(|subchart| subchart.digest()).collect();
    subcharts.sort_unstable();
    subcharts.iter().for_each(|digest| add("charts/", digest.as_bytes()));
    hex::encode(hasher.finalize())
}
