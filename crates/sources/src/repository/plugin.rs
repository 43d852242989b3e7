//! Helm's downloader plugins, which serve schemes such as `s3://` and `gs://`.

use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use serde::Deserialize;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use super::server::Server;
use crate::Error;
use crate::http::{Failure, check_digest};
use crate::location::shown;
use crate::settings::Paths;
use crate::transfer::{Answer, Ask, Validators};

const TIME_LIMIT: Duration = Duration::from_secs(600);
/// How much of a plugin's complaint an error repeats, in characters.
const QUOTED: usize = 600;

#[derive(Debug, thiserror::Error)]
enum PluginError {
    #[error(
        "no Helm plugin in {} downloads {scheme}:// URLs. Install one with `helm plugin install`, or set the \
         provider's plugins_path",
        .folder.display()
    )]
    Missing { folder: PathBuf, scheme: String },
    #[error("cannot run {}: {cause}", .program.display())]
    Start { program: PathBuf, cause: std::io::Error },
    #[error("the plugin {name} ended with {status}: {complaint}")]
    Failed { name: String, status: ExitStatus, complaint: String },
    #[error("the plugin {name} did not finish in {} minutes", TIME_LIMIT.as_secs() / 60)]
    TimedOut { name: String },
    #[error(transparent)]
    Content(#[from] Failure),
}

/// A `plugin.yaml`.
#[derive(Deserialize)]
struct Manifest {
    name: String,
    downloaders: Vec<Downloader>,
}

#[derive(Deserialize)]
struct Downloader {
    command: String,
    protocols: Vec<String>,
}

struct Plugin {
    name: String,
    folder: PathBuf,
    command: String,
}

pub(super) async fn download(paths: &Paths, server: &Server, ask: &Ask) -> Result<Answer, Error> {
    let scheme = ask.url.scheme();
    let outcome = match find(&paths.plugins, scheme) {
        Some(plugin) => plugin.run(paths, server, ask).await,
        None => Err(PluginError::Missing { folder: paths.plugins.clone(), scheme: scheme.to_owned() }),
    };
    let content =
        outcome.map_err(|cause| Error::new("repository", format!("cannot download {}: {cause}", shown(&ask.url))))?;
    Ok(Answer::Content(content.into(), Validators::default()))
}

fn find(search_path: &Path, scheme: &str) -> Option<Plugin> {
    std::env::split_paths(search_path).find_map(|parent| {
        let mut folders: Vec<_> = parent.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
        folders.sort();
        folders.into_iter().find_map(|folder| {
            let manifest: Manifest = serde_yaml::from_slice(&std::fs::read(folder.join("plugin.yaml")).ok()?).ok()?;
            let serves = |downloader: &Downloader| downloader.protocols.iter().any(|protocol| protocol == scheme);
            let command = manifest.downloaders.into_iter().find(serves)?.command;
            Some(Plugin { name: manifest.name, folder, command })
        })
    })
}

impl Plugin {
    async fn run(&self, paths: &Paths, server: &Server, ask: &Ask) -> Result<Vec<u8>, PluginError> {
        let mut command = self.command(paths, server, ask);
        let program = PathBuf::from(command.as_std().get_program());
        let failed_io = |cause| PluginError::Start { program: program.clone(), cause };
        let mut child = command.spawn().map_err(failed_io)?;
        let (stdout, stderr, limit) = (child.stdout.take(), child.stderr.take(), ask.kind.max_bytes);
        let finish = async {
            let (content, complaint) = tokio::try_join!(drain(stdout, limit), drain(stderr, limit))?;
            Ok::<_, PluginError>((content, complaint, child.wait().await.map_err(failed_io)?))
        };
        let name = self.name.clone();
        let Ok(outcome) = tokio::time::timeout(TIME_LIMIT, finish).await else {
            return Err(PluginError::TimedOut { name });
        };
        let (content, complaint, status) = outcome?;
        if !status.success() {
            return Err(PluginError::Failed { name, status, complaint: quote(&complaint, server, ask) });
        }
        check_digest(ask, &content)?;
        Ok(content)
    }

    fn command(&self, paths: &Paths, server: &Server, ask: &Ask) -> Command {
        let mut words = self.command.split_whitespace();
        // Always below the plugin's folder, as Helm joins them.
        let mut command = Command::new(self.folder.join(words.next().unwrap_or_default().trim_start_matches('/')));
        let tls_files = [&server.tls.cert_file, &server.tls.key_file, &server.tls.ca_file];
        let (username, password) = server.login_for(&ask.url).cloned().unwrap_or_default();
        command
            .args(words)
            .args(tls_files.map(|path| path.clone().unwrap_or_default()))
            .arg(ask.url.as_str())
            .env("HELM_BIN", std::env::var_os("HELM_BIN").unwrap_or_else(|| "helm".into()))
            .env("HELM_PLUGIN_NAME", &self.name)
            .env("HELM_PLUGIN_DIR", &self.folder)
            .env("HELM_PLUGIN_USERNAME", username)
            .env("HELM_PLUGIN_PASSWORD", password)
            .env("HELM_PLUGIN_PASS_CREDENTIALS_ALL", server.pass_credentials.to_string())
            .envs([
                ("HELM_PLUGINS", &paths.plugins),
                ("HELM_REGISTRY_CONFIG", &paths.registry_config),
                ("HELM_REPOSITORY_CONFIG", &paths.repository_config),
                ("HELM_REPOSITORY_CACHE", &paths.repository_cache),
                ("HELM_CACHE_HOME", &paths.cache_home),
                ("HELM_CONFIG_HOME", &paths.config_home),
                ("HELM_DATA_HOME", &paths.data_home),
            ])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
    }
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>, limit: usize) -> Result<Vec<u8>, PluginError> {
    let mut content = Vec::new();
    if let Some(pipe) = pipe {
        let read = pipe.take(limit as u64 + 1).read_to_end(&mut content).await;
        read.map_err(|cause| Failure::Connection(cause.to_string()))?;
    }
    if content.len() > limit { Err(Failure::TooLarge(limit).into()) } else { Ok(content) }
}

/// The start of what a plugin wrote to standard error, without the credentials that it was given.
fn quote(complaint: &[u8], server: &Server, ask: &Ask) -> String {
    let secrets = [server.login.as_ref().map(|(_, password)| password.as_str()), ask.url.password(), ask.url.query()];
    let mut text = String::from_utf8_lossy(complaint).into_owned();
    for secret in secrets.into_iter().flatten().filter(|secret| !secret.is_empty()) {
        text = text.replace(secret, "(sensitive value)");
    }
    text.trim().chars().take(QUOTED).collect()
}
