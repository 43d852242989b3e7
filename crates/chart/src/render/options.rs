//! What a render is told about the release and the cluster.

use std::sync::Arc;

use serde_json::Value;

use super::Capabilities;
use crate::HelmVersion;

/// Everything besides the chart and its values that a render depends on.
#[derive(Clone)]
pub struct Options {
    /// What templates see as `.Release`.
    pub release: ReleaseInfo,
    /// What templates see as `.Capabilities`.
    pub capabilities: Arc<Capabilities>,
    /// Serves `lookup`, which finds nothing without it.
    pub lookup: Option<Arc<dyn Lookup>>,
    /// Whether the notes of subcharts follow those of the chart.
    pub subchart_notes: bool,
    /// Whether the values may break `values.schema.json`.
    pub skip_schema_validation: bool,
    /// The output will be neither applied nor shown, so generated private keys may be reused, which is much faster.
    pub preview: bool,
}

impl Options {
    /// The options of `helm template`: no cluster, and Helm's default capabilities.
    pub fn offline(release: ReleaseInfo) -> Self {
        Self {
            capabilities: Arc::new(Capabilities::assumed(release.helm_version)),
            release,
            lookup: None,
            subchart_notes: false,
            skip_schema_validation: false,
            preview: false,
        }
    }
}

/// The release that is being rendered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReleaseInfo {
    /// The release's name.
    pub name: String,
    /// The release's namespace.
    pub namespace: String,
    /// The revision being made, from 1.
    pub revision: u32,
    /// An upgrade rather than an install.
    pub is_upgrade: bool,
    /// Whose rendering it follows.
    pub helm_version: HelmVersion,
}

impl ReleaseInfo {
    /// The first revision of a release that follows Helm 3.
    pub fn install(name: impl Into<String>, namespace: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            namespace: namespace.into(),
            revision: 1,
            is_upgrade: false,
            helm_version: HelmVersion::V3,
        }
    }

    /// The same, following another version of Helm.
    pub fn following(self, helm_version: HelmVersion) -> Self {
        Self { helm_version, ..self }
    }
}

/// Why the cluster could not answer a `lookup`.
pub type LookupError = Box<dyn std::error::Error + Send + Sync>;

/// Reads the cluster for the `lookup` function. It is called on the render's own thread and may block.
pub trait Lookup: Send + Sync {
    /// One object, or the list object (with `items`) when `name` is empty. An empty `namespace` means all of them.
    /// `None` is a definite "not found".
    fn lookup(&self, api_version: &str, kind: &str, namespace: &str, name: &str) -> Result<Option<Value>, LookupError>;
}
