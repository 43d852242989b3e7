//! Why a chart could not be had.

use std::fmt::Display;

/// Why a chart could not be had. No message holds a credential.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    argument: &'static str,
    kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    NotFound,
    Outage,
    Denied,
    Other,
}

impl Error {
    /// The argument at fault, such as `chart`, `version` or `repository`. It is never one of the provider's, and
    /// never `repository_password`, because Terraform prints the line that a diagnostic points at.
    pub fn argument(&self) -> &'static str {
        self.argument
    }

    /// Whether the source answered and has no such chart or version, as opposed to failing.
    pub fn is_not_found(&self) -> bool {
        self.kind == Kind::NotFound
    }

    /// Whether the source is down, or no longer is one.
    pub fn is_outage(&self) -> bool {
        self.kind == Kind::Outage
    }

    /// Whether the source did not let us in, or we did not trust it. Many answer so for a chart that was deleted.
    pub fn is_denied(&self) -> bool {
        self.kind == Kind::Denied
    }

    pub(crate) fn new(argument: &'static str, cause: impl Display) -> Self {
        Self { message: cause.to_string(), argument, kind: Kind::Other }
    }

    pub(crate) fn not_found(argument: &'static str, cause: impl Display) -> Self {
        Self { kind: Kind::NotFound, ..Self::new(argument, cause) }
    }

    pub(crate) fn outage(message: String) -> Self {
        Self { kind: Kind::Outage, ..Self::new("repository", message) }
    }

    pub(crate) fn denied(argument: &'static str, cause: impl Display) -> Self {
        Self { kind: Kind::Denied, ..Self::new(argument, cause) }
    }

    pub(crate) fn blaming(self, argument: &'static str) -> Self {
        Self { argument, ..self }
    }

    pub(crate) fn during(self, step: impl Display) -> Self {
        Self { message: format!("{step}: {}", self.message), ..self }
    }
}
