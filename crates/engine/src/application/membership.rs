//! Which releases are an application's.
//!
//! Their records carry its id and a digest of its template's name. Helm copies both into a revision made by hand, and
//! a release that is installed anew has neither.

use std::collections::BTreeMap;

use sources::Request;

use super::{Application, Member};
use crate::release;
use crate::storage::Labels;
use crate::{Error, Session};

/// What a refresh finds under the name of a member.
pub enum Found {
    /// The application's release.
    Member(Box<Member>),
    /// Nothing.
    Gone,
    /// A release that something else has installed since.
    Stranger,
}

impl Application<'_> {
    /// The label that its records carry, which is also the claim of its first deploy.
    pub(super) fn label(&self) -> Option<String> {
        self.name.as_ref().map(|name| Labels::digest(&serde_json::json!(name).to_string()))
    }

    /// Reads one release. `source` is where its chart comes from.
    pub async fn observe(&self, name: &str, source: &Request) -> Result<Found, Error> {
        let member = self.members.get(name);
        let prior = member.map(|member| &member.prior);
        let Some(live) = release::observe(self.session, (&self.namespace, name), prior, None).await? else {
            return Ok(Found::Gone);
        };
        let is_imported = member.is_some_and(|member| member.is_imported);
        if !is_imported && !belongs(&live.record().labels(), &self.id, self.label().as_deref()) {
            return Ok(Found::Stranger);
        }
        let seen_before = prior.is_some_and(|prior| prior.revision == live.summary.revision);
        let known = prior.filter(|_| seen_before).and_then(|prior| prior.chart_digest.clone());
        let digest = live.chart_digest(self.session, source, known, seen_before).await;
        Ok(Found::Member(Box::new(Member::new(live, digest, source.clone(), is_imported))))
    }
}

/// Another id is no reason to let go: a state that was restored from a backup has an earlier one.
fn belongs(labels: &Labels, id: &str, application: Option<&str>) -> bool {
    labels.owner.as_deref() == Some(id)
        || match &labels.application {
            Some(label) => Some(label.as_str()) == application,
            // Format 1 gave the records of every application a claim, and no name.
            None => labels.claim.is_some() && labels.revision.is_none(),
        }
}

/// The application that has these releases, with all others of the same owner. `Err` names one that does not exist.
pub async fn import<'a>(
    session: &'a Session,
    namespace: &str,
    names: &[&str],
) -> Result<Result<Application<'a>, String>, Error> {
    let id = release::owner(session, (namespace, names.first().copied().unwrap_or_default())).await?;
    let mut all = session.store()?.names_written_by(namespace, &id).await?;
    all.extend(names.iter().map(|name| name.to_string()));
    let mut members = BTreeMap::new();
    for name in all {
        let is_named = names.contains(&name.as_str());
        if !is_named && release::owner(session, (namespace, &name)).await? != id {
            continue;
        }
        // Nothing says which values of a release that Helm wrote are secret.
        let is_ours = session.store()?.last(namespace, &name).await?.is_some_and(|last| last.metadata.is_some());
        let unaccounted = release::Accounted { inputs: Default::default(), shown: Default::default() };
        match release::observe(session, (namespace, &name), None, (!is_ours).then_some(&unaccounted)).await? {
            Some(live) => {
                let source = Request { chart: live.summary.chart.clone(), ..Request::default() };
                members.insert(name, Member::new(live, None, source, true));
            }
            None if is_named => return Ok(Err(name)),
            None => {}
        }
    }
    Ok(Ok(Application { session, namespace: namespace.into(), name: None, id, members }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_belongs_until_something_else_installs_it_anew() {
        for (owner, application, claim, revision, expected) in [
            (Some("us"), None, None, Some("1"), true),
            (Some("later"), Some("shop"), None, Some("1"), true),
            (Some("later"), None, Some("of-format-1"), None, true),
            (Some("other"), Some("blog"), None, Some("1"), false),
            (Some("other"), None, Some("release"), Some("1"), false),
            (None, None, None, None, false),
        ] {
            let [owner, application, claim, revision] =
                [owner, application, claim, revision].map(|it| it.map(String::from));
            let labels = Labels { helm_version: None, owner, application, claim, revision, inputs: None };
            assert_eq!(belongs(&labels, "us", Some("shop")), expected, "{labels:?}");
        }
    }
}
