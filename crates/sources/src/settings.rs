//! The provider's settings for chart sources, and Helm's defaults for them.

use std::fmt;
use std::path::PathBuf;

/// Where Helm's files are, and the registry logins. An unset path follows the `HELM_*` variables, then Helm's default.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The folder of Helm plugins, or a list of folders in the syntax of `PATH`.
    pub plugins_path: Option<PathBuf>,
    /// The file that `helm registry login` writes.
    pub registry_config_path: Option<PathBuf>,
    /// The file that `helm repo add` writes.
    pub repository_config_path: Option<PathBuf>,
    /// The folder for downloaded indexes and charts.
    pub repository_cache: Option<PathBuf>,
    /// Logins for OCI registries.
    pub registries: Vec<RegistryLogin>,
}

/// A user name and password for one OCI registry.
#[derive(Clone)]
pub struct RegistryLogin {
    /// The registry, such as `oci://registry.example.com`. Only its host and port count.
    pub url: String,
    /// The user name.
    pub username: String,
    /// The password or token.
    pub password: String,
}

impl fmt::Debug for RegistryLogin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RegistryLogin").field("url", &self.url).finish_non_exhaustive()
    }
}
