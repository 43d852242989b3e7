//! From settings and kubeconfig files to one server, one way to trust it and one set of credentials.
//!
//! The rules are client-go's, so that a configuration reaches the same cluster as under hashicorp/helm.

mod credentials;
mod kubeconfig;
mod plugin;

use std::path::Path;

use kube::config::{AuthInfo, Cluster as ClusterEntry};
use url::Url;

use super::{Error, Settings};
pub(super) use credentials::{Credentials, Identity, Login};

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// All that is needed to talk to one API server.
pub(super) struct Access {
    /// The server, perhaps with a path prefix.
    pub(super) server: Url,
    /// PEM certificates to trust in place of the system's.
    pub(super) authorities: Option<Vec<u8>>,
    pub(super) insecure: bool,
    pub(super) tls_server_name: Option<String>,
    pub(super) proxy_url: Option<String>,
    pub(super) login: Login,
    /// The kubeconfig's user, for whom it asks to impersonate.
    pub(super) user: AuthInfo,
}

impl Access {
    /// Lays the settings over the kubeconfig's chosen context; with neither, looks for a pod's service account.
    pub(super) fn resolve(settings: &Settings) -> Result<Self, Error> {
        let (mut cluster, mut user) = kubeconfig::select(settings)?;
        if settings.host.is_none() && cluster.server.is_none() {
            (cluster, user) = in_cluster().ok_or_else(|| kubeconfig::names_no_cluster(settings))?;
        }
        let (authorities, insecure) = trust(settings, &cluster)?;
        // A name meant for the kubeconfig's server says nothing about another host.
        let inherited_name = cluster.tls_server_name.clone().filter(|_| settings.host.is_none());
        let mut access = Self {
            server: server(settings, &cluster)?,
            authorities,
            insecure,
            tls_server_name: settings.tls_server_name.clone().or(inherited_name).filter(|name| !name.is_empty()),
            proxy_url: cluster.proxy_url.clone().filter(|url| !url.is_empty()).or(settings.proxy_url.clone()),
            login: Login::default(),
            user,
        };
        // Credentials never cross a network in the clear.
        if access.server.scheme() == "https" || access.is_loopback() {
            access.login = Login::choose(settings, &access, &cluster)?;
        }
        Ok(access)
    }

