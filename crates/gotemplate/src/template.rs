//! Parsed templates, and the sets that name them.

use std::sync::Arc;

use crate::{Functions, Result};

/// One parsed file: its body and its `define`s. It is `Send + Sync`.
pub struct Template;

impl Template {
    /// Parses `source`. `name` appears only in a syntax error.
    pub fn parse(_name: &str, _source: &[u8], _functions: &'static Functions) -> Result<Self> {
        todo!()
    }
}

/// Templates that can call each other by name. It is `Send + Sync`.
#[derive(Clone, Default)]
pub struct TemplateSet;

impl TemplateSet {
    /// An empty set.
    pub fn new() -> Self {
        Self
    }

    /// Adds a file under `name`, and its `define`s under theirs. As in Go, a later one wins unless it is blank.
    pub fn add(&mut self, _name: &str, _template: Arc<Template>) {
        todo!()
    }

    /// Whether a file or a `define` has this name.
    pub fn contains(&self, _name: &str) -> bool {
        todo!()
    }
}
