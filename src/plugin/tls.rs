//! Mutual TLS with the one Terraform process that started us.
//!
//! Terraform passes its throwaway certificate in the environment, and reads ours from the handshake line.

use std::sync::Arc;

use anyhow::Context;
use p521::ecdsa::signature::Verifier;
use rustls::client::danger::HandshakeSignatureValid;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{CertificateError, DigitallySignedStruct, DistinguishedName, Error, SignatureScheme};
use tokio_rustls::TlsAcceptor;

/// An acceptor that admits only the holder of `client_pem`'s key, and our own certificate.
pub(super) fn acceptor(client_pem: &str) -> anyhow::Result<(TlsAcceptor, CertificateDer<'static>)> {
    let client = CertificateDer::from_pem_slice(client_pem.as_bytes()).context("PLUGIN_CLIENT_CERT is not PEM")?;
    let ours = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let key = PrivatePkcs8KeyDer::from(ours.key_pair.serialize_der());
    let mut config = rustls::ServerConfig::builder_with_provider(Arc::new(ring()))
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_client_cert_verifier(Arc::new(Pinned(client)))
        .with_single_cert(vec![ours.cert.der().clone()], key.into())?;
    config.alpn_protocols = vec![b"h2".to_vec()];
    Ok((TlsAcceptor::from(Arc::new(config)), ours.cert.der().clone()))
}

#[allow(deprecated, reason = "it lacks post-quantum key exchange, which a local socket does not need")]
fn ring() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

#[derive(Debug)]
struct Pinned(CertificateDer<'static>);

impl ClientCertVerifier for Pinned {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        presented: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _now: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        if *presented == self.0 {
            Ok(ClientCertVerified::assertion())
        } else {
            Err(CertificateError::UnknownIssuer.into())
        }
    }

    fn verify_tls12_signature(
        &self,
        _message: &[u8],
        _certificate: &CertificateDer<'_>,
        _signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(rustls::PeerIncompatible::Tls12NotOfferedOrEnabled.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if signed.scheme != SignatureScheme::ECDSA_NISTP521_SHA512 {
            let algorithms = ring().signature_verification_algorithms;
            return rustls::crypto::verify_tls13_signature(message, certificate, signed, &algorithms);
        }
        verify_p521(message, certificate, signed.signature()).ok_or(CertificateError::BadSignature.into())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        let mut schemes = ring().signature_verification_algorithms.supported_schemes();
        schemes.push(SignatureScheme::ECDSA_NISTP521_SHA512);
        schemes
    }
}

/// Terraform's key is on the curve P-521, which ring does not have.
fn verify_p521(message: &[u8], certificate: &[u8], signature: &[u8]) -> Option<HandshakeSignatureValid> {
    let (_, certificate) = x509_parser::parse_x509_certificate(certificate).ok()?;
    let key = p521::ecdsa::VerifyingKey::from_sec1_bytes(&certificate.public_key().subject_public_key.data).ok()?;
    key.verify(message, &p521::ecdsa::Signature::from_der(signature).ok()?).ok()?;
    Some(HandshakeSignatureValid::assertion())
}
