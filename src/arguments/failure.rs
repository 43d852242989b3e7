//! The engine's errors and warnings as diagnostics that point at the argument behind them.

use engine::prepare::{Error, Warning};
use tf_provider::{AttributePath, Diagnostics};

use crate::plugin::Problem;

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let (summary, attribute) = match &error {
            Error::Chart(error) => ("Cannot load the chart".into(), AttributePath::new(error.argument())),
            Error::VersionMismatch { .. } => ("The chart has another version".into(), AttributePath::new("version")),
            Error::Values(error) => {
                ("Invalid values".into(), error.layer.as_deref().map(layer_path).unwrap_or_default())
            }
            Error::Subcharts(_) => ("Invalid values".into(), AttributePath::root()),
            Error::Reference { label, .. } => ("Cannot read values from the cluster".into(), layer_path(label)),
            Error::Render { .. } | Error::Manifest(_) => ("Cannot render the chart".into(), AttributePath::root()),
            Error::Lint(_) => ("The chart does not pass lint".into(), AttributePath::new("lint")),
            Error::PostRender { .. } => ("Cannot post-render the manifest".into(), AttributePath::new("postrender")),
            Error::Records(_) => ("Cannot read the release".into(), AttributePath::root()),
            Error::Action { action, .. } => (format!("Cannot {action}"), AttributePath::root()),
            _ => ("Cannot use the Kubernetes cluster".into(), AttributePath::root()),
        };
        Self::new(summary, error).at(attribute)
    }
}

/// The argument that a layer's label, such as `values[1]` or `environment.values[0]`, begins with.
///
/// Terraform prints the lines that a diagnostic points at, so none points at a secret's.
fn layer_path(label: &str) -> AttributePath {
    match label.split(['[', '.']).next() {
        Some(argument @ ("values" | "set" | "set_list" | "values_from" | "environment")) => {
            AttributePath::new(argument.to_owned())
        }
        _ => AttributePath::root(),
    }
}

pub(crate) fn warn_all(diags: &mut Diagnostics, warnings: impl IntoIterator<Item = Warning>) {
    for Warning { summary, detail } in warnings {
        Problem::new(summary, detail).warn(diags);
    }
}
