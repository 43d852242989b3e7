//! What kind of place `chart` and `repository` name together.

use std::path::{Path, PathBuf};

use url::Url;

use crate::oci::Reference;
use crate::{Error, Request, git};

/// How much of a program's complaint an error repeats, in characters.
const QUOTED: usize = 600;

/// Where a chart is.
#[derive(Debug, PartialEq)]
pub(crate) enum Location {
    /// A folder or an archive.
    Local(PathBuf),
    /// The URL of an archive.
    Archive(Url),
    /// An entry in the index of the repository at `url`.
    Repository { url: Url, name: String },
    /// An entry in the index of a repository from `repositories.yaml`.
    Alias { alias: String, name: String },
    /// An OCI artifact.
    Registry(Reference),
    /// A folder in a Git repository.
    Git(git::Source),
}

impl Location {
    pub(crate) fn of(request: &Request) -> Result<Self, Error> {
        let (chart, repository) = (request.chart.trim(), request.repository.trim());
        if chart.is_empty() {
            return Err(Error::new("chart", "the chart is empty: give a path, a name in a repository or a URL"));
        }
        if let Some(reference) = chart.strip_prefix("oci://") {
            return Reference::parse(reference).map(Self::Registry);
        }
        if chart.contains("://") {
            return parse_url("chart", chart).map(Self::Archive);
        }
        if let Some(source) = git::Source::parse(repository)? {
            return Ok(Self::Git(source));
        }
        if let Some(prefix) = repository.strip_prefix("oci://") {
            let reference = format!("{}/{}", prefix.trim_end_matches('/'), chart.trim_start_matches('/'));
            return Reference::parse(&reference).map(Self::Registry);
        }
        // An index has no such names, so `repository` cannot be meant for them.
        let is_path = chart.starts_with('.') || chart.contains(std::path::is_separator) || chart.ends_with(".tgz");
        if repository.contains("://") && !(is_path && Path::new(chart).exists()) {
            return Ok(Self::Repository { url: parse_url("repository", repository)?, name: chart.to_owned() });
        }
        Ok(if repository.is_empty() || chart.contains('/') || (is_path && Path::new(chart).exists()) {
            Self::path_or_alias(chart)
        } else {
            Self::path_or_alias(&format!("{}/{chart}", repository.trim_end_matches('/')))
        })
    }

    fn path_or_alias(text: &str) -> Self {
        let path = Path::new(text);
        match text.split_once('/') {
            Some((alias, name))
                if !(alias.is_empty()
                    || alias.starts_with('.')
                    || name.contains('/')
                    || path.is_absolute()
                    || path.exists()) =>
            {
                Self::Alias { alias: alias.to_owned(), name: name.to_owned() }
            }
            _ => Self::Local(path.to_owned()),
        }
    }
}

/// The error does not quote the text, which may hold a password.
pub(crate) fn parse_url(argument: &'static str, text: &str) -> Result<Url, Error> {
    Url::parse(text).map_err(|cause| Error::new(argument, format!("the {argument} is not a valid URL: {cause}")))
}

/// A URL as messages and logs show it: without the user, password and query, any of which may be a token.
pub(crate) fn shown(url: &Url) -> String {
    let from_host = &url[url::Position::BeforeHost..url::Position::AfterPath];
    format!("{}://{from_host}", url.scheme())
}

/// The start of what a program wrote to standard error, without the credentials that it was given.
pub(crate) fn quote(complaint: &[u8], secrets: &[Option<&str>]) -> String {
    let mut text = String::from_utf8_lossy(complaint).into_owned();
    for secret in secrets.iter().flatten().filter(|secret| !secret.is_empty()) {
        text = text.replace(secret, "(sensitive value)");
    }
    text.trim().chars().take(QUOTED).collect()
}

/// Whether both have the same scheme, host and port. `Url::origin` knows web schemes only.
pub(crate) fn same_server(left: &Url, right: &Url) -> bool {
    (left.scheme(), left.host(), left.port()) == (right.scheme(), right.host(), right.port())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn location(repository: &str, chart: &str) -> Location {
        Location::of(&Request { chart: chart.into(), repository: repository.into(), ..Request::default() }).unwrap()
    }

    #[test]
    fn tells_the_kinds_apart() {
        let alias = || Location::Alias { alias: "stable".into(), name: "app".into() };
        assert_eq!(location("", "stable/app"), alias());
        assert_eq!(location("stable", "app"), alias());
        assert_eq!(location("./charts/", "app"), Location::Local("./charts/app".into()));
        assert_eq!(location("", "a/b/c"), Location::Local("a/b/c".into()));
        assert_eq!(location("", "src/http"), Location::Local("src/http".into()));
        assert_eq!(location("oci://r.test/team/", "app"), location("", "oci://r.test/team/app"));
        assert!(matches!(location("", "s3://bucket/app-1.tgz"), Location::Archive(_)));
    }

    #[test]
    fn a_repository_wins_over_a_folder_of_the_same_name() {
        assert_eq!(location("", "src"), Location::Local("src".into()));
        assert!(matches!(location("https://r.test", "src"), Location::Repository { .. }));
        assert!(matches!(location("stable", "src"), Location::Alias { .. }));
        assert_eq!(location("https://r.test", "./src"), Location::Local("./src".into()));
    }

    #[test]
    fn a_shown_url_holds_no_credential() {
        assert_eq!(shown(&"https://me:pw@r.test:8443/a?sig=token".parse().unwrap()), "https://r.test:8443/a");
    }
}
