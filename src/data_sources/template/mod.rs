//! `helm_template`, as a data source and as an ephemeral resource: a chart rendered with values, and installed nowhere.

mod model;
mod outputs;
mod read;
mod schema;

use std::time::Duration;

use async_trait::async_trait;
use tf_provider::schema::Schema;
use tf_provider::value::ValueEmpty;
use tf_provider::{DataSource, Diagnostics};

use self::model::Model;
use crate::arguments::name_release;
use crate::problem::{Problem, Report};
use crate::provider::Provider;

/// hashicorp/helm's default for `timeouts.read`.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(20 * 60);

/// What becomes of the render.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// It is kept in state.
    Data,
    /// It reaches neither plan nor state, so it may read Secrets.
    Ephemeral,
}

pub(crate) struct Template(pub(crate) Provider, pub(crate) Mode);

#[async_trait]
impl DataSource for Template {
    type State<'a> = Model;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(schema::schema(self.1))
    }

    async fn validate<'a>(&self, diags: &mut Diagnostics, config: Model) -> Option<()> {
        config.check(diags, self.1);
        Some(())
    }

    async fn read<'a>(&self, diags: &mut Diagnostics, config: Model, _: ValueEmpty) -> Option<Model> {
        let session = self.0.session().report(diags)?;
        let limit = config.time_limit().report(diags)?.unwrap_or(DEFAULT_TIME_LIMIT);
        let state = tokio::select! {
            state = read::read(diags, session, config.clone().with_defaults(), self.1) => state,
            () = tokio::time::sleep(limit) => {
                Err(Problem::new("Cannot render the chart in time", format!("timeouts.read ({limit:?}) has passed.")))
            }
            () = session.stop.cancelled() => Err(Problem::new("Interrupted", "The chart was not rendered.")),
        };
        if let Some(address) = config.address() {
            name_release(diags, (&address.0, &address.1));
        }
        let state = state.report(diags)?;
        Some(if self.1 == Mode::Data { state } else { config.with_results_of(state) })
    }
}
