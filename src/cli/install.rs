//! `install`: copies the running program to where Terraform and OpenTofu look for local providers.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, bail};

use super::output::print_line;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The source address that configurations use, as HOST/NAMESPACE/TYPE
    #[arg(long, default_value = "terraform.local/native/helm")]
    address: String,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let [host, namespace, kind] = parse_address(&arguments.address)?;
    let folder = plugin_folder()?.join(&host).join(&namespace).join(&kind).join(VERSION).join(platform());
    let target = folder.join(format!("terraform-provider-{kind}_v{VERSION}{EXE_SUFFIX}"));
    copy_program(&target)?;
    print_line(format_args!(
        "Installed {}\n\nUse it with:\n\nterraform {{\n  required_providers {{\n    \
         helm = {{ source = \"{host}/{namespace}/{kind}\" }}\n  }}\n}}",
        target.display()
    ))?;
    Ok(())
}

/// Copies the running program to `target`, and makes the folders above it.
pub(super) fn copy_program(target: &Path) -> anyhow::Result<()> {
    let copy = || -> anyhow::Result<()> {
        let folder = target.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        // Through a rename, since a Terraform run may be executing the old copy.
        let staged = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        fs::copy(env::current_exe()?, &staged)?;
        Ok(staged.persist(target)?)
    };
    copy().with_context(|| format!("cannot write {}", target.display()))
}

fn parse_address(address: &str) -> anyhow::Result<[String; 3]> {
    let is_name = |part: &&str| {
        part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_alphanumeric() || "-.:".contains(c))
    };
    let lowered = address.to_lowercase();
    let parts: Vec<_> = lowered.split('/').collect();
    match parts[..] {
        [host, namespace, kind] if parts.iter().all(is_name) => Ok([host, namespace, kind].map(String::from)),
        _ => bail!("--address must be HOST/NAMESPACE/TYPE, such as terraform.local/native/helm, not {address:?}"),
    }
}

fn plugin_folder() -> anyhow::Result<PathBuf> {
    if cfg!(windows) {
        Ok(PathBuf::from(env::var_os("APPDATA").context("APPDATA is not set")?).join("terraform.d").join("plugins"))
    } else {
        Ok(env::home_dir().context("HOME is not set")?.join(".terraform.d/plugins"))
    }
}

/// This platform by Go's names, which Terraform uses.
pub(super) fn platform() -> String {
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = match ARCH {
        "x86_64" => "amd64",
        "x86" => "386",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{os}_{arch}")
}
