//! The engine's errors and warnings as diagnostics that point at the argument behind them.

use engine::{Error, Warning};
use tf_provider::{AttributePath, Diagnostics};

use crate::plugin::Problem;

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let (summary, attribute) = match &error {
            Error::Interrupted => ("Interrupted".into(), AttributePath::root()),
            Error::Chart(error) | Error::ChartUnavailable { cause: error, .. } => {
                ("Cannot load the chart".into(), AttributePath::new(error.argument()))
            }
            Error::VersionMismatch { .. } => ("The chart has another version".into(), AttributePath::new("version")),
            // The message names the layer. Terraform would print the lines pointed at, which may hold a secret.
            Error::Values(_) | Error::Subcharts(_) => ("Invalid values".into(), AttributePath::root()),
            Error::Reference { .. } => ("Cannot read values from the cluster".into(), AttributePath::root()),
            Error::Render { .. } | Error::Manifest(_) => ("Cannot render the chart".into(), AttributePath::root()),
            Error::Lint(_) => ("The chart does not pass lint".into(), AttributePath::new("lint")),
            Error::PostRender { .. } => ("Cannot post-render the manifest".into(), AttributePath::new("postrender")),
            Error::Records(_) => ("Cannot read the release".into(), AttributePath::root()),
            Error::NameInUse { name, .. } => (format!("The release name {name} is in use"), AttributePath::root()),
            Error::Stale { name, .. } => (format!("The plan for {name} is out of date"), AttributePath::root()),
            Error::Action { action, .. } => (format!("Cannot {action}"), AttributePath::root()),
            _ => ("Cannot use the Kubernetes cluster".into(), AttributePath::root()),
        };
        Self::new(summary, error).at(attribute)
    }
}

/// The block that imports `id`. Terraform does not wrap indented lines.
pub(crate) fn import_block(resource_type: &str, id: &str) -> String {
    format!("  import {{\n    to = {resource_type}.LABEL\n    id = {id:?}\n  }}")
}

/// For a release whose arguments are unedited, and whose chart cannot be had.
pub(crate) fn unavailable_chart(release: &str, cause: &sources::Error, needs_revision: bool) -> Warning {
    let outcome = if needs_revision {
        "The release needs a new revision. The apply fails unless the chart can be fetched by then."
    } else {
        "The release is left as it is, since its arguments have not changed."
    };
    Warning { summary: format!("The chart of {release} cannot be fetched"), detail: format!("{cause}\n\n{outcome}") }
}

pub(crate) fn warn_all(diags: &mut Diagnostics, warnings: impl IntoIterator<Item = Warning>) {
    for Warning { summary, detail } in warnings {
        Problem::new(summary, detail).warn(diags);
    }
}
