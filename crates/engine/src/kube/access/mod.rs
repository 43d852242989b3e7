//! From settings and kubeconfig files to one server, one way to trust it and one set of credentials.
//!
//! The rules are client-go's, so that a configuration reaches the same cluster as under hashicorp/helm.

mod credentials;
mod impersonation;
mod kubeconfig;
mod plugin;

use std::path::Path;

use http::HeaderMap;
use net::{Authorities, PemError, Proxies, Tls, Trust, redirect};
use url::Url;

use super::{Error, Settings};
pub(super) use credentials::{Credentials, Identity, Login};
use kubeconfig::{ClusterEntry, User};

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// All that is needed to talk to one API server.
pub(super) struct Access {
    /// The server, perhaps with a path prefix.
    server: Url,
    /// PEM certificates to trust in place of the system's.
    authorities: Option<Vec<u8>>,
    insecure: bool,
    tls_server_name: Option<String>,
    proxy_url: Option<String>,
    pub(super) compression: bool,
    pub(super) login: Login,
    pub(super) impersonation: HeaderMap,
}

impl Access {
    /// Lays the settings over the kubeconfig's chosen context; with neither, looks for a pod's service account.
    pub(super) fn resolve(settings: &Settings) -> Result<Self, Error> {
        let (mut cluster, mut user) = kubeconfig::select(settings)?;
        if settings.host.is_none() && cluster.server.is_empty() {
            (cluster, user) = in_cluster().ok_or_else(|| kubeconfig::names_no_cluster(settings))?;
        }
        let (authorities, insecure) = trust(settings, &cluster)?;
        // A name meant for the kubeconfig's server says nothing about another host.
        let inherited_name = if settings.host.is_none() { given(&cluster.tls_server_name) } else { None };
        let mut access = Self {
            server: server(settings, &cluster)?,
            authorities,
            insecure,
            tls_server_name: settings.tls_server_name.as_deref().or(inherited_name).map(str::to_owned),
            proxy_url: given(&cluster.proxy_url).or(settings.proxy_url.as_deref()).map(str::to_owned),
            compression: !cluster.disable_compression,
            login: Login::default(),
            impersonation: impersonation::headers(&user)?,
        };
        if access.may_log_in_at(&access.server) {
            access.login = Login::choose(settings, &access, &cluster, &user)?;
        }
        Ok(access)
    }

    /// Whether the server, or one that it redirects to, may have our credentials. They never cross a network in the
    /// clear, and another domain gets them only if the cluster's own authority vouches for it.
    pub(super) fn may_log_in_at(&self, url: &Url) -> bool {
        let is_same_domain = redirect::is_same_domain(&self.server, url);
        match url.scheme() {
            "https" => is_same_domain || self.authorities.is_some(),
            _ => is_same_domain && net::is_loopback(url),
        }
    }

    /// The server's address without any user or password, ready for a path to be appended.
    pub(super) fn address(&self) -> String {
        format!("{}{}", self.server.origin().ascii_serialization(), self.server.path().trim_end_matches('/'))
    }

    pub(super) fn client(&self, identity: Option<&Identity>) -> Result<net::Client, Error> {
        let trust = match &self.authorities {
            Some(pem) => Trust::Only(Authorities::from_pem(pem).map_err(|e| not_pem("cluster CA certificate", e))?),
            None if self.insecure => Trust::Anyone,
            None => Trust::System,
        };
        let identity = identity.map(|pem| net::Identity::from_pem(&pem.certificate, &pem.key)).transpose();
        let identity = identity.map_err(|error| match error {
            PemError::Certificate => not_pem("client certificate", error),
            PemError::Key => not_pem("client key", error),
        })?;
        let proxies = match &self.proxy_url {
            Some(url) => Proxies::only(url)
                .ok_or_else(|| Error::Settings("`proxy_url` must be an http, https or socks5 URL".into()))?,
            None => Proxies::from_environment(),
        };
        Ok(net::Client::new(&Tls { trust, identity, server_name: self.tls_server_name.clone() }, proxies))
    }
}

fn not_pem(what: &str, error: PemError) -> Error {
    Error::Settings(format!("the {what} {error}; it must be PEM text, so use base64decode() or file() if need be"))
}

