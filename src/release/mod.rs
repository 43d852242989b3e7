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
use tf_provider::value::{Value, ValueEmpty};
use tf_provider::{AttributePath, Diagnostics, Resource};
use tokio::sync::Mutex;

use crate::plugin::{IdentityField, Managed, Problem, Report};
use crate::provider::Provider;
use model::Model;
use private::Private;

pub(crate) struct Release {
    provider: Provider,
    /// The namespace and name of each release that this process has created or adopted.
    created: Mutex<Vec<(Value<String>, Value<String>)>>,
}

impl Release {
    pub(crate) fn new(provider: Provider) -> Self {
        Self { provider, created: Mutex::default() }
    }
}

fn address(release: &Model) -> (Value<String>, Value<String>) {
    (release.arguments.namespace.clone(), release.arguments.name.clone())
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
        Some(())
    }

    async fn read<'a>(
        &self,
        diags: &mut Diagnostics,
        state: Model,
        private: Private,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        let session = self.provider.session().report(diags)?;
        read::read(session, diags, state, private).await.report(diags)?
    }

    async fn plan_create<'a>(
        &self,
        diags: &mut Diagnostics,
        _: Model,
        config: Model,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        let session = self.provider.session().report(diags)?;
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
        let session = self.provider.session().report(diags)?;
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
        let session = self.provider.session().report(diags)?;
        let (state, private) = apply::apply(session, diags, None, planned, &config).await.report(diags)?;
        if !state.is_skipped() {
            self.created.lock().await.push(address(&state));
        }
        Some((state, private))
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
        let session = self.provider.session().report(diags)?;
        let prior = (!prior.is_skipped()).then_some((&prior, &private));
        apply::apply(session, diags, prior, planned, &config).await.report(diags)
    }

    async fn destroy<'a>(&self, diags: &mut Diagnostics, prior: Model, private: Private, _: ValueEmpty) -> Option<()> {
        let session = self.provider.session().report(diags)?;
        // Under `create_before_destroy`, or when a resource is renamed, the new one may have adopted the release.
        if self.created.lock().await.contains(&address(&prior)) {
            let detail = "A resource that this apply created has taken it over, so it is not uninstalled.";
            Problem::new("The release stays", detail).warn(diags);
            return Some(());
        }
        apply::destroy(session, diags, &prior, &private).await.report(diags)
    }

    async fn import<'a>(&self, diags: &mut Diagnostics, id: String) -> Option<(Model, Private)> {
        let session = self.provider.session().report(diags)?;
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
        let session = self.provider.session().report(diags)?;
        let planned = plan::install(session, diags, &config, plan::Install::Replacement).await.report(diags)?;
        Some((planned, Private::default()))
    }
}
