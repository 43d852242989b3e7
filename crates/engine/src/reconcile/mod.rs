//! Keeps a release in step with what is desired: [`observe`] it, forecast what an apply would do,
//! and [`converge`]. A revision is made when, and only when, the effective values, the chart's
//! content, the post-renderer or the release's health call for one.

mod compare;
mod converge;
mod effective;
mod forecast;
mod live;
mod memory;
mod observe;
mod promise;
mod revision;
mod version;

use std::sync::Arc;

use chart::model::Chart;
use chart::values::Path;

use crate::prepare::{PostRenderer, Spec};
pub use converge::{Converged, converge, stay, uninstall};
pub use forecast::{Forecast, forecast_install, forecast_upgrade};
pub use live::{Live, Summary};
pub use memory::Memory;
pub use observe::{Accounted, observe};
pub use promise::Promise;
pub use version::{Installed, choose_chart, installed};

/// A release as it should be.
#[derive(Clone)]
pub struct Desired {
    /// Its name and values.
    pub spec: Spec,
    /// Its chart.
    pub chart: Arc<Chart>,
    /// What it keeps of the live values.
    pub retention: Retention,
    /// Whether a forecast fails on what `helm lint` finds.
    pub lint: bool,
}

/// The live values that an upgrade keeps, and that are not drift.
#[derive(Clone, Default)]
pub struct Retention {
    /// Those at these paths.
    pub ignored: Vec<Path>,
    /// All that the layers do not set.
    pub reuse: bool,
    /// The write-only ones.
    pub write_only: bool,
}

/// What the caller's state says of a release.
#[derive(Clone)]
pub struct Baseline {
    /// The revision last seen. Its content never changes, so two plans that compare against it agree.
    pub revision: u32,
    /// Whether it was seen deployed.
    pub deployed: bool,
    /// The digest of its chart, where that is known.
    pub chart_digest: Option<String>,
    /// How its manifest was made.
    pub postrendered: PostRendered,
    /// Absent until the release has been observed or applied.
    pub memory: Option<Memory>,
}

/// Which post-renderer a revision went through. Records do not say.
#[derive(Clone)]
pub enum PostRendered {
    /// This one, or none.
    By(Option<PostRenderer>),
    /// The release was imported.
    Unknown,
}
