//! What kind of place `chart` and `repository` name together, and what follows from that.

use std::path::{Path, PathBuf};

use url::Url;

use crate::oci::Reference;
use crate::urls::parse_url;
use crate::{Error, Request, git};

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

impl Request {
    /// Whether the chart is a folder or archive on this machine.
    pub fn is_local(&self) -> bool {
        matches!(Location::of(self), Ok(Location::Local(_)))
    }

    /// Whether the chart is a folder in a Git repository.
    pub fn is_git(&self) -> bool {
        matches!(Location::of(self), Ok(Location::Git(_)))
    }

    /// Whether the request names one version, so that resolving it later cannot give another.
    pub fn is_exact(&self) -> bool {
        match Location::of(self) {
            Ok(Location::Local(_) | Location::Archive(_)) => true,
            Ok(Location::Git(source)) => source.commit(self).is_some(),
            Ok(Location::Registry(reference)) => reference.digest.is_some() || reference.wanted(self).is_exact(),
            _ => self.wanted().is_exact(),
        }
    }

    /// Whether an installed `version` of this chart still satisfies the request, and so may stay.
    pub fn accepts(&self, version: &str) -> bool {
        match Location::of(self) {
            Ok(Location::Local(_) | Location::Archive(_) | Location::Git(_)) => self.wanted().allows_given(version),
            Ok(Location::Registry(reference)) => match reference.wanted(self) {
                // A tag such as `stable` says nothing about the version behind it.
                wanted if wanted.is_name() => true,
                wanted if reference.digest.is_some() => wanted.allows_given(version),
                wanted => wanted.accepts(version),
            },
            _ => self.wanted().accepts(version),
        }
    }

    /// The same request for exactly `version`. One that already names a single OCI tag or digest is unchanged.
    pub fn pinned(&self, version: &str) -> Request {
        match Location::of(self) {
            Ok(Location::Registry(reference)) if reference.is_fixed(self) => self.clone(),
            _ => Request { version: version.to_owned(), ..self.clone() },
        }
    }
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

    fn request(chart: &str, version: &str) -> Request {
        Request { chart: chart.into(), version: version.into(), ..Request::default() }
    }

    #[test]
    fn an_installed_version_stays_while_it_satisfies() {
        let digest = format!("oci://r.test/app@sha256:{}", "a".repeat(64));
        for (chart, version, installed, stays, exact) in [
            ("repo/app", "", "1.0.0", true, false),
            ("repo/app", "", "2.0.0-rc.1", false, false),
            ("repo/app", "^1.0.0", "1.4.0", true, false),
            ("repo/app", "^1.0.0", "2.0.0", false, false),
            ("repo/app", "1.2", "1.2.9", true, false),
            ("repo/app", " 1.2.3 ", "v1.2.3", true, true),
            ("repo/app", "=v1.2.3", "1.2.3+7", true, true),
            ("repo/app", "1.2.3+8", "1.2.3+7", false, true),
            ("./app", "", "2.0.0-rc.1", true, true),
            ("./app", "1.0.0", "2.0.0", false, true),
            ("oci://r.test/app:1.0.0_b", "", "1.0.0+b", true, true),
            ("oci://r.test/app:1.1.0", "", "1.0.0", false, true),
            ("oci://r.test/app", "stable", "1.0.0", true, false),
            (&digest, "", "2.0.0-rc.1", true, true),
        ] {
            let request = request(chart, version);
            assert_eq!((request.accepts(installed), request.is_exact()), (stays, exact), "{chart} {version}");
        }
        assert!(Request { devel: true, ..request("repo/app", "") }.accepts("2.0.0-rc.1"));
    }

    #[test]
    fn pinning_keeps_a_named_tag() {
        assert_eq!(request("oci://r.test/app", "^1").pinned("1.2.0").version, "1.2.0");
        assert_eq!(request("oci://r.test/app", "stable").pinned("1.2.0").version, "stable");
        assert_eq!(request("oci://r.test/app:stable", "").pinned("1.2.0").version, "");
    }
}
