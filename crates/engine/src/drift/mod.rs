//! How live objects differ from a release's manifest.
//!
//! Differences are reported as paths and never as values, so no text from here holds a Secret's data.

mod autoscalers;
mod compare;
mod ignore;
mod listings;
mod observer;
mod quantity;

pub use ignore::{IgnoredField, InvalidField};
pub use observer::Drift;
pub(crate) use observer::Observer;
