//! What `Chart.yaml` and `Chart.lock` hold. The serde forms are those of a release record.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Chart;
use crate::semver::{Constraint, Version};

/// The content of `Chart.yaml`. An absent text is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    /// The chart's name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The URL of the project's home page.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub home: String,
    /// URLs of the source code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    /// The chart's semantic version.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// One sentence about the chart.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Words to find the chart by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    /// Who looks after the chart.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub maintainers: Vec<Maintainer>,
    /// The URL of an icon.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub icon: String,
    /// The chart format: `v1` or `v2`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub api_version: String,
    /// Unused by Helm, but visible to templates.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub condition: String,
    /// Unused by Helm, but visible to templates.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tags: String,
    /// The version of what the chart installs.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub app_version: String,
    /// Whether the chart is no longer maintained.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deprecated: bool,
    /// Free-form data for other tools.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// The range of Kubernetes versions that the chart supports.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kube_version: String,
    /// The declared subcharts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<Dependency>,
    /// `application`, `library` or empty.
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub chart_type: String,
}

/// Someone who looks after a chart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Maintainer {
    /// A person's or a team's name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// An e-mail address.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub email: String,
    /// A web address.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub url: String,
}

/// A declared subchart. Its fields are in the order that the digest of a lock file hashes them in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Dependency {
    /// The name in the subchart's `Chart.yaml`.
    pub name: String,
    /// A version or a range; exact in a lock file.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// Where to fetch it: a URL, `file://…`, `@alias`, or empty for a chart under `charts/`.
    pub repository: String,
    /// Comma-separated paths of values; the first that holds a boolean turns the subchart on or off.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub condition: String,
    /// Keys of the `tags` value that turn the subchart on or off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Set for rendering; what a file says here has no effect.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub enabled: bool,
    /// Names under the subchart's `exports`, or `{child, parent}` pairs of paths.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub import_values: Vec<Value>,
    /// Another name to use the subchart under.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub alias: String,
}

impl Dependency {
    /// The key of the subchart's values: its alias, else its name.
    pub fn key(&self) -> &str {
        if self.alias.is_empty() { &self.name } else { &self.alias }
    }

    /// Whether `chart` has this name and a version in this range.
    pub(super) fn fits(&self, chart: &Chart) -> bool {
        self.name == chart.metadata.name && in_range(&self.version, &chart.metadata.version)
    }
}

/// Whether `version` satisfies `range`. As in Helm, it does not if either is malformed.
pub(crate) fn in_range(range: &str, version: &str) -> bool {
    Constraint::parse(range).is_ok_and(|range| Version::parse(version).is_ok_and(|version| range.matches(&version)))
}

/// The content of `Chart.lock` or `requirements.lock`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lock {
    /// When the file was written, in RFC 3339.
    pub generated: String,
    /// `sha256:…` of the declared and the locked dependencies.
    pub digest: String,
    /// The dependencies with their exact versions.
    pub dependencies: Vec<Dependency>,
}
