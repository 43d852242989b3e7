//! From the arguments of a `helm_template` to its state.

use std::sync::Arc;
use std::time::Duration;

use chart::HelmVersion;
use chart::model::Chart;
use chart::render::{Hook, HookEvent, Listing, Options, ReleaseInfo, Rendered};
use chart::values::Redactor;
use engine::render::{self, Seed, Spec, Values};
use engine::{Error, Session, Warning, release};
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::Mode;
use super::model::Model;
use super::outputs::Outputs;
use crate::arguments::{default_to, is_on, known, known_items, seconds, warn_all};
use crate::problem::Problem;

pub(super) async fn read(
    diags: &mut Diagnostics,
    session: &Session,
    mut model: Model,
    mode: Mode,
) -> Result<Model, Problem> {
    let outputs = if model.is_wanted()? {
        let chart = if model.chart.chart.is_null() {
            release::chart_without_templates()
        } else {
            let loaded = session.sources.load(&model.chart.request()?).await.map_err(Error::from)?;
            warn_all(diags, Warning::of_source(&loaded));
            loaded.chart
        };
        default_to(&mut model.chart.version, chart.metadata().version.clone());
        render(diags, session, &model, model.spec(session, mode)?, chart).await?
    } else {
        Outputs::of(Vec::new(), &[], String::new())
    };
    model.outputs = Outputs { id: model.name.clone(), ..outputs };
    Ok(model)
}

async fn render(
    diags: &mut Diagnostics,
    session: &Session,
    model: &Model,
    spec: Spec,
    chart: Arc<Chart>,
) -> Result<Outputs, Problem> {
    let helm_version = spec.helm_version.unwrap_or_default();
    let install = ReleaseInfo::install(&spec.name, &spec.namespace).following(helm_version);
    let release = ReleaseInfo { is_upgrade: is_on(&model.is_upgrade)?, ..install };
    let validate = is_on(&model.validate)?;
    let options =
        if validate { session.live_options(release).await? } else { model.offline_options(&chart, release)? };

    let seed = Seed::Optional(known(&model.seed)?.cloned());
    let resolved = render::resolve(spec.gather(session).await?, Some(chart.clone()), options.clone(), seed).await?;
    let values = Arc::new(Values::new(resolved, session.cloak));
    warn_all(diags, values.advice(Some(chart.clone())).await);

    // As in `helm template --validate`, the chart's own `lookup` finds nothing: it often reads Secrets.
    let options = spec.options(Options { lookup: None, ..options });
    let rendered = render::render(&chart, &values, options, &spec.transforms).await?;
    let values = values.widened_by(&rendered, &chart, &spec.name, &spec.namespace).unwrap_or(values);
    warn_all(diags, values.exponents(&rendered, &spec.name));
    if validate {
        ask_cluster(diags, session, model, &spec, &rendered.manifest, &values.redactor).await?;
    }
    let view = values.view(None);
    Ok(Outputs {
        merged_values: Value::Value(view.merged_values),
        values_hash: Value::Value(view.hash),
        ..list(model, rendered, helm_version)?
    })
}

/// Fails if the cluster would refuse the manifest, and passes its warnings on.
async fn ask_cluster(
    diags: &mut Diagnostics,
    session: &Session,
    model: &Model,
    spec: &Spec,
    manifest: &str,
    redactor: &Redactor,
) -> Result<(), Problem> {
    let options = &release::Options {
        disable_openapi_validation: is_on(&model.disable_openapi_validation)?,
        // Helm asks who owns an existing object only before an install.
        take_ownership: is_on(&model.is_upgrade)?,
        ..release::Options::default()
    };
    let check = release::validate(session, spec, options, manifest, redactor);
    let limit = seconds("timeout", &model.timeout)?.filter(|limit| !limit.is_zero()).unwrap_or(Duration::MAX);
    let verdict = tokio::time::timeout(limit, check).await.map_err(|_| {
        Problem::new("Cannot validate the manifest", format!("The cluster gave no verdict within timeout ({limit:?})."))
    })?;
    for warning in verdict? {
        Problem::new("The cluster has a warning about the manifest", warning).warn(diags);
    }
    Ok(())
}

fn list(model: &Model, rendered: Rendered, helm_version: HelmVersion) -> Result<Outputs, Problem> {
    let Rendered { manifest, documents, hooks, crds, notes, .. } = rendered;
    let (no_hooks, no_tests) = (is_on(&model.disable_webhooks)?, is_on(&model.skip_tests)?);
    let is_left_out = |hook: &Hook| no_hooks || no_tests && hook.events.contains(&HookEvent::Test);
    let listing = Listing::new(&manifest, hooks.iter().filter(|hook| !is_left_out(hook)));
    // A large chart's text would otherwise be held five times over.
    drop((manifest, documents));

    let mut patterns = known_items(&model.show_only)?;
    patterns.retain(|pattern| !pattern.is_empty());
    let shown = listing.show_only(&patterns, helm_version).map_err(|error| Problem::invalid("show_only", error))?;
    Ok(Outputs::of(shown, &crds, notes))
}
