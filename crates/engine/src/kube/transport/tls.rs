//! The TLS side of a connection to the API server.

use std::sync::Arc;

use kube::client::ConfigExt;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::kube::Error;
use crate::kube::access::{Access, Identity};
use crate::kube::error::with_causes;

const PEM_HINT: &str = "it must be PEM text, so use base64decode() or file() if need be";

pub(super) fn client_config(access: &Access, identity: Option<&Identity>) -> Result<ClientConfig, Error> {
    let mut base = kube::Config::new(http::Uri::default());
    base.accept_invalid_certs = access.insecure;
    // The system's authorities are slow to load and may be missing, so they are asked for only when they decide.
    if access.insecure || access.authorities.is_some() || access.server.scheme() == "http" {
        base.root_cert = Some(Vec::new());
    }
    let mut config = base.rustls_client_config().map_err(|error| Error::Settings(with_causes(&error)))?;
    if let Some(pem) = &access.authorities {
        let verifier = ClusterVerifier::new(pem, config.crypto_provider().clone())?;
        config.dangerous().set_certificate_verifier(Arc::new(verifier));
    }
    if let Some(identity) = identity {
        let unusable =
            || Error::Settings(format!("the client key is not an RSA, P-256, P-384 or Ed25519 key; {PEM_HINT}"));
        let key = PrivateKeyDer::from_pem_slice(&identity.key).map_err(|_| unusable())?;
        let key = config.crypto_provider().key_provider.load_private_key(key).map_err(|_| unusable())?;
        // Not `with_client_auth_cert`: it refuses the version 1 certificates that `openssl x509 -req` makes.
        let chain = certificates("the client certificate", &identity.certificate)?;
        config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key)));
    }
    Ok(config)
}

fn certificates(what: &str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, Error> {
    CertificateDer::pem_slice_iter(pem)
        .collect::<Result<Vec<_>, _>>()
        .ok()
        .filter(|found| !found.is_empty())
        .ok_or_else(|| Error::Settings(format!("{what} holds no certificate; {PEM_HINT}")))
}

/// The usual checks, except that a server may present the very certificate that is trusted, as Go allows.
#[derive(Debug)]
struct ClusterVerifier {
    trusted: Vec<CertificateDer<'static>>,
    usual: Arc<WebPkiServerVerifier>,
}

impl ClusterVerifier {
    fn new(pem: &[u8], provider: Arc<CryptoProvider>) -> Result<Self, Error> {
        let trusted = certificates("the cluster CA certificate", pem)?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let usual = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider)
            .build()
            .map_err(|error| Error::Settings(format!("the cluster CA certificate cannot be used: {error}")))?;
        Ok(Self { trusted, usual })
    }
}

impl ServerCertVerifier for ClusterVerifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.usual.verify_server_cert(leaf, intermediates, name, ocsp, now) {
            // Dates are checked first and have errors of their own, so they held.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_) | CertificateError::UnknownIssuer))
                if self.trusted.contains(leaf) =>
            {
                rustls::client::verify_server_name(&ParsedCertificate::try_from(leaf)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls12_signature(message, leaf, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls13_signature(message, leaf, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
