//! Drives real Terraform and OpenTofu against a real control plane on loopback, one topic in each module.

mod application_templates;
mod company_defaults;
mod harness;
mod interpreted_values;
mod layering;
mod main_job;
mod cluster_access;
mod company_defaults;
mod harness;
mod lifecycle;
mod merged_values;
mod object_drift;
mod plans;
mod plugin;
mod references;
mod reliability;
mod secrets;
mod support;
mod takeover;
mod verbatim;
mod template;
mod waiting;
mod workload;
