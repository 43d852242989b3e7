//! `data "helm_template"`: a chart rendered with values, and installed nowhere.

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
use crate::plugin::{Problem, Report};
use crate::provider::Provider;

/// hashicorp/helm's default for `timeouts.read`.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(20 * 60);

pub(crate) struct Template(pub(crate) Provider);

#[async_trait]
impl DataSource for Template {
    type State<'a> = Model;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(schema::schema())
    }

    async fn validate<'a>(&self, diags: &mut Diagnostics, config: Model) -> Option<()> {
        config.check(diags);
        Some(())
    }

    async fn read<'a>(&self, diags: &mut Diagnostics, config: Model, _: ValueEmpty) -> Option<Model> {
        let session = self.0.session().report(diags)?;
        let limit = config.time_limit().report(diags)?.unwrap_or(DEFAULT_TIME_LIMIT);
        let state = tokio::select! {
            state = read::read(diags, session, config.with_defaults()) => state,
            () = tokio::time::sleep(limit) => {
                Err(Problem::new("Cannot render the chart in time", format!("timeouts.read ({limit:?}) has passed.")))
            }
            () = session.stop.cancelled() => Err(Problem::new("Interrupted", "The chart was not rendered.")),
        };
        state.report(diags)
    }
}
