//! Why values could not be resolved. No message quotes a value, since any of them may be a secret.

use std::fmt;

use super::{MAX_DEPTH, MAX_GROWTH, Path, SetError};
use crate::yaml;

/// A fault in the values, and where it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// The label of the layer or environment file at fault, if one is.
    pub layer: Option<String>,
    /// The line in that layer, from 1, if it has lines.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: Box<Cause>,
}

/// The kinds of fault in values.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum Cause {
    #[error("column {}: {}", .0.column, .0.cause)]
    Yaml(yaml::Error),
    #[error("expected a map of keys to values, but found {0}")]
    NotAMap(&'static str),
    #[error(
        "a second YAML document holds values. Helm 3 would drop it, so set helm_version = \"4\" to merge the \
         documents, or make each a separate layer, as in `values = split(\"\\n---\\n\", file(\"values.yaml\"))`"
    )]
    SeveralDocuments,
    #[error("cannot set {name}: {cause}")]
    Set { name: String, cause: SetError },
    #[error("({directive}) at {path} must be given a list, not {found}")]
    ExtensionNotAList { directive: &'static str, path: Path, found: &'static str },
    #[error("cannot {directive} to {path}: it is {found} in {owner}, not a list")]
    TargetNotAList { directive: &'static str, path: Path, found: &'static str, owner: String },
    #[error("(templates) at {0} must be a list of dotted paths")]
    BadTemplates(Path),
    #[error("(templates) at {at} names {template}, which does not exist")]
    MissingTemplate { at: Path, template: Path },
    #[error("(templates) at {at} names {template}, which is {found}, not a map")]
    TemplateNotAMap { at: Path, template: Path, found: &'static str },
    #[error("(templates) inherit in a cycle: {}", .0.iter().map(Path::to_string).collect::<Vec<_>>().join(" → "))]
    TemplateCycle(Vec<Path>),
    #[error("{0}")]
    EnvironmentFile(String),
    #[error("the value {name:?} has no entry for the environment {environment:?} and none for \"default\"")]
    NoEnvironmentEntry { name: String, environment: String },
    #[error(
        "the value {name:?} of the environment {environment:?} comes from the variable {variable:?}, which is not set"
    )]
    MissingVariable { name: String, environment: String, variable: String },
    #[error("the placeholder {0:?} is not declared")]
    Undeclared(String),
    #[error("a sensitive placeholder cannot stand in a key, since keys are never cloaked")]
    SecretKey,
    #[error("values are nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("{0} would add more than {MAX_GROWTH} values or {size} MiB", size = yaml::MAX_BYTES >> 20)]
    TooLarge(&'static str),
    /// The values do not fit the chart's subcharts.
    #[error("{0}")]
    Chart(String),
    /// An expression failed. The message says where.
    #[error("{0}")]
    Interpretation(String),
}

impl Cause {
    /// This fault on a line of a layer that is named later. Line 0 stands for none.
    pub(super) fn on_line(self, line: u32) -> Error {
        Error { layer: None, line: (line > 0).then_some(line as usize), cause: Box::new(self) }
    }
}

impl Error {
    /// Names the layer, unless one is named already.
    pub(super) fn in_layer(mut self, label: &str) -> Self {
        self.layer.get_or_insert_with(|| label.to_owned());
        self
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        cause.on_line(0)
    }
}

impl From<yaml::Error> for Error {
    fn from(error: yaml::Error) -> Self {
        Self { layer: None, line: Some(error.line), cause: Box::new(Cause::Yaml(error)) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let separator = if matches!(*self.cause, Cause::Yaml(_)) { "," } else { ":" };
        match (&self.layer, self.line) {
            _ if matches!(*self.cause, Cause::Interpretation(_)) => {}
            (Some(layer), Some(line)) => write!(formatter, "{layer}, line {line}{separator} ")?,
            (Some(layer), None) => write!(formatter, "{layer}: ")?,
            (None, Some(line)) => write!(formatter, "line {line}{separator} ")?,
            (None, None) => {}
        }
        self.cause.fmt(formatter)
    }
}

impl std::error::Error for Error {}
