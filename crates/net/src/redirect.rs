//! Where a redirect leads, and which servers count as one.

use http::{Method, header};
use url::{Host, Url};

use crate::{Error, Response};

/// How many redirects in a row are followed.
pub const LIMIT: usize = 10;

/// Where to repeat a request, if `response` says so.
///
/// Go turns a write that meets a 301, 302 or 303 into a `GET`, whose success then passes for the write's. Here such
/// a response is final.
pub fn target(method: &Method, url: &Url, response: &Response) -> Result<Option<Url>, Error> {
    let is_redirect = match response.status.as_u16() {
        301..=303 => method == Method::GET,
        307 | 308 => true,
        _ => false,
    };
    if !is_redirect {
        return Ok(None);
    }
    let location = response.headers.get(header::LOCATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let target = location.and_then(|location| url.join(&location).ok());
    target.filter(|target| matches!(target.scheme(), "http" | "https")).map(Some).ok_or(Error::Redirects)
}

/// Whether `to` is on the host of `from` or a subdomain of it, at any port. Go lets credentials follow that far.
pub fn is_same_domain(from: &Url, to: &Url) -> bool {
    match (from.host(), to.host()) {
        (Some(Host::Domain(parent)), Some(Host::Domain(name))) => {
            name.strip_suffix(parent).is_some_and(|labels| labels.is_empty() || labels.ends_with('.'))
        }
        (from, to) => from == to,
    }
}

/// Whether what was encrypted for `from` would travel to `to` in the clear.
pub fn is_downgrade(from: &Url, to: &Url) -> bool {
    from.scheme() == "https" && to.scheme() != "https"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_holds_its_ports_and_subdomains() {
        for (from, to, expected) in [
            ("https://a.test", "http://a.test:8080/x", true),
            ("https://a.test", "https://cdn.a.test", true),
            ("https://cdn.a.test", "https://a.test", false),
            ("https://a.test", "https://nota.test", false),
            ("https://127.0.0.1:1", "https://127.0.0.1:2", true),
            ("https://127.0.0.1", "https://localhost", false),
        ] {
            assert_eq!(is_same_domain(&from.parse().unwrap(), &to.parse().unwrap()), expected, "{from} to {to}");
        }
    }
}
