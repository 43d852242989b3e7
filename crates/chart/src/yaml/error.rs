//! Why a text is not YAML that Helm accepts.

use super::{MAX_BYTES, MAX_DEPTH, MAX_NODES};

/// A fault in a YAML text. Its `Display` never quotes the text, which may be secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct Error {
    /// The line of the fault, from 1.
    pub line: usize,
    /// The column of the fault, from 1.
    pub column: usize,
    /// What is wrong.
    pub cause: Cause,
    /// go-yaml's wording, where it is not simply that of `cause`.
    helm_wording: Option<Box<str>>,
}

/// The kinds of fault in a YAML text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The grammar is broken.
    #[error("{0}")]
    Syntax(String),
    /// A tab stands where indentation is expected.
    #[error("a tab is used for indentation; YAML allows only spaces there")]
    Tab,
    /// An alias refers to no earlier anchor.
    #[error("an alias refers to no anchor; text that starts with `*` must be quoted")]
    UnknownAnchor,
    /// An alias stands inside the value that it refers to.
    #[error("an anchor's value contains itself")]
    RecursiveAnchor,
    /// A key is a map or a list, which is how YAML understands an unquoted `{{ … }}`.
    #[error("a map or list is used as a key; text that starts with `{{{{` must be quoted")]
    CollectionKey,
    /// A key has no spelling in JSON.
    #[error("a key is null or a number too large for 64 bits; quote it")]
    UnsupportedKey,
    /// `<<` is followed by something other than maps.
    #[error("map merge requires map or sequence of maps as the value")]
    BadMerge,
    /// A scalar does not fit its tag, such as `!!int`.
    #[error("the value does not fit its tag {0}")]
    TagMismatch(&'static str),
    /// A number has no spelling in JSON.
    #[error("infinity and NaN are not allowed; quote the value to keep it as text")]
    NotFinite,
    /// Aliases make up nearly all of the document.
    #[error("document contains excessive aliasing")]
    ExcessiveAliasing,
    /// The nesting passes [`MAX_DEPTH`].
    #[error("lists and maps are nested more than {MAX_DEPTH} deep")]
    TooDeep,
    /// The size passes [`MAX_BYTES`] or [`MAX_NODES`].
    #[error("the document, with its aliases expanded, passes the limit of {} MiB or {MAX_NODES} values", MAX_BYTES >> 20)]
    TooLarge,
}

/// A place in a text. Both numbers start at 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub(super) line: u32,
    pub(super) column: u32,
}

impl Position {
    pub(super) const START: Self = Self { line: 1, column: 1 };

    pub(super) fn error(self, cause: Cause) -> Error {
        Error { line: self.line as usize, column: self.column as usize, cause, helm_wording: None }
    }
}

impl Error {
    pub(super) fn worded_by_helm(self, wording: String) -> Self {
        Self { helm_wording: Some(wording.into()), ..self }
    }

    /// The message that Helm's `fromYaml` hands to a template. It may quote the text.
    pub fn helm_message(&self) -> String {
        match &self.helm_wording {
            Some(wording) => format!("error converting YAML to JSON: {wording}"),
            None => format!("error converting YAML to JSON: yaml: {}", self.cause),
        }
    }
}
