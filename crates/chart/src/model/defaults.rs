//! A chart's `values.yaml`, as each version of Helm reads it.

use std::sync::Arc;

use bstr::ByteSlice;
use serde_json::{Map, Value};

use super::fields::describe;
use super::{File, LoadError, ValuesError};
use crate::{HelmVersion, merge, yaml};

#[derive(Clone, Default)]
pub(crate) struct Defaults {
    /// The first document.
    first: Arc<Map<String, Value>>,
    /// All documents merged, or why they cannot be. `None` where that gives the first again.
    merged: Option<Result<Arc<Map<String, Value>>, String>>,
}

impl Defaults {
    pub(super) fn read(file: &File) -> Result<Self, LoadError> {
        let first = read_map(&file.data).map_err(|cause| LoadError::in_file(&file.name, cause))?;
        let is_plain = file.data.ends_with(b"\n") && !file.data.starts_with(b"---") && !file.data.contains_str("\n---");
        Ok(Self { first: Arc::new(first), merged: (!is_plain).then(|| read_merged(&file.data).map(Arc::new)) })
    }

    /// `chart` is named in the error.
    pub(crate) fn get(&self, version: HelmVersion, chart: &str) -> Result<&Map<String, Value>, ValuesError> {
        match &self.merged {
            Some(merged) if version.behavior().merges_documents => merged
                .as_deref()
                .map_err(|cause| ValuesError::BadDefaults { chart: chart.into(), cause: cause.clone() }),
            _ => Ok(&self.first),
        }
    }

    /// The first document, if the others cannot be read.
    pub(super) fn get_or_first(&self, version: HelmVersion) -> &Map<String, Value> {
        self.get(version, "").unwrap_or(&self.first)
    }
}

fn read_map(text: &[u8]) -> Result<Map<String, Value>, String> {
    match yaml::read(text).map_err(|cause| cause.to_string())? {
        Value::Object(values) => Ok(values),
        Value::Null => Ok(Map::new()),
        other => Err(format!("values must be a map, not {}", describe(&other))),
    }
}

/// Splits where Kubernetes' clients do: at each line that starts with `---`, which may hold only a comment besides.
fn read_merged(text: &[u8]) -> Result<Map<String, Value>, String> {
    let mut documents = vec![(0, Vec::new())];
    for (index, line) in text.lines().enumerate() {
        match (line.strip_prefix(b"---").map(<[u8]>::trim), documents.last_mut()) {
            (Some([] | [b'#', ..]), _) => documents.push((index + 1, Vec::new())),
            (None, Some((_, document))) => document.extend([line, b"\n"].concat()),
            _ => return Err(format!("line {}: only a comment may follow `---`", index + 1)),
        }
    }
    let mut merged = Value::Object(Map::new());
    for (lines_above, document) in documents {
        // A fault is found again at its own place, so that it names the line of the file.
        let read = read_map(&document).or_else(|_| read_map(&[b"\n".repeat(lines_above), document].concat()))?;
        merge(&mut merged, read.into());
    }
    Ok(merged.as_object_mut().map(std::mem::take).unwrap_or_default())
}
