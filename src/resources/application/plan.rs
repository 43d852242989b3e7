//! Plans an application: for each release, whether a revision comes and what is sure about it.

use std::collections::BTreeMap;

use engine::release::{self, ChosenChart, Options, PlannedOutputs, Preview};
use engine::{Error, Session, Warning};
use futures::future::join_all;
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::blueprint::Part;
use super::model::{Entry, Model};
use super::private::Private;
use super::{failure, rules};
use crate::arguments::{ObjectDrift, UntilKnown, known_if, unavailable_chart, warn_about};
use crate::problem::Report;

/// What there is before the apply.
#[derive(Clone, Copy)]
pub(super) enum Before<'a> {
    Nothing,
    /// An application that is destroyed first, after which a second plan must not differ.
    Replaced,
    Deployed(&'a Model, &'a Private),
}

impl Before<'_> {
    /// The lines for a release that keeps its revision. Without a refresh they are still those of the last one.
    fn changes_of(self, name: &str) -> Option<Vec<String>> {
        let Self::Deployed(prior, _) = self else { return None };
        Some(prior.changes_of(name).cloned().unwrap_or_default())
    }
}

pub(super) async fn plan(
    session: &Session,
    diags: &mut Diagnostics,
    config: Model,
    before: Before<'_>,
) -> Option<Model> {
    let prior = if let Before::Deployed(prior, _) = before { Some(prior) } else { None };
    // An import has no template, and `ignore_changes = all` keeps it from getting one.
    if prior.is_some_and(|prior| prior.arguments == config.arguments && prior.arguments.template_text().is_err()) {
        return prior.cloned();
    }
    let arguments = config.arguments.with_defaults();
    rules::check_alone(diags, &arguments)?;
    rules::check_change(diags, prior.map(|prior| &prior.arguments), &arguments)?;
    if let Some(prior) = prior.filter(|_| !session.is_settled() || !session.sources_are_known) {
        return Some(if prior.arguments == arguments {
            prior.clone()
        } else {
            Model::undecided(arguments, Some(prior))
        });
    }
    let Some(parts) = arguments.parts(session).until_known().report(diags)?.filter(|_| session.sources_are_known)
    else {
        return Some(Model::undecided(arguments, prior));
    };
    let keeps_drift = arguments.object_drift().is_ok_and(|mode| mode == ObjectDrift::Warn);
    let options = arguments.options().until_known().report(diags)?;
    let preview = async |part: &Part| {
        let mut warnings = Vec::new();
        let outcome = entry(session, part, before, options.as_ref(), keeps_drift, &mut warnings).await;
        // Unedited arguments never fail for want of a chart, since `terraform destroy` plans them too.
        if let Err(Error::ChartUnavailable { cause, is_needed }) = &outcome
            && let Some(entry) =
                prior.filter(|prior| prior.arguments == arguments).and_then(|prior| prior.entry(part.name()))
        {
            let revision = Entry::pending(None);
            // Without a digest, the revision is another tool's, and cannot be compared.
            let is_due = *is_needed || entry.status != revision.status || entry.chart_digest.is_null();
            return (
                Ok(if is_due { (revision, None) } else { (entry.clone(), before.changes_of(part.name())) }),
                vec![unavailable_chart(part.name(), cause, is_due)],
            );
        }
        (outcome, warnings)
    };
    let previews: Vec<_> = parts.iter().map(preview).collect();
    let (mut releases, mut changes) = (BTreeMap::new(), BTreeMap::new());
    for (part, (outcome, warnings)) in parts.iter().zip(join_all(previews).await) {
        warn_about(diags, (part.namespace(), part.name()), warnings);
        if let Some((entry, lines)) = outcome.map_err(|error| failure(part.name(), error)).report(diags) {
            releases.insert(part.name().to_owned(), entry);
            changes.insert(part.name().to_owned(), known_if(lines));
        }
    }
    diags.errors.is_empty().then_some(Model {
        releases: Value::Value(releases),
        changes: Value::Value(changes),
        ..Model::undecided(arguments, prior)
    })
}

/// A release's entry, and its changes where they are known.
async fn entry(
    session: &Session,
    part: &Part,
    before: Before<'_>,
    options: Option<&Options>,
    keeps_drift: bool,
    warnings: &mut Vec<Warning>,
) -> Result<(Entry, Option<Vec<String>>), Error> {
    if let Before::Deployed(prior, private) = before
        && let Some((entry, member)) = prior.entry(part.name()).zip(private.members.get(part.name()))
    {
        let chart =
            release::choose_chart(session, &part.request, member.installed(entry, part).as_ref(), warnings).await?;
        let prior = private.member(part.name(), entry).prior;
        return Ok(match release::preview_upgrade(session, &part.desired(&chart), options, &prior, warnings).await? {
            Preview::InSync { summary, .. } => {
                let in_sync = Entry::of(&summary, Some(chart.chart.digest().into()));
                let drift = if keeps_drift { entry.drift.clone() } else { in_sync.drift.clone() };
                (Entry { drift, ..in_sync }, before.changes_of(part.name()))
            }
            Preview::Revision(outputs) => (coming(&chart, &outputs), outputs.changes),
        });
    }
    let chart = release::choose_chart(session, &part.request, None, warnings).await?;
    let outputs = release::preview_install(session, &part.desired(&chart), options, warnings).await?;
    let entry = match before {
        Before::Replaced if !part.request.is_exact() => Entry::pending(None),
        // The values stay unknown, so that a first plan prints none.
        Before::Nothing | Before::Replaced => Entry { values: Value::Unknown, ..coming(&chart, &outputs) },
        Before::Deployed(..) => coming(&chart, &outputs),
    };
    Ok((entry, Some(Vec::new())))
}

fn coming(chosen: &ChosenChart, outputs: &PlannedOutputs) -> Entry {
    Entry {
        values: known_if(outputs.values.clone()),
        values_hash: known_if(outputs.values_hash.clone()),
        ..Entry::pending(Some(&chosen.chart))
    }
}
