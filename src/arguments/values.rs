//! The arguments that hold values, and the order of their layers.

use chart::values::{Body, Inputs, Interpret, Layer, Secrecy};
use engine::Error;
use engine::render::{Reference, ReferenceKind};
use serde::{Deserialize, Serialize};
use tf_provider::Diagnostics;
use tf_provider::schema::NestedBlock;
use tf_provider::value::Value;
use tfplugin::schema::{Named, Text, defaulted, list_of, optional, sensitive};

use super::environment::EnvironmentBlock;
use super::known::indexed;
use super::references::ValuesFrom;
use super::set::{ListSetting, Setting};
use super::{Known, Unresolved, UntilKnown, known, parse_each};
use crate::problem::{Problem, Report};

type List<T> = Value<Vec<Value<T>>>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ValuesArguments {
    pub(crate) values: List<String>,
    pub(crate) values_sensitive: List<String>,
    pub(crate) set: List<Setting>,
    pub(crate) set_list: List<ListSetting>,
    pub(crate) set_sensitive: List<Setting>,
    pub(crate) sensitive_paths: List<String>,
    pub(crate) interpret: Value<String>,
    pub(crate) values_from: List<ValuesFrom>,
    pub(crate) environment: List<EnvironmentBlock>,
}

/// Terraform sends these in the configuration alone; in plans and states they are null.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct WriteOnlyArguments {
    pub(crate) values_wo: List<String>,
    pub(crate) set_wo: List<Setting>,
}

impl Default for ValuesArguments {
    /// No values. Absent blocks are empty lists, never null.
    fn default() -> Self {
        Self {
            values: Value::Null,
            values_sensitive: Value::Null,
            set: Value::Null,
            set_list: Value::Null,
            set_sensitive: Value::Null,
            sensitive_paths: Value::Null,
            interpret: Value::Null,
            values_from: Value::Value(Vec::new()),
            environment: Value::Value(Vec::new()),
        }
    }
}

impl ValuesArguments {
    /// The `set` lists are computed so that a plan may keep the `[]` that hashicorp/helm 2.x stored for none.
    #[rustfmt::skip]
    pub(crate) fn schema() -> Vec<Named> {
        vec![
            optional("values", list_of(Text), "Layers of YAML, deep-merged in order. Maps merge; lists and scalars replace."),
            sensitive(optional("values_sensitive", list_of(Text), "Layers over `values` that a plan never shows.")),
            defaulted("set", Setting::list_type(), "Single values over all YAML layers, in order. Blocks or a list of objects."),
            defaulted("set_list", ListSetting::list_type(), "Lists over `set`, in order. Blocks or a list of objects."),
            sensitive(defaulted("set_sensitive", Setting::list_type(), "Single values over `set_list` that a plan never shows. Blocks or a list of objects.")),
            optional("sensitive_paths", list_of(Text), "More paths whose values are cloaked."),
            optional("interpret", Text, "Which strings are Go templates: `off` (the default), `layers` (those in your values) or `all` (the chart's defaults too)."),
        ]
    }

