//! The commands for people.

mod chart_flags;
mod install;
mod output;
mod release_flags;
mod revert_state;
mod switch;
mod template;
mod value_flags;
mod values;

use clap::Parser;

/// A Terraform provider for Helm releases. Terraform starts it by itself; these commands are for you.
#[derive(Parser)]
#[command(name = "terraform-provider-helm", version)]
enum Command {
    /// Make this root module run this program as its hashicorp/helm, with no edit to configuration or state
    Switch(switch::Arguments),
    /// Copy this program into your plugin folder, so that `terraform init` finds it with no registry
    Install(install::Arguments),
    /// Render a chart, as `helm template` does
    Template(Box<template::Arguments>),
    /// Print merged values, or where each of them came from
    Values(Box<values::Arguments>),
    /// Filter a state file from standard input into one that hashicorp/helm plans as unchanged
    RevertState,
}

pub(crate) async fn run() -> anyhow::Result<()> {
    let command = Command::parse();
    crate::step_limit::apply()?;
    match command {
        Command::Switch(arguments) => switch::run(&arguments),
        Command::Install(arguments) => install::run(&arguments),
        Command::Template(arguments) => template::run(&arguments).await,
        Command::Values(arguments) => values::run(&arguments).await,
        Command::RevertState => revert_state::run(),
    }
}
