//! `git+SCHEME://HOST/PATH[?ref=NAME]`, and the folder that `chart` names in it.

use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::urls::{parse_url, shown};
use crate::{Error, Request};

const SCHEMES: [&str; 4] = ["https", "http", "ssh", "file"];

/// A repository, and a ref in it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    /// Without the `git+` and the query.
    pub(super) url: Url,
    reference: Option<String>,
}

impl Source {
    /// `None` for another kind of repository. An `@` in the path is the helm-git plugin's syntax, and left to it.
    pub(crate) fn parse(repository: &str) -> Result<Option<Self>, Error> {
        let Some(address) = repository.strip_prefix("git+") else { return Ok(None) };
        let invalid = |cause: &str| Error::new("repository", format!("the repository is not a valid Git URL: {cause}"));
        let mut url = parse_url("repository", address).map_err(|error| {
            invalid(&format!("write it as git+https://HOST/PATH or git+ssh://USER@HOST/PATH ({error})"))
        })?;
        if !SCHEMES.contains(&url.scheme()) || url.path().contains('@') {
            return Ok(None);
        }
        if [url.username(), url.host_str().unwrap_or_default()].iter().any(|part| decode(part).starts_with('-')) {
            return Err(invalid("its user or host starts with a dash"));
        }
        if url.fragment().is_some() {
            return Err(invalid("name the branch, tag or commit with `?ref=`, not after a `#`"));
        }
        let reference = match url.query().map(|query| query.strip_prefix("ref=")) {
            None => None,
            Some(Some(name)) if !name.contains('&') => Some(decode(name)),
            Some(_) => return Err(invalid("its only parameter is `ref`")),
        };
        if reference.as_deref().is_some_and(|name| !is_ref_name(name)) {
            return Err(invalid("its `ref` is not the name of a branch, a tag or a commit"));
        }
        url.set_query(None);
        Ok(Some(Self { url, reference }))
    }

    pub(super) fn reference(&self) -> &str {
        self.reference.as_deref().unwrap_or("HEAD")
    }

    /// The commit, where it is known without asking the server.
    pub(crate) fn commit(&self, request: &Request) -> Option<String> {
        [&request.commit, self.reference()].into_iter().find(|text| is_commit(text)).map(str::to_ascii_lowercase)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shown(&self.url))
    }
}

/// Not as a form, where the `+` of `v1.0.0+build` would be a space.
fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Whether the text is a full SHA-1 or SHA-256 hash.
fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Refuses what Git would read as an option, a pattern or a revision's syntax.
fn is_ref_name(name: &str) -> bool {
    let is_special = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
    !(name.is_empty() || name.starts_with('-') || name.contains(is_special) || name.contains(".."))
}

/// The chart's folder as Git writes it: empty for the root.
pub(super) fn folder(chart: &str) -> Result<String, Error> {
    let parts: Vec<_> = chart.trim().split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.iter().any(|part| *part == ".." || part.contains(['\\', ':'])) {
        return Err(Error::new("chart", "with a Git repository, the chart is a folder in it, such as charts/web or ."));
    }
    Ok(parts.join("/"))
}

/// The commit for `name` in what `git ls-remote` printed. As in Git, a tag beats a branch.
pub(super) fn select<'a>(listing: &'a str, name: &str) -> Option<&'a str> {
    let hash_of = |wanted: String| {
        let mut lines = listing.lines().filter_map(|line| line.split_once('\t'));
        lines.find(|(hash, name)| *name == wanted && is_commit(hash)).map(|(hash, _)| hash)
    };
    // An annotated tag is an object of its own, and `^{}` is what it points at.
    ["", "refs/", "refs/tags/", "refs/heads/"]
        .into_iter()
        .find_map(|prefix| hash_of(format!("{prefix}{name}^{{}}")).or_else(|| hash_of(format!("{prefix}{name}"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_url_and_the_ref() {
        for (repository, url, reference) in [
            ("git+https://h.test/r.git", "https://h.test/r.git", "HEAD"),
            ("git+ssh://git@h.test:2222/r.git?ref=v1.0.0+b", "ssh://git@h.test:2222/r.git", "v1.0.0+b"),
            ("git+file:///srv/r?ref=team%2Fnext", "file:///srv/r", "team/next"),
        ] {
            let source = Source::parse(repository).unwrap().unwrap();
            assert_eq!((source.url.as_str(), source.reference()), (url, reference));
        }
        for other in ["https://h.test/r.git", "git+https://h.test/r@charts?ref=v1&sparse=0", "git+ext::sh"] {
            assert_eq!(Source::parse(other).unwrap(), None, "{other}");
        }
    }

    #[test]
    fn no_text_can_become_an_option_or_leave_the_repository() {
        for repository in [
            "git+ssh://-oProxyCommand=hunter2/r",
            "git+ssh://%2Dhunter2@h.test/r",
            "git+ssh://git:hunter2@h.test:team/r",
            "git+https://h.test/r?ref=--upload-pack=hunter2",
            "git+https://h.test/r?ref=v*",
            "git+https://h.test/r?ref=",
            "git+https://h.test/r?ref=v1&token=hunter2",
            "git+https://h.test/r#v1",
        ] {
            assert!(!Source::parse(repository).unwrap_err().to_string().contains("hunter2"), "{repository}");
        }
        assert_eq!([folder("./charts//web/").unwrap(), folder(".").unwrap()], ["charts/web", ""]);
        assert!(folder("charts/../../web").is_err());
    }

    #[test]
    fn a_tag_beats_a_branch_and_is_peeled() {
        let names = ["refs/heads/team/v1", "refs/heads/v1", "refs/tags/v1", "refs/tags/v1^{}"];
        let hash = |position: usize| position.to_string().repeat(40);
        let listing: String = names.iter().enumerate().map(|(at, name)| format!("{}\t{name}\n", hash(at))).collect();
        assert_eq!(select(&listing, "v1"), Some(&*hash(3)));
        assert_eq!(select(&listing, "refs/heads/v1"), Some(&*hash(1)));
        assert_eq!(select(&listing, "v"), None);
    }
}
