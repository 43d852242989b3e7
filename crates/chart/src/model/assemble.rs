//! Sorts a flat list of files into a chart and its subcharts.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::defaults::Defaults;
use super::schema::Schema;
use super::{Chart, File, LoadError, TemplateFile, archive, chart_file};
use super::{MAX_CHART_BYTES, MAX_ENTRIES, MAX_FILE_BYTES, MAX_SUBCHART_DEPTH};

/// What one load has used so far. Nested archives share it, so that they cannot multiply the limits.
#[derive(Default)]
pub(super) struct Budget {
    bytes: u64,
    /// The bytes of tar that archives have given, headers included.
    pub(super) inflated: u64,
    entries: usize,
    depth: usize,
}

impl Budget {
    /// Counts a file or folder before it is read.
    pub(super) fn admit(&mut self, name: &str, bytes: u64) -> Result<(), LoadError> {
        if bytes > MAX_FILE_BYTES {
            let cause = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Err(LoadError::in_file(name, cause));
        }
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(LoadError::Limit(format!("the chart has more than the limit of {MAX_ENTRIES} files")));
        }
        self.bytes += bytes + name.len() as u64;
        if self.bytes > MAX_CHART_BYTES {
            return Err(too_large());
        }
        Ok(())
    }
}

pub(super) fn too_large() -> LoadError {
    LoadError::Limit(format!("unpacked, the chart is larger than the limit of {} MiB", MAX_CHART_BYTES >> 20))
}

/// A file's content as Helm keeps it: without a byte-order mark.
pub(super) fn without_mark(data: &[u8]) -> Arc<[u8]> {
    data.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(data).into()
}

pub(super) fn assemble(files: Vec<File>, budget: &mut Budget) -> Result<Chart, LoadError> {
    let named = |name: &str| files.iter().rfind(|file| file.name == name);
    let chart_file = named("Chart.yaml").ok_or(LoadError::NoChartFile)?;
    let (metadata, declared) = chart_file::read(chart_file, named("requirements.yaml"))?;
    let mut chart =
        Chart { metadata: Arc::new(metadata), declared, chart_file: chart_file.data.clone(), ..Chart::default() };

    let mut nested: BTreeMap<String, Vec<File>> = BTreeMap::new();
    for file in files {
        match file.name.strip_prefix("charts/").filter(|path| !path.ends_with(".prov")) {
            Some(path) => {
                let (entry, name) = path.split_once('/').unwrap_or((path, ""));
                nested.entry(entry.to_owned()).or_default().push(File { name: name.to_owned(), data: file.data });
            }
            None => add_file(&mut chart, file)?,
        }
    }
    for (name, files) in nested.into_iter().filter(|(name, _)| !name.starts_with(['_', '.'])) {
        let subchart = assemble_subchart(&name, files, budget).map_err(|cause| match cause {
            LoadError::Limit(_) => cause,
            cause => LoadError::Subchart { name, cause: Box::new(cause) },
        })?;
        chart.subcharts.push(Arc::new(subchart));
    }
    Ok(chart)
}

fn add_file(chart: &mut Chart, file: File) -> Result<(), LoadError> {
    if matches!(file.name.as_str(), "Chart.lock" | "requirements.lock") {
        chart.lock = chart_file::read_lock(&file)?;
    }
    match file.name.as_str() {
        "Chart.yaml" | "Chart.lock" => {}
        "requirements.yaml" | "requirements.lock" if chart.metadata.api_version != "v1" => {}
        "values.yaml" => {
            chart.values = Defaults::read(&file)?;
            chart.values_file = Some(file.data);
        }
        "values.schema.json" => chart.schema = Some(Arc::new(Schema::new(file.data))),
        name if name.starts_with("templates/") => {
            chart.templates.push(TemplateFile { file, parsed: Default::default() })
        }
        _ => chart.files.push(file),
    }
    Ok(())
}

/// `files` are those under `charts/{name}/`, or `charts/{name}` itself with an empty name.
fn assemble_subchart(name: &str, files: Vec<File>, budget: &mut Budget) -> Result<Chart, LoadError> {
    if budget.depth == MAX_SUBCHART_DEPTH {
        return Err(LoadError::Limit(format!("subcharts nest deeper than the limit of {MAX_SUBCHART_DEPTH}")));
    }
    let files = match files.first() {
        Some(packed) if name.ends_with(".tgz") && packed.name.is_empty() => archive::read(&packed.data[..], budget)?,
        _ if name.ends_with(".tgz") => return Err(LoadError::Archive("it is a folder".into())),
        _ => files,
    };
    budget.depth += 1;
    let chart = assemble(files, budget);
    budget.depth -= 1;
    chart
}
