//! The major versions of Helm, and every way in which they behave differently.

use std::fmt;
use std::ops::Index;
use std::str::FromStr;

/// Whose rendering, applying and waiting to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HelmVersion {
    /// Helm 3.19.0.
    #[default]
    V3,
    /// Helm 4.2.0.
    V4,
}

/// How one version of Helm behaves. Code asks for a behaviour, and never compares versions.
pub struct Behavior {
    /// `.Capabilities.HelmVersion.Version`.
    pub(crate) release: &'static str,
    /// The minor version of Kubernetes that is assumed without a cluster.
    pub(crate) kube_minor: u32,
    /// The assumed group versions that differ from Helm 3's, each with what takes its place.
    pub(crate) replaced_apis: &'static [(&'static str, Option<&'static str>)],
    /// `.Chart` is a map, `.Capabilities` has more fields, and the Go types are those of the package `common`.
    pub(crate) has_common_objects: bool,
    /// All documents of a values file are merged, and its last line always ends in a line break.
    pub(crate) merges_documents: bool,
    /// A null among a chart's defaults is dropped before the defaults are used.
    pub(crate) drops_null_defaults: bool,
    /// Each alias of a chart has its own list of dependencies.
    pub(crate) copies_aliases: bool,
    /// A schema's reference to an unknown `urn:` allows any value.
    pub(crate) ignores_urn_references: bool,
    /// `mustToYaml` and `mustToToml` exist.
    pub(crate) has_must_encoders: bool,
    /// `toToml` writes large and small floats with an exponent.
    pub(crate) writes_toml_exponents: bool,
    /// `urlParse` checks IP literals and ports, and the `semver` functions limit the length of their arguments.
    pub(crate) parses_strictly: bool,
    /// The last document of a template keeps the blanks at its end.
    pub(crate) keeps_trailing_blanks: bool,
    /// Webhook configurations are installed before custom resources.
    pub(crate) orders_webhooks: bool,
    /// The post-renderer is given the hooks too, but not `crds/`, and its output is sorted again.
    pub post_renders_hooks: bool,
    /// An install applies server-side, and so do the hooks of a release that is applied that way.
    pub applies_server_side: bool,
    /// Readiness follows kstatus, for every kind.
    pub waits_by_kstatus: bool,
}

const HELM_3: Behavior = Behavior {
    release: "v3.19.0",
    kube_minor: 34,
    replaced_apis: &[],
    has_common_objects: false,
    merges_documents: false,
    drops_null_defaults: false,
    copies_aliases: false,
    ignores_urn_references: false,
    has_must_encoders: false,
    writes_toml_exponents: false,
    parses_strictly: false,
    keeps_trailing_blanks: false,
    orders_webhooks: false,
    post_renders_hooks: false,
    applies_server_side: false,
    waits_by_kstatus: false,
};

const HELM_4: Behavior = Behavior {
    release: "v4.2.0",
    kube_minor: 36,
    replaced_apis: &[
        ("autoscaling/v2beta1", None),
        ("autoscaling/v2beta2", None),
        ("scheduling.k8s.io/v1alpha1", Some("scheduling.k8s.io/v1alpha2")),
        ("storagemigration.k8s.io/v1alpha1", Some("storagemigration.k8s.io/v1beta1")),
    ],
    has_common_objects: true,
    merges_documents: true,
    drops_null_defaults: true,
    copies_aliases: true,
    ignores_urn_references: true,
    has_must_encoders: true,
    writes_toml_exponents: true,
    parses_strictly: true,
    keeps_trailing_blanks: true,
    orders_webhooks: true,
    post_renders_hooks: true,
    applies_server_side: true,
    waits_by_kstatus: true,
};

/// Follows an error that only Helm 3 gives.
pub(crate) const TRY_HELM_4: &str =
    "Helm 4 does not give this error. To follow it, set helm_version = \"4\", or pass --helm-version 4 to a command.";

impl HelmVersion {
    /// Oldest first.
    pub const ALL: [Self; 2] = [Self::V3, Self::V4];
    /// The one that accepts the most.
    pub const LATEST: Self = Self::V4;

    /// How it behaves.
    pub const fn behavior(self) -> &'static Behavior {
        match self {
            Self::V3 => &HELM_3,
            Self::V4 => &HELM_4,
        }
    }

    /// As the argument `helm_version` spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::V3 => "3",
            Self::V4 => "4",
        }
    }
}

impl FromStr for HelmVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::ALL.into_iter().find(|version| version.as_str() == text);
        named.ok_or_else(|| format!(r#"expected "3" or "4", not {text:?}"#))
    }
}

impl fmt::Display for HelmVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// One `T` for each version.
#[derive(Clone, Default)]
pub(crate) struct PerVersion<T>([T; HelmVersion::ALL.len()]);

impl<T> PerVersion<T> {
    pub(crate) fn new(make: impl FnMut(HelmVersion) -> T) -> Self {
        Self(HelmVersion::ALL.map(make))
    }
}

impl<T> Index<HelmVersion> for PerVersion<T> {
    type Output = T;

    fn index(&self, version: HelmVersion) -> &T {
        &self.0[version as usize]
    }
}
