//! Parsed templates, and the sets that name them.

use std::sync::Arc;

use crate::syntax::{self, tree::Body};
use crate::{Error, ErrorKind, Functions, Location, Result, limits};

/// One parsed file: its body and its `define`s. It is `Send + Sync`.
pub struct Template {
    source: Arc<[u8]>,
    body: Body,
    definitions: Vec<Body>,
}

impl Template {
    /// Parses `source`. `name` appears only in a syntax error.
    pub fn parse(name: &str, source: impl Into<Arc<[u8]>>, functions: &'static Functions) -> Result<Self> {
        Self::parse_as(Some(name), source.into(), functions)
    }

    pub(crate) fn parse_as(name: Option<&str>, source: Arc<[u8]>, functions: &'static Functions) -> Result<Self> {
        limits::check_text(source.len())?;
        match syntax::parse(&source, functions) {
            Ok((body, definitions)) => Ok(Self { source, body, definitions }),
            Err(fault) => Err(Error::of_kind(ErrorKind::Syntax, fault.message).at(Location::new(
                name,
                None,
                &source,
                fault.offset,
            ))),
        }
    }

    /// The file's own body, as text that has no name.
    pub(crate) fn unnamed_body(&self) -> Runnable<'_> {
        Runnable { file: None, source: &self.source, body: &self.body }
    }

    pub(crate) fn has_definitions(&self) -> bool {
        !self.definitions.is_empty()
    }

    pub(crate) fn definition(&self, name: &[u8]) -> Option<Runnable<'_>> {
        let body = self.definitions.iter().find(|body| body.name.as_deref() == Some(name))?;
        Some(Runnable { body, ..self.unnamed_body() })
    }
}

/// A body, with what it takes to run it and to report its errors.
#[derive(Clone, Copy)]
pub(crate) struct Runnable<'a> {
    pub(crate) file: Option<&'a str>,
    pub(crate) source: &'a [u8],
    pub(crate) body: &'a Body,
}

/// Templates that can call each other by name. It is `Send + Sync`.
#[derive(Clone, Default)]
pub struct TemplateSet {
    files: Vec<(Box<str>, Arc<Template>)>,
    by_name: foldhash::HashMap<Box<[u8]>, Member>,
}

#[derive(Clone, Copy)]
struct Member {
    file: usize,
    /// `None` for the file's own body.
    definition: Option<usize>,
}

impl TemplateSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file under `name`, and its `define`s under theirs. As in Go, a later one wins unless it is blank.
    pub fn add(&mut self, name: &str, template: Arc<Template>) {
        let file = self.files.len();
        let definitions = template.definitions.iter().enumerate().map(|(index, body)| (Some(index), body));
        for (definition, body) in [(None, &template.body)].into_iter().chain(definitions) {
            let name = body.name.as_deref().unwrap_or(name.as_bytes());
            match self.by_name.get_mut(name) {
                Some(_) if body.blank => {}
                Some(member) => *member = Member { file, definition },
                None => drop(self.by_name.insert(name.into(), Member { file, definition })),
            }
        }
        self.files.push((name.into(), template));
    }

    /// Whether a file or a `define` has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name.as_bytes())
    }

    pub(crate) fn find(&self, name: &[u8]) -> Option<Runnable<'_>> {
        let member = self.by_name.get(name)?;
        let (file, template) = &self.files[member.file];
        let body = member.definition.map_or(&template.body, |index| &template.definitions[index]);
        Some(Runnable { file: Some(file), source: &template.source, body })
    }
}
