//! The commands for people.

mod install;
mod revert_state;
mod value_flags;

use clap::Parser;

/// A Terraform provider for Helm releases. Terraform starts it by itself; these commands are for you.
#[derive(Parser)]
#[command(name = "terraform-provider-helm", version)]
enum Command {
    /// Copy this program into your plugin folder, so that `terraform init` finds it with no registry
    Install(install::Arguments),
    /// Filter a state file from standard input into one that hashicorp/helm plans as unchanged
    RevertState,
}

pub(crate) async fn run() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Install(arguments) => install::run(&arguments),
        Command::RevertState => revert_state::run(),
    }
}