    pub(super) fn is_loopback(&self) -> bool {
        match self.server.host() {
            Some(url::Host::Domain(name)) => name == "localhost",
            Some(url::Host::Ipv4(address)) => address.is_loopback(),
            Some(url::Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    /// The server's address without any user or password, ready for a path to be appended.
    pub(super) fn address(&self) -> String {
        format!("{}{}", self.server.origin().ascii_serialization(), self.server.path().trim_end_matches('/'))
    }
}

fn in_cluster() -> Option<(ClusterEntry, AuthInfo)> {
    let token = Path::new(SERVICE_ACCOUNT).join("token");
    let config = token.is_file().then(kube::Config::incluster)?.ok()?;
    let cluster = ClusterEntry {
        server: Some(config.cluster_url.to_string()),
        certificate_authority: Some(format!("{SERVICE_ACCOUNT}/ca.crt")),
        ..ClusterEntry::default()
    };
    Some((cluster, config.auth_info))
}

fn server(settings: &Settings, cluster: &ClusterEntry) -> Result<Url, Error> {
    let written = settings.host.as_deref().or(cluster.server.as_deref()).unwrap_or_default().trim();
    let wants_tls = settings.host.is_none()
        || settings.cluster_ca_certificate.is_some()
        || settings.client_certificate.is_some()
        || settings.insecure == Some(true);
    let scheme = match (written.contains("://"), wants_tls) {
        (true, _) => "",
        (false, true) => "https://",
        (false, false) => "http://",
    };
    Url::parse(&format!("{scheme}{written}"))
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| Error::Settings("the cluster's `host` must be an http(s) URL or a host:port pair".into()))
}

/// The authorities to trust, and whether to trust anyone. Either setting replaces both of the kubeconfig's.
fn trust(settings: &Settings, cluster: &ClusterEntry) -> Result<(Option<Vec<u8>>, bool), Error> {
    let (authorities, insecure) = match (&settings.cluster_ca_certificate, settings.insecure == Some(true)) {
        (None, false) => (
            kubeconfig::content(
                "certificate-authority",
                cluster.certificate_authority_data.as_deref(),
                cluster.certificate_authority.as_deref(),
            )?,
            cluster.insecure_skip_tls_verify == Some(true),
        ),
        (pem, insecure) => (pem.clone().map(String::into_bytes), insecure),
    };
    if insecure && authorities.is_some() {
        return Err(Error::Settings("`insecure` and a cluster CA certificate exclude each other; remove one".into()));
    }
    Ok((authorities, insecure))
}

#[cfg(test)]
mod tests {
    use super::*;

    const KUBECONFIG: &str = "
current-context: a
contexts: [{name: a, context: {cluster: a, user: a}}, {name: b, context: {cluster: b, user: a}}]
clusters:
- {name: a, cluster: {server: 'https://a.test/k8s/', certificate-authority-data: Q0E=, tls-server-name: inner}}
- {name: b, cluster: {server: 'https://b.test', proxy-url: 'http://file.test'}}
users: [{name: a, user: {token: from-file}}]
";

    fn resolve(kubeconfig: &str, settings: Settings) -> Result<Access, Error> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config");
        std::fs::write(&path, kubeconfig).unwrap();
        Access::resolve(&Settings { config_path: Some(path.display().to_string()), ..settings })
    }

    fn text(value: &str) -> Option<String> {
        Some(value.to_owned())
    }

    async fn header(access: &Access) -> Option<String> {
        let credentials = access.login.credentials().await.unwrap();
        credentials.authorization.map(|value| value.to_str().unwrap().to_owned())
    }

    #[tokio::test]
    async fn the_current_context_is_used_unless_another_is_named() {
        let access = resolve(KUBECONFIG, Settings::default()).unwrap();
        assert_eq!(access.address(), "https://a.test/k8s");
        assert_eq!(access.authorities.as_deref(), Some(&b"CA"[..]));
        assert_eq!(header(&access).await, text("Bearer from-file"));

        let other = Settings { config_context: text("b"), proxy_url: text("http://set.test"), ..Settings::default() };
        let access = resolve(KUBECONFIG, other).unwrap();
        assert_eq!((access.address().as_str(), access.proxy_url), ("https://b.test", text("http://file.test")));
    }

    #[tokio::test]
    async fn settings_lie_over_the_kubeconfig() {
        let settings =
            Settings { host: text("c.test:6443"), insecure: Some(true), token: text("set"), ..Settings::default() };
        let access = resolve(KUBECONFIG, settings).unwrap();
        assert_eq!(access.address(), "https://c.test:6443");
        assert_eq!((&access.authorities, &access.tls_server_name, access.insecure), (&None, &None, true));
        assert_eq!(header(&access).await, text("Bearer set"));
    }

    #[tokio::test]
    async fn credentials_stay_off_plain_http_except_on_loopback() {
        for (host, sent) in [("c.test", None), ("127.0.0.1:8001", text("Basic dTpw"))] {
            let settings =
                Settings { host: text(host), username: text("u"), password: text("p"), ..Settings::default() };
            assert_eq!(header(&Access::resolve(&settings).unwrap()).await, sent);
        }
    }

    #[test]
    fn mistakes_are_named_and_no_kubeconfig_line_is_quoted() {
        let message = |kubeconfig, settings| resolve(kubeconfig, settings).err().unwrap().to_string();
        let missing = message(KUBECONFIG, Settings { config_context: text("z"), ..Settings::default() });
        assert!(missing.contains(r#"no context "z" (it has: a, b)"#), "{missing}");
        let both = Settings { insecure: Some(true), cluster_ca_certificate: text("x"), ..Settings::default() };
        assert!(message(KUBECONFIG, both).contains("exclude each other"));
        let broken = message("users:\n- name: a\n  user: {token: hunter2\n", Settings::default());
        assert!(broken.contains("is not a valid kubeconfig") && !broken.contains("hunter2"), "{broken}");
    }
}
