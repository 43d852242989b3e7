//! A `plugin.yaml`, in Helm 3's form or in Helm 4's `apiVersion: v1`.

use std::env::consts::{ARCH, OS};
use std::path::Path;

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Manifest {
    pub(super) name: String,
    /// Helm 3's form. The fields below are Helm 4's.
    downloaders: Vec<Downloader>,
    #[serde(rename = "type")]
    plugin_type: String,
    runtime: String,
    config: Config,
    runtime_config: RuntimeConfig,
}

#[derive(Deserialize)]
struct Downloader {
    command: String,
    protocols: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    protocols: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RuntimeConfig {
    protocol_commands: Vec<ProtocolCommand>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProtocolCommand {
    protocols: Vec<String>,
    platform_command: Vec<PlatformCommand>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PlatformCommand {
    os: String,
    arch: String,
    command: String,
    args: Vec<String>,
}

/// Why a plugin that serves a scheme cannot be run.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Unusable {
    #[error("has the runtime {0:?}, and only \"subprocess\" is supported")]
    Runtime(String),
    #[error("has no command for this scheme on this platform")]
    NoCommand,
}

impl Manifest {
    /// `None` for a folder that holds no plugin.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        serde_yaml::from_slice(&std::fs::read(folder.join("plugin.yaml")).ok()?).ok()
    }

    /// The program and the arguments that download `scheme`, if the plugin serves it.
    pub(super) fn getter(&self, scheme: &str) -> Option<Result<Vec<String>, Unusable>> {
        self.getter_on(scheme, go_name(OS), go_name(ARCH))
    }

    fn getter_on(&self, scheme: &str, os: &str, arch: &str) -> Option<Result<Vec<String>, Unusable>> {
        let serves = |protocols: &[String]| protocols.iter().any(|protocol| protocol == scheme);
        let words = |command: &str| command.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        if self.plugin_type != "getter/v1" || !serves(&self.config.protocols) {
            let downloader = self.downloaders.iter().find(|downloader| serves(&downloader.protocols))?;
            return Some(Ok(words(&downloader.command)));
        }
        if self.runtime != "subprocess" {
            return Some(Err(Unusable::Runtime(self.runtime.clone())));
        }
        let of_scheme = self.runtime_config.protocol_commands.iter().find(|command| serves(&command.protocols));
        let chosen = [(os, arch), (os, ""), ("", "")].into_iter().find_map(|(os, arch)| {
            let mut commands = of_scheme?.platform_command.iter();
            commands.find(|command| command.os.eq_ignore_ascii_case(os) && command.arch.eq_ignore_ascii_case(arch))
        });
        Some(chosen.map(|chosen| [words(&chosen.command), chosen.args.clone()].concat()).ok_or(Unusable::NoCommand))
    }
}

/// Go's name for an operating system or an architecture.
fn go_name(name: &str) -> &str {
    match name {
        "macos" => "darwin",
        "x86_64" => "amd64",
        "x86" => "386",
        "aarch64" => "arm64",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn getter(runtime: &str, commands: &str) -> Manifest {
        let text = format!(
            "{{apiVersion: v1, type: getter/v1, runtime: {runtime}, config: {{protocols: [s3]}}, \
             runtimeConfig: {{protocolCommands: [{{protocols: [s3], platformCommand: {commands}}}]}}}}"
        );
        serde_yaml::from_str(&text).unwrap()
    }

    #[test]
    fn the_command_that_fits_the_platform_best_is_chosen() {
        let commands =
            "[{command: any a, args: [b c]}, {os: linux, command: os}, {os: Linux, arch: arm64, command: both}]";
        for (os, arch, expected) in
            [("linux", "arm64", &["both"][..]), ("linux", "amd64", &["os"]), ("darwin", "arm64", &["any", "a", "b c"])]
        {
            assert_eq!(getter("subprocess", commands).getter_on("s3", os, arch).unwrap().unwrap(), expected);
        }
        assert_eq!(getter("subprocess", commands).getter("gs"), None);
    }

    #[test]
    fn a_getter_that_cannot_run_here_says_why() {
        assert_eq!(getter("subprocess", "[{os: plan9, command: a}]").getter("s3"), Some(Err(Unusable::NoCommand)));
        assert_eq!(getter("extism/v1", "[]").getter("s3"), Some(Err(Unusable::Runtime("extism/v1".into()))));
    }
}
