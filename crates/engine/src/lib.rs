//! Helm releases on a Kubernetes cluster: records, actions and drift.

pub mod actions;
mod brevity;
pub mod diff;
mod json;
pub mod kube;
mod objects;
pub mod prepare;
pub mod reconcile;
pub mod records;
mod wait;

pub use brevity::abridged;

/// Locks data that no panic can leave half changed.
fn unpoisoned<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
