//! The `helm_release` resource: Terraform's calls, each handed to a file of its own.

mod apply;
mod equivalence;
mod import;
mod intent;
mod metadata;
mod migrate;
mod model;
mod plan;
mod private;
mod read;
pub(crate) mod revert;
mod schema;
mod validate;

use async_trait::async_trait;
use tf_provider::schema::Schema;
use tf_provider::value::ValueEmpty;
use tf_provider::{AttributePath, Diagnostics, Resource};

use crate::plugin::{IdentityField, Managed, Report};
use crate::provider::Provider;
use model::Model;
use private::Private;

pub(crate) struct Release(pub(crate) Provider);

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
        Some(())
    }

    async fn read<'a>(
        &self,
        diags: &mut Diagnostics,
        state: Model,
        private: Private,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        let session = self.0.session().report(diags)?;
        read::read(session, diags, state, private).await.report(diags)?
    }

    async fn plan_create<'a>(
        &self,
        diags: &mut Diagnostics,
        _: Model,
        config: Model,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        let session = self.0.session().report(diags)?;
        let planned = plan::install(session, diags, &config, plan::Install::First).await.report(diags)?;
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
        let (planned, replace) = plan::update(session, diags, &prior, &config, &private).await.report(diags)?;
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
        apply::apply(session, diags, None, planned, &config).await.report(diags)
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
        apply::apply(session, diags, prior, planned, &config).await.report(diags)
    }

    async fn destroy<'a>(&self, diags: &mut Diagnostics, prior: Model, private: Private, _: ValueEmpty) -> Option<()> {
        let session = self.0.session().report(diags)?;
        apply::destroy(session, diags, &prior, &private).await.report(diags)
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

    fn migrate(&self, version: i64, attributes: &mut serde_json::Value) {
        migrate::migrate(version, attributes);
    }

    async fn plan_replacement(&self, diags: &mut Diagnostics, _: Model, config: Model) -> Option<(Model, Private)> {
        let session = self.0.session().report(diags)?;
        let planned = plan::install(session, diags, &config, plan::Install::Replacement).await.report(diags)?;
        Some((planned, Private::default()))
    }
}
