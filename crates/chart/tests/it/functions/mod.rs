//! The template functions and the template language, against Helm.

mod certificates;
mod fixtures;
mod limits;
mod printf;
mod recorder;

use chart::HelmVersion;
use chart::model::{Chart, File};
use chart::render::{Options, ReleaseInfo, render};

/// The manifest of a chart of these files, or our complaint. A preview makes each size of RSA key only once.
fn render_files(files: &[(&str, String)], preview: bool) -> Result<String, String> {
    render_files_as(HelmVersion::V3, files, preview)
}

fn render_files_as(version: HelmVersion, files: &[(&str, String)], preview: bool) -> Result<String, String> {
    let metadata = [("Chart.yaml", "apiVersion: v2\nname: test\nversion: 1.0.0\n".to_owned())];
    let files =
        metadata.iter().chain(files).map(|(name, text)| File { name: (*name).into(), data: text.as_bytes().into() });
    let chart = Chart::from_files(files.collect()).unwrap();
    let options =
        Options { preview, ..Options::offline(ReleaseInfo::install("release", "default").following(version)) };
    render(&chart, &serde_json::json!({}), &options)
        .map(|rendered| rendered.manifest)
        .map_err(|error| error.to_string())
}

fn render_template(template: &str) -> Result<String, String> {
    render_files(&[("templates/ask.yaml", template.to_owned())], false)
}
