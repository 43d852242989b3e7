//! Private keys: making them, and reading and writing the PEM forms that Go uses.

use std::sync::OnceLock;

use gotemplate::{Error, Executor, Result, Str};
use num_bigint_dig::BigUint;
use p256::ecdsa::signature::Signer;
use p256::elliptic_curve::sec1::ToEncodedPoint;
use p256::pkcs8::DecodePrivateKey;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha20Rng;
use rsa::pkcs1::{DecodeRsaPrivateKey, EncodeRsaPrivateKey, EncodeRsaPublicKey};
use rsa::{Pkcs1v15Sign, RsaPrivateKey};
use sha2::{Digest, Sha256};
use yasna::Tag;
use yasna::models::ObjectIdentifier;

use super::primes::{first_prime, random_odd, random_prime};
use crate::functions::entropy::{Entropy, generator};

const P256: &[u64] = &[1, 2, 840, 10045, 3, 1, 7];
const P384: &[u64] = &[1, 3, 132, 0, 34];
const P521: &[u64] = &[1, 3, 132, 0, 35];
const ED25519: &[u64] = &[1, 3, 101, 112];
/// A PKCS #8 Ed25519 key is these bytes and then its seed (RFC 8410).
const ED25519_PKCS8: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

/// A key that can sign certificates. Go cannot with DSA, so those keys are only ever made.
#[derive(Clone)]
pub(super) enum PrivateKey {
    Rsa(Box<RsaPrivateKey>),
    P256(p256::SecretKey),
    P384(p384::SecretKey),
    P521(p521::SecretKey),
    Ed25519([u8; 32]),
}

#[derive(Clone, Copy)]
pub(super) enum RsaSize {
    ForCertificate = 2048,
    Standalone = 4096,
}

const RSA_EXPONENT: u32 = 65_537;

pub(super) fn generate_pem(executor: &Executor, kind: Str) -> Result<String> {
    let key = match &*kind {
        b"" | b"rsa" => PrivateKey::generate_rsa(executor, RsaSize::Standalone)?,
        b"dsa" => return Ok(pem("DSA PRIVATE KEY", generate_dsa(&mut generator(executor)?))),
        b"ecdsa" => PrivateKey::P256(p256::SecretKey::random(&mut generator(executor)?)),
        b"ed25519" => {
            let mut seed = [0; 32];
            generator(executor)?.fill_bytes(&mut seed);
            PrivateKey::Ed25519(seed)
        }
        _ => return Ok(format!("Unknown type {kind}")),
    };
    key.to_pem()
}

pub(super) fn pem(label: &str, der: Vec<u8>) -> String {
    pem::encode_config(&pem::Pem::new(label, der), pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF))
}

/// An interpreted value must give the same key in every version, and the library does not promise how it draws primes.
fn derive_rsa(random: &mut ChaCha20Rng, bits: usize) -> RsaPrivateKey {
    loop {
        let mut seed = [0; 32];
        random.fill_bytes(&mut seed);
        let (p, q) = std::thread::scope(|scope| {
            let p = scope.spawn(|| random_prime(&mut ChaCha20Rng::from_seed(seed), bits / 2));
            let q = random_prime(random, bits / 2);
            (p.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), q)
        });
        // About one pair in 30,000 leaves the exponent without an inverse.
        if let Ok(key) = RsaPrivateKey::from_p_q(p, q, RSA_EXPONENT.into()) {
            return key;
        }
    }
}

/// A 2048-bit key with a 256-bit subgroup, in OpenSSL's layout.
fn generate_dsa(random: &mut ChaCha20Rng) -> Vec<u8> {
    let q = random_prime(random, 256);
    let step = &q * 2u8;
    let p = first_prime(&(random_odd(random, 2048) / &step * &step + 1u8), &step);
    let g = BigUint::from(2u8).modpow(&(&p / &q), &p);
    let x = random_odd(random, 320) % (&q - 1u8) + 1u8;
    let y = g.modpow(&x, &p);
    yasna::construct_der(|writer| {
        writer.write_sequence(|fields| {
            fields.next().write_u8(0);
            for number in [p, q, g, y, x] {
                fields.next().write_bigint_bytes(&number.to_bytes_be(), true);
            }
        });
    })
}

/// The DER of an algorithm's identifier, with the DER of its parameters.
fn algorithm(identifier: &[u64], parameters: &[u8]) -> Vec<u8> {
    yasna::construct_der(|writer| {
        writer.write_sequence(|fields| {
            fields.next().write_der(&oid(identifier));
            fields.next().write_der(parameters);
        });
    })
}

pub(super) fn oid(arcs: &[u64]) -> Vec<u8> {
    yasna::encode_der(&ObjectIdentifier::from_slice(arcs))
}

impl PrivateKey {
    pub(super) fn generate_rsa(executor: &Executor, size: RsaSize) -> Result<Self> {
        static PREVIEW_KEYS: [OnceLock<PrivateKey>; 2] = [OnceLock::new(), OnceLock::new()];
        let mut random = generator(executor)?;
        if executor.state::<Entropy>()?.is_stand_in() {
            return Ok(Self::Ed25519(random.get_seed()));
        }
        let mut generate = || {
            Self::Rsa(Box::new(match size {
                RsaSize::ForCertificate => RsaPrivateKey::new(&mut random, size as usize).expect("a valid size"),
                RsaSize::Standalone => derive_rsa(&mut random, size as usize),
            }))
        };
        Ok(match executor.state::<Entropy>()?.is_preview() {
            true => PREVIEW_KEYS[usize::from(matches!(size, RsaSize::Standalone))].get_or_init(generate).clone(),
            false => generate(),
        })
    }

