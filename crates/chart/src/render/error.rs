//! Why a render failed, in words that a person can act on.

use super::Influences;

/// Why a render failed. Its `Display` gives the place and the cause first, then the source and the calls.
#[derive(Debug, thiserror::Error)]
#[error("render failed")]
pub struct RenderError {}

impl RenderError {
    /// What the failing template had consulted. If that includes the cluster, it may succeed once the
    /// cluster has changed. A `kubeVersion` that does not fit counts as reading `.Capabilities`.
    pub fn influences(&self) -> Influences {
        todo!()
    }

    /// Where the values break a `values.schema.json`; empty for any other error.
    pub fn violations(&self) -> &[Violation] {
        todo!()
    }

    /// The message with `origin(path)`, the layer that set the value, beside each schema violation, and with all
    /// text that may come from values passed through `redact` before it is cut or numbered.
    pub fn explain(&self, _origin: &dyn Fn(&str) -> Option<String>, _redact: &dyn Fn(&str) -> String) -> String {
        todo!()
    }
}

/// A value that a chart's schema refuses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The chart whose schema it is.
    pub chart: String,
    /// The path from the top of the values, as `set` writes it; empty for the top itself.
    pub path: String,
    /// What is wrong. It never quotes the value.
    pub cause: String,
}
