//! Key exchange on P-521, which Go offers and rustls does not.
//!
//! In TLS 1.2 the offered curves also say which certificates the client takes, so without it OpenSSL refuses to serve
//! one with a P-521 key.

use aws_lc_rs::agreement::{ECDH_P521, PrivateKey, PublicKey, UnparsedPublicKey, agree};
use rustls::crypto::{ActiveKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup, PeerMisbehaved};

/// The first byte of the only form of a point that TLS allows.
const UNCOMPRESSED: u8 = 4;

#[derive(Debug)]
pub(super) struct P521;

struct Exchange {
    private: PrivateKey,
    public: PublicKey,
}

impl SupportedKxGroup for P521 {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let private = PrivateKey::generate(&ECDH_P521).map_err(|_| Error::FailedToGetRandomBytes)?;
        let public = private.compute_public_key().map_err(|cause| Error::General(cause.to_string()))?;
        Ok(Box::new(Exchange { private, public }))
    }

    fn name(&self) -> NamedGroup {
        NamedGroup::secp521r1
    }
}

impl ActiveKeyExchange for Exchange {
    fn complete(self: Box<Self>, peer: &[u8]) -> Result<SharedSecret, Error> {
        let invalid = Error::from(PeerMisbehaved::InvalidKeyShare);
        if peer.first() != Some(&UNCOMPRESSED) {
            return Err(invalid);
        }
        agree(&self.private, UnparsedPublicKey::new(&ECDH_P521, peer), invalid, |secret| Ok(secret.into()))
    }

    fn pub_key(&self) -> &[u8] {
        self.public.as_ref()
    }

    fn group(&self) -> NamedGroup {
        NamedGroup::secp521r1
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rustls::ServerConfig;
    use rustls::crypto::CryptoProvider;
    use rustls::pki_types::PrivatePkcs8KeyDer;
    use tokio_rustls::{TlsAcceptor, TlsConnector};

    use super::*;
    use crate::{Tls, Trust};

    #[tokio::test]
    async fn a_server_may_know_no_other_curve() {
        let made = rcgen::generate_simple_self_signed(["a.test".to_owned()]).unwrap();
        let client = TlsConnector::from(Arc::new(Tls { trust: Trust::Anyone, ..Tls::default() }.config()));
        for version in rustls::ALL_VERSIONS {
            let provider = CryptoProvider { kx_groups: vec![&P521], ..rustls::crypto::aws_lc_rs::default_provider() };
            let builder = ServerConfig::builder_with_provider(provider.into()).with_protocol_versions(&[version]);
            let key = PrivatePkcs8KeyDer::from(made.key_pair.serialize_der()).into();
            let config = builder.unwrap().with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key);
            let (near, far) = tokio::io::duplex(1 << 16);
            let accepting = TlsAcceptor::from(Arc::new(config.unwrap())).accept(far);
            let (stream, _) = tokio::try_join!(client.connect("a.test".try_into().unwrap(), near), accepting).unwrap();
            assert_eq!(stream.get_ref().1.negotiated_key_exchange_group().unwrap().name(), NamedGroup::secp521r1);
        }
    }

    #[test]
    fn a_share_that_is_no_point_of_the_curve_is_refused() {
        for share in [&[][..], &[UNCOMPRESSED; 133], &[2; 67]] {
            assert!(P521.start().unwrap().complete(share).is_err());
        }
    }
}
