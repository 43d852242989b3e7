//! From a chart, layers of values and a cluster to a manifest.
//!
//! Plans, installs, upgrades, both data sources and applications all take this one path:
//! [`Spec::gather`], then [`resolve`], then [`render`].

mod blocking;
mod error;
mod postrender;
mod references;
mod session;

use std::sync::Arc;

use chart::model::Chart;
use chart::render::{Options, Rendered};
use chart::values::{self, Cloak, Context, Inputs, Redactor, Resolved};

pub(crate) use blocking::blocking;
pub use error::Error;
pub use postrender::PostRenderer;
pub use references::{Reference, ReferenceKind};
pub use session::{Connection, Session};

/// What the user says about one release, besides its chart.
#[derive(Clone)]
pub struct Spec {
    /// The release's name.
    pub name: String,
    /// The release's namespace.
    pub namespace: String,
    /// The layers that the user wrote.
    pub inputs: Inputs,
    /// The layers that are in the cluster.
    pub references: Vec<Reference>,
    /// A program that rewrites the manifest.
    pub postrender: Option<PostRenderer>,
    /// Whether the notes of subcharts follow those of the chart.
    pub subchart_notes: bool,
}

/// What interpreted values draw their randomness from.
#[derive(Clone)]
pub enum Seed {
    /// A release's key. Functions that it cannot make repeatable are refused.
    Key(String),
    /// A data source's seed, if it has one.
    Optional(Option<String>),
}

/// Merged values, and what keeps their secrets out of any text.
pub struct Prepared {
    /// The values.
    pub resolved: Resolved,
    /// Knows their secrets.
    pub redactor: Redactor,
}

impl Prepared {
    /// Pairs values with their redactor.
    pub fn new(resolved: Resolved, cloak: Cloak) -> Self {
        Self { redactor: Redactor::new(&resolved.values, &resolved.secrets, cloak), resolved }
    }
}

/// Runs the values pipeline.
pub async fn resolve(
    inputs: Inputs,
    chart: Option<Arc<Chart>>,
    options: Options,
    seed: Seed,
) -> Result<Resolved, Error> {
    blocking(move || {
        let (seed, repeatable) = match &seed {
            Seed::Key(key) => (Some(key.as_bytes()), true),
            Seed::Optional(seed) => (seed.as_ref().map(String::as_bytes), false),
        };
        Ok(values::resolve(&inputs, &Context { seed, repeatable, ..Context::new(chart.as_deref(), &options) })?)
    })
    .await
}

/// Renders the chart. An error names the layer behind each schema violation, and quotes no secret.
pub async fn render(chart: Arc<Chart>, prepared: Arc<Prepared>, options: Options) -> Result<Rendered, Error> {
    blocking(move || {
        chart::render::render(&chart, &prepared.resolved.values, &options).map_err(|error| {
            let origin = |path: &str| Some(prepared.resolved.source_of(&path.parse().ok()?).to_string());
            let message = error.explain(&origin, &|text| prepared.redactor.redact(text));
            Error::Render { message, influences: error.influences() }
        })
    })
    .await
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
    pub(crate) fn new(summary: impl Into<String>, detail: impl ToString) -> Self {
        Self { summary: summary.into(), detail: detail.to_string() }
    }
}

/// The pipeline's warnings, and the keys that look like slips for ones that the chart knows.
pub async fn advise(chart: Option<Arc<Chart>>, prepared: Arc<Prepared>) -> Vec<Warning> {
    blocking(move || {
        let doubts = prepared.resolved.warnings.iter().map(|doubt| Warning::new("Check the values", doubt));
        let typos = chart.map(|chart| values::typos(&chart, &prepared.resolved)).unwrap_or_default();
        doubts.chain(typos.iter().map(|typo| Warning::new("A key in the values may be misspelled", typo))).collect()
    })
    .await
}
