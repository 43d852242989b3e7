//! Plans an install or an update.
//!
//! Terraform plans again during the apply and refuses a known value that differs then, so a result
//! is known here only where nothing but the configuration and the prior state decides it.

use engine::release::{self, ChosenChart, Desired, PlannedOutputs, Preview, ValueSources};
use engine::{Error, Session};
use sources::Request;
use tf_provider::value::Value;
use tf_provider::{AttributePath, Diagnostics};

use super::equivalence::keep_prior_forms;
use super::metadata::Metadata;
use super::model::{Arguments, Model, Results};
use super::private::{Origin, Private};
use super::takeover;
use crate::arguments::{ObjectDrift, Operation, UntilKnown, known_if, unavailable_chart, warn_all};
use crate::problem::Problem;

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
    let Some(request) = request(session, arguments, config)? else { return Ok(pending(session, arguments, None)) };
    let mut warnings = Vec::new();
    let chart = release::choose_chart(session, &request, None, &mut warnings).await?;
    warn_all(diags, warnings);
    // A release that `upgrade_install` finds keeps its version and may keep values; a plan sees neither.
    let may_exist = arguments.upgrade_install != Value::Value(false);
    let version_is_settled = request.is_exact() || kind == Install::First && !may_exist;
    let mut results = pending(session, arguments, version_is_settled.then_some(&chart));
    if !may_exist {
        results.changes = Value::Value(Vec::new());
    }
    if let Some(desired) = desired(session, arguments, config, None, &chart)? {
        let mut warnings = Vec::new();
        let options = arguments.options(session, Operation::Create, None).until_known()?;
        let outputs = release::preview_install(session, &desired, options.as_ref(), &mut warnings).await;
        warn_all(diags, warnings);
        let outputs = outputs?;
        if version_is_settled && !may_exist {
            // `metadata.values` and the notes stay unknown, so that a first plan prints no values.
            results.merged_values = known_if(outputs.merged_values);
            results.values_hash = known_if(outputs.values_hash);
            results.manifest = manifest(session, outputs.manifest);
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
    if config.ignores_all_changes() {
        return Ok((prior.clone(), Vec::new()));
    }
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
        Some(true) => {
            let update = Update { session, prior, config, private, arguments: &arguments };
            let results = update.results(diags).await?;
            if results == prior.results && update.arguments_are_unchanged() {
                // The marks of drift that calls for no revision stay, so that the plan is empty.
                return Ok((prior.clone(), Vec::new()));
            }
            if private.origin == Origin::TakenOver {
                takeover::explain(diags, prior, config, &results);
            }
            Results { owner_id: prior.results.owner_id.clone().or(Value::Unknown), ..results }
        }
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
        let Some(mut request) = request(session, arguments, self.config)? else {
            return Ok(self.revision(None, PlannedOutputs::default()));
        };
        request.commit = self.private.commit_for(&prior.arguments.chart, &arguments.chart);
        let mut warnings = Vec::new();
        let chosen = release::choose_chart(session, &request, prior.installed(arguments).as_ref(), &mut warnings).await;
        let chart = match chosen {
            // An import knows the chart's name but not where it came from, and nor does a generated configuration.
            Err(error) if self.private.origin == Origin::Imported && self.arguments_are_unchanged() => {
                let detail =
                    format!("{error}\n\nSet chart or repository to where it is, and add the release's values.");
                Problem::new("The imported release's chart was not found", detail).warn(diags);
                return Ok(prior.results.clone());
            }
            // Under `ignore_changes`, `version` is whatever another tool installed.
            Err(error) if self.follows_another_tool() && is_another_version(&error) => {
                let detail = format!("{error}\n\nThe release is left as it is, since its arguments have not changed.");
                Problem::new("The chart of the live revision was not found", detail).warn(diags);
                return Ok(prior.results.clone());
            }
            Err(error) => return self.without_chart(diags, error),
            Ok(chart) => chart,
        };
        let desired = desired(session, arguments, self.config, Some(&prior.arguments), &chart)?;
        let Some(desired) = desired.filter(|_| session.is_settled()) else {
            warn_all(diags, warnings);
            return Ok(self.revision(Some(&chart), PlannedOutputs::default()));
        };
        let options = arguments.options(session, Operation::Update, Some(&prior.arguments)).until_known()?;
        let seen = prior.prior_state(self.private);
        let preview = release::preview_upgrade(session, &desired, options.as_ref(), &seen, &mut warnings).await;
        if let Err(error @ Error::ChartUnavailable { .. }) = preview {
            return self.without_chart(diags, error);
        }
        warn_all(diags, warnings);
        match preview? {
            Preview::Revision(outputs) => Ok(self.revision(Some(&chart), outputs)),
            Preview::InSync { summary, value_sources, provisional } => {
                let results = self.in_sync(&chart, &summary, value_sources)?;
                let is_update = results != prior.results || !self.arguments_are_unchanged();
                // What the comparison read may change earlier in the same apply.
                Ok(if provisional && is_update {
                    self.revision(Some(&chart), PlannedOutputs::default())
                } else {
                    results
                })
            }
        }
    }

    /// Unedited arguments never fail for want of the chart, since `terraform destroy` plans them too.
    fn without_chart(&self, diags: &mut Diagnostics, error: Error) -> Result<Results, Problem> {
        let Error::ChartUnavailable { cause, is_needed } = &error else { return Err(error.into()) };
        if !self.arguments_are_unchanged() {
            return Err(error.into());
        }
        let (prior, revision) = (self.prior, self.revision(None, PlannedOutputs::default()));
        let written = &prior.arguments.values;
        let has_drifted = *written != written.unmarked() && *written != self.arguments.values;
        let is_due = *is_needed || has_drifted || prior.results.status != revision.status;
        warn_all(diags, [unavailable_chart(self.arguments.address()?.1, cause, is_due)]);
        Ok(if is_due { revision } else { prior.results.clone() })
    }

    /// A revision will be made, or may be.
    fn revision(&self, chart: Option<&ChosenChart>, outputs: PlannedOutputs) -> Results {
        let pending = pending(self.session, self.arguments, chart);
        let was_deployed = self.prior.results.status == pending.status;
        let metadata = Metadata {
            values: known_if(outputs.values),
            notes: known_if(outputs.notes),
            first_deployed: if was_deployed { self.prior.results.metadata().first_deployed } else { Value::Unknown },
            ..pending.metadata()
        };
        Results {
            metadata: metadata.into(),
            merged_values: known_if(outputs.merged_values),
            values_hash: known_if(outputs.values_hash),
            value_sources: known_if(outputs.value_sources),
            changes: known_if(outputs.changes),
            manifest: manifest(self.session, outputs.manifest),
            ..pending
        }
    }

    /// No revision is made, though what is cloaked may change, and objects may be restored.
    fn in_sync(
        &self,
        chosen: &ChosenChart,
        summary: &release::Summary,
        sources: ValueSources,
    ) -> Result<Results, Problem> {
        let prior = &self.prior.results;
        let mut results = Results { drift: self.drift()?, ..prior.clone() };
        results.merged_values = Value::Value(summary.view.merged_values.clone());
        results.values_hash = Value::Value(summary.view.hash.clone());
        // The refresh decides whether the texts that hashicorp/helm wrote stay until the first update.
        let is_kept = self.private.origin == Origin::TakenOver && results == *prior && self.arguments_are_unchanged();
        let metadata = Metadata::of(summary);
        if !is_kept && metadata != prior.metadata().with_late_fields_of(&metadata) {
            results.metadata = metadata.into();
        }
        if results != *prior || !self.arguments_are_unchanged() {
            results.value_sources = Value::Value(sources);
            results.chart_digest = Value::Value(chosen.chart.digest().into());
            results.chart_commit = chosen.commit.clone().into();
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
        Ok(match arguments.object_drift(self.session).until_known()? {
            Some(ObjectDrift::Correct | ObjectDrift::Off) => Value::Value(Vec::new()),
            // The refresh judged by the prior rules.
            Some(ObjectDrift::Warn) if arguments.drift == prior.drift => self.prior.results.drift.clone(),
            _ => Value::Unknown,
        })
    }

    /// Whether they are as they were written before, whatever drift a refresh has marked in them since.
    fn arguments_are_unchanged(&self) -> bool {
        let unmarked = |arguments: &Arguments| Arguments { values: arguments.values.unmarked(), ..arguments.clone() };
        let mut prior = unmarked(&self.prior.arguments);
        let mut arguments = keep_prior_forms(unmarked(self.arguments), &prior, self.private.origin);
        let is_resolved = self.private.origin == Origin::TakenOver && takeover::resolved_to(&arguments, self.prior);
        if arguments.chart.version.is_null() || is_resolved {
            arguments.chart.version = prior.chart.version.clone();
        }
        // A mark does not say whether it stands in place of null or of an empty list.
        if prior.values.values.is_null() && self.prior.arguments.values.values.is_value() {
            prior.values.values = arguments.values.values.clone().as_option().filter(Vec::is_empty).into();
        }
        arguments == prior
    }

    fn follows_another_tool(&self) -> bool {
        self.private.may_have_drifted() && self.prior.results.chart_digest.is_null() && self.arguments_are_unchanged()
    }
}

fn is_another_version(error: &Error) -> bool {
    matches!(error, Error::VersionMismatch { .. })
        || matches!(error, Error::Chart(error) | Error::ChartUnavailable { cause: error, .. } if error.is_not_found())
}

/// The results of a revision of which nothing but the chart, if that, is known.
fn pending(session: &Session, arguments: &Arguments, chosen: Option<&ChosenChart>) -> Results {
    let chart = chosen.map(|chosen| &*chosen.chart);
    let may_be_git = arguments.chart.request().map_or(true, |request| request.is_git());
    let unknown_commit = if may_be_git { Value::Unknown } else { Value::Null };
    Results {
        id: arguments.name.clone(),
        owner_id: Value::Unknown,
        status: Value::Value(engine::storage::Status::Deployed.to_string()),
        metadata: Metadata::pending(arguments.name.clone(), arguments.namespace.clone(), chart).into(),
        merged_values: Value::Unknown,
        values_hash: Value::Unknown,
        value_sources: Value::Unknown,
        chart_digest: known_if(chart.map(|chart| chart.digest().into())),
        chart_commit: chosen.map_or(unknown_commit, |chosen| chosen.commit.clone().into()),
        changes: Value::Unknown,
        drift: Value::Value(Vec::new()),
        manifest: manifest(session, None),
        resources: manifest(session, None),
    }
}

/// A result that exists only under `experiments.manifest`.
fn manifest<T>(session: &Session, outputs: Option<T>) -> Value<T> {
    if session.keep_manifests || !session.is_settled() { known_if(outputs) } else { Value::Null }
}

fn request(session: &Session, arguments: &Arguments, config: &Model) -> Result<Option<Request>, Problem> {
    let request = arguments.request(&config.arguments).until_known()?;
    Ok(request.filter(|request| session.sources_are_known || request.is_local() || request.chart.is_empty()))
}

fn desired(
    session: &Session,
    arguments: &Arguments,
    config: &Model,
    prior: Option<&Arguments>,
    chart: &ChosenChart,
) -> Result<Option<Desired>, Problem> {
    arguments.desired(session, &config.arguments.write_only, prior, chart).until_known()
}

/// An omitted `version` holds the version in use.
fn with_version(mut arguments: Arguments, results: Results) -> Model {
    if arguments.chart.version.is_null() {
        arguments.chart.version = results.metadata().version;
    }
    Model { arguments, results }
}
