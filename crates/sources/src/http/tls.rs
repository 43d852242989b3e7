//! The `repository_*` arguments for TLS, and reading their files.

use std::path::{Path, PathBuf};

use net::{Authorities, Identity, PemError, Trust};

use crate::{Access, Error};

const CA_FILE: &str = "repository_ca_file";
const CERT_FILE: &str = "repository_cert_file";
const KEY_FILE: &str = "repository_key_file";

/// Whom to trust, and who we are.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct TlsFiles {
    pub(crate) ca_file: Option<PathBuf>,
    pub(crate) cert_file: Option<PathBuf>,
    pub(crate) key_file: Option<PathBuf>,
    /// Trust the system's authorities beside `ca_file`.
    pub(crate) keep_system_authorities: bool,
    pub(crate) insecure: bool,
}

impl TlsFiles {
    pub(crate) fn of(access: &Access) -> Self {
        let given = |path: &Option<PathBuf>| path.clone().filter(|path| !path.as_os_str().is_empty());
        Self {
            ca_file: given(&access.ca_file),
            cert_file: given(&access.cert_file),
            key_file: given(&access.key_file),
            keep_system_authorities: false,
            insecure: access.insecure,
        }
    }

    pub(crate) fn load(&self) -> Result<net::Tls, Error> {
        let trust = match self.ca_file.as_deref().map(authorities).transpose()? {
            _ if self.insecure => Trust::Anyone,
            None => Trust::System,
            Some(own) if self.keep_system_authorities => Trust::SystemAnd(own),
            Some(own) => Trust::Only(own),
        };
        let pair = self.cert_file.as_deref().zip(self.key_file.as_deref());
        let identity = pair.map(|(cert_file, key_file)| identity(cert_file, key_file)).transpose()?;
        Ok(net::Tls { trust, identity, server_name: None })
    }
}

fn authorities(path: &Path) -> Result<Authorities, Error> {
    Authorities::from_pem(&read(CA_FILE, path)?).map_err(|lack| unusable(CA_FILE, path, lack))
}

fn identity(cert_file: &Path, key_file: &Path) -> Result<Identity, Error> {
    Identity::from_pem(&read(CERT_FILE, cert_file)?, &read(KEY_FILE, key_file)?).map_err(|lack| match lack {
        PemError::Certificate => unusable(CERT_FILE, cert_file, lack),
        PemError::Key => unusable(KEY_FILE, key_file, lack),
    })
}

fn unusable(argument: &'static str, path: &Path, lack: PemError) -> Error {
    Error::new(argument, format!("{} {lack}", path.display()))
}

fn read(argument: &'static str, path: &Path) -> Result<Vec<u8>, Error> {
    if path.to_string_lossy().contains("-----BEGIN") {
        return Err(Error::new(argument, format!("{argument} takes the path of a file, not its content")));
    }
    std::fs::read(path).map_err(|cause| Error::new(argument, format!("cannot read {}: {cause}", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_given_in_place_of_its_path_is_not_quoted() {
        let error = read(KEY_FILE, Path::new("-----BEGIN PRIVATE KEY-----\nMIIsecret")).unwrap_err();
        assert_eq!(error.to_string(), "repository_key_file takes the path of a file, not its content");
    }
}
