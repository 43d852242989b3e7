//! The `provider "helm"` block, and the list of what the provider offers.

mod config;
mod schema;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use engine::Session;
use tf_provider::schema::Schema;
use tf_provider::value::Value;
use tokio_util::sync::CancellationToken;

use crate::application::Application;
use crate::application::template::ApplicationTemplate;
use crate::functions::{EnvRefs, MergeValues};
use crate::plugin::{Catalog, Configurable, Problem, Tree};
use crate::release::Release;
use crate::step_limit;
use crate::template::{Mode, Template};
use crate::values::Values;

pub(crate) fn catalog(stop: CancellationToken) -> Catalog {
    let provider = Provider { stop, session: Arc::default() };
    Catalog::new(provider.clone())
        .resource("helm_release", Release(provider.clone()))
        .resource("helm_application", Application(provider.clone()))
        .resource("helm_application_template", ApplicationTemplate)
        .data_source("helm_template", Template(provider.clone(), Mode::Data))
        .data_source("helm_values", Values(provider.clone()))
        .ephemeral_resource("helm_template", Template(provider, Mode::Ephemeral))
        .function("env_refs", EnvRefs)
        .function("merge_values", MergeValues)
}

/// What resources and data sources share. Clones are the same provider.
#[derive(Clone)]
pub(crate) struct Provider {
    stop: CancellationToken,
    session: Arc<OnceLock<Session>>,
}

impl Provider {
    /// The configured sources and cluster. Validation runs before there are any.
    pub(crate) fn session(&self) -> Result<&Session, Problem> {
        self.session
            .get()
            .ok_or_else(|| Problem::new("The provider is not configured", "Terraform has not configured it."))
    }
}

impl Configurable for Provider {
    fn schema(&self) -> Schema {
        schema::schema()
    }

    fn configure(&self, config: BTreeMap<String, Value<Tree>>) -> Result<(), Problem> {
        step_limit::apply().map_err(|error| Problem::new("Invalid environment variable", error))?;
        let session = config::session(config, self.stop.clone())?;
        self.session
            .set(session)
            .map_err(|_| Problem::new("The provider is configured twice", "Start Terraform again."))
    }
}
