//! The `helm_release` resource: Terraform's calls, each handed to a file of its own.

mod apply;
mod equivalence;
mod import;
mod intent;
mod list;
mod metadata;
mod migrate;
mod model;
mod plan;
mod private;
mod read;
pub(crate) mod revert;
mod schema;
mod takeover;
mod validate;

use async_trait::async_trait;
use tf_provider::schema::Schema;
use tf_provider::value::ValueEmpty;
use tf_provider::{AttributePath, Diagnostics, Resource};
use tfplugin::{IdentityField, ListConfig, Listed, Managed};

use crate::arguments::{UntilKnown, default_namespace, name_release};
use crate::problem::{Problem, Report};
use crate::provider::Provider;
pub(crate) use metadata::{Metadata, NUMBER_FIELDS, TEXT_FIELDS};
use model::Model;
use private::Private;

pub(crate) struct Release(pub(crate) Provider);

/// The namespace and name of the release that a call is about, if they are known.
struct Subject(Option<(String, String)>);

impl Subject {
    fn of(model: &Model) -> Self {
        let namespace = model.arguments.namespace.clone().or(default_namespace().into());
        Self(namespace.as_option().zip(model.arguments.name.clone().as_option()))
    }

    /// Reports the call's outcome, with the release named in each of its warnings.
    fn named<T>(self, outcome: Result<T, Problem>, diags: &mut Diagnostics) -> Option<T> {
        if let Some((namespace, name)) = &self.0 {
            name_release(diags, (namespace, name));
        }
        outcome.report(diags)
    }
}

#[async_trait]
impl Resource for Release {
    type State<'a> = Model;
    type PrivateState<'a> = Private;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(schema::schema())
    }

    async fn validate<'a>(&self, diags: &mut Diagnostics, config: Model) -> Option<()> {
        validate::validate(diags, &config);
        Subject::of(&config).named(Ok(()), diags)
    }

    async fn read<'a>(
        &self,
        diags: &mut Diagnostics,
        state: Model,
        private: Private,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        let session = self.0.session().report(diags)?;
        Subject::of(&state).named(read::read(session, diags, state, private, self.0.keeps_metadata()).await, diags)?
    }

    async fn plan_create<'a>(
        &self,
        diags: &mut Diagnostics,
        _: Model,
        config: Model,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        let session = self.0.session().report(diags)?;
        let planned =
            Subject::of(&config).named(plan::install(session, diags, &config, plan::Install::First).await, diags)?;
        Some((planned, Private::default()))
    }

    async fn plan_update<'a>(
        &self,
        diags: &mut Diagnostics,
        prior: Model,
        _: Model,
        config: Model,
        private: Private,
        _: ValueEmpty,
    ) -> Option<(Model, Private, Vec<AttributePath>)> {
        let session = self.0.session().report(diags)?;
        let (planned, replace) =
            Subject::of(&config).named(plan::update(session, diags, &prior, &config, &private).await, diags)?;
        Some((planned, private, replace))
    }

    async fn plan_destroy<'a>(
        &self,
        _: &mut Diagnostics,
        _: Model,
        private: Private,
        _: ValueEmpty,
    ) -> Option<Private> {
        Some(private)
    }

    async fn create<'a>(
        &self,
        diags: &mut Diagnostics,
        planned: Model,
        config: Model,
        _: Private,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        let session = self.0.session().report(diags)?;
        Subject::of(&planned).named(apply::apply(session, diags, None, planned, &config).await, diags)
    }

    async fn update<'a>(
        &self,
        diags: &mut Diagnostics,
        prior: Model,
        planned: Model,
        config: Model,
        private: Private,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        let session = self.0.session().report(diags)?;
        let prior = (!prior.is_skipped()).then_some((&prior, &private));
        Subject::of(&planned).named(apply::apply(session, diags, prior, planned, &config).await, diags)
    }

    async fn destroy<'a>(&self, diags: &mut Diagnostics, prior: Model, private: Private, _: ValueEmpty) -> Option<()> {
        let session = self.0.session().report(diags)?;
        Subject::of(&prior).named(apply::destroy(session, diags, &prior, &private).await, diags)
    }

    async fn import<'a>(&self, diags: &mut Diagnostics, id: String) -> Option<(Model, Private)> {
        let session = self.0.session().report(diags)?;
        import::import(session, &id).await.report(diags)
    }
}

#[async_trait]
impl Managed for Release {
    type Model = Model;
    type Private = Private;

    const IDENTITY: &'static [IdentityField] = &[
        IdentityField {
            name: "namespace",
            description: "The release's namespace.",
            attribute: "namespace",
            import_default: Some("default"),
        },
        IdentityField {
            name: "release_name",
            description: "The release's name.",
            attribute: "name",
            import_default: None,
        },
    ];

    fn list_schema(&self) -> Option<Schema> {
        Some(list::schema())
    }

    fn validate_list(&self, config: &ListConfig) -> Result<(), tfplugin::Problem> {
        Ok(list::namespace(config).until_known().map(drop)?)
    }

    async fn list(&self, diags: &mut Diagnostics, config: ListConfig, limit: usize) -> Option<Vec<Listed<Model>>> {
        let session = self.0.session().report(diags)?;
        list::list(session, diags, &config, limit).await.report(diags)
    }

    fn migrate(&self, version: i64, attributes: &mut serde_json::Value) {
        migrate::migrate(version, attributes);
    }

    async fn plan_replacement(&self, diags: &mut Diagnostics, _: Model, config: Model) -> Option<(Model, Private)> {
        let session = self.0.session().report(diags)?;
        let planned = Subject::of(&config)
            .named(plan::install(session, diags, &config, plan::Install::Replacement).await, diags)?;
        Some((planned, Private::default()))
    }
}
