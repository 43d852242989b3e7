//! The headers that ask the server to act as another user.

use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::kubeconfig::User;
use crate::kube::Error;

/// The server decodes the key of an extra from its header's name.
const KEY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// As in client-go, the rest counts only beside `as`.
pub(super) fn headers(user: &User) -> Result<HeaderMap, Error> {
    let mut headers = HeaderMap::new();
    if user.as_user.is_empty() {
        return Ok(headers);
    }
    let mut fields = vec![("user".to_owned(), &user.as_user)];
    if !user.as_uid.is_empty() {
        fields.push(("uid".to_owned(), &user.as_uid));
    }
    fields.extend(user.as_groups.iter().map(|group| ("group".to_owned(), group)));
    for (key, values) in &user.as_user_extra {
        fields.extend(values.iter().map(|value| (format!("extra-{}", utf8_percent_encode(key, KEY)), value)));
    }
    for (field, value) in fields {
        let name = HeaderName::try_from(format!("impersonate-{field}"));
        let (Ok(name), Ok(value)) = (name, HeaderValue::try_from(value)) else {
            return Err(Error::Settings(format!("the {field} to impersonate holds a control character")));
        };
        headers.append(name, value);
    }
    Ok(headers)
}
