//! Reading kubeconfig files and choosing a cluster and a user from them.
//!
//! Only the chosen entries are decoded, so that an odd one for another cluster spoils nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::json::{items, text};
use crate::kube::{Error, Settings};

/// An entry of `clusters`. As in Go, an empty field is an unset one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct ClusterEntry {
    pub(super) server: String,
    pub(super) tls_server_name: String,
    pub(super) insecure_skip_tls_verify: bool,
    pub(super) certificate_authority: PathBuf,
    pub(super) certificate_authority_data: String,
    pub(super) proxy_url: String,
    pub(super) disable_compression: bool,
    pub(super) extensions: Value,
}

/// An entry of `users`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct User {
    pub(super) client_certificate: PathBuf,
    pub(super) client_certificate_data: String,
    pub(super) client_key: PathBuf,
    pub(super) client_key_data: String,
    pub(super) token: String,
    #[serde(rename = "tokenFile")]
    pub(super) token_file: PathBuf,
    pub(super) username: String,
    pub(super) password: String,
    #[serde(rename = "as")]
    pub(super) as_user: String,
    pub(super) as_uid: String,
    pub(super) as_groups: Vec<String>,
    pub(super) as_user_extra: BTreeMap<String, Vec<String>>,
    pub(super) auth_provider: Value,
    pub(super) exec: Option<ExecEntry>,
}

/// A user's `exec`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ExecEntry {
    pub(super) api_version: String,
    pub(super) command: String,
    pub(super) args: Vec<String>,
    pub(super) env: Value,
    pub(super) install_hint: String,
    pub(super) provide_cluster_info: bool,
}

/// The files, in order. The first to define a name wins.
struct Files(Vec<(PathBuf, Value)>);

/// The body of a named entry, and the file that holds it.
struct Entry<'a> {
    what: &'static str,
    name: &'a str,
    body: &'a Value,
    file: &'a Path,
}

/// The cluster and user that the settings choose. Both are empty where no file or context is named.
pub(super) fn select(settings: &Settings) -> Result<(ClusterEntry, User), Error> {
    let paths = paths(settings);
    if paths.is_empty() {
        return Ok(Default::default());
    }
    let files = Files::read(&paths)?;
    let mut currents = files.0.iter().map(|(_, config)| text(&config["current-context"]));
    let current = currents.find(|name| !name.is_empty()).unwrap_or_default();
    let context = files.choose("context", settings.config_context.as_deref(), current)?;
    let context = context.map_or(&Value::Null, |entry| entry.body);
    let cluster = files.choose("cluster", settings.config_context_cluster.as_deref(), text(&context["cluster"]))?;
    let user = files.choose("user", settings.config_context_auth_info.as_deref(), text(&context["user"]))?;
    Ok((
        cluster.map(|entry| entry.cluster()).transpose()?.unwrap_or_default(),
        user.map(|entry| entry.user()).transpose()?.unwrap_or_default(),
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
pub(super) fn content(field: &str, inline: &str, file: &Path) -> Result<Option<Vec<u8>>, Error> {
    if !inline.is_empty() {
        let invalid = |_| Error::Settings(format!("the kubeconfig's {field}-data is not base64"));
        return BASE64_STANDARD.decode(inline.split_whitespace().collect::<String>()).map(Some).map_err(invalid);
    }
    if file.as_os_str().is_empty() {
        return Ok(None);
    }
    let unreadable = |cause| Error::Settings(format!("cannot read the {field} {}: {cause}", file.display()));
    std::fs::read(file).map(Some).map_err(unreadable)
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

impl Files {
    /// A lone file must exist; of several, the missing ones are passed over.
    fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let present = paths.iter().filter(|path| paths.len() == 1 || path.exists());
        present.map(|path| Ok((path.clone(), parse(path)?))).collect::<Result<_, _>>().map(Self)
    }

    /// The entry that a setting names, which must exist, or else the one that the files name, if it does.
    fn choose(&self, what: &'static str, set: Option<&str>, named: &str) -> Result<Option<Entry<'_>>, Error> {
        let entries = || {
            self.0.iter().flat_map(move |(file, config)| {
                items(&config[format!("{what}s")]).map(move |entry| Entry {
                    what,
                    name: text(&entry["name"]),
                    body: &entry[what],
                    file,
                })
            })
        };
        match (entries().find(|entry| entry.name == set.unwrap_or(named)), set) {
            (None, Some(name)) => {
                let known = entries().map(|entry| entry.name).collect::<Vec<_>>().join(", ");
                Err(Error::Settings(format!("the kubeconfig has no {what} {name:?} (it has: {known})")))
            }
            (found, _) => Ok(found),
        }
    }
}

fn parse(path: &Path) -> Result<Value, Error> {
    let shown = path.display();
    let bytes = std::fs::read(path).map_err(|cause| {
        Error::Settings(format!("cannot read the kubeconfig {shown}: {cause}. Check `config_path` or KUBE_CONFIG_PATH"))
    })?;
    // The parser's own text may quote the file, which holds credentials.
    let invalid = |place: String| Error::Settings(format!("{shown} is not a valid kubeconfig{place}"));
    let config = chart::yaml::read(as_utf8(bytes)).map_err(|error| invalid(format!(" (line {})", error.line)))?;
    if config.is_object() || config.is_null() { Ok(config) } else { Err(invalid(String::new())) }
}

/// PowerShell's `>` writes UTF-16, which client-go reads.
fn as_utf8(bytes: Vec<u8>) -> Vec<u8> {
    let unit = match bytes[..] {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => return bytes,
    };
    let units: Vec<_> = bytes[2..].as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units).into_bytes()
}

impl Entry<'_> {
    fn cluster(&self) -> Result<ClusterEntry, Error> {
        let mut cluster: ClusterEntry = self.decode()?;
        self.anchor(&mut cluster.certificate_authority);
        Ok(cluster)
    }

    fn user(&self) -> Result<User, Error> {
        let mut user: User = self.decode()?;
        for path in [&mut user.client_certificate, &mut user.client_key, &mut user.token_file] {
            self.anchor(path);
        }
        // A bare name is looked up on PATH.
        if let Some(exec) = user.exec.as_mut().filter(|exec| exec.command.contains(std::path::MAIN_SEPARATOR)) {
            exec.command = self.folder().join(&exec.command).display().to_string();
        }
        Ok(user)
    }

    fn decode<T: DeserializeOwned + Default>(&self) -> Result<T, Error> {
        let decode = |body: &Value| Option::<T>::deserialize(without_nulls(body)).ok();
        decode(self.body).map(Option::unwrap_or_default).ok_or_else(|| {
            // The decoder's own text quotes the value.
            let mut fields = self.body.as_object().into_iter().flatten();
            let field = fields.find(|(key, value)| decode(&serde_json::json!({ *key: value })).is_none());
            let part = field.map_or("its body", |(key, _)| key);
            let Self { what, name, file, .. } = self;
            Error::Settings(format!("in the {what} {name:?} of {}, {part} has the wrong type", file.display()))
        })
    }

    /// A relative path starts at the kubeconfig's folder.
    fn anchor(&self, path: &mut PathBuf) {
        if !path.as_os_str().is_empty() {
            *path = self.folder().join(&path);
        }
    }

    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }
}

/// Go reads a null field as an absent one.
fn without_nulls(value: &Value) -> Value {
    let Value::Object(fields) = value else { return value.clone() };
    let given = fields.iter().filter(|(_, field)| !field.is_null());
    given.map(|(key, field)| (key.clone(), without_nulls(field))).collect()
}
