//! The steps that actions are made of.

pub(super) mod admission;
pub(super) mod apply;
pub(super) mod crds;
pub(super) mod dry_run;
pub(super) mod history;
pub(super) mod hooks;
pub(super) mod namespace;
mod order;
pub(super) mod pods;
pub(super) mod preflight;
pub(super) mod remove;
