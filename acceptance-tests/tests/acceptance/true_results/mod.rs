//! An apply does what the plan said or fails, and an empty plan means that the cluster agrees.

mod empty_plans;
mod hooks_and_waits;
mod ignore_changes;
mod saved_plans;
mod write_only;
