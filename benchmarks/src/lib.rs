//! What the benchmarks share: their inputs, and a meter for Terraform's commands. `scripts/bench` runs them.

pub mod inputs;
mod meter;

pub use meter::{Cost, measure};
