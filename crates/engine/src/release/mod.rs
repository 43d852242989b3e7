//! The release driver, which `helm_release` and `helm_application` both use.
//!
//! [`observe`] reads a release, and [`preview_upgrade`] tells what an apply would do. [`apply`] and [`uninstall`] share
//! one loop: read the history, classify it (`state.rs`), make a plan (`plan.rs`), render, lock, and act.

mod apply;
mod awaited;
mod compare;
mod content;
mod correct;
mod desired;
mod discover;
mod draft;
mod error;
mod export;
mod inventory;
mod last_applied;
mod live;
mod lock;
mod observe;
mod options;
mod outputs;
mod plan;
mod preview;
mod prior;
mod retention;
mod review;
mod rollback;
mod rollout;
mod run;
mod state;
mod steps;
mod stored_lookup;
mod uninstall;
mod validate;
mod value_sources;
mod version;

pub use crate::manifest::RecreatedKind;
pub(crate) use apply::check;
pub use apply::{Applied, Expected, Request, apply, uninstall};
pub use desired::{Desired, Owner};
pub use discover::{Discovered, discover};
use error::{AttemptError, Outcome};
pub use live::{Live, Summary};
pub use observe::{Accounted, observe, owner};
pub use options::Options;
pub use outputs::PlannedOutputs;
pub use preview::{Preview, preview_install, preview_upgrade};
pub use prior::{PriorState, PrivateState};
pub use retention::{Retention, ValueDrift};
pub use validate::validate;
pub use value_sources::ValueSources;
pub use version::{ChosenChart, Fallback, Installed, NO_CHART, chart_without_templates, choose_chart, installed};
