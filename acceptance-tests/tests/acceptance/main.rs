//! Drives real Terraform and OpenTofu against a real control plane on loopback, one topic in each module.

mod company_defaults;
mod harness;
mod object_drift;
mod reliability;
mod waiting;
mod workload;
