//! The flags that say where a release would be installed, for commands that ask no cluster.

use std::sync::Arc;

use chart::HelmVersion;
use chart::render::{Capabilities, KubeVersion, Options, ReleaseInfo};

use crate::arguments::default_namespace;

#[derive(clap::Args)]
#[command(next_help_heading = "Release")]
pub(super) struct ReleaseFlags {
    /// The release's namespace [default: HELM_NAMESPACE, else default]
    #[arg(short, long)]
    namespace: Option<String>,
    /// The version of Helm to follow: 3 or 4 [default: 3]
    #[arg(long, value_name = "VERSION")]
    pub(super) helm_version: Option<HelmVersion>,
    /// The version of Kubernetes to assume [default: 1.34.0, or 1.36.0 under Helm 4]
    #[arg(long, value_name = "VERSION")]
    kube_version: Option<KubeVersion>,
    /// More API versions to assume, such as monitoring.coreos.com/v1
    #[arg(short, long, value_name = "GROUP/VERSION", value_delimiter = ',')]
    api_versions: Vec<String>,
}

impl ReleaseFlags {
    /// The options for the first revision of the release `name`.
    pub(super) fn options(&self, name: &str) -> Options {
        let helm_version = self.helm_version.unwrap_or_default();
        let mut capabilities = Capabilities::assumed(helm_version);
        capabilities.kube_version = self.kube_version.clone().unwrap_or(capabilities.kube_version);
        capabilities.api_versions.extend(self.api_versions.iter().cloned());
        let release = ReleaseInfo::install(name, self.namespace.clone().unwrap_or_else(default_namespace));
        Options { capabilities: Arc::new(capabilities), ..Options::offline(release.following(helm_version)) }
    }
}
