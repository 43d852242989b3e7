//! Reads one chart's versions from a repository's `index.yaml`.

mod excerpt;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use excerpt::Excerpt;

/// One version of a chart, as far as downloading it needs.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Entry {
    pub(crate) version: Option<String>,
    pub(crate) urls: Option<Vec<String>>,
    pub(crate) digest: Option<String>,
}

/// What an index says about one name.
#[derive(Debug, PartialEq)]
pub(crate) enum Listing {
    Versions(Vec<Entry>),
    /// There is no such chart, only these.
    OtherCharts(Vec<String>),
}

/// Says where but not what, because a login page or an error document may repeat a credential.
#[derive(Debug, thiserror::Error)]
pub(crate) enum IndexError {
    #[error("it is empty")]
    Empty,
    #[error("it has no entries")]
    NoEntries,
    #[error("it cannot be read from line {0} on")]
    Malformed(usize),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Index<T> {
    api_version: Option<String>,
    entries: Option<BTreeMap<String, T>>,
}

type Versions = Option<Vec<Option<Entry>>>;

/// Large indexes hold tens of megabytes, so the usual layouts are read without parsing the other charts.
pub(crate) fn read(index: &[u8], chart: &str) -> Result<Listing, IndexError> {
    let index = index.strip_prefix("\u{feff}".as_bytes()).unwrap_or(index);
    if index.trim_ascii().is_empty() {
        return Err(IndexError::Empty);
    }
    from_json(index, chart).or_else(|| from_excerpt(index, chart)).map_or_else(|| from_yaml(index, chart), Ok)
}

fn from_json(index: &[u8], chart: &str) -> Option<Listing> {
    let charts = serde_json::from_slice::<Index<&RawValue>>(index).ok()?.entries?;
    Some(match charts.get(chart) {
        Some(versions) => listing(serde_json::from_str(versions.get()).ok()?),
        None => Listing::OtherCharts(charts.into_keys().collect()),
    })
}

fn from_excerpt(index: &[u8], chart: &str) -> Option<Listing> {
    Some(match excerpt::of(index, chart)? {
        Excerpt::Versions(yaml) => listing(serde_yaml::from_slice(&yaml).ok()?),
        Excerpt::OtherCharts(names) => Listing::OtherCharts(names),
    })
}

fn from_yaml(index: &[u8], chart: &str) -> Result<Listing, IndexError> {
    let malformed = |error: serde_yaml::Error| IndexError::Malformed(error.location().map_or(1, |at| at.line()));
    let index: Index<Versions> = first_document(index).map_err(malformed)?;
    let mut charts = index.entries.or(index.api_version.map(|_| BTreeMap::new())).ok_or(IndexError::NoEntries)?;
    Ok(match charts.remove(chart) {
        Some(versions) => listing(versions),
        None => Listing::OtherCharts(charts.into_keys().collect()),
    })
}

fn first_document<T: DeserializeOwned>(yaml: &[u8]) -> Result<T, serde_yaml::Error> {
    let Some(document) = serde_yaml::Deserializer::from_slice(yaml).next() else { return serde_yaml::from_slice(yaml) };
    if memchr::memmem::find(yaml, b"<<:").is_none() {
        return T::deserialize(document);
    }
    let mut tree = serde_yaml::Value::deserialize(document)?;
    tree.apply_merge()?;
    // Through text again, where a version that looks like a number can be read as a string.
    serde_yaml::from_str(&serde_yaml::to_string(&tree)?)
}

fn listing(versions: Versions) -> Listing {
    Listing::Versions(versions.into_iter().flatten().flatten().collect())
}

#[cfg(test)]
mod tests;
