//! Certificates and keys, read from PEM as leniently as Go reads them.

use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

use super::PROVIDER;

/// What a PEM text lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum PemError {
    /// There is no certificate.
    #[error("holds no PEM certificate")]
    Certificate,
    /// There is no key that can be used.
    #[error("holds no unencrypted PEM private key (RSA of 2048 bits or more, P-256, P-384, P-521 or Ed25519)")]
    Key,
}

/// Certificates that are trusted, whoever signed them.
#[derive(Debug, Clone)]
pub struct Authorities(pub(super) Arc<[CertificateDer<'static>]>);

impl Authorities {
    /// Passes over other text, and over damaged blocks.
    pub fn from_pem(pem: &[u8]) -> Result<Self, PemError> {
        certificates(pem).map(|found| Self(found.into()))
    }
}

/// A client's certificate chain and its key.
#[derive(Clone)]
pub struct Identity(pub(super) Arc<CertifiedKey>);

impl Identity {
    /// One text may hold both. The key's format is told by its content, whatever its label says.
    pub fn from_pem(chain: &[u8], key: &[u8]) -> Result<Self, PemError> {
        let chain = certificates(chain)?;
        let labelled = PrivateKeyDer::from_pem_slice(without_mark(key)).map_err(|_| PemError::Key)?;
        let key = PrivateKeyDer::try_from(labelled.secret_der()).map_err(|_| PemError::Key)?;
        let key = PROVIDER.key_provider.load_private_key(key.clone_key()).map_err(|_| PemError::Key)?;
        Ok(Self(Arc::new(CertifiedKey::new(chain, key))))
    }
}

fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, PemError> {
    // Block by block, so that a damaged one cannot take the next with it.
    let text = String::from_utf8_lossy(without_mark(pem));
    let blocks = text.split("-----BEGIN").skip(1).map(|rest| format!("-----BEGIN{rest}"));
    let found: Vec<_> = blocks.filter_map(|block| CertificateDer::from_pem_slice(block.as_bytes()).ok()).collect();
    if found.is_empty() { Err(PemError::Certificate) } else { Ok(found) }
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair() -> (String, String) {
        let made = rcgen::generate_simple_self_signed(["a.test".to_owned()]).unwrap();
        (made.cert.pem(), made.key_pair.serialize_pem())
    }

    #[test]
    fn what_surrounds_a_certificate_does_not_matter() {
        let (certificate, key) = pair();
        let damaged = "-----BEGIN CERTIFICATE-----\n!!\n";
        for text in [
            format!("\u{feff}{}", certificate.replace('\n', "\r\n").trim_end()),
            format!("subject=CN = a\n{key}{certificate}"),
            format!("{damaged}{certificate}{damaged}-----END CERTIFICATE-----\n"),
        ] {
            assert_eq!(Authorities::from_pem(text.as_bytes()).unwrap().0.len(), 1, "{text}");
        }
        assert_eq!(Authorities::from_pem(key.as_bytes()).err(), Some(PemError::Certificate));
    }

    #[test]
    fn a_key_is_read_under_any_label() {
        let (certificate, key) = pair();
        let fault = |key: &str| Identity::from_pem(certificate.as_bytes(), key.as_bytes()).err();
        for label in ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"] {
            assert_eq!(fault(&format!("{certificate}{}", key.replace("PRIVATE KEY", label))), None, "{label}");
        }
        assert_eq!(fault(&certificate), Some(PemError::Key));
    }
}
