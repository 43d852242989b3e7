//! `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`, read as Helm reads them.

use reqwest::{ClientBuilder, NoProxy, Proxy};

use crate::Error;

/// Helm never sends these through a proxy.
const LOOPBACK: &str = "localhost,127.0.0.0/8,::1";

pub(super) fn from_environment(builder: ClientBuilder) -> Result<ClientBuilder, Error> {
    let exempt = variable("NO_PROXY").unwrap_or_default().replace("*.", ".");
    let mut builder = builder.no_proxy();
    if exempt.trim() == "*" {
        return Ok(builder);
    }
    let proxies = [
        ("HTTP_PROXY", variable("HTTP_PROXY").map(Proxy::http)),
        ("HTTPS_PROXY", variable("HTTPS_PROXY").map(Proxy::https)),
    ];
    for (name, proxy) in proxies {
        let Some(proxy) = proxy else { continue };
        let proxy = proxy.map_err(|_| Error::new("repository", format!("{name} is not a valid URL")))?;
        builder = builder.proxy(proxy.no_proxy(NoProxy::from_string(&format!("{LOOPBACK},{exempt}"))));
    }
    Ok(builder)
}

fn variable(name: &str) -> Option<String> {
    [name, &name.to_lowercase()].into_iter().find_map(|name| std::env::var(name).ok().filter(|text| !text.is_empty()))
}
