//! What a configuration says about one chart.

use std::fmt;
use std::path::PathBuf;

use crate::location::Location;
use crate::versions::Wanted;

/// The arguments that name a chart. An empty string is an unset argument.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Request {
    /// A path, a name in `repository`, `alias/name`, an archive's URL or an `oci://` reference.
    pub chart: String,
    /// A repository's URL, an `oci://` prefix, a `git+` URL or an alias from `repositories.yaml`.
    pub repository: String,
    /// An exact version, a range, or empty for the newest.
    pub version: String,
    /// For a Git repository, the full hash of the commit to take, whatever its `ref` points at by now.
    pub commit: String,
    /// With no `version`, pre-releases count too.
    pub devel: bool,
    /// How to reach the repository.
    pub access: Access,
    /// Refuse a chart that no key in `keyring` has signed.
    pub verify: bool,
    /// The public keys for `verify`. Unset: GnuPG's `pubring.gpg`.
    pub keyring: Option<PathBuf>,
    /// Fetch the dependencies that a chart declares but does not hold.
    pub dependency_update: bool,
}

/// The `repository_*` arguments and `pass_credentials`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The user name for basic authentication or a registry login.
    pub username: String,
    /// Its password.
    pub password: String,
    /// Certificate authorities to trust in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// A client certificate.
    pub cert_file: Option<PathBuf>,
    /// The client certificate's key.
    pub key_file: Option<PathBuf>,
    /// Send the password to whatever host the index names, not only to the repository's.
    pub pass_credentials: bool,
    /// Accept any certificate.
    pub insecure: bool,
    /// Reach a registry without TLS.
    pub plain_http: bool,
}

impl Access {
    /// As in Helm, half a login is none.
    pub(crate) fn login(&self) -> Option<(String, String)> {
        (!self.username.is_empty() && !self.password.is_empty()).then(|| (self.username.clone(), self.password.clone()))
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `chart` and `repository` may be URLs that hold a password.
        f.debug_struct("Request").field("version", &self.version).finish_non_exhaustive()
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

    pub(crate) fn wanted(&self) -> Wanted {
        Wanted::new(&self.version, self.devel)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
