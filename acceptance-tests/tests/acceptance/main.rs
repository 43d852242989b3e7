//! Drives real Terraform and OpenTofu against a real control plane on loopback, one topic in each module.

mod application_templates;
mod applications;
mod chart_sources;
mod chart_versions;
mod cluster_access;
mod company_defaults;
mod harness;
mod interpreted_values;
mod layering;
mod lifecycle;
mod main_job;
mod manual;
mod merged_values;
mod object_drift;
mod plans;
mod plugin;
mod references;
mod reliability;
mod rendering_options;
mod secrets;
mod support;
mod takeover;
mod template;
mod verbatim;
mod waiting;
mod workload;
