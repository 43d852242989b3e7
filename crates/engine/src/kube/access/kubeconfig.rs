//! Reading kubeconfig files and choosing a cluster and a user from them.

use std::path::PathBuf;

use base64::prelude::*;
use kube::config::{AuthInfo, Cluster as ClusterEntry, Kubeconfig, KubeconfigError};

use crate::kube::{Error, Settings};

/// The cluster and user that the settings choose. Both are empty where no file or context is named.
pub(super) fn select(settings: &Settings) -> Result<(ClusterEntry, AuthInfo), Error> {
    let paths = paths(settings);
    if paths.is_empty() {
        return Ok(Default::default());
    }
    let config = read(&paths)?;
    let context = match (&settings.config_context, &config.current_context) {
        (Some(name), _) => find("context", name, &config.contexts, |entry| &entry.name)?.context.clone(),
        (None, current) => {
            let entry = config.contexts.iter().find(|entry| Some(&entry.name) == current.as_ref());
            entry.and_then(|entry| entry.context.clone())
        }
    }
    .unwrap_or_default();
    let cluster = match &settings.config_context_cluster {
        Some(name) => Some(find("cluster", name, &config.clusters, |entry| &entry.name)?),
        None => config.clusters.iter().find(|entry| entry.name == context.cluster),
    };
    let user = match &settings.config_context_auth_info {
        Some(name) => Some(find("user", name, &config.auth_infos, |entry| &entry.name)?),
        None => config.auth_infos.iter().find(|entry| Some(&entry.name) == context.user.as_ref()),
    };
    Ok((
        cluster.and_then(|entry| entry.cluster.clone()).unwrap_or_default(),
        user.and_then(|entry| entry.auth_info.clone()).unwrap_or_default(),
    ))
}

/// The error for settings that lead to no server.
pub(super) fn names_no_cluster(settings: &Settings) -> Error {
    let paths: Vec<_> = paths(settings).iter().map(|path| path.display().to_string()).collect();
    if paths.is_empty() {
        return Error::NotConfigured;
    }
    Error::Settings(format!("no current context with a cluster is in {}; set `config_context`", paths.join(" or ")))
}

/// A kubeconfig field that is given either inline, as base64, or as a file.
pub(super) fn content(field: &str, inline: Option<&str>, file: Option<&str>) -> Result<Option<Vec<u8>>, Error> {
    if let Some(inline) = inline.filter(|text| !text.is_empty()) {
        let invalid = |_| Error::Settings(format!("the kubeconfig's {field}-data is not base64"));
        return BASE64_STANDARD.decode(inline.split_whitespace().collect::<String>()).map(Some).map_err(invalid);
    }
    let read = |path| std::fs::read(path).map_err(|e| Error::Settings(format!("cannot read the {field} {path}: {e}")));
    file.filter(|path| !path.is_empty()).map(read).transpose()
}

fn paths(settings: &Settings) -> Vec<PathBuf> {
    let written = settings.config_path.iter().chain(&settings.config_paths).filter(|path| !path.is_empty());
    written.map(PathBuf::from).map(expand_home).collect()
}

fn expand_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// Merges the files. A lone file must exist; of several, the missing ones are passed over.
fn read(paths: &[PathBuf]) -> Result<Kubeconfig, Error> {
    let mut merged = Kubeconfig::default();
    for path in paths.iter().filter(|path| paths.len() == 1 || path.exists()) {
        merged.current_context.take_if(|name| name.is_empty());
        merged = Kubeconfig::read_from(path).and_then(|next| merged.merge(next)).map_err(|error| {
            let path = path.display();
            Error::Settings(match error {
                KubeconfigError::ReadConfig(cause, _) => {
                    format!("cannot read the kubeconfig {path}: {cause}. Check `config_path` or KUBE_CONFIG_PATH")
                }
                // The parser's own text quotes the file, which holds credentials.
                KubeconfigError::Parse(cause) => {
                    let line = cause.location().map(|at| format!(" (line {})", at.line())).unwrap_or_default();
                    format!("{path} is not a valid kubeconfig{line}")
                }
                other => format!("{path}: {other}"),
            })
        })?;
    }
    Ok(merged)
}

fn find<'a, T>(what: &str, name: &str, entries: &'a [T], name_of: fn(&T) -> &String) -> Result<&'a T, Error> {
    entries.iter().find(|entry| name_of(entry) == name).ok_or_else(|| {
        let known: Vec<_> = entries.iter().map(|entry| name_of(entry).as_str()).collect();
        Error::Settings(format!("the kubeconfig has no {what} {name:?} (it has: {})", known.join(", ")))
    })
}
