//! The provider's settings for chart sources, and Helm's defaults for them.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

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

/// [`Settings`] with every path decided.
pub(crate) struct Paths {
    pub(crate) plugins: PathBuf,
    pub(crate) registry_config: PathBuf,
    pub(crate) docker_config: PathBuf,
    pub(crate) repository_config: PathBuf,
    pub(crate) repository_cache: PathBuf,
    pub(crate) cache_home: PathBuf,
    pub(crate) config_home: PathBuf,
    pub(crate) data_home: PathBuf,
    pub(crate) keyring: PathBuf,
}

impl Paths {
    /// `variable` reads the environment.
    pub(crate) fn new(settings: &Settings, variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let path_in = |name: &str| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = path_in("HOME").or_else(std::env::home_dir).unwrap_or_default();
        let [cache, config, data] = system_folders(&home, path_in);
        let helm_home =
            |own, xdg, system: PathBuf| path_in(own).unwrap_or_else(|| path_in(xdg).unwrap_or(system).join("helm"));
        let cache_home = helm_home("HELM_CACHE_HOME", "XDG_CACHE_HOME", cache);
        let config_home = helm_home("HELM_CONFIG_HOME", "XDG_CONFIG_HOME", config);
        let data_home = helm_home("HELM_DATA_HOME", "XDG_DATA_HOME", data);
        // hashicorp/helm's own variable comes before the Helm CLI's.
        let choose = |setting: &Option<PathBuf>, variables: &[&str], default: PathBuf| {
            let setting = setting.clone().filter(|path| !path.as_os_str().is_empty());
            setting.or_else(|| variables.iter().find_map(|name| path_in(name))).unwrap_or(default)
        };
        Self {
            plugins: choose(&settings.plugins_path, &["HELM_PLUGINS_PATH", "HELM_PLUGINS"], data_home.join("plugins")),
            registry_config: choose(
                &settings.registry_config_path,
                &["HELM_REGISTRY_CONFIG_PATH", "HELM_REGISTRY_CONFIG"],
                config_home.join("registry/config.json"),
            ),
            repository_config: choose(
                &settings.repository_config_path,
                &["HELM_REPOSITORY_CONFIG_PATH", "HELM_REPOSITORY_CONFIG"],
                config_home.join("repositories.yaml"),
            ),
            repository_cache: choose(
                &settings.repository_cache,
                &["HELM_REPOSITORY_CACHE"],
                cache_home.join("repository"),
            ),
            docker_config: path_in("DOCKER_CONFIG").unwrap_or_else(|| home.join(".docker")).join("config.json"),
            keyring: path_in("GNUPGHOME").unwrap_or_else(|| home.join(".gnupg")).join("pubring.gpg"),
            cache_home,
            config_home,
            data_home,
        }
    }
}

/// Where Helm keeps caches, configuration and data on this operating system.
fn system_folders(home: &Path, path_in: impl Fn(&str) -> Option<PathBuf>) -> [PathBuf; 3] {
    if cfg!(windows) {
        ["TEMP", "APPDATA", "APPDATA"].map(|name| path_in(name).unwrap_or_default())
    } else if cfg!(target_os = "macos") {
        ["Library/Caches", "Library/Preferences", "Library"].map(|folder| home.join(folder))
    } else {
        [".cache", ".config", ".local/share"].map(|folder| home.join(folder))
    }
}

/// The text of a configuration file, which is empty if there is none.
pub(crate) fn read_optional(path: &Path) -> io::Result<String> {
    match std::fs::read_to_string(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(String::new()),
        outcome => Ok(outcome?.trim_start_matches('\u{feff}').to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_name_a_path_beats_the_next() {
        let variables = [
            ("HELM_REPOSITORY_CONFIG_PATH", "/provider.yaml", "/provider.yaml"),
            ("HELM_REPOSITORY_CONFIG", "/cli.yaml", "/cli.yaml"),
            ("HELM_CONFIG_HOME", "/helm", "/helm/repositories.yaml"),
            ("XDG_CONFIG_HOME", "/xdg", "/xdg/helm/repositories.yaml"),
        ];
        for first in 0..variables.len() {
            let variable = |name: &str| variables[first..].iter().find(|set| set.0 == name).map(|set| set.1.into());
            let path = |settings| Paths::new(&settings, variable).repository_config;
            assert_eq!(path(Settings::default()), Path::new(variables[first].2));
            let set = Settings { repository_config_path: Some("/set.yaml".into()), ..Settings::default() };
            assert_eq!(path(set), Path::new("/set.yaml"));
        }
    }
}