    pub(super) fn from_pem(text: &[u8]) -> Result<Self> {
        let block = pem::parse(text).map_err(|_| "the private key holds no PEM data")?;
        let der = block.contents();
        let key = match block.tag() {
            "RSA PRIVATE KEY" => RsaPrivateKey::from_pkcs1_der(der).ok().map(|key| Self::Rsa(key.into())),
            "EC PRIVATE KEY" => (p256::SecretKey::from_sec1_der(der).ok().map(Self::P256))
                .or_else(|| p384::SecretKey::from_sec1_der(der).ok().map(Self::P384))
                .or_else(|| p521::SecretKey::from_sec1_der(der).ok().map(Self::P521)),
            "PRIVATE KEY" => (RsaPrivateKey::from_pkcs8_der(der).ok().map(|key| Self::Rsa(key.into())))
                .or_else(|| p256::SecretKey::from_pkcs8_der(der).ok().map(Self::P256))
                .or_else(|| p384::SecretKey::from_pkcs8_der(der).ok().map(Self::P384))
                .or_else(|| p521::SecretKey::from_pkcs8_der(der).ok().map(Self::P521))
                .or_else(|| der.strip_prefix(ED25519_PKCS8)?.try_into().ok().map(Self::Ed25519)),
            other => return Err(Error::new(format!("a PEM block of type {other} cannot sign certificates"))),
        };
        key.ok_or_else(|| Error::new(format!("the {} is damaged, or is not RSA, ECDSA or Ed25519", block.tag())))
    }

    pub(super) fn to_pem(&self) -> Result<String> {
        let (curve, scalar) = match self {
            Self::Rsa(key) => {
                return Ok(pem("RSA PRIVATE KEY", key.to_pkcs1_der().map_err(Error::new)?.as_bytes().into()));
            }
            Self::Ed25519(seed) => return Ok(pem("PRIVATE KEY", [ED25519_PKCS8, seed].concat())),
            Self::P256(key) => (P256, key.to_bytes().to_vec()),
            Self::P384(key) => (P384, key.to_bytes().to_vec()),
            Self::P521(key) => (P521, key.to_bytes().to_vec()),
        };
        let point = self.public_key()?;
        let der = yasna::construct_der(|writer| {
            writer.write_sequence(|fields| {
                fields.next().write_u8(1);
                fields.next().write_bytes(&scalar);
                fields.next().write_tagged(Tag::context(0), |writer| writer.write_der(&oid(curve)));
                fields
                    .next()
                    .write_tagged(Tag::context(1), |writer| writer.write_bitvec_bytes(&point, point.len() * 8));
            });
        });
        Ok(pem("EC PRIVATE KEY", der))
    }

    /// The public key as a certificate holds it.
    pub(super) fn public_key(&self) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Rsa(key) => key.to_public_key().to_pkcs1_der().map_err(Error::new)?.into_vec(),
            Self::P256(key) => key.public_key().to_encoded_point(false).as_bytes().to_vec(),
            Self::P384(key) => key.public_key().to_encoded_point(false).as_bytes().to_vec(),
            Self::P521(key) => key.public_key().to_encoded_point(false).as_bytes().to_vec(),
            Self::Ed25519(seed) => ed25519_dalek::SigningKey::from_bytes(seed).verifying_key().to_bytes().to_vec(),
        })
    }

    /// The DER that names the kind of key, and the DER that names its signatures.
    pub(super) fn algorithms(&self) -> (Vec<u8>, Vec<u8>) {
        let pkcs1 = |number| algorithm(&[1, 2, 840, 113_549, 1, 1, number], &yasna::encode_der(&()));
        let ecdsa = |curve, digest| {
            (algorithm(&[1, 2, 840, 10045, 2, 1], &oid(curve)), algorithm(&[1, 2, 840, 10045, 4, 3, digest], &[]))
        };
        match self {
            Self::Rsa(_) => (pkcs1(1), pkcs1(11)),
            Self::P256(_) => ecdsa(P256, 2),
            Self::P384(_) => ecdsa(P384, 3),
            Self::P521(_) => ecdsa(P521, 4),
            Self::Ed25519(_) => (algorithm(ED25519, &[]), algorithm(ED25519, &[])),
        }
    }

    pub(super) fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Rsa(key) => key.sign(Pkcs1v15Sign::new::<Sha256>(), &Sha256::digest(message)).map_err(Error::new)?,
            Self::P256(key) => {
                let signature: p256::ecdsa::Signature = p256::ecdsa::SigningKey::from(key).sign(message);
                signature.to_der().as_bytes().to_vec()
            }
            Self::P384(key) => {
                let signature: p384::ecdsa::Signature = p384::ecdsa::SigningKey::from(key).sign(message);
                signature.to_der().as_bytes().to_vec()
            }
            Self::P521(key) => {
                let key = p521::ecdsa::SigningKey::from_bytes(&key.to_bytes()).map_err(Error::new)?;
                key.sign(message).to_der().as_bytes().to_vec()
            }
            Self::Ed25519(seed) => ed25519_dalek::SigningKey::from_bytes(seed).sign(message).to_bytes().to_vec(),
        })
    }
}
