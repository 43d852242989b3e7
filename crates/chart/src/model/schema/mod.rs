//! `values.schema.json`: compiled once, and checked without ever quoting a value.

mod faults;
mod formats;
mod patterns;
mod references;

use std::sync::{Arc, OnceLock};

use jsonschema::{Draft, PatternOptions, PatternSyntax, Registry, ValidationError, Validator};
use serde_json::{Value, json};

pub(crate) use faults::MISSING;
pub(crate) use faults::child;
use faults::faults;
use formats::FORMATS;
use patterns::GoPattern;
use references::Retriever;
pub use references::SchemaFetcher;

use crate::HelmVersion;
use crate::helm_version::PerVersion;

/// The address that Helm gives the schema, against which relative references are resolved.
const OWN_URL: &str = "file:///values.schema.json";

/// Each draft with its meta-schema.
const DRAFTS: [(Draft, &str); 5] = [
    (Draft::Draft4, "http://json-schema.org/draft-04/schema#"),
    (Draft::Draft6, "http://json-schema.org/draft-06/schema#"),
    (Draft::Draft7, "http://json-schema.org/draft-07/schema#"),
    (Draft::Draft201909, "https://json-schema.org/draft/2019-09/schema"),
    (Draft::Draft202012, "https://json-schema.org/draft/2020-12/schema"),
];
const LATEST: usize = DRAFTS.len() - 1;

/// A value that a chart's schema refuses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Violation {
    /// The chart whose schema it is.
    pub chart: String,
    /// The path from the top of the values, as `set` writes it; empty for the top itself.
    pub path: String,
    /// What is wrong. It never quotes the value.
    pub cause: String,
}

pub(crate) struct Schema {
    source: Arc<[u8]>,
    validators: PerVersion<OnceLock<Validator>>,
}

impl Schema {
    pub(super) fn new(source: Arc<[u8]>) -> Self {
        Self { source, validators: PerVersion::default() }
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
        version: HelmVersion,
    ) -> Result<Vec<Violation>, String> {
        // A failure is not kept, since a download may succeed the next time.
        let validator = match self.validators[version].get() {
            Some(validator) => validator,
            None => {
                // The validator asks for every URL that it sees, Helm only for those that are needed.
                let compiled =
                    compile(&self.source, None, version).or_else(|_| compile(&self.source, fetcher, version))?;
                self.validators[version].get_or_init(|| compiled)
            }
        };
        if validator.is_valid(values) {
            return Ok(Vec::new());
        }
        let faults = validator.iter_errors(values).flat_map(|error| faults(&error, values, path));
        Ok(faults.map(|(path, cause)| Violation { chart: chart.to_owned(), path, cause }).collect())
    }
}

/// The validator would judge the patterns of a schema that it is given directly by the wrong syntax. So it gets a
/// reference to the schema, which is checked against its draft here.
fn compile(source: &[u8], fetcher: Option<&Arc<dyn SchemaFetcher>>, version: HelmVersion) -> Result<Validator, String> {
    let mut schema = references::parse(source).map_err(|cause| format!("it is not JSON: {cause}"))?;
    let known = schema["$schema"].as_str().map_or(Some(LATEST), draft_at);
    if let Some(index) = known {
        schema.as_object_mut().map(|schema| schema.remove("$schema"));
        meta_validator(index).validate(&schema).map_err(explain)?;
    }
    let draft = DRAFTS[known.unwrap_or(LATEST)].0;
    let retriever = Retriever { fetcher: fetcher.cloned(), version, failure: Arc::default() };
    let registry = Registry::new().retriever(retriever.clone()).draft(draft);
    let registry = registry.add(OWN_URL, draft.create_resource_ref(&schema)).and_then(|registry| registry.prepare());
    let registry = registry.map_err(|cause| cause.to_string())?;
    FORMATS
        .into_iter()
        .fold(jsonschema::options(), |options, (name, check)| options.with_format(name, check))
        .with_registry(&registry)
        .with_draft(draft)
        .should_validate_formats(draft < Draft::Draft201909)
        .with_pattern_options(PatternOptions::regex().syntax(PatternSyntax::Engine))
        .with_keyword("pattern", |_, source, _| Ok(Box::new(GoPattern::new(source)?)))
        .without_content_media_type_support("application/json")
        .without_content_encoding_support("base64")
        .build(&json!({"$ref": OWN_URL}))
        .map_err(|error| retriever.failure.get().cloned().unwrap_or_else(|| explain(error)))
}

fn meta_validator(index: usize) -> &'static Validator {
    static COMPILED: [OnceLock<Validator>; DRAFTS.len()] = [const { OnceLock::new() }; DRAFTS.len()];
    let (draft, url) = DRAFTS[index];
    COMPILED[index].get_or_init(|| {
        let options = jsonschema::options().with_draft(draft).should_validate_formats(false);
        options.build(&json!({"$ref": url})).expect("the meta-schemas are built in")
    })
}

fn explain(error: ValidationError) -> String {
    match error.instance_path().as_str() {
        "" => error.masked_with("the schema").to_string(),
        place => format!("at {place}: {}", error.masked_with("the keyword")),
    }
}

/// The index in [`DRAFTS`] of the draft that Helm takes this meta-schema for; `None` for any other.
fn draft_at(url: &str) -> Option<usize> {
    fn bare(url: &str) -> &str {
        url.split_once("://").map_or(url, |(_, rest)| rest).trim_end_matches('#')
    }
    match bare(url) {
        "json-schema.org/schema" => Some(LATEST),
        url => DRAFTS.iter().position(|(_, known)| bare(known) == url),
    }
}
