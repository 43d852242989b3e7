//! What a cluster offers, as `.Capabilities` shows it.

use std::str::FromStr;

use crate::HelmVersion;
use crate::model::{Chart, in_range};

/// The group versions that Helm 3.19 assumes without a cluster, in its order.
#[rustfmt::skip]
const DEFAULT_API_VERSIONS: &[&str] = &[
    "v1", "admissionregistration.k8s.io/v1", "admissionregistration.k8s.io/v1alpha1",
    "admissionregistration.k8s.io/v1beta1", "internal.apiserver.k8s.io/v1alpha1", "apps/v1", "apps/v1beta1",
    "apps/v1beta2", "authentication.k8s.io/v1", "authentication.k8s.io/v1alpha1", "authentication.k8s.io/v1beta1",
    "authorization.k8s.io/v1", "authorization.k8s.io/v1beta1", "autoscaling/v1", "autoscaling/v2",
    "autoscaling/v2beta1", "autoscaling/v2beta2", "batch/v1", "batch/v1beta1", "certificates.k8s.io/v1",
    "certificates.k8s.io/v1beta1", "certificates.k8s.io/v1alpha1", "coordination.k8s.io/v1alpha2",
    "coordination.k8s.io/v1beta1", "coordination.k8s.io/v1", "discovery.k8s.io/v1", "discovery.k8s.io/v1beta1",
    "events.k8s.io/v1", "events.k8s.io/v1beta1", "extensions/v1beta1", "flowcontrol.apiserver.k8s.io/v1",
    "flowcontrol.apiserver.k8s.io/v1beta1", "flowcontrol.apiserver.k8s.io/v1beta2",
    "flowcontrol.apiserver.k8s.io/v1beta3", "networking.k8s.io/v1", "networking.k8s.io/v1beta1", "node.k8s.io/v1",
    "node.k8s.io/v1alpha1", "node.k8s.io/v1beta1", "policy/v1", "policy/v1beta1", "rbac.authorization.k8s.io/v1",
    "rbac.authorization.k8s.io/v1beta1", "rbac.authorization.k8s.io/v1alpha1", "resource.k8s.io/v1",
    "resource.k8s.io/v1beta2", "resource.k8s.io/v1beta1", "resource.k8s.io/v1alpha3", "scheduling.k8s.io/v1alpha1",
    "scheduling.k8s.io/v1beta1", "scheduling.k8s.io/v1", "storage.k8s.io/v1beta1", "storage.k8s.io/v1",
    "storage.k8s.io/v1alpha1", "storagemigration.k8s.io/v1alpha1", "apiextensions.k8s.io/v1beta1",
    "apiextensions.k8s.io/v1",
];

/// The version and the APIs of a cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The version of Kubernetes.
    pub kube_version: KubeVersion,
    /// Each group version (`apps/v1`) and, from a real cluster, each of its kinds (`apps/v1/Deployment`).
    pub api_versions: Vec<String>,
    /// Makes `.Capabilities.APIVersions.Has` always true, as in a cluster where anything may have been installed.
    pub has_every_api: bool,
}

impl Capabilities {
    /// What Helm assumes without a cluster.
    pub fn assumed(version: HelmVersion) -> Self {
        let behavior = version.behavior();
        let current = |api: &'static str| {
            behavior.replaced_apis.iter().find(|(old, _)| *old == api).map_or(Some(api), |(_, new)| *new)
        };
        Self {
            kube_version: KubeVersion::assumed(behavior.kube_minor),
            api_versions: DEFAULT_API_VERSIONS.iter().copied().filter_map(current).map(str::to_owned).collect(),
            has_every_api: false,
        }
    }
}

/// A version of Kubernetes, as the API server's `/version` gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KubeVersion {
    /// The whole version, such as `v1.30.2-gke.1`.
    pub version: String,
    /// Such as `1`.
    pub major: String,
    /// Such as `30` or `30+`.
    pub minor: String,
    /// For a version that is only assumed, the text that `version` was cut from, which Helm 4 shows in its place.
    pub written: Option<String>,
}

impl KubeVersion {
    /// `v1.MINOR.0`
    pub fn assumed(minor: u32) -> Self {
        let version = format!("v1.{minor}.0");
        Self { written: Some(version.clone()), version, major: "1".into(), minor: minor.to_string() }
    }

    /// Whether the chart's `kubeVersion`, if it has one, allows this version.
    pub fn suits(&self, chart: &Chart) -> bool {
        let wanted = &chart.metadata().kube_version;
        wanted.is_empty() || in_range(wanted, &self.version)
    }
}

/// Text that is not a version of Kubernetes.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a Kubernetes version: write at least a major and a minor number, as in 1.34 or v1.34.0")]
pub struct InvalidKubeVersion(String);

impl FromStr for KubeVersion {
    type Err = InvalidKubeVersion;

    /// Reads a version as `helm template --kube-version` does, which drops whatever follows the numbers.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let invalid = || InvalidKubeVersion(text.to_owned());
        let bare = text.trim_start();
        let bare = bare.strip_prefix('v').unwrap_or(bare);
        let numeric = bare.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
        let numbers = numeric.split('.').take_while(|part| !part.is_empty());
        let numbers = numbers.map(|part| part.parse::<u64>().map(|number| number.to_string()));
        let numbers: Vec<String> = numbers.collect::<Result<_, _>>().map_err(|_| invalid())?;
        match numbers.as_slice() {
            [major, minor, ..] if numeric.starts_with(major) && !numeric.starts_with("00") => Ok(Self {
                version: format!("v{}", numbers.join(".")),
                major: major.clone(),
                minor: minor.clone(),
                written: Some(format!("v{}", text.strip_prefix('v').unwrap_or(text))),
            }),
            _ => Err(invalid()),
        }
    }
}
