//! Helm releases on a Kubernetes cluster: rendering, records, the release driver and drift.

pub mod application;
mod blocking;
mod brevity;
mod changes;
pub mod drift;
mod error;
mod glob;
mod json;
pub mod kube;
mod manifest;
pub mod release;
pub mod render;
mod session;
pub mod storage;
mod wait;

use blocking::blocking;
pub use blocking::cores;
pub use brevity::abridged;
pub use error::{Error, Warning};
pub use manifest::RecreatedKind;
pub use session::{Connection, Session};
pub use wait::WaitFor;

/// Locks data that no panic can leave half changed.
fn unpoisoned<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
