//! `kube_version` and `api_versions`: the cluster that a data source assumes when it asks none.

use chart::HelmVersion;
use chart::render::Capabilities;
use tf_provider::value::Value;

use super::{Known, known, known_items};
use crate::problem::Problem;

/// Helm's default capabilities, with what the arguments change.
pub(crate) fn assumed_capabilities(
    helm_version: HelmVersion,
    kube_version: &Value<String>,
    api_versions: &Value<Vec<Value<String>>>,
) -> Known<Capabilities> {
    let mut capabilities = Capabilities::assumed(helm_version);
    if let Some(version) = known(kube_version)?.filter(|version| !version.is_empty()) {
        capabilities.kube_version = version.parse().map_err(|error| Problem::invalid("kube_version", error))?;
    }
    capabilities.api_versions.extend(known_items(api_versions)?);
    Ok(capabilities)
}
