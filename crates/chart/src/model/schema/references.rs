//! Reads a schema, and the others that it refers to.

use std::error::Error;
use std::sync::{Arc, OnceLock};

use jsonschema::{Retrieve, Uri};
use serde_json::{Map, Value, json};

use super::patterns::translate_keys;
use super::{DRAFTS, draft_at};
use crate::HelmVersion;

type Failure = Box<dyn Error + Send + Sync>;

/// Downloads a schema that a chart's schema refers to. It is called on the render's own thread and may block.
pub trait SchemaFetcher: Send + Sync {
    /// The body at an `http` or `https` URL.
    fn fetch(&self, url: &str) -> Result<Vec<u8>, Box<dyn Error + Send + Sync>>;
}

#[derive(Clone)]
pub(super) struct Retriever {
    pub(super) fetcher: Option<Arc<dyn SchemaFetcher>>,
    pub(super) version: HelmVersion,
    /// Why the first schema that could not be had was not.
    pub(super) failure: Arc<OnceLock<String>>,
}

impl Retriever {
    fn fetch(&self, uri: &Uri<String>) -> Result<Value, Failure> {
        match (&self.fetcher, uri.scheme().as_str()) {
            (Some(fetcher), "http" | "https") => Ok(parse(&fetcher.fetch(uri.as_str())?)?),
            (None, "http" | "https") => Err("nothing is downloaded here".into()),
            (_, "urn") if self.version.behavior().ignores_urn_references => Ok(true.into()),
            _ => Err("a schema can refer only to its own parts and to http or https URLs".into()),
        }
    }
}

impl Retrieve for Retriever {
    /// Helm does not follow a reference in a definition that is never used. So a schema that cannot be had is
    /// replaced by one that fails only if it is compiled.
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Failure> {
        Ok(self.fetch(uri).unwrap_or_else(|cause| {
            self.failure.get_or_init(|| format!("cannot read {uri}: {cause}"));
            json!({"$ref": "#/unavailable"})
        }))
    }
}

/// A schema with what only Helm would accept rewritten as the validator wants it.
pub(super) fn parse(source: &[u8]) -> serde_json::Result<Value> {
    let mut schema = serde_json::from_slice(source)?;
    normalise(&mut schema, true);
    Ok(schema)
}

fn normalise(schema: &mut Value, is_root: bool) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| normalise(item, false)),
        Value::Object(keywords) => {
            settle_draft(keywords, is_root);
            for (keyword, value) in keywords {
                match (keyword.as_str(), &mut *value) {
                    ("patternProperties", Value::Object(properties)) => translate_keys(properties),
                    ("$ref", Value::String(reference)) => escape_fragment(reference),
                    _ => {}
                }
                normalise(value, false);
            }
        }
        _ => {}
    }
}

/// Helm heeds `$schema` only at the root or beside an id, and knows each draft under both `http` and `https`.
fn settle_draft(keywords: &mut Map<String, Value>, is_root: bool) {
    let Some(url) = keywords.get("$schema").and_then(Value::as_str) else { return };
    let has_id = ["$id", "id"].iter().filter_map(|id| keywords.get(*id)?.as_str()).any(|id| !id.starts_with('#'));
    if !is_root && !has_id {
        keywords.remove("$schema");
    } else if let Some(index) = draft_at(url) {
        keywords.insert("$schema".into(), DRAFTS[index].1.into());
    }
}

/// Go takes `#/definitions/Map[string, int]` for a URL.
fn escape_fragment(reference: &mut String) {
    let Some((address, fragment)) = reference.split_once('#') else { return };
    let mut escaped = format!("{address}#");
    for byte in fragment.bytes() {
        if byte.is_ascii_graphic() && !br##""#<>[\]^`{|}"##.contains(&byte) {
            escaped.push(byte.into());
        } else {
            escaped.push_str(&format!("%{byte:02X}"));
        }
    }
    *reference = escaped;
}
