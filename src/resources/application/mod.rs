//! The `helm_application` resource: the releases that a template and its inputs describe, managed as one.

mod apply;
mod blueprint;
mod import;
mod model;
mod plan;
mod private;
mod read;
mod rules;
mod schema;

use async_trait::async_trait;
use engine::Error;
use tf_provider::schema::Schema;
use tf_provider::value::ValueEmpty;
use tf_provider::{AttributePath, Diagnostics, Resource};
use tfplugin::Managed;

use crate::problem::{Problem, Report};
use crate::provider::Provider;
use model::Model;
use plan::Before;
use private::Private;

pub(crate) struct Application(pub(crate) Provider);

#[async_trait]
impl Resource for Application {
    type State<'a> = Model;
    type PrivateState<'a> = Private;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(schema::schema())
    }

    async fn validate<'a>(&self, diags: &mut Diagnostics, config: Model) -> Option<()> {
        rules::check_alone(diags, &config.arguments)
    }

    async fn read<'a>(
        &self,
        diags: &mut Diagnostics,
        state: Model,
        private: Private,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        read::read(self.0.session().report(diags)?, diags, state, private).await.report(diags)
    }

    async fn plan_create<'a>(
        &self,
        diags: &mut Diagnostics,
        _: Model,
        config: Model,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        let planned = plan::plan(self.0.session().report(diags)?, diags, config, Before::Nothing).await?;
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
        let arguments = config.arguments.with_defaults();
        if arguments.namespace != prior.arguments.namespace {
            return Some((Model::undecided(arguments, None), private, vec![AttributePath::new("namespace")]));
        }
        let planned =
            plan::plan(self.0.session().report(diags)?, diags, config, Before::Deployed(&prior, &private)).await?;
        Some((planned, private, Vec::new()))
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
        _: Model,
        _: Private,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        apply::create(self.0.session().report(diags)?, diags, planned).await
    }

    async fn update<'a>(
        &self,
        diags: &mut Diagnostics,
        prior: Model,
        planned: Model,
        _: Model,
        private: Private,
        _: ValueEmpty,
    ) -> Option<(Model, Private)> {
        apply::update(self.0.session().report(diags)?, diags, prior, planned, private).await
    }

    async fn destroy<'a>(&self, diags: &mut Diagnostics, prior: Model, private: Private, _: ValueEmpty) -> Option<()> {
        apply::destroy(self.0.session().report(diags)?, diags, prior, private).await
    }

    async fn import<'a>(&self, diags: &mut Diagnostics, id: String) -> Option<(Model, Private)> {
        import::import(self.0.session().report(diags)?, &id).await.report(diags)
    }
}

#[async_trait]
impl Managed for Application {
    type Model = Model;
    type Private = Private;

    async fn plan_replacement(&self, diags: &mut Diagnostics, _: Model, config: Model) -> Option<(Model, Private)> {
        let planned = plan::plan(self.0.session().report(diags)?, diags, config, Before::Replaced).await?;
        Some((planned, Private::default()))
    }
}

/// An engine's error, with the release that it is about: no argument of an application stands for one chart.
fn failure(release: &str, error: impl Into<Error>) -> Problem {
    match error.into() {
        error @ (Error::Action { .. } | Error::Stale { .. }) => error.into(),
        error => Problem::new(format!("Problem with the release {release}"), error),
    }
}
