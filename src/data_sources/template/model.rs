//! A `helm_template` as Terraform holds it, and what can be told from its arguments alone.

use std::sync::Arc;
use std::time::Duration;

use chart::HelmVersion;
use chart::model::Chart;
use chart::render::{KubeVersion, Options, ReleaseInfo};
use engine::Session;
use engine::render::{Spec, Transform};
use serde::{Deserialize, Serialize};
use tf_provider::value::Value;
use tf_provider::{AttributePath, Diagnostics};
use tfplugin::{Dynamic, Number};

use super::Mode;
use super::outputs::Outputs;
use crate::arguments::{self, ChartArguments, Known, Operation, Setting, UntilKnown, ValuesArguments};
use crate::arguments::{ObjectArguments, WriteOnlyArguments, assumed_capabilities, default_to, is_on, known};
use crate::problem::{Problem, Report};

const DEFAULT_TIMEOUT_SECONDS: u32 = 300;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Model {
    pub(super) name: Value<String>,
    namespace: Value<String>,
    pub(super) is_upgrade: Value<bool>,
    #[serde(flatten)]
    pub(super) chart: ChartArguments,
    #[serde(flatten)]
    values: ValuesArguments,
    set_wo: Value<Vec<Value<Setting>>>,
    pub(super) seed: Value<String>,
    timeouts: Value<Dynamic>,
    helm_version: Value<String>,
    kube_version: Value<String>,
    api_versions: Value<Vec<Value<String>>>,
    pub(super) validate: Value<bool>,
    pub(super) disable_openapi_validation: Value<bool>,
    pub(super) timeout: Value<Number>,
    pub(super) include_crds: Value<bool>,
    pub(super) disable_webhooks: Value<bool>,
    pub(super) skip_tests: Value<bool>,
    pub(super) show_only: Value<Vec<Value<String>>>,
    render_subchart_notes: Value<bool>,
    skip_schema_validation: Value<bool>,
    #[serde(flatten)]
    objects: ObjectArguments,
    postrender: Value<Dynamic>,
    atomic: Value<bool>,
    create_namespace: Value<bool>,
    description: Value<String>,
    replace: Value<bool>,
    reset_values: Value<bool>,
    reuse_values: Value<bool>,
    skip_crds: Value<bool>,
    wait: Value<bool>,
    #[serde(flatten)]
    pub(super) outputs: Outputs,
}

impl Model {
    /// Reports each fault that shows with no chart and no cluster.
    pub(super) fn check(&self, diags: &mut Diagnostics, mode: Mode) {
        let checks = [
            arguments::check_release_name("name", &self.name),
            arguments::parse_helm_version(&self.helm_version).map(drop),
            self.objects.transforms("").map(drop),
            self.objects.check_chart(&self.chart),
            assumed_capabilities(HelmVersion::default(), &self.kube_version, &self.api_versions).map(drop),
            arguments::count("timeout", &self.timeout).map(drop),
            arguments::postrender(&self.postrender).map(drop),
            self.time_limit().map(drop),
        ];
        for check in checks {
            check.until_known().report(diags);
        }
        self.values.validate(diags, &self.write_only());
        if mode == Mode::Data && self.values.references().is_ok() {
            self.values.plain_references().until_known().report(diags);
        }
        for name in self.idle_arguments() {
            let detail = "helm_template only renders a chart, and gives the same with or without it.";
            Problem::new(format!("{name} has no effect"), detail).at(AttributePath::new(name)).warn(diags);
        }
        if let Some((namespace, name)) = self.address() {
            arguments::name_release(diags, (&namespace, &name));
        }
    }

