//! Plans an install or an update.
//!
//! Terraform plans again during the apply and refuses a known value that differs then, so a result
//! is known here only where nothing but the configuration and the prior state decides it.

use std::sync::Arc;

use chart::model::Chart;
use engine::prepare::Session;
use engine::reconcile::{self, Desired, Forecast, Promise};
use sources::Request;
use tf_provider::value::Value;
use tf_provider::{AttributePath, Diagnostics};

use super::equivalence::keep_prior_forms;
use super::intent::ObjectDrift;
use super::metadata::Metadata;
use super::model::{Arguments, Model, Results};
use super::private::{Origin, Private};
use crate::arguments::{UntilKnown, default_to, promised, warn_all};
use crate::plugin::Problem;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Install {
    First,
    /// The second plan comes after the uninstall, when a failure would leave nothing running.
    Replacement,
}

pub(super) async fn install(
    session: &Session,
    diags: &mut Diagnostics,
    config: &Model,
    kind: Install,
) -> Result<Model, Problem> {
    let arguments = config.arguments.for_state();
    let results = match arguments.values.is_wanted().until_known()? {
        Some(false) => Results::skipped(&arguments),
        None => Results { status: Value::Unknown, ..pending(session, &arguments, None) },
        Some(true) => install_results(session, diags, &arguments, config, kind).await?,
    };
    Ok(with_version(arguments, results))
}

async fn install_results(
    session: &Session,
    diags: &mut Diagnostics,
    arguments: &Arguments,
    config: &Model,
    kind: Install,
) -> Result<Results, Problem> {
    let Some(request) = request(session, arguments)? else { return Ok(pending(session, arguments, None)) };
    let chart = reconcile::choose_chart(session, &request, None).await?;
    // A release that `upgrade_install` finds keeps its version and may keep values; a plan sees neither.
    let may_exist = arguments.upgrade_install != Value::Value(false);
    let version_is_settled = request.is_exact() || kind == Install::First && !may_exist;
    let mut results = pending(session, arguments, version_is_settled.then_some(&chart));
    if !may_exist {
        results.changes = Value::Value(Vec::new());
    }
    if let Some(desired) = desired(arguments, config, None, chart)? {
        let (promise, warnings) = reconcile::forecast_install(session, &desired).await?;
        warn_all(diags, warnings);
        if version_is_settled && !may_exist {
            // `metadata.values` and the notes stay unknown, so that a first plan prints no values.
            results.merged_values = promised(promise.merged_values);
            results.values_hash = promised(promise.values_hash);
            results.manifest = manifest(session, promise.manifest);
        }
    }
    Ok(results)
}

/// The planned state, and the attributes whose change replaces the release.
pub(super) async fn update(
    session: &Session,
    diags: &mut Diagnostics,
    prior: &Model,
    config: &Model,
    private: &Private,
) -> Result<(Model, Vec<AttributePath>), Problem> {
    let arguments = keep_prior_forms(config.arguments.for_state(), &prior.arguments, private.origin);
    let wanted = arguments.values.is_wanted().until_known()?;
    let replace = [
        ("name", arguments.name != prior.arguments.name),
        ("namespace", arguments.namespace != prior.arguments.namespace),
        // As a replacement the uninstall counts as a destroy, which `prevent_destroy` can stop.
        ("status", wanted == Some(false) && !prior.is_skipped()),
    ];
    let replace: Vec<_> =
        replace.into_iter().filter(|(_, changed)| *changed).map(|(name, _)| AttributePath::new(name)).collect();

    let results = match wanted {
        Some(false) => Results::skipped(&arguments),
        _ if !replace.is_empty() => pending(session, &arguments, None),
        None => Results { status: Value::Unknown, ..pending(session, &arguments, None) },
        Some(true) if prior.is_skipped() => install_results(session, diags, &arguments, config, Install::First).await?,
        Some(true) => Update { session, prior, config, private, arguments: &arguments }.results(diags).await?,
    };
    Ok((with_version(arguments, results), replace))
}

/// The plan for a release that exists and stays.
struct Update<'a> {
    session: &'a Session,
    prior: &'a Model,
    config: &'a Model,
    private: &'a Private,
    arguments: &'a Arguments,
}

