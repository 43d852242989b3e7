//! The engine's errors and warnings as diagnostics that point at the argument behind them.

use engine::{Error, Warning};
use tf_provider::{AttributePath, Diagnostics};

use crate::problem::Problem;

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
            Error::Unmatched { .. } => ("No such object in the release".into(), AttributePath::root()),
            Error::Transform(_) => ("Cannot apply patches or extra manifests".into(), AttributePath::root()),
            Error::LeftOut(_) => ("Secrets are missing from the values".into(), AttributePath::root()),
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

/// Puts a release's address into the summary of each warning, and joins those of one summary. Of warnings that share a
/// summary, Terraform prints only the first.
pub(crate) fn name_release(diags: &mut Diagnostics, (namespace, name): (&str, &str)) {
    let address = format!("{namespace}/{name}");
    for mut warning in std::mem::take(&mut diags.warnings) {
        let words: Vec<_> = warning.summary.split(' ').collect();
        if !words.contains(&address.as_str()) {
            warning.summary =
                match words.windows(2).position(|pair| matches!(pair[0], "of" | "to" | "release") && pair[1] == name) {
                    Some(at) => [&words[..=at], &[address.as_str()], &words[at + 2..]].concat().join(" ").into(),
                    None => format!("{} ({address})", warning.summary).into(),
                };
        }
        match diags.warnings.iter_mut().find(|earlier| earlier.summary == warning.summary) {
            Some(earlier) => earlier.detail = format!("{}\n\n{}", earlier.detail, warning.detail).into(),
            None => diags.warnings.push(warning),
        }
    }
}

/// As [`warn_all`], for one of several releases.
pub(crate) fn warn_about(diags: &mut Diagnostics, address: (&str, &str), warnings: impl IntoIterator<Item = Warning>) {
    let mut own = Diagnostics::default();
    warn_all(&mut own, warnings);
    name_release(&mut own, address);
    diags.warnings.extend(own.warnings);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_summary_names_the_release_once() {
        let warning = |summary: &str| Warning { summary: summary.into(), detail: "why".into() };
        let summaries = ["The chart of chart is gone", "Check the values", "About apps/chart", "Check the values"];
        let mut diags = Diagnostics::default();
        warn_about(&mut diags, ("apps", "chart"), summaries.map(warning));
        let found: Vec<_> = diags.warnings.iter().map(|warning| (&*warning.summary, &*warning.detail)).collect();
        let expected = [
            ("The chart of apps/chart is gone", "why"),
            ("Check the values (apps/chart)", "why\n\nwhy"),
            ("About apps/chart", "why"),
        ];
        assert_eq!(found, expected);
    }
}
