//! What a `helm_application` keeps in Terraform's private state.

use std::collections::BTreeMap;

use engine::reconcile::{Baseline, Installed, Live, Memory, PostRendered};
use engine::records::Status;
use serde::{Deserialize, Serialize};
use sources::Request;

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
    pub(super) memory: Memory,
}

impl Member {
    pub(super) fn new(live: Live, request: &Request) -> Self {
        Self {
            chart_name: live.summary.chart.clone(),
            chart: request.chart.clone(),
            repository: request.repository.clone(),
            memory: live.into_memory(),
        }
    }

    /// Where its chart came from.
    pub(super) fn source(&self) -> Request {
        Request { chart: self.chart.clone(), repository: self.repository.clone(), ..Request::default() }
    }

    /// The chart that it runs, as `request` would find it.
    pub(super) fn installed(&self, entry: &Entry, request: &Request) -> Option<Installed> {
        Some(Installed {
            name: self.chart_name.clone(),
            version: entry.version.clone().as_option()?,
            from_same_source: self.chart == request.chart && self.repository == request.repository,
        })
    }

    /// What the state says of it, for the engine to compare against.
    pub(super) fn baseline(&self, entry: &Entry) -> Baseline {
        Baseline {
            revision: entry.revision.unwrap_or_default(),
            deployed: entry.status.as_deref_option() == Some(Status::Deployed.as_str()),
            chart_digest: entry.chart_digest.clone().as_option(),
            postrendered: PostRendered::By(None),
            memory: Some(self.memory.clone()),
        }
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
