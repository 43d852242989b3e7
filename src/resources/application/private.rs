//! What a `helm_application` keeps in Terraform's private state.

use std::collections::BTreeMap;

use engine::application;
use engine::release::{Fallback, Installed, Live, PriorState, PrivateState};
use serde::{Deserialize, Serialize};
use sources::Request;

use super::blueprint::Part;
use super::model::Entry;

/// One variant per format that has been released, so that every stored state opens.
#[derive(Serialize, Deserialize)]
#[serde(tag = "format")]
enum Stored {
    #[serde(rename = "1")]
    One { members: BTreeMap<String, Member> },
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub(crate) struct Private {
    /// By the keys of `releases`.
    pub(super) members: BTreeMap<String, Member>,
}

/// What is remembered about one release.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Member {
    /// The name in the chart that it runs.
    chart_name: String,
    chart: String,
    repository: String,
    #[serde(rename = "memory")]
    release: PrivateState,
    #[serde(default)]
    is_imported: bool,
}

impl Private {
    /// What the state says of one release, for the engine.
    pub(super) fn member(&self, name: &str, entry: &Entry) -> application::Member {
        let stored = self.members.get(name);
        let prior = PriorState {
            revision: entry.revision.unwrap_or_default(),
            status: entry.status.as_deref_option().unwrap_or_default().into(),
            chart_digest: entry.chart_digest.clone().as_option(),
            transforms: Vec::new(),
            private: stored.map(|member| member.release.clone()),
        };
        let source = stored.map(Member::source).unwrap_or_default();
        application::Member {
            prior,
            source,
            is_imported: stored.is_some_and(|member| member.is_imported),
            live: None,
            changes: Vec::new(),
        }
    }
}

impl Member {
    pub(super) fn new(live: &Live, member: &application::Member) -> Self {
        Self {
            chart_name: live.summary.chart.clone(),
            chart: member.source.chart.clone(),
            repository: member.source.repository.clone(),
            release: live.private().clone(),
            is_imported: member.is_imported,
        }
    }

    /// Where its chart came from.
    fn source(&self) -> Request {
        Request { chart: self.chart.clone(), repository: self.repository.clone(), ..Request::default() }
    }

    /// The chart that it runs, as `part` would find it.
    pub(super) fn installed(&self, entry: &Entry, part: &Part) -> Option<Installed> {
        let from_same_source = self.chart == part.request.chart && self.repository == part.request.repository;
        let fallback = Fallback {
            namespace: part.namespace().into(),
            release: part.name().into(),
            revision: entry.revision.as_option()?,
            has_same_access: true,
        };
        Some(Installed {
            name: self.chart_name.clone(),
            version: entry.version.clone().as_option()?,
            from_same_source,
            digest: entry.chart_digest.clone().as_option(),
            commit: None,
            fallback: from_same_source.then_some(fallback),
        })
    }
}

impl From<Stored> for Private {
    fn from(Stored::One { members }: Stored) -> Self {
        Self { members }
    }
}

impl From<Private> for Stored {
    fn from(Private { members }: Private) -> Self {
        Self::One { members }
    }
}
