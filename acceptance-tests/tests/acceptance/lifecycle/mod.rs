//! The life of a release in the cluster, and each argument that changes it.

mod crds;
mod failures;
mod helm_cli;
mod hooks;
mod names;
mod patching;
mod records;
mod storage;
mod upgrades;