    pub(crate) fn blocks() -> [(&'static str, NestedBlock); 2] {
        [
            ("values_from", NestedBlock::List(ValuesFrom::block())),
            ("environment", NestedBlock::Optional(EnvironmentBlock::block())),
        ]
    }

    /// Everything for the values pipeline but [`Self::references`].
    pub(crate) fn inputs(&self, write_only: &WriteOnlyArguments) -> Known<Inputs> {
        Ok(Inputs {
            layers: self.layers(write_only).collect::<Known<_>>()?,
            environment: self.environment()?.map(EnvironmentBlock::environment).transpose()?,
            interpret: self.interpret()?,
            sensitive_paths: parse_each("sensitive_paths", &self.sensitive_paths)?,
        })
    }

    pub(crate) fn references(&self) -> Known<Vec<Reference>> {
        indexed(&self.values_from)
            .into_iter()
            .map(|block| block.and_then(|(index, block)| block.reference(index)))
            .collect()
    }

    /// The references of a data source, which keeps all that it reads in state and so reads no Secret.
    pub(crate) fn plain_references(&self) -> Known<Vec<Reference>> {
        let references = self.references()?;
        let Some(secret) = references.iter().find(|reference| reference.kind == ReferenceKind::Secret) else {
            return Ok(references);
        };
        let detail = format!(
            "{} names a Secret, whose content a data source would keep in state. Use a ConfigMap here, or read the \
             Secret in `helm_release`.",
            secret.label
        );
        Err(Problem::invalid("values_from", detail).into())
    }

    /// Whether `environment.only` lets the release exist.
    pub(crate) fn is_wanted(&self) -> Known<bool> {
        self.environment()?.map_or(Ok(true), EnvironmentBlock::is_wanted)
    }

    /// Reports each fault that shows in what is known, with no chart.
    pub(crate) fn validate(&self, diags: &mut Diagnostics, write_only: &WriteOnlyArguments) {
        let syntax =
            |checked: Result<(), chart::values::Error>| Ok(checked.map_err(|error| Problem::from(Error::from(error)))?);
        let environment = self.environment();
        let has_environment = !matches!(environment, Ok(None));
        let layers = self.layers(write_only).map(|layer| syntax(layer?.check(has_environment)));
        let files = environment.ok().flatten().into_iter().flat_map(EnvironmentBlock::files);
        let others = [
            self.references().map(drop),
            self.interpret().map(drop),
            parse_each::<chart::values::Path>("sensitive_paths", &self.sensitive_paths).map(drop),
        ];
        for check in layers.chain(files.map(|file| syntax(file?.check()))).chain(others) {
            check.until_known().report(diags);
        }
    }

    /// Lowest first.
    fn layers<'a>(&'a self, write_only: &'a WriteOnlyArguments) -> impl Iterator<Item = Known<Layer>> {
        let yaml = |text: &String, _, _| Ok(Body::Yaml(text.clone()));
        [
            layers_of("values", &self.values, Secrecy::Plain, yaml),
            layers_of("values_sensitive", &self.values_sensitive, Secrecy::Sensitive, yaml),
            layers_of("values_wo", &write_only.values_wo, Secrecy::WriteOnly, yaml),
            layers_of("set", &self.set, Secrecy::Plain, Setting::body),
            layers_of("set_list", &self.set_list, Secrecy::Plain, ListSetting::body),
            layers_of("set_sensitive", &self.set_sensitive, Secrecy::Sensitive, Setting::body),
            layers_of("set_wo", &write_only.set_wo, Secrecy::WriteOnly, Setting::body),
        ]
        .into_iter()
        .flatten()
    }

    fn environment(&self) -> Known<Option<&EnvironmentBlock>> {
        Ok(indexed(&self.environment).into_iter().next().transpose()?.map(|(_, block)| block))
    }

    fn interpret(&self) -> Known<Interpret> {
        let mode = known(&self.interpret)?.map(|mode| mode.parse()).transpose();
        mode.map(Option::unwrap_or_default)
            .map_err(|error: String| Unresolved::from(Problem::invalid("interpret", error)))
    }
}

impl WriteOnlyArguments {
    #[rustfmt::skip]
    pub(crate) fn schema() -> Vec<Named> {
        vec![
            optional("values_wo", list_of(Text), "Layers over `values_sensitive` that are in neither plan nor state. Sent at install and when `set_wo_revision` changes."),
            optional("set_wo", Setting::list_type(), "Single values over `set_sensitive` that are in neither plan nor state. Sent at install and when `set_wo_revision` changes."),
        ]
    }
}

fn layers_of<T>(
    argument: &'static str,
    list: &List<T>,
    secrecy: Secrecy,
    body: impl Fn(&T, &'static str, usize) -> Known<Body>,
) -> Vec<Known<Layer>> {
    let layer = |(index, item)| {
        Ok(Layer { label: format!("{argument}[{index}]"), secrecy, body: body(item, argument, index)? })
    };
    indexed(list).into_iter().map(|item| item.and_then(layer)).collect()
}
