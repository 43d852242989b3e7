//! Versions and version constraints by the rules that Helm uses, which are looser than Semantic Versioning's.

mod constraint;
mod version;

pub use constraint::Constraint;
pub use version::Version;

/// Why a version or a constraint was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not a version.
    #[error("invalid semantic version {text:?}: {cause}")]
    Version {
        /// The text as given.
        text: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The text is not a constraint.
    #[error("improper constraint: {0:?}")]
    Constraint(String),
}
