//! Helm releases on a Kubernetes cluster: records, actions and drift.

pub mod actions;
pub mod cluster;
pub mod diff;
pub mod objects;
pub mod prepare;
pub mod records;
mod wait;
