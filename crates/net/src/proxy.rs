//! Which proxy a URL goes through, by the rules of Go's `httpproxy`.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

/// The proxy for each URL. The default has none.
#[derive(Clone, Default)]
pub struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    exemptions: Vec<Exemption>,
}

/// An entry of `NO_PROXY`.
#[derive(Clone)]
struct Exemption {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Clone)]
enum Hosts {
    All,
    Loopback,
    Network(IpNet),
    Domain { name: String, only_subdomains: bool },
}

impl Proxies {
    /// From `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`, or else their lower-case twins. Loopback is always exempt.
    pub fn from_environment() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// One proxy for every URL. `None` unless it is an `http`, `https` or `socks5` URL.
    pub fn only(proxy: &str) -> Option<Self> {
        let proxy = parse(proxy).filter(|url| matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h"))?;
        Some(Self { http: Some(proxy.clone()), https: Some(proxy), exemptions: Vec::new() })
    }

    fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let given = |name: &str| variable(name).filter(|text| !text.is_empty());
        let either_case = |name: &str| given(name).or_else(|| given(&name.to_lowercase()));
        let proxy = |name: &str| {
            let url = parse(&either_case(name)?);
            if url.is_none() {
                tracing::warn!("{name} is not a valid URL, and is ignored");
            }
            url
        };
        let mut exemptions = vec![Exemption { hosts: Hosts::Loopback, port: None }];
        exemptions.extend(either_case("NO_PROXY").unwrap_or_default().split(',').filter_map(Exemption::parse));
        Self { http: proxy("HTTP_PROXY"), https: proxy("HTTPS_PROXY"), exemptions }
    }

    pub(crate) fn for_url(&self, url: &Url) -> Option<&Url> {
        if self.exemptions.iter().any(|exemption| exemption.covers(url)) {
            return None;
        }
        if url.scheme() == "https" { self.https.as_ref() } else { self.http.as_ref() }
    }
}

/// Whether the URL names `localhost` or a loopback address.
pub fn is_loopback(url: &Url) -> bool {
    url.domain() == Some("localhost") || address(url).is_some_and(|address| address.is_loopback())
}

fn address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.to_canonical()),
    }
}

/// A proxy without a scheme speaks HTTP.
fn parse(text: &str) -> Option<Url> {
    let text = text.trim();
    let scheme = if text.contains("://") { "" } else { "http://" };
    Url::parse(&format!("{scheme}{text}")).ok().filter(Url::has_host)
}

impl Exemption {
    fn parse(entry: &str) -> Option<Self> {
        let entry = entry.trim();
        if entry == "*" {
            return Some(Self { hosts: Hosts::All, port: None });
        }
        if let Ok(network) = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
            return Some(Self { hosts: Hosts::Network(network), port: None });
        }
        let (host, port) = match entry.rsplit_once(':') {
            Some((host, "")) => (host, None),
            Some((host, port)) => (host, Some(port.parse().ok()?)),
            None => (entry, None),
        };
        let parent = host.strip_prefix("*.").or_else(|| host.strip_prefix('.'));
        let hosts = match Host::parse(parent.unwrap_or(host)).ok()? {
            Host::Domain(name) => Hosts::Domain { name, only_subdomains: parent.is_some() },
            Host::Ipv4(address) => Hosts::Network(IpAddr::from(address).into()),
            Host::Ipv6(address) => Hosts::Network(address.to_canonical().into()),
        };
        Some(Self { hosts, port })
    }

    fn covers(&self, url: &Url) -> bool {
        let covers_host = match &self.hosts {
            Hosts::All => true,
            Hosts::Loopback => is_loopback(url),
            Hosts::Network(network) => address(url).is_some_and(|address| network.contains(&address)),
            Hosts::Domain { name, only_subdomains } => {
                let labels = url.domain().and_then(|host| host.strip_suffix(name.as_str()));
                labels.is_some_and(|labels| labels.ends_with('.') || (labels.is_empty() && !only_subdomains))
            }
        };
        covers_host && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(variables: &[(&str, &str)], url: &str) -> Option<String> {
        let variable = |name: &str| variables.iter().find(|set| set.0 == name).map(|set| set.1.to_owned());
        Proxies::from_variables(variable).for_url(&url.parse().unwrap()).map(Url::to_string)
    }

    #[test]
    fn no_proxy_exempts_what_go_exempts() {
        for (no_proxy, host, exempt) in [
            ("", "localhost", true),
            ("", "127.8.0.1", true),
            ("", "[::1]", true),
            ("", "app.localhost", false),
            ("a.test, *", "192.0.2.1", true),
            ("corp.test", "corp.test", true),
            (" CORP.test ,,", "api.corp.test", true),
            ("corp.test", "notcorp.test", false),
            (".corp.test", "corp.test", false),
            ("*.corp.test", "corp.test", false),
            ("*.corp.test", "a.b.corp.test", true),
            ("*corp.test", "a.corp.test", false),
            ("corp.test:443", "corp.test", true),
            ("corp.test:443", "corp.test:6443", false),
            (".corp.test:6443", "api.corp.test:6443", true),
            ("https://corp.test", "corp.test", false),
            ("a.test b.test", "a.test", false),
            ("bücher.test", "xn--bcher-kva.test", true),
            ("192.0.2.1", "192.0.2.1:6443", true),
            ("192.0.2.1:443", "192.0.2.1:6443", false),
            ("192.0.2.7/24", "192.0.2.1", true),
            ("192.0.2.0/24", "198.51.100.1", false),
            (".2.1", "192.0.2.1", false),
            ("2001:db8::1", "[2001:db8::1]", true),
            ("[2001:db8::1]:443", "[2001:db8::1]", true),
            ("2001:db8::/32", "[2001:db8::1]", true),
        ] {
            let chosen = proxy(&[("HTTPS_PROXY", "p.test"), ("NO_PROXY", no_proxy)], &format!("https://{host}"));
            assert_eq!(chosen.is_none(), exempt, "{no_proxy:?} and {host}");
        }
    }

    #[test]
    fn each_scheme_has_its_own_variable() {
        for (variables, url, expected) in [
            (&[("HTTP_PROXY", "p.test:3128")][..], "http://a.test", Some("http://p.test:3128/")),
            (&[("HTTP_PROXY", "p.test:3128")], "https://a.test", None),
            (&[("ALL_PROXY", "p.test:3128")], "https://a.test", None),
            (&[("https_proxy", "low.test"), ("HTTPS_PROXY", "up.test")], "https://a.test", Some("http://up.test/")),
            (&[("https_proxy", "socks5://p.test"), ("HTTPS_PROXY", "")], "https://a.test", Some("socks5://p.test")),
            (&[("HTTPS_PROXY", "http://p.test:port")], "https://a.test", None),
        ] {
            assert_eq!(proxy(variables, url).as_deref(), expected, "{variables:?}");
        }
    }

    #[test]
    fn a_configured_proxy_serves_loopback_too() {
        assert!(Proxies::only("socks5://p.test").unwrap().for_url(&"https://localhost".parse().unwrap()).is_some());
        assert!(Proxies::only("ftp://p.test").is_none());
    }
}
