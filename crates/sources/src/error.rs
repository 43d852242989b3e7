//! Why a chart could not be had.

/// Why a chart could not be had. No message holds a credential.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the chart could not be had")]
pub struct Error;

impl Error {
    /// The argument at fault, such as `chart`, `version` or `repository`.
    pub fn argument(&self) -> &'static str {
        todo!()
    }

    /// Whether the source answered and has no such chart or version, as opposed to failing.
    pub fn is_not_found(&self) -> bool {
        todo!()
    }
}
