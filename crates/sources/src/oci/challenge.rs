//! The `WWW-Authenticate` header.

use std::collections::HashMap;

/// How a registry wants us to log in.
#[derive(Debug, PartialEq)]
pub(super) enum Challenge {
    Basic,
    /// Get a token from `realm`.
    Bearer {
        realm: String,
        service: Option<String>,
        scope: Option<String>,
    },
}

impl Challenge {
    pub(super) fn parse(header: &str) -> Option<Self> {
        let (scheme, rest) = header.split_once(' ').unwrap_or((header, ""));
        let mut fields = fields(rest);
        match scheme.to_ascii_lowercase().as_str() {
            "basic" => Some(Self::Basic),
            "bearer" => Some(Self::Bearer {
                realm: fields.remove("realm")?,
                service: fields.remove("service"),
                scope: fields.remove("scope"),
            }),
            _ => None,
        }
    }
}

/// Reads `a="x,y", b=z`.
fn fields(mut text: &str) -> HashMap<String, String> {
    let mut fields = HashMap::new();
    while let Some((name, rest)) = text.split_once('=') {
        let (rest, end) = rest.trim_start().strip_prefix('"').map_or((rest, ','), |quoted| (quoted, '"'));
        let (value, rest) = rest.split_once(end).unwrap_or((rest, ""));
        fields.entry(name.trim_matches([',', ' ']).to_ascii_lowercase()).or_insert_with(|| value.trim().to_owned());
        text = rest;
    }
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_quoted_and_bare_fields() {
        let header = r#"bearer scope="repository:a:pull,push", service=r.test,Realm="https://r.test/token?a=b""#;
        let (service, scope) = (Some("r.test".into()), Some("repository:a:pull,push".into()));
        let realm = "https://r.test/token?a=b".into();
        assert_eq!(Challenge::parse(header), Some(Challenge::Bearer { realm, service, scope }));
        assert_eq!(Challenge::parse("Basic realm=\"x\""), Some(Challenge::Basic));
        assert_eq!(Challenge::parse("Negotiate"), None);
    }
}
