//! Refreshes an application's state from the cluster.

use std::collections::BTreeMap;

use engine::prepare::{Error, Session};
use engine::reconcile;
use futures::future::join_all;
use sources::Request;
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::failure;
use super::model::{Entry, Model};
use super::ownership::{Holder, Owner};
use super::private::{Member, Private};
use crate::plugin::Problem;

/// What became of one release.
enum Finding {
    Ours { entry: Box<Entry>, member: Box<Member>, unreadable: Vec<String> },
    Gone,
    TakenByOther,
}

/// A release that is gone leaves `releases`, and the next plan brings it back. The application stays.
pub(super) async fn read(
    session: &Session,
    diags: &mut Diagnostics,
    state: Model,
    private: Private,
) -> Result<(Model, Private), Problem> {
    if !session.is_settled() {
        return Ok((state, private));
    }
    let (owner, prior) = (Owner::new(session, &state)?, state.releases.clone().unwrap_or_default());
    let findings =
        join_all(prior.iter().map(|(name, entry)| refresh(&owner, name, entry, private.members.get(name)))).await;
    let (mut releases, mut members) = (BTreeMap::new(), BTreeMap::new());
    for (name, finding) in prior.into_keys().zip(findings) {
        match finding.map_err(|error| failure(&name, error))? {
            Finding::Ours { entry, member, unreadable } => {
                if !unreadable.is_empty() {
                    Problem::new(format!("Cannot check all objects of {name} for drift"), unreadable.join("\n"))
                        .warn(diags);
                }
                releases.insert(name.clone(), *entry);
                members.insert(name, *member);
            }
            Finding::TakenByOther => {
                let detail = "Something else has installed a release of that name. The application leaves it alone.";
                Problem::new(format!("The release {name} is no longer this application's"), detail).warn(diags);
            }
            Finding::Gone => {}
        }
    }
    Ok((Model { releases: Value::Value(releases), ..state }, Private { members }))
}

async fn refresh(owner: &Owner<'_>, name: &str, prior: &Entry, member: Option<&Member>) -> Result<Finding, Error> {
    match owner.holder(name, None).await? {
        Holder::Us => {}
        Holder::Nobody => return Ok(Finding::Gone),
        Holder::Predecessor | Holder::Other => return Ok(Finding::TakenByOther),
    }
    let memory = member.map(|member| &member.memory);
    let Some(live) = reconcile::observe(owner.session, &owner.namespace, name, memory, None).await? else {
        return Ok(Finding::Gone);
    };
    let (source, drift) = (member.map(Member::source).unwrap_or_default(), live.object_drift(owner.session, &[]).await);
    let entry =
        Entry { drift: Value::Value(drift.lines), ..entry_of(owner.session, &live, &source, Some(prior)).await };
    Ok(Finding::Ours { entry: entry.into(), member: Member::new(live, &source).into(), unreadable: drift.unreadable })
}

/// The entry for a revision that may not be the one that `prior` describes.
pub(super) async fn entry_of(
    session: &Session,
    live: &reconcile::Live,
    source: &Request,
    prior: Option<&Entry>,
) -> Entry {
    let same_version = prior.filter(|prior| prior.version.as_ref_option() == Some(&live.summary.version));
    let known_digest = same_version.and_then(|prior| prior.chart_digest.clone().as_option());
    let seen_before = prior.is_some_and(|prior| prior.revision == Value::Value(live.summary.revision));
    Entry::of(&live.summary, live.chart_digest(session, source, known_digest, seen_before).await)
}
