//! Application templates: their YAML format, and the `helm_application_template` resource that keeps their revisions.

mod format;
mod model;
mod plan;
mod schema;

use async_trait::async_trait;
use tf_provider::schema::Schema;
use tf_provider::value::{Value, ValueEmpty};
use tf_provider::{AttributePath, Diagnostics, Resource};
use tfplugin::Managed;

use crate::arguments::UntilKnown;
use crate::problem::Report;
pub(crate) use format::{Given, InputValue, Release, Template};
use model::Model;
pub(crate) use model::Revision;
pub(crate) use schema::revision_type;

/// The resource. It exists only in state, so it needs no cluster.
pub(crate) struct ApplicationTemplate;

#[async_trait]
impl Resource for ApplicationTemplate {
    type State<'a> = Model;
    type PrivateState<'a> = ValueEmpty;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(schema::schema())
    }

    async fn validate<'a>(&self, diags: &mut Diagnostics, config: Model) -> Option<()> {
        plan::validate(&config).until_known().report(diags).map(drop)
    }

    async fn read<'a>(
        &self,
        _: &mut Diagnostics,
        state: Model,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Option<(Model, ValueEmpty)> {
        Some((state, Value::Null))
    }

    async fn plan_create<'a>(
        &self,
        diags: &mut Diagnostics,
        _: Model,
        config: Model,
        _: ValueEmpty,
    ) -> Option<(Model, ValueEmpty)> {
        Some((plan::plan(&Model::default(), config).report(diags)?, Value::Null))
    }

    async fn plan_update<'a>(
        &self,
        diags: &mut Diagnostics,
        prior: Model,
        _: Model,
        config: Model,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Option<(Model, ValueEmpty, Vec<AttributePath>)> {
        Some((plan::plan(&prior, config).report(diags)?, Value::Null, Vec::new()))
    }

    async fn plan_destroy<'a>(
        &self,
        _: &mut Diagnostics,
        _: Model,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Option<ValueEmpty> {
        Some(Value::Null)
    }

    async fn create<'a>(
        &self,
        _: &mut Diagnostics,
        planned: Model,
        _: Model,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Option<(Model, ValueEmpty)> {
        Some((planned.dated(jiff::Timestamp::now()), Value::Null))
    }

    async fn update<'a>(
        &self,
        _: &mut Diagnostics,
        _: Model,
        planned: Model,
        _: Model,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Option<(Model, ValueEmpty)> {
        Some((planned.dated(jiff::Timestamp::now()), Value::Null))
    }

    async fn destroy<'a>(&self, _: &mut Diagnostics, _: Model, _: ValueEmpty, _: ValueEmpty) -> Option<()> {
        Some(())
    }
}

impl Managed for ApplicationTemplate {
    type Model = Model;
    type Private = ValueEmpty;
}
