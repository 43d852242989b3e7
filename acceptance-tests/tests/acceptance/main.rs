//! Drives real Terraform and OpenTofu against a real control plane on loopback, one topic in each module.

mod harness;
