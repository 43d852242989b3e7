//! The provider's `kubernetes` settings, and the environment variables that stand in for them.

use std::collections::BTreeMap;
use std::fmt;

use super::Error;

/// How to reach a cluster. An empty string counts as unset.
#[derive(Clone, Default)]
pub struct Settings {
    /// The API server's address.
    pub host: Option<String>,
    /// The user for basic authentication.
    pub username: Option<String>,
    /// The password for basic authentication.
    pub password: Option<String>,
    /// Whether to accept any server certificate.
    pub insecure: Option<bool>,
    /// The name to expect in the server's certificate.
    pub tls_server_name: Option<String>,
    /// A client certificate, as PEM.
    pub client_certificate: Option<String>,
    /// The client certificate's key, as PEM.
    pub client_key: Option<String>,
    /// The authorities that sign the server's certificate, as PEM.
    pub cluster_ca_certificate: Option<String>,
    /// A kubeconfig file.
    pub config_path: Option<String>,
    /// More kubeconfig files. The first to define a name wins.
    pub config_paths: Vec<String>,
    /// The kubeconfig context, in place of the current one.
    pub config_context: Option<String>,
    /// The kubeconfig user, in place of the context's.
    pub config_context_auth_info: Option<String>,
    /// The kubeconfig cluster, in place of the context's.
    pub config_context_cluster: Option<String>,
    /// A bearer token.
    pub token: Option<String>,
    /// An `http`, `https` or `socks5` proxy.
    pub proxy_url: Option<String>,
    /// A credential plugin.
    pub exec: Option<Exec>,
    /// Requests a second. Unset, zero or negative leaves the pace to the server.
    pub qps: Option<f64>,
    /// Requests that may be sent at once before `qps` applies.
    pub burst_limit: Option<i64>,
}

/// A program that prints an `ExecCredential`.
#[derive(Clone, Default)]
pub struct Exec {
    /// The version of `client.authentication.k8s.io` that it speaks, with the group.
    pub api_version: String,
    /// The program.
    pub command: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables added to its environment.
    pub env: BTreeMap<String, String>,
}

impl Settings {
    /// Fills what is unset from `KUBE_*`, `HELM_QPS` and `HELM_BURST_LIMIT`.
    pub fn with_environment(self) -> Result<Self, Error> {
        todo!()
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").field("config_path", &self.config_path).finish_non_exhaustive()
    }
}
