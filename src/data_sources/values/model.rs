//! The arguments and attributes of `helm_values`.

use std::collections::BTreeMap;

use chart::HelmVersion;
use chart::render::{Capabilities, ReleaseInfo};
use engine::Session;
use engine::render::Spec;
use serde::{Deserialize, Serialize};
use sources::Request;
use tf_provider::schema::Schema;
use tf_provider::value::Value;
use tfplugin::schema::{Bool, Text, block, computed, list_of, map_of, optional, sensitive};

use crate::arguments::{
    ChartArguments, Known, ValuesArguments, assumed_capabilities, default_namespace, helm_version, is_on, known,
};

#[derive(Serialize, Deserialize)]
pub(crate) struct Model {
    #[serde(flatten)]
    pub(super) chart: ChartArguments,
    #[serde(flatten)]
    pub(super) layers: ValuesArguments,
    pub(super) name: Value<String>,
    pub(super) namespace: Value<String>,
    pub(super) is_upgrade: Value<bool>,
    pub(super) helm_version: Value<String>,
    pub(super) kube_version: Value<String>,
    pub(super) api_versions: Value<Vec<Value<String>>>,
    pub(super) validate: Value<bool>,
    pub(super) seed: Value<String>,
    #[serde(flatten)]
    pub(super) outputs: Outputs,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Outputs {
    pub(super) yaml: Value<String>,
    pub(super) json: Value<String>,
    pub(super) hash: Value<String>,
    pub(super) merged_values: Value<String>,
    pub(super) sources: Value<BTreeMap<String, String>>,
}

#[rustfmt::skip]
pub(super) fn schema() -> Schema {
    let own = vec![
        optional("chart", Text, "A chart, named as in `helm_release`. With one, the result is what its templates see: your values over its defaults."),
        optional("version", Text, "An exact chart version or a range such as `^1.0.0`. Unset, it means the newest."),
        optional("name", Text, "The release's name, for interpreted values. Default `release-name`."),
        optional("namespace", Text, "The release's namespace, for `values_from` and interpreted values. Default `HELM_NAMESPACE`, else `default`."),
        optional("is_upgrade", Bool, "Make `.Release.IsUpgrade` true in interpreted values."),
        optional("helm_version", Text, "`\"3\"` or `\"4\"`: whose merging to follow. Default the provider's, else `\"3\"`."),
        optional("kube_version", Text, "The version of Kubernetes that interpreted values see without `validate`."),
        optional("api_versions", list_of(Text), "More API versions that interpreted values see without `validate`."),
        optional("validate", Bool, "Let interpreted values see the cluster: its version, its APIs and, through `lookup`, its objects."),
        sensitive(optional("seed", Text, "What random functions in interpreted values draw from. Without it they differ at each read.")),
        computed("yaml", Text, "The merged values as YAML, with secrets cloaked."),
        computed("json", Text, "The same as compact JSON with sorted keys."),
        computed("hash", Text, "The hex SHA-256 of `json`."),
        sensitive(computed("merged_values", Text, "The same JSON with the real secrets.")),
        computed("sources", map_of(Text), "For the path of each leaf, such as `env[0].value`, the layer that set it: `values[1]`, `set[0]` or `chart`."),
    ];
    let attributes = [ChartArguments::schema(optional), ValuesArguments::schema(), own].concat();
    let description = "Merges layers of values as `helm_release` does, and tells where each value came from. It installs and renders nothing.";
    Schema { version: 0, block: block(description, attributes, ValuesArguments::blocks()) }
}

impl Model {
    pub(super) fn chart_request(&self) -> Known<Option<Request>> {
        known(&self.chart.chart)?.map(|_| self.chart.request()).transpose()
    }

    pub(super) fn release(&self, session: &Session) -> Known<ReleaseInfo> {
        let name = known(&self.name)?.map_or("release-name", String::as_str);
        let namespace = known(&self.namespace)?.cloned().unwrap_or_else(default_namespace);
        let helm_version = helm_version(&self.helm_version, session)?.unwrap_or_default();
        Ok(ReleaseInfo { is_upgrade: is_on(&self.is_upgrade)?, helm_version, ..ReleaseInfo::install(name, namespace) })
    }

    pub(super) fn capabilities(&self, version: HelmVersion) -> Known<Capabilities> {
        assumed_capabilities(version, &self.kube_version, &self.api_versions)
    }

    pub(super) fn spec(&self, release: ReleaseInfo) -> Known<Spec> {
        let ReleaseInfo { name, namespace, helm_version, .. } = release;
        let (inputs, references) = (self.layers.inputs(&Default::default())?, self.layers.plain_references()?);
        Ok(Spec {
            name,
            namespace,
            inputs,
            references,
            helm_version: Some(helm_version),
            transforms: Vec::new(),
            subchart_notes: false,
            skip_schema_validation: false,
        })
    }
}
