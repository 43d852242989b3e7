//! What a request says about who we are, and how far that follows a redirect.

use http::{HeaderValue, Method, header};
use net::redirect;
use url::Url;

#[derive(Clone, Default)]
pub(crate) struct Login {
    authorization: Option<HeaderValue>,
    /// Sent by POST.
    form: Option<String>,
    /// Lets it follow a redirect from HTTPS to HTTP.
    pub(crate) may_downgrade: bool,
}

impl Login {
    pub(crate) fn basic(username: &str, password: &str) -> Self {
        Self { authorization: Some(net::basic_authorization(username, password)), ..Self::default() }
    }

    pub(crate) fn bearer(token: &str) -> Self {
        let mut authorization = HeaderValue::from_str(&format!("Bearer {}", token.trim())).ok();
        authorization.iter_mut().for_each(|value| value.set_sensitive(true));
        Self { authorization, ..Self::default() }
    }

    pub(crate) fn form(fields: &[(&str, &str)]) -> Self {
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        Self { form: Some(form), ..Self::default() }
    }

    /// As far as in Go, which is any port and subdomain of the host, but not into the clear.
    pub(crate) fn follows(&self, from: &Url, to: &Url) -> bool {
        redirect::is_same_domain(from, to) && (self.may_downgrade || !redirect::is_downgrade(from, to))
    }

    pub(super) fn add_to(&self, request: &mut net::Request) {
        request.headers.extend(self.authorization.clone().map(|value| (header::AUTHORIZATION, value)));
        if let Some(form) = &self.form {
            request.method = Method::POST;
            request.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
            request.body = form.clone().into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_follows_a_redirect_within_its_domain() {
        for (from, to, strictly, with_downgrade) in [
            ("http://a.test/x", "https://a.test/x", true, true),
            ("https://a.test/x", "https://cdn.a.test:8443/x", true, true),
            ("https://a.test/x", "http://a.test/x", false, true),
            ("https://a.test/x", "https://b.test/x", false, false),
        ] {
            let follows = |may_downgrade| {
                Login { may_downgrade, ..Login::default() }.follows(&from.parse().unwrap(), &to.parse().unwrap())
            };
            assert_eq!((follows(false), follows(true)), (strictly, with_downgrade), "{from} to {to}");
        }
    }
}
