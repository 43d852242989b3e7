//! The `provider "helm"` block, and what it gives the resources.

mod config;
mod schema;
mod stand_in;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use engine::Session;
use tf_provider::schema::Schema;
use tf_provider::value::Value;
use tfplugin::{Configurable, Tree};
use tokio_util::sync::CancellationToken;

use crate::problem::Problem;
use crate::step_limit;

pub(crate) use stand_in::StandIn;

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
    pub(crate) fn new(stop: CancellationToken, stands_in: bool) -> Self {
        Self { stop, stands_in, settings: Arc::default() }
    }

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

    fn configure(&self, config: BTreeMap<String, Value<Tree>>) -> Result<(), tfplugin::Problem> {
        step_limit::apply().map_err(|error| Problem::new("Invalid environment variable", error))?;
        let sets_cloak = config.get("cloak").is_some_and(|cloak| !cloak.is_null());
        let session = config::session(config, self.stop.clone())?;
        self.settings
            .set(Settings { session, sets_cloak })
            .map_err(|_| Problem::new("The provider is configured twice", "Start Terraform again.").into())
    }
}
