//! Helm releases on a Kubernetes cluster: records, actions and drift.

pub mod actions;
pub mod cluster;
pub mod diff;
mod json;
pub mod objects;
pub mod prepare;
pub mod records;
pub mod wait;
