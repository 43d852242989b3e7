//! Path validation by AWS-LC's X.509 verifier.
//!
//! rustls' own verifier knows only the web's profile, and refuses certificates that private authorities issue and Go
//! accepts: a server marked as an authority, critical policies, any extended usage.

#![expect(unsafe_code, reason = "AWS-LC has a C interface")]

use std::ffi::{CStr, c_int};
use std::ptr::{NonNull, null_mut};

use aws_lc_sys as lc;
use rustls::pki_types::{CertificateDer, UnixTime};

/// AWS-LC's ways to say that the chain does not end at the authority.
const UNRELATED: [c_int; 6] = [
    lc::X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT,
    lc::X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
    lc::X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE,
    lc::X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT,
    lc::X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN,
    lc::X509_V_ERR_CERT_SIGNATURE_FAILURE,
];
/// Signatures with a hash that is not broken. AWS-LC allows RSA-PSS only with SHA-2.
const SOUND_SIGNATURES: [c_int; 8] = [
    lc::NID_sha256WithRSAEncryption,
    lc::NID_sha384WithRSAEncryption,
    lc::NID_sha512WithRSAEncryption,
    lc::NID_rsassaPss,
    lc::NID_ecdsa_with_SHA256,
    lc::NID_ecdsa_with_SHA384,
    lc::NID_ecdsa_with_SHA512,
    lc::NID_ED25519,
];

/// Why a server's certificate is not believed.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Rejection {
    #[error("no known authority vouches for it")]
    UnknownAuthority,
    #[error("it cannot be parsed")]
    Malformed,
    #[error("its chain is not meant for servers")]
    Usage,
    #[error("its chain is signed with a broken hash, such as SHA-1")]
    WeakSignature,
    #[error("it is valid for {valid}, not for {wanted}")]
    Name { valid: String, wanted: String },
    #[error("{0}")]
    Other(String),
}

/// Whether `server` is one of `trusted`, or a valid chain leads from it to one.
///
/// Each is tried alone: AWS-LC would stop at the first of several authorities with one name, as a rotation leaves.
pub(super) fn verify<'a>(
    server: &CertificateDer<'_>,
    intermediates: &[CertificateDer<'_>],
    trusted: impl Iterator<Item = &'a CertificateDer<'static>>,
    now: UnixTime,
) -> Result<(), Rejection> {
    let leaf = parse(server).ok_or(Rejection::Malformed)?;
    let intermediates: Vec<_> = intermediates.iter().filter_map(|der| parse(der)).collect();
    let mut rejection = Rejection::UnknownAuthority;
    for der in trusted {
        let Some(anchor) = parse(der) else { continue };
        let between = if der == server { &[] } else { &intermediates[..] };
        match verify_against(&leaf, between, &anchor, now) {
            Ok(()) => return Ok(()),
            Err(Rejection::UnknownAuthority) => {}
            Err(other) => rejection = other,
        }
    }
    Err(rejection)
}

/// An object of AWS-LC, and the function that frees it.
struct Owned<T>(NonNull<T>, unsafe extern "C" fn(*mut T));

impl<T> Owned<T> {
    /// # Safety
    /// `pointer` is null, or the caller's own and `free` is its destructor.
    unsafe fn new(pointer: *mut T, free: unsafe extern "C" fn(*mut T)) -> Option<Self> {
        NonNull::new(pointer).map(|pointer| Self(pointer, free))
    }

    fn get(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `new` was given the object's own destructor. Nothing reads the thread's queue of errors, which
        // would otherwise keep those of failed calls.
        unsafe {
            (self.1)(self.get());
            lc::ERR_clear_error();
        }
    }
}

fn parse(der: &[u8]) -> Option<Owned<lc::X509>> {
    let (mut start, length) = (der.as_ptr(), der.len().try_into().ok()?);
    // SAFETY: reads `length` bytes from `start`, and copies them into a new object.
    unsafe { Owned::new(lc::d2i_X509(null_mut(), &mut start, length), lc::X509_free) }
}

fn verify_against(
    leaf: &Owned<lc::X509>,
    intermediates: &[Owned<lc::X509>],
    anchor: &Owned<lc::X509>,
    now: UnixTime,
) -> Result<(), Rejection> {
    let exhausted = || Rejection::Other("out of memory".into());
    // SAFETY: every pointer is checked not to be null. The stack and the context only borrow the certificates, which
    // outlive this call, and the context is dropped before the store and the stack that it borrows.
    unsafe {
        let store = Owned::new(lc::X509_STORE_new(), lc::X509_STORE_free).ok_or_else(exhausted)?;
        let stack = Owned::new(lc::OPENSSL_sk_new_null(), lc::OPENSSL_sk_free).ok_or_else(exhausted)?;
        let context = Owned::new(lc::X509_STORE_CTX_new(), lc::X509_STORE_CTX_free).ok_or_else(exhausted)?;
        let is_set_up = intermediates.iter().all(|one| lc::OPENSSL_sk_push(stack.get(), one.get().cast()) > 0)
            && lc::X509_STORE_add_cert(store.get(), anchor.get()) == 1
            && lc::X509_STORE_CTX_init(context.get(), store.get(), leaf.get(), stack.get().cast()) == 1;
        if !is_set_up {
            return Err(exhausted());
        }
        // As in Go, what is trusted need not be a root.
        lc::X509_STORE_CTX_set_flags(context.get(), lc::X509_V_FLAG_PARTIAL_CHAIN as _);
        lc::X509_STORE_CTX_set_time_posix(context.get(), 0, now.as_secs().try_into().unwrap_or(i64::MAX));
        if lc::X509_verify_cert(context.get()) != 1 {
            let code = lc::X509_STORE_CTX_get_error(context.get());
            if UNRELATED.contains(&code) {
                return Err(Rejection::UnknownAuthority);
            }
            let text = CStr::from_ptr(lc::X509_verify_cert_error_string(code.into()));
            return Err(Rejection::Other(text.to_string_lossy().into_owned()));
        }
        // AWS-LC's "purpose" would refuse what Go allows, and it lets SHA-1 pass, which Go refuses.
        let chain = lc::X509_STORE_CTX_get0_chain(context.get()).cast();
        let length = lc::OPENSSL_sk_num(chain);
        for position in 0..length {
            let certificate: *mut lc::X509 = lc::OPENSSL_sk_value(chain, position).cast();
            if lc::X509_get_extended_key_usage(certificate) & (lc::XKU_SSL_SERVER | lc::XKU_ANYEKU) as u32 == 0 {
                return Err(Rejection::Usage);
            }
            let is_anchor = position + 1 == length;
            if !is_anchor && !SOUND_SIGNATURES.contains(&lc::X509_get_signature_nid(certificate)) {
                return Err(Rejection::WeakSignature);
            }
        }
    }
    Ok(())
}
