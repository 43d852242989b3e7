//! URLs to and from dictionaries, and host names.

use gotemplate::{Error, Functions, Map, Result, Str, Value};

use super::go::url::Url;
use crate::HelmVersion;

pub(super) fn register(functions: &mut Functions, version: HelmVersion) {
    functions.add("urlParse", move |text: Str| url_parse(&text, version));
    // Helm resolves names only when asked to, with `--enable-dns`.
    functions.add("urlJoin", url_join).add("getHostByName", |_: Str| "");
}

fn url_parse(text: &Str, version: HelmVersion) -> Result<Map> {
    let parse = if version.behavior().parses_strictly { Url::parse_strictly } else { Url::parse };
    let url = parse(text).map_err(|cause| format!("unable to parse url: {cause}"))?;
    let parts: [(&str, &[u8]); 8] = [
        ("scheme", &url.scheme),
        ("opaque", &url.opaque),
        ("userinfo", url.userinfo.as_deref().unwrap_or_default()),
        ("host", &url.host),
        ("hostname", url.hostname()),
        ("path", &url.path),
        ("query", &url.query),
        ("fragment", &url.fragment),
    ];
    Ok(parts.into_iter().map(|(name, part)| (name, Value::from(part))).collect())
}

fn url_join(parts: Map) -> Result<Vec<u8>> {
    let part = |name: &str| match parts.get(name) {
        None => Ok(Vec::new()),
        Some(Value::Str(text)) => Ok(text.to_vec()),
        Some(other) => Err(Error::new(format!("the {name} must be a string, got {}", other.type_name()))),
    };
    let userinfo = match part("userinfo")?.as_slice() {
        b"" => None,
        text => {
            let probe = Url::parse(&[b"scheme://", text, b"@host"].concat());
            probe.map_err(|cause| format!("unable to parse userinfo: {cause}"))?.userinfo
        }
    };
    let url = Url {
        scheme: part("scheme")?,
        opaque: part("opaque")?,
        userinfo,
        host: part("host")?,
        path: part("path")?,
        query: part("query")?,
        fragment: part("fragment")?,
    };
    Ok(url.to_bytes())
}
