//! What a configuration says about one chart.

use std::fmt;
use std::path::PathBuf;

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
    pub(crate) fn wanted(&self) -> Wanted {
        Wanted::new(&self.version, self.devel)
    }
}
