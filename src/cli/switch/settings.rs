//! What the settings of Terraform and OpenTofu on this machine mean for a mirror.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use super::HOSTS;
use super::package::entries;

/// The text of each settings file that either program would read, without comment lines.
pub(super) struct Settings(Vec<(PathBuf, String)>);

impl Settings {
    pub(super) fn load() -> Self {
        let read = |file: PathBuf| {
            let text = fs::read_to_string(&file).ok()?;
            let is_comment = |line: &&str| line.trim_start().starts_with(['#', '/', '*']);
            Some((file, text.lines().filter(|line| !is_comment(line)).collect::<Vec<_>>().join("\n")))
        };
        Self(files().into_iter().filter_map(read).collect())
    }

    /// The files with a `provider_installation` block that does not name `mirror`. Such a block turns off the mirrors
    /// that are otherwise implied.
    pub(super) fn that_hide(&self, mirror: &Path) -> impl Iterator<Item = &Path> {
        let quoted = quoted(mirror);
        let hides = move |text: &str| text.contains("provider_installation") && !text.contains(&quoted);
        self.0.iter().filter(move |(_, text)| hides(text)).map(|(file, _)| file.as_path())
    }

    pub(super) fn has_plugin_cache(&self) -> bool {
        variable("TF_PLUGIN_CACHE_DIR").is_some() || self.0.iter().any(|(_, text)| text.contains("plugin_cache_dir"))
    }
}

/// A `provider_installation` block that takes hashicorp/helm from `mirror` alone.
pub(super) fn installation_block(mirror: &Path) -> String {
    let path = quoted(mirror);
    let addresses = HOSTS.map(|host| format!("\"{host}/hashicorp/helm\"")).join(", ");
    format!(
        "provider_installation {{\n  filesystem_mirror {{\n    path    = {path}\n    include = [{addresses}]\n  }}\n  \
         direct {{\n    exclude = [{addresses}]\n  }}\n}}"
    )
}

fn quoted(path: &Path) -> String {
    serde_json::Value::from(path.to_string_lossy()).to_string()
}

fn files() -> Vec<PathBuf> {
    if let Some(file) = variable("TF_CLI_CONFIG_FILE").or_else(|| variable("TERRAFORM_CONFIG")) {
        return vec![file];
    }
    let (home, names, folder) = if cfg!(windows) {
        (variable("APPDATA"), ["terraform.rc", "tofu.rc"], "terraform.d")
    } else {
        (env::home_dir(), [".terraformrc", ".tofurc"], ".terraform.d")
    };
    let of_tofu = variable("XDG_CONFIG_HOME").map(|folder| folder.join("opentofu"));
    let mut files: Vec<_> = home.iter().flat_map(|home| names.map(|name| home.join(name))).collect();
    files.extend(of_tofu.as_ref().map(|folder| folder.join("tofurc")));
    let folders = home.map(|home| home.join(folder)).into_iter().chain(of_tofu);
    let is_settings = |file: &PathBuf| [".tfrc", ".tfrc.json"].iter().any(|end| file.to_string_lossy().ends_with(end));
    files.extend(folders.flat_map(|folder| entries(&folder)).filter(is_settings));
    files
}

pub(super) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