impl Update<'_> {
    async fn results(&self, diags: &mut Diagnostics) -> Result<Results, Problem> {
        let Self { session, prior, arguments, .. } = *self;
        if !session.is_settled() && self.arguments_are_unchanged() {
            return Ok(prior.results.clone());
        }
        let Some(request) = request(session, arguments)? else { return Ok(self.revision(None, Promise::default())) };
        let chart = match reconcile::choose_chart(session, &request, prior.installed(arguments).as_ref()).await {
            // An import knows the chart's name but not where it came from, and nor does a generated configuration.
            Err(error) if self.private.origin == Origin::Imported && self.arguments_are_unchanged() => {
                let detail =
                    format!("{error}\n\nSet chart or repository to where it is, and add the release's values.");
                Problem::new("The imported release's chart was not found", detail).warn(diags);
                return Ok(prior.results.clone());
            }
            chart => chart?,
        };
        let desired = desired(arguments, self.config, Some(&prior.arguments), chart.clone())?;
        let Some(desired) = desired.filter(|_| session.is_settled()) else {
            return Ok(self.revision(Some(&chart), Promise::default()));
        };
        let (forecast, warnings) =
            reconcile::forecast_upgrade(session, &desired, &prior.baseline(self.private)).await?;
        warn_all(diags, warnings);
        match forecast {
            Forecast::Revision(promise) => Ok(self.revision(Some(&chart), promise)),
            Forecast::InSync { summary, provisional } => {
                let results = self.in_sync(&chart, &summary)?;
                let is_update = results != prior.results || !self.arguments_are_unchanged();
                // What the values were read from may change earlier in the same apply.
                Ok(if provisional && is_update { self.revision(Some(&chart), Promise::default()) } else { results })
            }
        }
    }

    /// A revision will be made, or may be.
    fn revision(&self, chart: Option<&Arc<Chart>>, promise: Promise) -> Results {
        let pending = pending(self.session, self.arguments, chart);
        let was_deployed = self.prior.results.status == pending.status;
        let metadata = Metadata {
            values: promised(promise.values),
            notes: promised(promise.notes),
            first_deployed: if was_deployed { self.prior.results.metadata().first_deployed } else { Value::Unknown },
            ..pending.metadata()
        };
        Results {
            metadata: metadata.into(),
            merged_values: promised(promise.merged_values),
            values_hash: promised(promise.values_hash),
            changes: promised(promise.changes),
            manifest: manifest(self.session, promise.manifest),
            ..pending
        }
    }

    /// No revision is made, though what is cloaked may change, and objects may be restored.
    fn in_sync(&self, chart: &Chart, summary: &reconcile::Summary) -> Result<Results, Problem> {
        let prior = &self.prior.results;
        let mut results = Results { drift: self.drift()?, ..prior.clone() };
        let (metadata, prior_metadata) = (Metadata::of(summary), prior.metadata());
        if metadata != prior_metadata {
            results.metadata = metadata.into();
        }
        results.merged_values = Value::Value(summary.view.merged_values.clone());
        results.values_hash = Value::Value(summary.view.hash.clone());
        if results != *prior || !self.arguments_are_unchanged() {
            default_to(&mut results.chart_digest, chart.digest().into());
            // They hide the same secrets as the values do, and show the objects as they are.
            if self.session.keep_manifests && (results.values_hash != prior.values_hash || results.drift != prior.drift)
            {
                (results.manifest, results.resources) = (Value::Unknown, Value::Unknown);
            }
        }
        Ok(results)
    }

    fn drift(&self) -> Result<Value<Vec<String>>, Problem> {
        let (arguments, prior) = (self.arguments, &self.prior.arguments);
        Ok(match arguments.object_drift().until_known()? {
            Some(ObjectDrift::Correct | ObjectDrift::Off) => Value::Value(Vec::new()),
            // The refresh judged by the prior rules.
            Some(mode) if arguments.ignore_fields == prior.ignore_fields && prior.object_drift().ok() == Some(mode) => {
                self.prior.results.drift.clone()
            }
            _ => Value::Unknown,
        })
    }

    fn arguments_are_unchanged(&self) -> bool {
        let mut arguments = self.arguments.clone();
        if arguments.chart.version.is_null() {
            arguments.chart.version = self.prior.arguments.chart.version.clone();
        }
        arguments == self.prior.arguments
    }
}

/// The results of a revision of which nothing but the chart, if that, is known.
fn pending(session: &Session, arguments: &Arguments, chart: Option<&Arc<Chart>>) -> Results {
    let chart = chart.map(Arc::as_ref);
    Results {
        id: arguments.name.clone(),
        status: Value::Value(engine::records::Status::Deployed.to_string()),
        metadata: Metadata::pending(arguments.name.clone(), arguments.namespace.clone(), chart).into(),
        merged_values: Value::Unknown,
        values_hash: Value::Unknown,
        chart_digest: promised(chart.map(|chart| chart.digest().into())),
        changes: Value::Unknown,
        drift: Value::Value(Vec::new()),
        manifest: manifest(session, None),
        resources: manifest(session, None),
    }
}

/// A result that exists only under `experiments.manifest`.
fn manifest<T>(session: &Session, promise: Option<T>) -> Value<T> {
    if session.keep_manifests || !session.is_settled() { promised(promise) } else { Value::Null }
}

fn request(session: &Session, arguments: &Arguments) -> Result<Option<Request>, Problem> {
    let request = arguments.chart.request().until_known()?;
    Ok(request.filter(|request| session.sources_are_known || request.is_local()))
}

fn desired(
    arguments: &Arguments,
    config: &Model,
    prior: Option<&Arguments>,
    chart: Arc<Chart>,
) -> Result<Option<Desired>, Problem> {
    arguments.desired(&config.arguments.write_only, prior, chart).until_known()
}

/// An omitted `version` holds the version in use.
fn with_version(mut arguments: Arguments, results: Results) -> Model {
    if arguments.chart.version.is_null() {
        arguments.chart.version = results.metadata().version;
    }
    Model { arguments, results }
}
