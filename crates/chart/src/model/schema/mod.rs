//! `values.schema.json`: compiled once, and checked without ever quoting a value.

mod faults;
mod patterns;

use std::error::Error;
use std::sync::{Arc, OnceLock};

use jsonschema::{Draft, PatternOptions, PatternSyntax, Retrieve, Uri, Validator};
use serde_json::Value;

pub(crate) use faults::child;
use faults::faults;
use patterns::{GoPattern, translate_property_patterns};

/// Downloads a schema that a chart's schema refers to. It is called on the render's own thread and may block.
pub trait SchemaFetcher: Send + Sync {
    /// The body at an `http` or `https` URL.
    fn fetch(&self, url: &str) -> Result<Vec<u8>, Box<dyn Error + Send + Sync>>;
}

/// A value that a chart's schema refuses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The chart whose schema it is.
    pub chart: String,
    /// The path from the top of the values, as `set` writes it; empty for the top itself.
    pub path: String,
    /// What is wrong. It never quotes the value.
    pub cause: String,
}

pub(crate) struct Schema {
    source: Arc<[u8]>,
    validator: OnceLock<Validator>,
}

impl Schema {
    pub(super) fn new(source: Arc<[u8]>) -> Self {
        Self { source, validator: OnceLock::new() }
    }

    pub(crate) fn source(&self) -> &[u8] {
        &self.source
    }

    /// How `values`, those of `chart` found at `path`, break the schema. The error is why the schema is unusable.
    pub(crate) fn check(
        &self,
        values: &Value,
        (chart, path): (&str, &str),
        fetcher: Option<&Arc<dyn SchemaFetcher>>,
    ) -> Result<Vec<Violation>, String> {
        // A failure is not kept, since a download may succeed the next time.
        let validator = match self.validator.get() {
            Some(validator) => validator,
            None => compile(&self.source, fetcher).map(|compiled| self.validator.get_or_init(|| compiled))?,
        };
        if validator.is_valid(values) {
            return Ok(Vec::new());
        }
        let faults = validator.iter_errors(values).flat_map(|error| faults(&error, values, path));
        Ok(faults.map(|(path, cause)| Violation { chart: chart.to_owned(), path, cause }).collect())
    }
}

fn compile(source: &[u8], fetcher: Option<&Arc<dyn SchemaFetcher>>) -> Result<Validator, String> {
    let mut schema = parse(source).map_err(|cause| format!("it is not JSON: {cause}"))?;
    let mut options = jsonschema::options()
        .with_base_uri("file:///values.schema.json")
        .with_pattern_options(PatternOptions::regex().syntax(PatternSyntax::Engine))
        .with_keyword("pattern", |_, source, _| Ok(Box::new(GoPattern::new(source)?)))
        .with_retriever(Retriever(fetcher.cloned()))
        .without_content_media_type_support("application/json")
        .without_content_encoding_support("base64");
    if let Some(draft) = draft_of(&schema) {
        options = options.with_draft(draft).should_validate_formats(draft < Draft::Draft201909);
        schema.as_object_mut().map(|schema| schema.remove("$schema"));
    }
    options.build(&schema).map_err(|error| match error.instance_path().as_str() {
        "" => error.masked_with("the schema").to_string(),
        place => format!("at {place}: {}", error.masked_with("the keyword")),
    })
}

fn parse(source: &[u8]) -> serde_json::Result<Value> {
    let mut schema = serde_json::from_slice(source)?;
    translate_property_patterns(&mut schema);
    Ok(schema)
}

/// The draft that Helm takes the schema for; `None` for a meta-schema that must be fetched.
fn draft_of(schema: &Value) -> Option<Draft> {
    let Some(url) = schema["$schema"].as_str() else { return Some(Draft::Draft202012) };
    let url = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://")).unwrap_or(url);
    match url.strip_suffix('#').unwrap_or(url).strip_prefix("json-schema.org/")? {
        "draft-04/schema" => Some(Draft::Draft4),
        "draft-06/schema" => Some(Draft::Draft6),
        "draft-07/schema" => Some(Draft::Draft7),
        "draft/2019-09/schema" => Some(Draft::Draft201909),
        "draft/2020-12/schema" | "schema" => Some(Draft::Draft202012),
        _ => None,
    }
}

struct Retriever(Option<Arc<dyn SchemaFetcher>>);

impl Retrieve for Retriever {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        match (&self.0, uri.scheme().as_str()) {
            (Some(fetcher), "http" | "https") => Ok(parse(&fetcher.fetch(uri.as_str())?)?),
            (None, "http" | "https") => Err("nothing is downloaded here".into()),
            _ => Err("a schema can refer only to its own parts and to http or https URLs".into()),
        }
    }
}
