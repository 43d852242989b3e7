//! A throwaway certificate authority, with a server's and a client's certificate.

use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, KeyPair};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tempfile::TempDir;

/// The PEM files that a client of a TLS [`Web`](super::Web) needs.
pub struct Certificates {
    /// The authority.
    pub ca_file: PathBuf,
    /// A client's certificate.
    pub cert_file: PathBuf,
    /// Its key.
    pub key_file: PathBuf,
    _folder: TempDir,
}

impl Certificates {
    pub(super) fn issue(demand_client: bool) -> anyhow::Result<(Self, ServerConfig)> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, format!("authority {}", rand::random::<u32>()));
        let (authority_key, key) = (KeyPair::generate()?, KeyPair::generate()?);
        let authority = params.self_signed(&authority_key)?;
        // With no purpose stated, one certificate serves both ends.
        let leaf = CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&key, &authority, &authority_key)?;

        let folder = TempDir::new()?;
        let write =
            |name: &str, pem: String| std::fs::write(folder.path().join(name), pem).map(|()| folder.path().join(name));
        let (ca_file, cert_file) = (write("ca.pem", authority.pem())?, write("cert.pem", leaf.pem())?);
        let files = Self { ca_file, cert_file, key_file: write("key.pem", key.serialize_pem())?, _folder: folder };

        let mut roots = RootCertStore::empty();
        roots.add(authority.der().clone())?;
        let clients = if demand_client {
            WebPkiClientVerifier::builder_with_provider(Arc::new(roots), crate::crypto().into()).build()?
        } else {
            WebPkiClientVerifier::no_client_auth()
        };
        let key = rustls::pki_types::PrivatePkcs8KeyDer::from(key.serialize_der());
        let config = ServerConfig::builder_with_provider(crate::crypto().into())
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(clients)
            .with_single_cert(vec![leaf.der().clone()], key.into())?;
        Ok((files, config))
    }
}
