//! Which provider binary Terraform finds. No registry is ever asked.

use std::env::consts;
use std::fs;
use std::path::Path;

use super::Workspace;
use crate::tools;

/// The provider's source address.
pub const ADDRESS: &str = "terraform.local/native/helm";
/// The source address of hashicorp/helm.
pub const HASHICORP_ADDRESS: &str = "registry.terraform.io/hashicorp/helm";

impl Workspace {
    /// Serves both addresses from `binary`, with no `init`. A new workspace uses [`tools::provider`]; pass
    /// [`tools::hashicorp_helm`] to swap.
    pub fn use_binary(&self, binary: &Path) {
        let folder = self.private("plugin");
        link(binary, &folder.join("terraform-provider-helm"));
        let overrides = format!("dev_overrides {{\n{ADDRESS:?} = {folder:?}\n{HASHICORP_ADDRESS:?} = {folder:?}\n}}");
        self.install_from(&overrides);
    }

    /// Serves our provider and hashicorp/helm, each at its own address, from a filesystem mirror. Run `init` next.
    pub fn use_mirror(&self) {
        let mirror = self.private("mirror");
        let os = consts::OS.replace("macos", "darwin");
        let arch = consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
        for (address, version, binary) in [
            (ADDRESS, env!("CARGO_PKG_VERSION"), tools::provider()),
            (HASHICORP_ADDRESS, "3.1.2", &tools::hashicorp_helm()),
        ] {
            link(binary, &mirror.join(format!("{address}/{version}/{os}_{arch}/terraform-provider-helm_v{version}")));
        }
        self.install_from(&format!("filesystem_mirror {{\npath = {mirror:?}\n}}"));
    }

    fn install_from(&self, method: &str) {
        let text = format!("provider_installation {{\n{method}\n}}\n");
        fs::write(self.private("terraformrc"), text).expect("a scratch file");
    }
}

fn link(binary: &Path, at: &Path) {
    fs::create_dir_all(at.parent().expect("a file has a folder")).expect("a scratch folder");
    // There is nothing to remove the first time.
    let _ = fs::remove_file(at);
    #[cfg(unix)]
    std::os::unix::fs::symlink(binary, at).expect("a link to the provider");
    #[cfg(not(unix))]
    fs::copy(binary, at).expect("a copy of the provider");
}