    /// The arguments that are set, but that only an install could act on or that a read overwrites.
    fn idle_arguments(&self) -> impl Iterator<Item = &'static str> {
        let on = |switch: &Value<bool>| *switch == Value::Value(true);
        let arguments = [
            ("atomic", on(&self.atomic)),
            ("create_namespace", on(&self.create_namespace)),
            ("description", self.description.as_deref_option().is_some_and(|text| !text.is_empty())),
            ("replace", on(&self.replace)),
            ("reset_values", on(&self.reset_values)),
            ("reuse_values", on(&self.reuse_values)),
            ("skip_crds", on(&self.skip_crds)),
            ("wait", on(&self.wait)),
            ("manifest", self.outputs.manifest.is_value()),
            ("manifests", self.outputs.manifests.is_value()),
            ("crds", self.outputs.crds.is_value()),
            ("notes", self.outputs.notes.is_value()),
        ];
        arguments.into_iter().filter_map(|(name, is_set)| is_set.then_some(name))
    }

    /// With the defaults that hashicorp/helm stores, which configurations may read back.
    pub(super) fn with_defaults(mut self) -> Self {
        default_to(&mut self.namespace, arguments::default_namespace());
        default_to(&mut self.timeout, DEFAULT_TIMEOUT_SECONDS.into());
        default_to(&mut self.description, String::new());
        for switch in [
            &mut self.chart.dependency_update,
            &mut self.chart.verify,
            &mut self.is_upgrade,
            &mut self.validate,
            &mut self.disable_openapi_validation,
            &mut self.include_crds,
            &mut self.disable_webhooks,
            &mut self.skip_tests,
            &mut self.render_subchart_notes,
            &mut self.atomic,
            &mut self.create_namespace,
            &mut self.replace,
            &mut self.reset_values,
            &mut self.reuse_values,
            &mut self.skip_crds,
            &mut self.wait,
        ] {
            default_to(switch, false);
        }
        self
    }

    /// This configuration with only the computed attributes of `read`. Terraform refuses any other difference in an
    /// ephemeral resource.
    pub(super) fn with_results_of(mut self, read: Self) -> Self {
        self.chart.version = read.chart.version;
        Self { namespace: read.namespace, outputs: read.outputs, ..self }
    }

    /// The namespace and the name.
    pub(super) fn address(&self) -> Option<(String, String)> {
        self.namespace.clone().or(arguments::default_namespace().into()).as_option().zip(self.name.clone().as_option())
    }

    pub(super) fn time_limit(&self) -> Known<Option<Duration>> {
        arguments::timeout(&self.timeouts, Operation::Read, &[Operation::Read])
    }

    /// Whether `environment.only` lets the release exist.
    pub(super) fn is_wanted(&self) -> Known<bool> {
        self.values.is_wanted()
    }

    pub(super) fn spec(&self, session: &Session, mode: Mode) -> Known<Spec> {
        let text = |argument| known(argument).map(|text: Option<&String>| text.cloned().unwrap_or_default());
        let mut transforms = self.objects.transforms("")?;
        transforms.extend(is_on(&self.include_crds)?.then_some(Transform::IncludeCrds));
        transforms.extend(arguments::transforms(&self.postrender)?);
        Ok(Spec {
            name: text(&self.name)?,
            namespace: text(&self.namespace)?,
            inputs: self.values.inputs(&self.write_only())?,
            references: if mode == Mode::Data { self.values.plain_references()? } else { self.values.references()? },
            helm_version: arguments::helm_version(&self.helm_version, session)?,
            transforms,
            subchart_notes: is_on(&self.render_subchart_notes)?,
            skip_schema_validation: is_on(&self.skip_schema_validation)?,
        })
    }

    /// The options of a render that asks no cluster.
    pub(super) fn offline_options(&self, chart: &Chart, release: ReleaseInfo) -> Known<Options> {
        let mut capabilities = assumed_capabilities(release.helm_version, &self.kube_version, &self.api_versions)?;
        // hashicorp/helm assumes this version, so the same configuration must go on giving the same manifest. Where
        // the chart rules it out, or under Helm 4, hashicorp/helm gives nothing to keep.
        let assumed = KubeVersion::assumed(20);
        let is_unset = known(&self.kube_version)?.is_none_or(String::is_empty);
        if is_unset && release.helm_version == HelmVersion::V3 && assumed.suits(chart) {
            capabilities.kube_version = assumed;
        }
        Ok(Options { capabilities: Arc::new(capabilities), ..Options::offline(release) })
    }

    fn write_only(&self) -> WriteOnlyArguments {
        WriteOnlyArguments { set_wo: self.set_wo.clone(), ..WriteOnlyArguments::default() }
    }
}
