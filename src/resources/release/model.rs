//! A `helm_release` as Terraform holds it: a configuration, a plan or a state.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tf_provider::value::Value;
use tfplugin::{Dynamic, Number};

use super::metadata::Metadata;
use crate::arguments::{
    ChartArguments, DriftArguments, ObjectArguments, TextMap, ValuesArguments, WaitForBlocks, WriteOnlyArguments,
    default_to, known_or,
};

/// The status of a release that `environment.only` leaves out.
pub(super) const SKIPPED: &str = "skipped";

const DEFAULT_TIMEOUT_SECONDS: u32 = 300;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Model {
    #[serde(flatten)]
    pub(super) arguments: Arguments,
    #[serde(flatten)]
    pub(super) results: Results,
}

/// What users write.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Arguments {
    pub(super) name: Value<String>,
    pub(super) namespace: Value<String>,
    #[serde(flatten)]
    pub(super) chart: ChartArguments,
    pub(super) repository_password_wo: Value<String>,
    #[serde(flatten)]
    pub(super) values: ValuesArguments,
    #[serde(flatten)]
    pub(super) write_only: WriteOnlyArguments,
    pub(super) set_wo_revision: Value<Number>,
    pub(super) reuse_values: Value<bool>,
    pub(super) reset_values: Value<bool>,
    pub(super) ignore_values: Value<Vec<Value<String>>>,
    #[serde(flatten)]
    pub(super) drift: DriftArguments,
    #[serde(flatten)]
    pub(super) objects: ObjectArguments,
    pub(super) postrender: Value<Dynamic>,
    pub(super) helm_version: Value<String>,
    pub(super) redeploy_on: TextMap,
    pub(super) labels: TextMap,
    pub(super) wait_for: WaitForBlocks,
    pub(super) run_tests: Value<bool>,
    pub(super) wait: Value<bool>,
    pub(super) wait_for_jobs: Value<bool>,
    pub(super) timeout: Value<Number>,
    pub(super) timeouts: Value<Dynamic>,
    pub(super) atomic: Value<bool>,
    pub(super) cleanup_on_fail: Value<bool>,
    pub(super) create_namespace: Value<bool>,
    pub(super) description: Value<String>,
    pub(super) disable_webhooks: Value<bool>,
    pub(super) disable_crd_hooks: Value<bool>,
    pub(super) disable_openapi_validation: Value<bool>,
    pub(super) skip_schema_validation: Value<bool>,
    pub(super) force_update: Value<bool>,
    pub(super) recreate_on_immutable: Value<Vec<Value<String>>>,
    pub(super) recreate_pods: Value<bool>,
    pub(super) lint: Value<bool>,
    pub(super) max_history: Value<Number>,
    pub(super) render_subchart_notes: Value<bool>,
    pub(super) replace: Value<bool>,
    pub(super) upgrade_install: Value<bool>,
    pub(super) take_ownership: Value<bool>,
    pub(super) skip_crds: Value<bool>,
    pub(super) upgrade_crds: Value<bool>,
    pub(super) server_side_apply: Value<bool>,
    pub(super) stale_after: Value<Number>,
}

/// What the provider computes.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Results {
    pub(super) id: Value<String>,
    /// Not in private state, which the destroy of a tainted or replaced resource does not get.
    pub(super) owner_id: Value<String>,
    pub(super) status: Value<String>,
    pub(super) metadata: Value<Dynamic<Value<Metadata>>>,
    pub(super) merged_values: Value<String>,
    pub(super) values_hash: Value<String>,
    pub(super) value_sources: Value<BTreeMap<String, String>>,
    pub(super) chart_digest: Value<String>,
    pub(super) chart_commit: Value<String>,
    pub(super) changes: Value<Vec<String>>,
    pub(super) drift: Value<Vec<String>>,
    pub(super) manifest: Value<String>,
    pub(super) resources: Value<BTreeMap<String, String>>,
}

impl Model {
    pub(super) fn is_skipped(&self) -> bool {
        self.results.status.as_deref_option() == Some(SKIPPED)
    }

