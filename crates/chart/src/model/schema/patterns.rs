//! The patterns of a schema, which Helm reads in Go's syntax rather than in the one that the standard names.

use std::sync::{Arc, OnceLock};

use jsonschema::{Keyword, ValidationError};
use serde_json::{Map, Value};

use crate::functions::Pattern;

/// The `pattern` keyword. It is compiled only once a value reaches it.
pub(super) struct GoPattern {
    source: String,
    compiled: OnceLock<Option<Arc<Pattern>>>,
}

impl GoPattern {
    pub(super) fn new(source: &Value) -> Result<Self, ValidationError<'static>> {
        let source = source.as_str().ok_or_else(|| ValidationError::schema("a pattern must be a string"))?;
        Pattern::translate(source.as_bytes()).map_err(|cause| ValidationError::schema(cause.to_string()))?;
        Ok(Self { source: source.to_owned(), compiled: OnceLock::new() })
    }
}

impl<'i> Keyword<'i> for GoPattern {
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        let mismatch = || ValidationError::custom(format!("does not match \"{}\"", self.source));
        self.is_valid(value).then_some(()).ok_or_else(mismatch)
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        let Some(text) = value.as_str() else { return true };
        let compiled = self.compiled.get_or_init(|| Pattern::compile(self.source.as_bytes()).ok());
        compiled.as_ref().is_some_and(|pattern| pattern.is_match(text.as_bytes()))
    }
}

/// Rewrites the keys of a `patternProperties` in the `regex` crate's syntax. Only escapes and braces differ, and
/// other keys stay as they are so that a `$ref` can still lead through them.
pub(super) fn translate_keys(properties: &mut Map<String, Value>) {
    let translate = |key: String| {
        let translated = key.contains(['\\', '{']).then(|| Pattern::translate(key.as_bytes()).ok());
        translated.flatten().unwrap_or(key)
    };
    *properties = std::mem::take(properties).into_iter().map(|(key, rule)| (translate(key), rule)).collect();
}
