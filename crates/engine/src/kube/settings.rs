//! The provider's `kubernetes` settings, and the environment variables that stand in for them.

use std::collections::BTreeMap;
use std::fmt;

use super::Error;

/// How to reach a cluster.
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
    /// The most requests that are sent at once.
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
    /// Fills what is unset from `KUBE_*`, `HELM_QPS` and `HELM_BURST_LIMIT`. An empty string hides its variable,
    /// and then counts as unset.
    pub fn with_environment(self) -> Result<Self, Error> {
        self.with_variables(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    }

    fn with_variables(mut self, variable: impl Fn(&str) -> Option<String>) -> Result<Self, Error> {
        for (field, name) in [
            (&mut self.host, "KUBE_HOST"),
            (&mut self.username, "KUBE_USER"),
            (&mut self.password, "KUBE_PASSWORD"),
            (&mut self.tls_server_name, "KUBE_TLS_SERVER_NAME"),
            (&mut self.client_certificate, "KUBE_CLIENT_CERT_DATA"),
            (&mut self.client_key, "KUBE_CLIENT_KEY_DATA"),
            (&mut self.cluster_ca_certificate, "KUBE_CLUSTER_CA_CERT_DATA"),
            (&mut self.config_path, "KUBE_CONFIG_PATH"),
            (&mut self.config_context, "KUBE_CTX"),
            (&mut self.config_context_auth_info, "KUBE_CTX_AUTH_INFO"),
            (&mut self.config_context_cluster, "KUBE_CTX_CLUSTER"),
            (&mut self.token, "KUBE_TOKEN"),
            (&mut self.proxy_url, "KUBE_PROXY_URL"),
        ] {
            *field = field.take().or_else(|| variable(name)).filter(|value| !value.is_empty());
        }
        // This one beats the configuration in hashicorp/helm, and a swap must not change which cluster is used.
        if let Some(paths) = variable("KUBE_CONFIG_PATHS") {
            self.config_path = None;
            self.config_paths = std::env::split_paths(&paths).map(|path| path.display().to_string()).collect();
        }
        fill(&mut self.insecure, "KUBE_INSECURE", &variable, "true or false", go_bool)?;
        fill(&mut self.qps, "HELM_QPS", &variable, "a number", |text| text.parse().ok())?;
        fill(&mut self.burst_limit, "HELM_BURST_LIMIT", &variable, "a whole number", |text| text.parse().ok())?;
        Ok(self)
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").field("config_path", &self.config_path).finish_non_exhaustive()
    }
}

fn fill<T>(
    field: &mut Option<T>,
    name: &str,
    variable: &impl Fn(&str) -> Option<String>,
    expected: &str,
    parse: fn(&str) -> Option<T>,
) -> Result<(), Error> {
    if let (None, Some(text)) = (&field, variable(name)) {
        let invalid = || Error::Settings(format!("{name} must be {expected}, not {text:?}"));
        *field = Some(parse(&text).ok_or_else(invalid)?);
    }
    Ok(())
}

fn go_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(settings: Settings, variables: &[(&str, &str)]) -> Result<Settings, Error> {
        settings.with_variables(|name| variables.iter().find(|(key, _)| *key == name).map(|(_, v)| v.to_string()))
    }

    #[test]
    fn the_configuration_beats_the_environment_even_when_empty() {
        let configured = Settings { host: Some("a".into()), token: Some(String::new()), ..Settings::default() };
        let merged = with(configured, &[("KUBE_HOST", "b"), ("KUBE_TOKEN", "t"), ("KUBE_CTX", "c")]).unwrap();
        assert_eq!(merged.host.as_deref(), Some("a"));
        assert_eq!(merged.token, None);
        assert_eq!(merged.config_context.as_deref(), Some("c"));
    }

    #[test]
    fn the_list_of_paths_in_the_environment_replaces_configured_paths() {
        let configured = Settings { config_path: Some("a".into()), ..Settings::default() };
        let merged = with(configured, &[("KUBE_CONFIG_PATHS", "b")]).unwrap();
        assert_eq!((merged.config_path, merged.config_paths), (None, vec!["b".to_owned()]));
    }

    #[test]
    fn typed_variables_are_parsed_or_refused_by_name() {
        let variables = [("KUBE_INSECURE", "1"), ("HELM_QPS", "2.5"), ("HELM_BURST_LIMIT", "7")];
        let merged = with(Settings::default(), &variables).unwrap();
        assert_eq!((merged.insecure, merged.qps, merged.burst_limit), (Some(true), Some(2.5), Some(7)));
        let error = with(Settings::default(), &[("KUBE_INSECURE", "yes")]).unwrap_err();
        assert!(error.to_string().contains("KUBE_INSECURE must be true or false"), "{error}");
    }
}
