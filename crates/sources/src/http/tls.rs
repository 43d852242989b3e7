//! TLS set-up that trusts what Helm trusts, and reads the system's authorities only when a handshake needs them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::{Access, Error};

#[allow(deprecated, reason = "ring builds without a C toolchain beyond cc, at the price of post-quantum TLS")]
static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| Arc::new(rustls::crypto::ring::default_provider()));
static SYSTEM: LazyLock<Authorities> =
    LazyLock::new(|| Authorities::new(rustls_native_certs::load_native_certs().certs));

/// Whom to trust, and who we are.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tls {
    pub(crate) ca_file: Option<PathBuf>,
    pub(crate) cert_file: Option<PathBuf>,
    pub(crate) key_file: Option<PathBuf>,
    /// Trust the system's authorities beside `ca_file`.
    pub(crate) keep_system_authorities: bool,
    /// `insecure_skip_tls_verify` in `repositories.yaml`.
    pub(crate) trust_anyone: bool,
}

impl Tls {
    pub(crate) fn of(access: &Access) -> Self {
        let given = |path: &Option<PathBuf>| path.clone().filter(|path| !path.as_os_str().is_empty());
        Self {
            ca_file: given(&access.ca_file),
            cert_file: given(&access.cert_file),
            key_file: given(&access.key_file),
            ..Self::default()
        }
    }

    pub(super) fn config(&self) -> Result<ClientConfig, Error> {
        let own = self.ca_file.as_deref().map(|path| certificates("repository_ca_file", path)).transpose()?;
        let verifier = Verifier {
            system: own.is_none() || self.keep_system_authorities,
            own: Authorities::new(own.unwrap_or_default()),
            trust_anyone: self.trust_anyone,
        };
        let builder = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_safe_default_protocol_versions()
            .map_err(|cause| Error::new("repository", cause))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match (&self.cert_file, &self.key_file) {
            (Some(cert), Some(key)) => builder.with_client_cert_resolver(Arc::new(identity(cert, key)?)),
            _ => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(config)
    }
}

fn certificates(argument: &'static str, path: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    match CertificateDer::pem_slice_iter(&read(argument, path)?).collect::<Result<Vec<_>, _>>() {
        Ok(found) if !found.is_empty() => Ok(found),
        _ => Err(Error::new(argument, format!("{} holds no PEM certificate", path.display()))),
    }
}

/// Not `with_client_auth_cert`, which refuses the version 1 certificates that `openssl x509 -req` writes.
fn identity(cert_file: &Path, key_file: &Path) -> Result<SingleCertAndKey, Error> {
    const ARGUMENT: &str = "repository_key_file";
    let chain = certificates("repository_cert_file", cert_file)?;
    let key = PrivateKeyDer::from_pem_slice(&read(ARGUMENT, key_file)?).ok();
    let key = key.and_then(|key| PROVIDER.key_provider.load_private_key(key).ok()).ok_or_else(|| {
        let wanted = "unencrypted PEM private key (RSA, P-256, P-384 or Ed25519)";
        Error::new(ARGUMENT, format!("{} holds no {wanted}", key_file.display()))
    })?;
    Ok(CertifiedKey::new(chain, key).into())
}

fn read(argument: &'static str, path: &Path) -> Result<Vec<u8>, Error> {
    if path.to_string_lossy().contains("-----BEGIN") {
        return Err(Error::new(argument, format!("{argument} takes the path of a file, not its content")));
    }
    std::fs::read(path).map_err(|cause| Error::new(argument, format!("cannot read {}: {cause}", path.display())))
}

#[derive(Debug)]
struct Authorities {
    certificates: Vec<CertificateDer<'static>>,
    /// `None` without a single usable certificate.
    chains: Option<Arc<WebPkiServerVerifier>>,
}

impl Authorities {
    fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let chains = WebPkiServerVerifier::builder_with_provider(roots.into(), PROVIDER.clone()).build().ok();
        Self { certificates, chains }
    }

    fn verify(
        &self,
        server: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let chains = self.chains.as_ref().ok_or(CertificateError::UnknownIssuer)?;
        match chains.verify_server_cert(server, intermediates, name, &[], now) {
            // Go accepts a server whose own certificate is trusted, even one marked as an authority, as
            // `openssl req -x509` marks it. These two verdicts come only after the dates have passed their check.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_) | CertificateError::UnknownIssuer))
                if self.certificates.iter().any(|trusted| trusted == server) =>
            {
                verify_server_name(&ParsedCertificate::try_from(server)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }
}

#[derive(Debug)]
struct Verifier {
    own: Authorities,
    system: bool,
    trust_anyone: bool,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        server: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.trust_anyone {
            return Ok(ServerCertVerified::assertion());
        }
        match self.own.verify(server, intermediates, name, now) {
            Err(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer)) if self.system => {
                SYSTEM.verify(server, intermediates, name, now)
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        server: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, server, signed, &PROVIDER.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        server: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, server, signed, &PROVIDER.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trusted_self_signed_authority_may_serve_under_its_own_name_until_it_expires() {
        let certificate = |last_year| {
            let mut params = rcgen::CertificateParams::new(["charts.test".to_owned()]).unwrap();
            params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
            params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
            params.self_signed(&rcgen::KeyPair::generate().unwrap()).unwrap().der().clone()
        };
        let (current, expired, stranger) = (certificate(3000), certificate(2000), certificate(3000));
        let trusted = Authorities::new(vec![current.clone(), expired.clone()]);
        let accepts =
            |server, name: &str| trusted.verify(server, &[], &name.try_into().unwrap(), UnixTime::now()).is_ok();
        assert!(accepts(&current, "charts.test"));
        assert!(!accepts(&current, "other.test"));
        assert!(!accepts(&expired, "charts.test"));
        assert!(!accepts(&stranger, "charts.test"));
    }

    #[test]
    fn a_key_given_in_place_of_its_path_is_not_quoted() {
        let error = read("repository_key_file", Path::new("-----BEGIN PRIVATE KEY-----\nMIIsecret")).unwrap_err();
        assert_eq!(error.to_string(), "repository_key_file takes the path of a file, not its content");
    }
}
