//! What a configuration says about one chart.

use std::fmt;
use std::path::PathBuf;

/// The arguments that name a chart. An empty string is an unset argument.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Request {
    /// A path, a name in `repository`, `alias/name`, an archive's URL or an `oci://` reference.
    pub chart: String,
    /// A repository's URL, an `oci://` prefix or an alias from `repositories.yaml`.
    pub repository: String,
    /// An exact version, a range, or empty for the newest.
    pub version: String,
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
        todo!()
    }

    /// Whether the request names one version, so that resolving it later cannot give another.
    pub fn is_exact(&self) -> bool {
        todo!()
    }

    /// Whether an installed `version` of this chart still satisfies the request, and so may stay.
    pub fn accepts(&self, _version: &str) -> bool {
        todo!()
    }

    /// The same request for exactly `version`.
    pub fn pinned(&self, version: &str) -> Request {
        Request { version: version.to_owned(), ..self.clone() }
    }
}
