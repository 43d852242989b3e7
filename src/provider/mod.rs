//! The `provider "helm"` block, and the list of what the provider offers.

mod config;
mod schema;
mod shapes;
mod stand_in;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use engine::Session;
use tf_provider::schema::Schema;
use tf_provider::value::Value;
use tokio_util::sync::CancellationToken;

use crate::application::Application;
use crate::application::template::ApplicationTemplate;
use crate::functions::{EnvRefs, MergeValues};
use crate::live_release::LiveRelease;
use crate::plugin::{Catalog, Configurable, Problem, Tree};
use crate::release::Release;
use crate::step_limit;
use crate::template::{Mode, Template};
use crate::values::Values;

pub(crate) use stand_in::StandIn;

/// What the provider offers when Terraform has started it as `program`.
pub(crate) fn catalog_of(program: &Path, stop: CancellationToken) -> Catalog {
    let Some(version) = StandIn::of_program(program) else { return catalog(stop) };
    shapes::reshape(offers(Provider { stop, stands_in: true, settings: Arc::default() }), version)
}

/// What it offers under its own address.
pub(crate) fn catalog(stop: CancellationToken) -> Catalog {
    offers(Provider { stop, stands_in: false, settings: Arc::default() })
}

fn offers(provider: Provider) -> Catalog {
    Catalog::new(provider.clone())
        .resource("helm_release", Release(provider.clone()))
        .resource("helm_application", Application(provider.clone()))
        .resource("helm_application_template", ApplicationTemplate)
        .data_source("helm_release", LiveRelease(provider.clone()))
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
    /// Whether it runs under the name of hashicorp/helm.
    stands_in: bool,
    settings: Arc<OnceLock<Settings>>,
}

struct Settings {
    session: Session,
    sets_cloak: bool,
}

impl Provider {
    /// The configured sources and cluster. Validation runs before there are any.
    pub(crate) fn session(&self) -> Result<&Session, Problem> {
        let session = self.settings.get().map(|settings| &settings.session);
        session.ok_or_else(|| Problem::new("The provider is not configured", "Terraform has not configured it."))
    }

    /// Whether a release's `metadata` stays as hashicorp/helm wrote it until its next update, so that a switch changes
    /// no output.
    pub(crate) fn keeps_metadata(&self) -> bool {
        self.stands_in && self.settings.get().is_some_and(|settings| !settings.sets_cloak)
    }
}

impl Configurable for Provider {
    fn schema(&self) -> Schema {
        schema::schema()
    }

    fn configure(&self, config: BTreeMap<String, Value<Tree>>) -> Result<(), Problem> {
        step_limit::apply().map_err(|error| Problem::new("Invalid environment variable", error))?;
        let sets_cloak = config.get("cloak").is_some_and(|cloak| !cloak.is_null());
        let session = config::session(config, self.stop.clone())?;
        self.settings
            .set(Settings { session, sets_cloak })
            .map_err(|_| Problem::new("The provider is configured twice", "Start Terraform again."))
    }
}
