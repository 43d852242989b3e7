//! Helm 3's downloader plugins and Helm 4's getter plugins, which serve schemes such as `s3://` and `gs://`.

mod manifest;

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use net::program;
use tokio::process::Command;

use super::server::Server;
use crate::Error;
use crate::complaint::quote;
use crate::settings::Paths;
use crate::transfer::{FileRequest, FileResponse, Validators};
use crate::urls::shown;
use manifest::{Manifest, Unusable};

const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Debug, thiserror::Error)]
enum PluginError {
    #[error(
        "no Helm plugin in {} downloads {scheme}:// URLs. Install one with `helm plugin install`, or set the \
         provider's plugins_path",
        .folder.display()
    )]
    Missing { folder: PathBuf, scheme: String },
    #[error("the plugin {name} {cause}")]
    Unusable { name: String, cause: Unusable },
    #[error("the plugin {} {cause}", .program.display())]
    Run { program: PathBuf, cause: program::Error },
    #[error("the plugin {name} ended with {status}: {complaint}")]
    Failed { name: String, status: ExitStatus, complaint: String },
}

struct Plugin {
    name: String,
    folder: PathBuf,
    /// The program, relative to the folder, and its first arguments.
    words: Vec<String>,
}

pub(super) async fn download(paths: &Paths, server: &Server, ask: &FileRequest) -> Result<FileResponse, Error> {
    let outcome = async { find(&paths.plugins, ask.url.scheme())?.run(paths, server, ask).await }.await;
    let content = outcome.map_err(|cause| {
        let message = format!("cannot download {}: {cause}", shown(&ask.url));
        match cause {
            PluginError::Failed { .. } => Error::outage(message),
            _ => Error::new("repository", message),
        }
    })?;
    Ok(FileResponse::Content(content.into(), Validators::default()))
}

fn find(search_path: &Path, scheme: &str) -> Result<Plugin, PluginError> {
    let mut refusal = PluginError::Missing { folder: search_path.to_owned(), scheme: scheme.to_owned() };
    for parent in std::env::split_paths(search_path) {
        let mut folders: Vec<_> = parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        folders.sort();
        for folder in folders {
            let Some(manifest) = Manifest::read(&folder) else { continue };
            match manifest.getter(scheme) {
                Some(Ok(words)) => return Ok(Plugin { name: manifest.name, folder, words }),
                Some(Err(cause)) => refusal = PluginError::Unusable { name: manifest.name, cause },
                None => {}
            }
        }
    }
    Err(refusal)
}

impl Plugin {
    async fn run(&self, paths: &Paths, server: &Server, ask: &FileRequest) -> Result<Vec<u8>, PluginError> {
        let command = self.command(paths, server, ask);
        let program = PathBuf::from(command.as_std().get_program());
        let running = program::run(command, &[], ask.kind.max_bytes, TIME_LIMIT);
        let output = running.await.map_err(|cause| PluginError::Run { program, cause })?;
        if !output.status.success() {
            let password = server.login.as_ref().map(|(_, password)| password.as_str());
            let complaint = quote(&output.stderr, &[password, ask.url.password(), ask.url.query()]);
            return Err(PluginError::Failed { name: self.name.clone(), status: output.status, complaint });
        }
        Ok(output.stdout)
    }

    fn command(&self, paths: &Paths, server: &Server, ask: &FileRequest) -> Command {
        let mut words = self.words.iter().map(String::as_str);
        // Always below the plugin's folder, as Helm joins them.
        let mut command = program::command(self.folder.join(words.next().unwrap_or_default().trim_start_matches('/')));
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
            ]);
        command
    }
}
