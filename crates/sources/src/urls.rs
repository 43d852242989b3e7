//! Reading, comparing and showing URLs, which may hold credentials.

use url::Url;

use crate::Error;

/// The error does not quote the text, which may hold a password.
pub(crate) fn parse_url(argument: &'static str, text: &str) -> Result<Url, Error> {
    Url::parse(text).map_err(|cause| Error::new(argument, format!("the {argument} is not a valid URL: {cause}")))
}

/// A URL as messages and logs show it: without the user, password and query, any of which may be a token.
pub(crate) fn shown(url: &Url) -> String {
    let from_host = &url[url::Position::BeforeHost..url::Position::AfterPath];
    format!("{}://{from_host}", url.scheme())
}

/// Whether both have the same scheme, host and port. `Url::origin` knows web schemes only.
pub(crate) fn same_server(left: &Url, right: &Url) -> bool {
    (left.scheme(), left.host(), left.port()) == (right.scheme(), right.host(), right.port())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shown_url_holds_no_credential() {
        assert_eq!(shown(&"https://me:pw@r.test:8443/a?sig=token".parse().unwrap()), "https://r.test:8443/a");
    }
}
