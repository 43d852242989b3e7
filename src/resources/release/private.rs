//! What a `helm_release` keeps in Terraform's private state.

use engine::release::PrivateState;
use serde::{Deserialize, Serialize};

use crate::arguments::ChartArguments;

/// One variant per format that has been released. A later format gets a new variant, and the old
/// ones stay, so that every stored state opens.
#[derive(Serialize, Deserialize)]
#[serde(tag = "format")]
enum Stored {
    #[serde(rename = "1")]
    One {
        memory: Option<PrivateState>,
        origin: Origin,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        commit: Option<String>,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub(crate) struct Private {
    /// Absent until the release is first read or applied.
    pub(super) release: Option<PrivateState>,
    pub(super) origin: Origin,
    /// What the Git ref in state pointed at in the last refresh.
    pub(super) commit: Option<String>,
}

/// Who last wrote the arguments in state.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    /// hashicorp/helm: they are what it applied.
    #[default]
    TakenOver,
    /// An import: they are defaults, and say nothing of how the release was made.
    Imported,
    Applied,
}

impl Private {
    /// The commit to plan with, or `""`. Terraform plans again in the apply, when the branch may have moved on, and the
    /// refresh is all that both plans share.
    pub(super) fn commit_for(&self, prior: &ChartArguments, planned: &ChartArguments) -> String {
        if prior.repository == planned.repository { self.commit.clone().unwrap_or_default() } else { String::new() }
    }

    /// Whether the live revision may be another than the arguments in state made. hashicorp/helm does not tell.
    pub(super) fn may_have_drifted(&self) -> bool {
        self.origin == Origin::TakenOver || self.release.as_ref().is_some_and(PrivateState::is_unverified)
    }
}

impl From<Stored> for Private {
    fn from(stored: Stored) -> Self {
        let Stored::One { memory, origin, commit } = stored;
        Self { release: memory, origin, commit }
    }
}

impl From<Private> for Stored {
    fn from(Private { release: memory, origin, commit }: Private) -> Self {
        Self::One { memory, origin, commit }
    }
}
