//! The system's authorities, from the places where Go looks. Each is read when a handshake first needs it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rustls::pki_types::CertificateDer;
use rustls_native_certs::load_certs_from_paths;

/// Whether the system checks certificates itself, and has no files of authorities.
pub(super) const HAS_VERIFIER: bool = cfg!(any(target_os = "macos", windows));

/// Each distribution has one of these.
const BUNDLES: &[&str] = &[
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/pki/tls/cacert.pem",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/cert.pem",
    "/usr/local/etc/ssl/cert.pem",
];
const FOLDERS: &[&str] = &["/etc/ssl/certs", "/etc/pki/tls/certs"];

type Store = LazyLock<Vec<CertificateDer<'static>>>;

/// `SSL_CERT_FILE` replaces the bundle and `SSL_CERT_DIR` the folders; neither touches the other.
pub(super) static STORES: [Store; 2] = [LazyLock::new(bundle), LazyLock::new(folders)];

fn bundle() -> Vec<CertificateDer<'static>> {
    let candidates = variable("SSL_CERT_FILE").map_or_else(|| defaults(BUNDLES), |path| vec![path.into()]);
    let file = candidates.iter().map(PathBuf::as_path).find(|path| path.exists());
    load_certs_from_paths(file, None).certs
}

fn folders() -> Vec<CertificateDer<'static>> {
    let listed = variable("SSL_CERT_DIR").map(|list| std::env::split_paths(&list).collect());
    let folders = listed.unwrap_or_else(|| defaults(FOLDERS));
    folders.iter().flat_map(|folder| load_certs_from_paths(None, Some(Path::new(folder))).certs).collect()
}

fn defaults(paths: &[&str]) -> Vec<PathBuf> {
    if HAS_VERIFIER { Vec::new() } else { paths.iter().map(PathBuf::from).collect() }
}

fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
