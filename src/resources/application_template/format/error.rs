//! Faults in a template, and in the inputs given for it. No message quotes a sensitive input.

use chart::{values, yaml};

/// A fault on a line of the template.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub(crate) struct FormatError {
    line: usize,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("{}, at column {}", .0.cause, .0.column)]
    Yaml(yaml::Error),
    #[error("a second YAML document starts; a template is one document")]
    SeveralDocuments,
    #[error("{what} must be {expected}")]
    Shape { what: String, expected: &'static str },
    #[error("{owner} has no {key:?}, which is required")]
    MissingKey { owner: &'static str, key: &'static str },
    #[error("unknown key {key:?} in {owner}; expected {}", known.join(", "))]
    UnknownKey { owner: &'static str, key: String, known: &'static [&'static str] },
    #[error("{0:?} is given twice, under two spellings")]
    BothSpellings(String),
    #[error("unknown type {0:?}; expected string, select or checkbox")]
    UnknownType(String),
    #[error("the {what} name {name:?} is repeated; it is first used on line {first}")]
    Repeated { what: &'static str, name: String, first: usize },
    #[error("the input {0:?} is not declared under \"inputs\"")]
    Undeclared(String),
    #[error("the input {0:?} is used outside \"charts\", where nothing fills it")]
    Misplaced(String),
    #[error("only a select takes options")]
    OptionsWithoutSelect,
    #[error("the default {0}")]
    BadDefault(Misfit),
    #[error("a sensitive input cannot stand in a chart's {0}, which is never cloaked")]
    SensitiveInput(&'static str),
    #[error("{0}")]
    Filling(Box<values::Cause>),
}

impl Cause {
    pub(super) fn on_line(self, line: usize) -> FormatError {
        FormatError { line, cause: self }
    }
}

/// Why a text does not fit an input's type.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Misfit {
    #[error("must be true or false")]
    NotABoolean,
    #[error("must be one of {}", .0.join(", "))]
    NotAnOption(Vec<String>),
}

/// A fault in the inputs that an application gives.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InputError {
    #[error("The input {name:?} is required: it has no default.")]
    Missing { name: String },
    #[error("The input {name:?} is unknown: the template declares {}.", if declared.is_empty() { "none".into() } else { declared.join(", ") })]
    Unknown { name: String, declared: Vec<String> },
    #[error("The input {name:?} {misfit}{}.", given.as_ref().map(|text| format!(", not {text:?}")).unwrap_or_default())]
    Wrong { name: String, misfit: Misfit, given: Option<String> },
}

impl InputError {
    /// The input at fault.
    pub(crate) fn name(&self) -> &str {
        let (Self::Missing { name } | Self::Unknown { name, .. } | Self::Wrong { name, .. }) = self;
        name
    }
}
