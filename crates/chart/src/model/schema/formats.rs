//! The `format`s that Helm checks more loosely than the standard does, or knows under every draft.

use crate::functions::{Pattern, Url};
use crate::semver::Version;

type Check = fn(&str) -> bool;

pub(super) const FORMATS: [(&str, Check); 10] = [
    ("duration", is_duration),
    ("hostname", is_hostname),
    ("iri", is_url),
    ("iri-reference", is_reference),
    ("regex", |text| Pattern::translate(text.as_bytes()).is_ok()),
    ("semver", |text| Version::parse_strict(text).is_ok()),
    ("uri", is_url),
    ("uri-reference", is_reference),
    ("uri-template", is_url_template),
    ("uuid", is_uuid),
];

fn is_url(text: &str) -> bool {
    Url::parse(text.as_bytes()).is_ok_and(|url| !url.scheme.is_empty())
}

fn is_reference(text: &str) -> bool {
    !text.contains('\\') && Url::parse(text.as_bytes()).is_ok()
}

/// Braces pair up within each part of the path.
fn is_url_template(text: &str) -> bool {
    let is_paired = |part: &str| part.matches(['{', '}']).collect::<String>().replace("{}", "").is_empty();
    Url::parse(text.as_bytes()).is_ok() && text.split('/').all(is_paired)
}

fn is_hostname(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let name = text.strip_suffix('.').unwrap_or(text);
    name.len() <= 253 && name.split('.').all(is_label)
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// ISO 8601, such as `P1DT12H`.
fn is_duration(text: &str) -> bool {
    let pattern = Pattern::compile(br"^P(\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?)$");
    !text.ends_with(['P', 'T']) && pattern.is_ok_and(|pattern| pattern.is_match(text.as_bytes()))
}
