//! Why a chart could not be had.

use std::fmt::Display;

/// Why a chart could not be had. No message holds a credential.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    argument: &'static str,
    not_found: bool,
}

impl Error {
    /// The argument at fault, such as `chart`, `version` or `repository`. It is never one of the provider's, and
    /// never `repository_password`, because Terraform prints the line that a diagnostic points at.
    pub fn argument(&self) -> &'static str {
        self.argument
    }

    /// Whether the source answered and has no such chart or version, as opposed to failing.
    pub fn is_not_found(&self) -> bool {
        self.not_found
    }

    pub(crate) fn new(argument: &'static str, cause: impl Display) -> Self {
        Self { message: cause.to_string(), argument, not_found: false }
    }

    pub(crate) fn not_found(argument: &'static str, cause: impl Display) -> Self {
        Self { not_found: true, ..Self::new(argument, cause) }
    }

    pub(crate) fn blaming(self, argument: &'static str) -> Self {
        Self { argument, ..self }
    }

    pub(crate) fn during(self, step: impl Display) -> Self {
        Self { message: format!("{step}: {}", self.message), ..self }
    }
}
