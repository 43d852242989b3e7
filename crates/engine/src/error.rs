//! Why a release could not be rendered, planned or deployed, and what a user should hear of anyway.

use chart::render::Influences;

use crate::storage::{self, Status};
use crate::{kube, manifest};

/// A failure, worded for the user. Its text holds no secret.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The cluster is needed, and the provider's settings are unknown.
    #[error("the provider's Kubernetes settings are not known until apply")]
    Unsettled,
    /// Terraform asked for a stop before anything was changed.
    #[error("Terraform asked the provider to stop; nothing was changed")]
    Interrupted,
    /// The chart cannot be found or fetched.
    #[error(transparent)]
    Chart(#[from] sources::Error),
    /// The source of an installed chart does not give it, and the cache lacks it.
    #[error("{cause}\n\nA new revision needs the chart, and the cache does not have it.")]
    ChartUnavailable {
        /// What the source said.
        cause: sources::Error,
        /// Whether a revision is known to be due. Without the chart that cannot always be told.
        is_needed: bool,
    },
    /// A path or an archive's URL holds another version than the configured one.
    #[error("the chart has version {found}, but version is {wanted:?}; change version, or remove it")]
    VersionMismatch {
        /// The chart's version.
        found: String,
        /// The configured version.
        wanted: String,
    },
    /// The layers cannot be merged.
    #[error(transparent)]
    Values(#[from] chart::values::Error),
    /// The values do not fit the chart's subcharts.
    #[error(transparent)]
    Subcharts(#[from] chart::model::ValuesError),
    /// A layer in the cluster is missing or unreadable.
    #[error("{label}: {cause}")]
    Reference {
        /// The layer's name, such as `values_from[0]`.
        label: String,
        /// What is wrong with it.
        cause: String,
        /// Whether it is only not there, and so may yet appear.
        missing: bool,
    },
    /// The chart cannot be rendered with these values.
    #[error("{message}")]
    Render {
        /// The place, the cause and the source.
        message: String,
        /// What the failing template had consulted.
        influences: Influences,
    },
    /// A patch or a `wait_for` block is about no object of the release.
    #[error("{message}")]
    Unmatched {
        /// Which one, and the nearest objects.
        message: String,
        /// What else may decide which objects the chart has.
        influences: Influences,
    },
    /// A patch or an extra manifest cannot be applied.
    #[error("{0}")]
    Transform(String),
    /// The values still hold what a generated configuration has in place of secrets.
    #[error(
        "the generated configuration left out the secrets at {0}. Give them in values_sensitive or set_sensitive, or \
         list these paths in ignore_values to keep what the release has"
    )]
    LeftOut(String),
    /// `lint` found errors.
    #[error("{0}")]
    Lint(String),
    /// The post-renderer failed.
    #[error("the post-renderer {program} {cause}")]
    PostRender {
        /// Its path.
        program: String,
        /// What it did.
        cause: String,
    },
    /// A manifest does not describe objects.
    #[error(transparent)]
    Manifest(#[from] manifest::Error),
    /// A request failed.
    #[error(transparent)]
    Cluster(#[from] kube::Error),
    /// A release's records cannot be read.
    #[error(transparent)]
    Records(#[from] storage::Error),
    /// A create found a release of its name.
    #[error(
        "cannot re-use a name that is still in use: the release {namespace}/{name} already exists (chart {chart}, \
         revision {revision}, {status}). Nothing was changed"
    )]
    NameInUse {
        /// The release's namespace.
        namespace: String,
        /// Its name.
        name: String,
        /// The name of its chart.
        chart: String,
        /// Its last revision.
        revision: u32,
        /// That revision's status.
        status: Status,
    },
    /// What a plan rests on is no longer so.
    #[error("{change}. Nothing was changed; plan again, with a refresh")]
    Stale {
        /// The release's name.
        name: String,
        /// What happened since.
        change: String,
    },
    /// An install, upgrade, correction or uninstall failed.
    #[error("{message}")]
    Action {
        /// What was being done, such as `install web`.
        action: String,
        /// Why it failed.
        message: String,
        /// Whether a revision that did not succeed stays in the cluster.
        left_a_revision: bool,
    },
}

/// Something that the user should hear of, but need not stop for.
#[derive(Clone, Debug)]
pub struct Warning {
    /// One line.
    pub summary: String,
    /// The rest.
    pub detail: String,
}

impl Warning {
    /// What there is to say about where a chart came from.
    pub fn of_source(loaded: &sources::Loaded) -> impl Iterator<Item = Self> {
        let summary = format!("Check the source of the chart {}", loaded.chart.metadata().name);
        loaded.warnings.iter().map(move |detail| Self::new(&summary, detail))
    }

    pub(crate) fn new(summary: impl Into<String>, detail: impl ToString) -> Self {
        Self { summary: summary.into(), detail: detail.to_string() }
    }
}
