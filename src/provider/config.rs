//! From the `provider "helm"` block to a session.

use std::collections::BTreeMap;
use std::path::PathBuf;

use engine::kube::{self, Cluster};
use engine::storage::DriverKind;
use engine::{Connection, Session};
use serde::Deserialize;
use serde_json::Value as Json;
use sources::{RegistryLogin, Sources};
use tf_provider::value::Value;
use tfplugin::{Number, Tree, logging};
use tokio_util::sync::CancellationToken;

use crate::problem::Problem;

#[derive(Deserialize)]
struct Config {
    kubernetes: Option<Kubernetes>,
    registries: Option<Vec<Registry>>,
    registry: Option<Vec<Registry>>,
    cloak: Option<String>,
    helm_version: Option<String>,
    experiments: Option<Experiments>,
    helm_driver: Option<String>,
    qps: Option<Number>,
    burst_limit: Option<Number>,
    debug: Option<bool>,
    plugins_path: Option<String>,
    registry_config_path: Option<String>,
    repository_config_path: Option<String>,
    repository_cache: Option<String>,
}

#[derive(Default, Deserialize)]
struct Kubernetes {
    host: Option<String>,
    username: Option<String>,
    password: Option<String>,
    insecure: Option<bool>,
    tls_server_name: Option<String>,
    client_certificate: Option<String>,
    client_key: Option<String>,
    cluster_ca_certificate: Option<String>,
    config_path: Option<String>,
    config_paths: Option<Vec<Option<String>>>,
    config_context: Option<String>,
    config_context_auth_info: Option<String>,
    config_context_cluster: Option<String>,
    token: Option<String>,
    proxy_url: Option<String>,
    exec: Option<Exec>,
}

#[derive(Deserialize)]
struct Exec {
    api_version: String,
    command: String,
    args: Option<Vec<Option<String>>>,
    env: Option<BTreeMap<String, Option<String>>>,
}

#[derive(Deserialize)]
struct Registry {
    url: String,
    username: String,
    password: String,
}

#[derive(Deserialize)]
struct Experiments {
    manifest: Option<bool>,
}

/// While any argument is unknown the session is not settled: what is configured now may name
/// another cluster than the one that the apply will use.
pub(super) fn session(arguments: BTreeMap<String, Value<Tree>>, stop: CancellationToken) -> Result<Session, Problem> {
    let is_unknown = |name: &str| arguments.get(name).is_some_and(|argument| Tree::known(argument).is_none());
    let cluster_is_known =
        !["kubernetes", "helm_driver", "cloak", "helm_version", "experiments"].into_iter().any(is_unknown);
    let sources_are_known = !SOURCE_ARGUMENTS.into_iter().any(is_unknown);

    let known = arguments.iter().map(|(name, argument)| (name.clone(), Tree::known(argument).unwrap_or_default()));
    let mut config: Config = serde_json::from_value(Json::Object(known.collect())).map_err(|_| {
        Problem::new("Invalid provider settings", "A required field of `exec` or of a registry is null.")
    })?;
    if config.debug == Some(true) || variable("HELM_DEBUG").is_some_and(|debug| debug == "true" || debug == "1") {
        logging::promote_debug();
    }
    let cloak =
        config.cloak.as_deref().map(str::parse).transpose().map_err(|error| Problem::invalid("cloak", error))?;
    let helm_version = config.helm_version.as_deref().map(str::parse).transpose();
    Ok(Session {
        helm_version: helm_version.map_err(|error: String| Problem::invalid("helm_version", error))?,
        connection: cluster_is_known.then(|| connection(&mut config)).transpose()?,
        cloak: cloak.unwrap_or_default(),
        keep_manifests: config.experiments.as_ref().is_some_and(|experiments| experiments.manifest == Some(true)),
        sources: Sources::new(source_settings(config)),
        sources_are_known,
        stop,
    })
}

const SOURCE_ARGUMENTS: [&str; 6] =
    ["registries", "registry", "plugins_path", "registry_config_path", "repository_config_path", "repository_cache"];

fn connection(config: &mut Config) -> Result<Connection, Problem> {
    let driver = config.helm_driver.take().or_else(|| variable("HELM_DRIVER")).filter(|name| !name.is_empty());
    let driver: Option<DriverKind> =
        driver.as_deref().map(str::parse).transpose().map_err(|error| Problem::invalid("helm_driver", error))?;
    let settings = kube::Settings {
        qps: config.qps.as_ref().map(Number::as_f64),
        burst_limit: config.burst_limit.as_ref().map(|burst| burst.as_f64() as i64),
        ..cluster_settings(config.kubernetes.take().unwrap_or_default())
    };
    let settings = settings.with_environment().map_err(|error| Problem::invalid("kubernetes", error))?;
    Ok(Connection::new(Cluster::new(settings), driver.unwrap_or_default()))
}

fn cluster_settings(kubernetes: Kubernetes) -> kube::Settings {
    let exec = kubernetes.exec.map(|exec| kube::Exec {
        api_version: exec.api_version,
        command: exec.command,
        args: exec.args.into_iter().flatten().flatten().collect(),
        env: exec.env.into_iter().flatten().filter_map(|(name, value)| Some((name, value?))).collect(),
    });
    kube::Settings {
        host: kubernetes.host,
        username: kubernetes.username,
        password: kubernetes.password,
        insecure: kubernetes.insecure,
        tls_server_name: kubernetes.tls_server_name,
        client_certificate: kubernetes.client_certificate,
        client_key: kubernetes.client_key,
        cluster_ca_certificate: kubernetes.cluster_ca_certificate,
        config_path: kubernetes.config_path,
        config_paths: kubernetes.config_paths.into_iter().flatten().flatten().collect(),
        config_context: kubernetes.config_context,
        config_context_auth_info: kubernetes.config_context_auth_info,
        config_context_cluster: kubernetes.config_context_cluster,
        token: kubernetes.token,
        proxy_url: kubernetes.proxy_url,
        exec,
        ..kube::Settings::default()
    }
}

fn source_settings(config: Config) -> sources::Settings {
    let path = |path: Option<String>| path.filter(|path| !path.is_empty()).map(PathBuf::from);
    let registries = config.registries.into_iter().chain(config.registry).flatten();
    sources::Settings {
        plugins_path: path(config.plugins_path),
        registry_config_path: path(config.registry_config_path),
        repository_config_path: path(config.repository_config_path),
        repository_cache: path(config.repository_cache),
        registries: registries
            .map(|Registry { url, username, password }| RegistryLogin { url, username, password })
            .collect(),
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}
