//! `switch`: makes a root module run this program as its hashicorp/helm, with no edit to configuration or state.

mod lock;
mod package;
mod project;
mod settings;

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, ensure};

use super::output::print_line;
use crate::provider::StandIn;
use package::Package;
use project::{MIRROR, Project, RECORD};
use settings::{Settings, installation_block};

/// The registries in which Terraform and OpenTofu look for `hashicorp/helm`.
const HOSTS: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];

const NO_MODULE: &str = "this folder holds no .tf file; run the command in a root module";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The version of hashicorp/helm to stand in for, such as 2.17.0 or 3.1.2 [default: the one in the lock file]
    #[arg(long)]
    version: Option<StandIn>,
    /// Write the program to this mirror, for a team or CI, instead of the module's own
    #[arg(long, value_name = "DIR")]
    mirror: Option<PathBuf>,
    /// Undo the switch
    #[arg(long, conflicts_with_all = ["version", "mirror"])]
    back: bool,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let project = Project::open()?;
    if arguments.back {
        return back(project.context(NO_MODULE)?);
    }
    ensure!(project.is_some() || arguments.mirror.is_some(), NO_MODULE);
    let version = match (arguments.version, &project) {
        (None, Some(project)) => project.locked_version()?.or(project.recorded_version()),
        (version, _) => version,
    };
    let version = version.context(
        "no lock file here holds hashicorp/helm; name the version that the modules are written for, such as \
         --version 2.17.0 or --version 3.1.2",
    )?;
    project.iter().try_for_each(|project| project.check(version))?;
    match &arguments.mirror {
        Some(mirror) => to_shared_mirror(project, version, &absolute(mirror).context("--mirror names no folder")?),
        None => to_own_mirror(project.context(NO_MODULE)?, version),
    }
}

fn to_own_mirror(mut project: Project, version: StandIn) -> anyhow::Result<()> {
    project.switch(version, [own_checksum(version)?].into(), true)?;
    print_line(format_args!(
        "This folder now runs terraform-provider-helm as hashicorp/helm {version}.\n\n\
         Run:     terraform init && terraform plan    (or tofu)\n\
         Commit:  {} {RECORD} terraform.d\n\n\
         Git ignores the program itself. Colleagues and CI run `terraform-provider-helm switch` before `init`, which \
         fails without it.\nTo undo this, run `terraform-provider-helm switch --back`.",
        lock::FILE
    ))?;
    let (settings, mirror) = (Settings::load(), absolute(MIRROR)?);
    for file in settings.that_hide(&mirror) {
        print_line(format_args!(
            "\nWarning: the provider_installation block in {} turns off this folder's mirror. Add this \
             filesystem_mirror to it, and this exclude to each of its other methods. Do so in a copy that only this \
             project names in TF_CLI_CONFIG_FILE, or every project gets this provider.\n\n{}",
            file.display(),
            installation_block(&mirror)
        ))?;
    }
    warn_of_cache(&settings)
}

fn to_shared_mirror(project: Option<Project>, version: StandIn, mirror: &Path) -> anyhow::Result<()> {
    let packages = HOSTS.map(|host| Package::new(mirror, host, version));
    packages.iter().try_for_each(Package::check_is_free)?;
    for package in &packages {
        package.mark(false)?;
        package.install()?;
    }
    print_line(format_args!(
        "{} now holds terraform-provider-helm as hashicorp/helm {version}. Name it in the file that \
         TF_CLI_CONFIG_FILE points to:\n\n{}\n",
        mirror.display(),
        installation_block(mirror)
    ))?;
    match project {
        Some(mut project) => {
            project.switch(version, packages.iter().flat_map(Package::checksums).collect::<BTreeSet<_>>(), false)?;
            print_line(format_args!(
                "Run:     terraform init && terraform plan    (or tofu)\nCommit:  {} {RECORD}",
                lock::FILE
            ))?;
        }
        None => print_line("Run the same command in each root module that is to use it, to mend its lock file.")?,
    }
    warn_of_cache(&Settings::load())
}

fn back(mut project: Project) -> anyhow::Result<()> {
    let not_switched = "this folder has not been switched";
    let version = project.recorded_version().map_or_else(|| project.locked_version(), |version| Ok(Some(version)))?;
    let version = version.context(not_switched)?;
    ensure!(project.switch_back(version, own_checksum(version)?)?, not_switched);
    print_line(format_args!(
        "This folder runs hashicorp/helm {version} again. Remove the arguments that it lacks, and any \
         filesystem_mirror that you added for the switch.\n\n\
         Run:     terraform init && terraform plan    (or tofu)\n\
         Commit:  {}, and the removal of {RECORD} and {MIRROR}",
        lock::FILE
    ))?;
    Ok(())
}

fn warn_of_cache(settings: &Settings) -> anyhow::Result<()> {
    if settings.has_plugin_cache() {
        print_line(format_args!(
            "\nWarning: a plugin cache is set. Run this command again whenever .terraform has been deleted, before \
             `init`. Otherwise `init` puts this program into the cache, in place of hashicorp/helm."
        ))?;
    }
    Ok(())
}

fn own_checksum(version: StandIn) -> anyhow::Result<String> {
    package::checksum(&env::current_exe()?, &version.program_name()).context("cannot read this program's file")
}
