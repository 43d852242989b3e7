//! `data "helm_values"`: the values pipeline by itself.

mod model;

use std::sync::Arc;

use async_trait::async_trait;
use chart::render::Options;
use chart::values::Path;
use engine::render::{self, Seed};
use engine::{Error, Session, Warning};
use tf_provider::schema::Schema;
use tf_provider::value::{Value, ValueEmpty};
use tf_provider::{DataSource, Diagnostics};

use self::model::{Model, Outputs};
use crate::arguments::{UntilKnown, is_on, known, name_release, parse_helm_version, warn_all};
use crate::problem::{Problem, Report};
use crate::provider::Provider;

pub(crate) struct Values(pub(crate) Provider);

#[async_trait]
impl DataSource for Values {
    type State<'a> = Model;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(model::schema())
    }

    async fn validate<'a>(&self, diags: &mut Diagnostics, config: Model) -> Option<()> {
        config.layers.validate(diags, &Default::default());
        config.layers.plain_references().until_known().report(diags);
        parse_helm_version(&config.helm_version).until_known().report(diags);
        config.capabilities(Default::default()).until_known().report(diags);
        Some(())
    }

    async fn read<'a>(&self, diags: &mut Diagnostics, config: Model, _: ValueEmpty) -> Option<Model> {
        let session = self.0.session().report(diags)?;
        let outputs = outputs(diags, session, &config).await;
        if let Ok(release) = config.release(session) {
            name_release(diags, (&release.namespace, &release.name));
        }
        Some(Model { outputs: outputs.report(diags)?, ..config })
    }
}

async fn outputs(diags: &mut Diagnostics, session: &Session, config: &Model) -> Result<Outputs, Problem> {
    let loaded = match config.chart_request()? {
        Some(request) => Some(session.sources.load(&request).await.map_err(Error::from)?),
        None => None,
    };
    warn_all(diags, loaded.iter().flat_map(Warning::of_source));
    let chart = loaded.map(|loaded| loaded.chart);
    let release = config.release(session)?;
    let options = if is_on(&config.validate)? {
        session.live_options(release.clone()).await?
    } else {
        Options {
            capabilities: Arc::new(config.capabilities(release.helm_version)?),
            ..Options::offline(release.clone())
        }
    };
    let inputs = config.spec(release.clone())?.gather(session).await?;
    let seed = Seed::Optional(known(&config.seed)?.cloned());
    let merged =
        Arc::new(render::Values::new(render::resolve(inputs, chart.clone(), options, seed).await?, session.cloak));
    warn_all(diags, merged.advice(chart.clone()).await);
    let Some(chart) = chart else { return Ok(describe(&merged)) };
    let resolved = merged.resolved.clone().with_defaults(&chart).map_err(Error::from)?;
    let values = Arc::new(render::Values::new(resolved, session.cloak));
    Ok(describe(&*values.probed(&chart, &release.name, &release.namespace).await))
}

fn describe(values: &render::Values) -> Outputs {
    let (resolved, view) = (&values.resolved, values.view(None));
    // The leaves are those of the cloaked values, so that the keys inside a secret stay hidden too.
    let source = |leaf: Path| (leaf.to_string(), resolved.source_of(&leaf).layer);
    Outputs {
        yaml: Value::Value(chart::yaml::write(&view.cloaked)),
        sources: Value::Value(Path::leaves(&view.cloaked).into_iter().map(source).collect()),
        json: Value::Value(view.json),
        hash: Value::Value(view.hash),
        merged_values: Value::Value(view.merged_values),
    }
}
