//! `oci://HOST/REPOSITORY[:TAG][@DIGEST]`.

use std::fmt;

use url::Url;

use crate::digest::Digest;
use crate::versions::Wanted;
use crate::{Error, Request};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    /// With its port, if it has one.
    pub(super) host: String,
    pub(super) repository: String,
    pub(super) tag: Option<String>,
    pub(crate) digest: Option<Digest>,
}

impl Reference {
    /// Reads what follows `oci://`. An error does not quote the text, which may hold a password.
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        Self::from_parts(text).map_err(|cause| {
            Error::new("chart", format!("not a valid reference of the form oci://HOST/PATH[:TAG][@sha256:…]: {cause}"))
        })
    }

    fn from_parts(text: &str) -> Result<Self, &'static str> {
        let (host, rest) = text.split_once('/').ok_or("it names no chart")?;
        if host.contains('@') {
            return Err("give the login as repository_username and repository_password");
        }
        if host.contains(['?', '#', '\\']) || Url::parse(&format!("https://{host}")).is_err() {
            return Err("the host is not valid");
        }
        let (rest, digest) = split(rest, '@');
        let digest = digest.map(|text| Digest::parse(text).ok_or("the digest is not a SHA-256")).transpose()?;
        let (repository, tag) = split(rest.trim_end_matches('/'), ':');
        if !repository.split('/').all(is_path_segment) {
            return Err("the path may hold only lower-case letters, digits and . _ - /");
        }
        let tag = tag.map(|tag| as_tag(tag).ok_or("the tag may hold only letters, digits and . _ - +")).transpose()?;
        Ok(Self { host: host.to_owned(), repository: repository.to_owned(), tag, digest })
    }

    /// The version that is asked for, by the tag or else by the request.
    pub(crate) fn wanted(&self, request: &Request) -> Wanted {
        self.tag.as_ref().map_or_else(|| request.wanted(), |tag| Wanted::new(&as_version(tag), false))
    }

    /// Whether it names a tag or a digest itself.
    pub(crate) fn is_pinned(&self) -> bool {
        self.tag.is_some() || self.digest.is_some()
    }

    /// Whether there is no choice among tags to make.
    pub(crate) fn is_fixed(&self, request: &Request) -> bool {
        let wanted = request.wanted();
        self.is_pinned() || wanted.is_name() || wanted.is_exact()
    }

    pub(super) fn chart_name(&self) -> &str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "oci://{}/{}", self.host, self.repository)
    }
}

/// A tag cannot hold `+`, so Helm writes `_`.
pub(super) fn as_tag(version: &str) -> Option<String> {
    let tag = version.replace('+', "_");
    let is_valid = tag.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && tag.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    is_valid.then_some(tag)
}

pub(super) fn as_version(tag: &str) -> String {
    tag.replace('_', "+")
}

fn split(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn is_path_segment(segment: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    segment.starts_with(is_plain) && segment.chars().all(|c| is_plain(c) || "._-".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_part() {
        let digest = Digest::of("");
        let reference = Reference::parse(&format!("r.test:5000/team/app:1.0.0+b@{digest}")).unwrap();
        let (host, repository) = ("r.test:5000".into(), "team/app".into());
        assert_eq!(reference, Reference { host, repository, tag: Some("1.0.0_b".into()), digest: Some(digest) });
    }

    #[test]
    fn refuses_what_would_change_a_url_and_does_not_quote_it() {
        for text in
            ["r.test", "me:hunter2@r.test/a", "me:hun/ter2@r.test/a", "r.test/a/../b", "r.test/a?b", "r.test/a:1/2"]
        {
            assert!(!Reference::parse(text).unwrap_err().to_string().contains("hun"), "{text}");
        }
    }
}
