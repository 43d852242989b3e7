//! Plans an application: for each release, whether a revision comes and what is sure about it.

use std::collections::BTreeMap;

use chart::model::Chart;
use engine::prepare::{Error, Session, Warning};
use engine::reconcile::{self, Forecast, Promise};
use futures::future::join_all;
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::blueprint::Part;
use super::model::{Entry, Model};
use super::private::{Member, Private};
use super::{failure, rules};
use crate::arguments::{UntilKnown, promised, warn_all};
use crate::plugin::Report;

/// What there is before the apply.
#[derive(Clone, Copy)]
pub(super) enum Before<'a> {
    Nothing,
    /// An application that is destroyed first, after which a second plan must not differ.
    Replaced,
    Deployed(&'a Model, &'a Private),
}

pub(super) async fn plan(
    session: &Session,
    diags: &mut Diagnostics,
    config: Model,
    before: Before<'_>,
) -> Option<Model> {
    let arguments = config.arguments.with_defaults();
    let prior = if let Before::Deployed(prior, _) = before { Some(prior) } else { None };
    rules::check_alone(diags, &arguments)?;
    rules::check_change(diags, prior.map(|prior| &prior.arguments), &arguments)?;
    if let Some(prior) = prior.filter(|_| !session.is_settled() || !session.sources_are_known) {
        return Some(if prior.arguments == arguments {
            prior.clone()
        } else {
            Model::undecided(arguments, Some(prior))
        });
    }
    let Some(blueprint) = arguments.blueprint().until_known().report(diags)?.filter(|_| session.sources_are_known)
    else {
        return Some(Model::undecided(arguments, prior));
    };
    let outcomes = join_all(blueprint.parts.iter().map(|part| entry(session, part, before))).await;
    let mut releases = BTreeMap::new();
    for (part, outcome) in blueprint.parts.iter().zip(outcomes) {
        if let Some((entry, warnings)) = outcome.map_err(|error| failure(part.name(), error)).report(diags) {
            warn_all(diags, warnings);
            releases.insert(part.name().to_owned(), entry);
        }
    }
    diags.errors.is_empty().then_some(Model { releases: Value::Value(releases), ..Model::undecided(arguments, prior) })
}

async fn entry(session: &Session, part: &Part, before: Before<'_>) -> Result<(Entry, Vec<Warning>), Error> {
    if let Before::Deployed(prior, private) = before
        && let Some((entry, member)) = prior.entry(part.name()).zip(private.members.get(part.name()))
    {
        return upgrade(session, part, entry, member).await;
    }
    let chart = reconcile::choose_chart(session, &part.request, None).await?;
    let (promise, warnings) = reconcile::forecast_install(session, &part.desired(chart.clone())).await?;
    let entry = match before {
        Before::Replaced if !part.request.is_exact() => Entry::pending(None),
        // The values stay unknown, so that a first plan prints none.
        Before::Nothing | Before::Replaced => Entry { values: Value::Unknown, ..coming(&chart, promise) },
        Before::Deployed(..) => coming(&chart, promise),
    };
    Ok((entry, warnings))
}

async fn upgrade(
    session: &Session,
    part: &Part,
    prior: &Entry,
    member: &Member,
) -> Result<(Entry, Vec<Warning>), Error> {
    let chart =
        reconcile::choose_chart(session, &part.request, member.installed(prior, &part.request).as_ref()).await?;
    let (forecast, warnings) =
        reconcile::forecast_upgrade(session, &part.desired(chart.clone()), &member.baseline(prior)).await?;
    let entry = match forecast {
        Forecast::InSync { summary, .. } => Entry::of(&summary, prior.chart_digest.clone().as_option()),
        Forecast::Revision(promise) => coming(&chart, promise),
    };
    Ok((entry, warnings))
}

fn coming(chart: &Chart, promise: Promise) -> Entry {
    Entry {
        values: promised(promise.values),
        values_hash: promised(promise.values_hash),
        ..Entry::pending(Some(chart))
    }
}
