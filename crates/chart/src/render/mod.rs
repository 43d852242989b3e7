//! Rendering a chart with values into manifests, hooks and notes, as Helm 3.19 does.

mod capabilities;
mod error;
mod options;
mod order;
mod output;

use serde_json::Value;

pub use capabilities::{Capabilities, InvalidKubeVersion, KubeVersion};
pub use error::{RenderError, Violation};
pub use options::{Lookup, LookupError, Options, ReleaseInfo};
pub use order::{install_order, uninstall_order};
pub use output::{Document, Hook, HookEvent, Influences, Rendered};

use crate::model::Chart;

/// Renders `chart` with the user's merged `values` (a JSON object). Blocks, on a thread with a large stack.
pub fn render(_chart: &Chart, _values: &Value, _options: &Options) -> Result<Rendered, RenderError> {
    todo!()
}

/// The errors that `helm lint` finds, one message each. Empty for a sound chart.
pub fn lint(_chart: &Chart, _values: &Value, _namespace: &str) -> Vec<String> {
    todo!()
}

/// Splits a manifest into its trimmed, non-empty documents, where Helm splits it.
pub fn split_documents(_manifest: &str) -> Vec<&str> {
    todo!()
}