    /// Whether this configuration is that of `ignore_changes = all`. Terraform then makes it from the prior state, with
    /// the results in it, or with nulls of their types.
    pub(super) fn ignores_all_changes(&self) -> bool {
        let Results { id, owner_id, metadata, .. } = &self.results;
        metadata.as_ref_option().is_some_and(|metadata| metadata.1.is_null()) || (id.is_value() && owner_id.is_value())
    }
}

impl Arguments {
    /// The arguments as state holds them: with hashicorp/helm's defaults, and nothing write-only.
    ///
    /// Arguments that hashicorp/helm lacks stay null, so that a state taken over plans as unchanged.
    pub(super) fn for_state(&self) -> Self {
        let mut stored =
            Self { write_only: WriteOnlyArguments::default(), repository_password_wo: Value::Null, ..self.clone() };
        default_to(&mut stored.namespace, crate::arguments::default_namespace());
        // A module's unset variable is a null with a type, which would differ from the null in a state taken over.
        for dynamic in [&mut stored.postrender, &mut stored.timeouts] {
            if dynamic.as_ref_option().is_some_and(|dynamic| dynamic.1.is_null()) {
                *dynamic = Value::Null;
            }
        }
        default_to(&mut stored.timeout, DEFAULT_TIMEOUT_SECONDS.into());
        default_to(&mut stored.max_history, 0.into());
        default_to(&mut stored.wait, true);
        default_to(&mut stored.render_subchart_notes, true);
        for switch in [
            &mut stored.chart.pass_credentials,
            &mut stored.chart.verify,
            &mut stored.chart.dependency_update,
            &mut stored.reuse_values,
            &mut stored.reset_values,
            &mut stored.wait_for_jobs,
            &mut stored.atomic,
            &mut stored.cleanup_on_fail,
            &mut stored.create_namespace,
            &mut stored.disable_webhooks,
            &mut stored.disable_crd_hooks,
            &mut stored.disable_openapi_validation,
            &mut stored.force_update,
            &mut stored.recreate_pods,
            &mut stored.lint,
            &mut stored.replace,
            &mut stored.upgrade_install,
            &mut stored.take_ownership,
            &mut stored.skip_crds,
        ] {
            default_to(switch, false);
        }
        stored
    }
}

impl Results {
    pub(super) fn metadata(&self) -> Metadata {
        self.metadata.as_ref_option().and_then(|metadata| metadata.1.clone().as_option()).unwrap_or_default()
    }

    /// The attributes that this plan knew, and that are not so in `actual`.
    pub(super) fn contradicted_by(&self, actual: &Self) -> Vec<&'static str> {
        let completed = self.clone().completed_by(actual.clone());
        let comparisons = [
            ("metadata", completed.metadata == actual.metadata),
            ("merged_values", completed.merged_values == actual.merged_values),
            ("values_hash", completed.values_hash == actual.values_hash),
        ];
        comparisons.into_iter().filter(|(_, agrees)| !agrees).map(|(name, _)| name).collect()
    }

    /// Keeps what the plan knew, and takes the rest from `actual`.
    pub(super) fn completed_by(self, actual: Self) -> Self {
        Self {
            metadata: self.metadata().completed_by(actual.metadata()).into(),
            id: known_or(self.id, actual.id),
            owner_id: known_or(self.owner_id, actual.owner_id),
            status: known_or(self.status, actual.status),
            merged_values: known_or(self.merged_values, actual.merged_values),
            values_hash: known_or(self.values_hash, actual.values_hash),
            value_sources: known_or(self.value_sources, actual.value_sources),
            chart_digest: known_or(self.chart_digest, actual.chart_digest),
            chart_commit: known_or(self.chart_commit, actual.chart_commit),
            changes: known_or(self.changes, actual.changes),
            drift: known_or(self.drift, actual.drift),
            manifest: known_or(self.manifest, actual.manifest),
            resources: known_or(self.resources, actual.resources),
        }
    }

    /// The results of a release outside `environment.only`.
    pub(super) fn skipped(arguments: &Arguments) -> Self {
        let Arguments { name, namespace, .. } = arguments;
        Self {
            id: name.clone(),
            status: Value::Value(SKIPPED.into()),
            metadata: Metadata { name: name.clone(), namespace: namespace.clone(), ..Metadata::default() }.into(),
            changes: Value::Value(Vec::new()),
            drift: Value::Value(Vec::new()),
            ..Self::default()
        }
    }
}
