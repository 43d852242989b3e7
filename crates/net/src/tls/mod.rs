//! TLS that trusts what Go trusts. rustls speaks the protocol, and AWS-LC checks the chain.

mod chain;
mod p521;
mod pem;
mod system;
mod verifier;

use std::sync::{Arc, LazyLock};

use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls::sign::SingleCertAndKey;

pub use pem::{Authorities, Identity, PemError};
use verifier::Verifier;

static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    let mut provider = rustls::crypto::aws_lc_rs::default_provider();
    provider.kx_groups.push(&p521::P521);
    provider.into()
});

/// Whom to trust, and who we are.
#[derive(Clone, Default)]
pub struct Tls {
    /// Which servers are believed.
    pub trust: Trust,
    /// Presented to a server that asks for a certificate.
    pub identity: Option<Identity>,
    /// The name to ask for and to expect, in place of the URL's host.
    pub server_name: Option<String>,
}

/// Which servers are believed.
#[derive(Debug, Clone, Default)]
pub enum Trust {
    /// Those that the system's authorities vouch for.
    #[default]
    System,
    /// Those that these authorities vouch for.
    Only(Authorities),
    /// Those that these or the system's vouch for.
    SystemAnd(Authorities),
    /// All.
    Anyone,
}

impl Tls {
    pub(crate) fn config(&self) -> ClientConfig {
        let builder = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_safe_default_protocol_versions()
            .expect("the default provider serves the default versions")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier(self.trust.clone())));
        match &self.identity {
            // Not `with_client_auth_cert`, which refuses the version 1 certificates that `openssl x509 -req` writes.
            Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity.0.clone()))),
            None => builder.with_no_client_auth(),
        }
    }
}
