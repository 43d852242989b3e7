//! Decides whether to believe a server: its chain, its name, and its proof that it holds the key.

use std::net::IpAddr;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error, OtherError, SignatureScheme};
use x509_parser::prelude::{GeneralName, X509Certificate, parse_x509_certificate};

use super::chain::{self, Rejection};
use super::{PROVIDER, Trust, system};

#[derive(Debug)]
pub(super) struct Verifier(pub(super) Trust);

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        CertificateError::Other(OtherError(Arc::new(rejection))).into()
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        server: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let (own, uses_system) = match &self.0 {
            Trust::Anyone => return Ok(ServerCertVerified::assertion()),
            Trust::System => (&[][..], true),
            Trust::Only(authorities) => (&*authorities.0, false),
            Trust::SystemAnd(authorities) => (&*authorities.0, true),
        };
        let stores = if uses_system { &system::STORES[..] } else { &[] };
        let trusted = own.iter().chain(stores.iter().flat_map(|store| store.iter()));
        match chain::verify(server, intermediates, trusted, now) {
            Err(Rejection::UnknownAuthority) if system::HAS_VERIFIER && uses_system => {
                let platform = rustls_platform_verifier::Verifier::new(PROVIDER.clone())?;
                platform.verify_server_cert(server, intermediates, name, ocsp, now)
            }
            outcome => {
                outcome?;
                verify_name(&parse(server)?, &name.to_str())?;
                Ok(ServerCertVerified::assertion())
            }
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        server: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(server)?;
        let key = webpki::RawPublicKeyEntity::try_from(&key).map_err(|_| Rejection::Malformed)?;
        // In TLS 1.2 a scheme leaves the curve open.
        let schemes = PROVIDER.signature_verification_algorithms.mapping.iter();
        let mut algorithms = schemes.filter(|(scheme, _)| *scheme == signed.scheme).flat_map(|(_, all)| *all);
        if algorithms.any(|algorithm| key.verify_signature(*algorithm, message, signed.signature()).is_ok()) {
            Ok(HandshakeSignatureValid::assertion())
        } else {
            Err(CertificateError::BadSignature.into())
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        server: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        rustls::crypto::verify_tls13_signature_with_raw_key(message, &public_key(server)?, signed, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}

fn parse<'a>(der: &'a CertificateDer<'_>) -> Result<X509Certificate<'a>, Rejection> {
    parse_x509_certificate(der).map(|(_, certificate)| certificate).map_err(|_| Rejection::Malformed)
}

/// Taken out here, as rustls would apply the web's profile to the whole certificate on the way.
fn public_key<'a>(server: &'a CertificateDer<'_>) -> Result<SubjectPublicKeyInfoDer<'a>, Rejection> {
    Ok(parse(server)?.tbs_certificate.subject_pki.raw.into())
}

/// As in Go, only alternative names count, and a wildcard stands for the first label of any name.
fn verify_name(server: &X509Certificate<'_>, wanted: &str) -> Result<(), Rejection> {
    let extension = server.subject_alternative_name().map_err(|_| Rejection::Malformed)?;
    let names = extension.map_or(&[][..], |extension| &extension.value.general_names);
    let host = wanted.strip_suffix('.').unwrap_or(wanted);
    let wanted_address = host.parse::<IpAddr>().ok().map(|address| address.to_canonical());
    let wildcard = host.split_once('.').map(|(_, parent)| format!("*.{parent}"));
    let is_wanted = |name: &GeneralName<'_>| match (name, wanted_address) {
        (GeneralName::IPAddress(octets), Some(wanted)) => address(octets) == Some(wanted),
        (GeneralName::DNSName(name), None) => {
            name.eq_ignore_ascii_case(host) || wildcard.as_ref().is_some_and(|own| name.eq_ignore_ascii_case(own))
        }
        _ => false,
    };
    if names.iter().any(is_wanted) {
        return Ok(());
    }
    let shown = |name: &GeneralName<'_>| match name {
        GeneralName::DNSName(name) => Some(name.escape_debug().to_string()),
        GeneralName::IPAddress(octets) => Some(address(octets)?.to_string()),
        _ => None,
    };
    let valid: Vec<_> = names.iter().filter_map(shown).collect();
    let valid = if valid.is_empty() { "no name".to_owned() } else { valid.join(", ") };
    Err(Rejection::Name { valid, wanted: host.to_owned() })
}

fn address(octets: &[u8]) -> Option<IpAddr> {
    let short = <[u8; 4]>::try_from(octets).map(IpAddr::from);
    short.or_else(|_| <[u8; 16]>::try_from(octets).map(|long| IpAddr::from(long).to_canonical())).ok()
}