fn given(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

fn in_cluster() -> Option<(ClusterEntry, User)> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let (host, port) = (variable("KUBERNETES_SERVICE_HOST")?, variable("KUBERNETES_SERVICE_PORT")?);
    let host = if host.contains(':') { format!("[{host}]") } else { host };
    let file = |name| Some(Path::new(SERVICE_ACCOUNT).join(name)).filter(|path| path.is_file());
    let user = User { token_file: file("token")?, ..User::default() };
    let cluster = ClusterEntry {
        server: format!("https://{host}:{port}"),
        certificate_authority: file("ca.crt").unwrap_or_default(),
        ..ClusterEntry::default()
    };
    Some((cluster, user))
}

fn server(settings: &Settings, cluster: &ClusterEntry) -> Result<Url, Error> {
    let written = settings.host.as_deref().unwrap_or(&cluster.server).trim();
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
                &cluster.certificate_authority_data,
                &cluster.certificate_authority,
            )?,
            cluster.insecure_skip_tls_verify,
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

    fn resolve(kubeconfig: impl AsRef<[u8]>, settings: Settings) -> Result<Access, Error> {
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

    #[tokio::test]
    async fn what_client_go_reads_is_read() {
        let odd_users = "users: [{name: z, user: {exec: {interactiveMode: Sometimes, args: 1}}}, null, {user: {}}, ";
        let utf16 = format!("\u{feff}{KUBECONFIG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            KUBECONFIG.replace("users: [", odd_users),
            KUBECONFIG.replace("{name: b, context: {cluster: b, user: a}}", "{name: b, context: {}}, {name: c}"),
            KUBECONFIG.replace("{token: from-file}", "{token: old, <<: {token: from-file}, exec: null, as: ~}"),
            KUBECONFIG.replace("{token: from-file}", "{token: from-file, tokenFile: missing}"),
            KUBECONFIG.replace("tls-server-name: inner", "insecure-skip-tls-verify: no, extensions: null"),
            format!(
                "\u{feff}current-context: b{}preferences: null\n---\nkind: Other",
                KUBECONFIG.replace('\n', "\r\n")
            ),
        ];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            let access = resolve(&bytes, Settings::default()).unwrap();
            assert_eq!(access.address(), "https://a.test/k8s");
            assert_eq!(header(&access).await, text("Bearer from-file"));
        }
    }

    #[test]
    fn impersonation_is_sent_as_client_go_sends_it() {
        let user = "{as: me, as-uid: '7', as-groups: [a, b], as-user-extra: {acme.test/team: [x]}}";
        let access = resolve(KUBECONFIG.replace("{token: from-file}", user), Settings::default()).unwrap();
        let lines = access.impersonation.iter().map(|(name, value)| format!("{name}={}", value.to_str().unwrap()));
        assert_eq!(
            lines.collect::<Vec<_>>().join(" ").replace("impersonate-", ""),
            "user=me uid=7 group=a group=b extra-acme.test%2fteam=x"
        );
    }

    #[test]
    fn credentials_follow_a_redirect_only_to_the_clusters_own_servers() {
        let other = Settings { config_context: text("b"), ..Settings::default() };
        let (private, public) =
            (resolve(KUBECONFIG, Settings::default()).unwrap(), resolve(KUBECONFIG, other).unwrap());
        for (access, url, expected) in [
            (&public, "https://leader.b.test:6443", true),
            (&public, "https://c.test", false),
            (&private, "https://c.test", true),
            (&private, "http://a.test", false),
            (&private, "http://localhost", false),
        ] {
            assert_eq!(access.may_log_in_at(&url.parse().unwrap()), expected, "{url}");
        }
    }

    #[test]
    fn mistakes_are_named_and_no_kubeconfig_line_is_quoted() {
        let message = |kubeconfig, settings| resolve(kubeconfig, settings).err().unwrap().to_string();
        let missing = message(KUBECONFIG, Settings { config_context: text("z"), ..Settings::default() });
        assert!(missing.contains(r#"no context "z" (it has: a, b)"#), "{missing}");
        let both = Settings { insecure: Some(true), cluster_ca_certificate: text("x"), ..Settings::default() };
        assert!(message(KUBECONFIG, both).contains("exclude each other"));
        let mistyped = message(
            "users: [{name: a, user: {token: [hunter2]}}]",
            Settings { config_context_auth_info: text("a"), ..Settings::default() },
        );
        assert!(mistyped.ends_with("token has the wrong type") && !mistyped.contains("hunter2"), "{mistyped}");
        let broken = message("users:\n- name: a\n  user: {token: hunter2\n", Settings::default());
        assert!(broken.contains("is not a valid kubeconfig") && !broken.contains("hunter2"), "{broken}");
    }
}
