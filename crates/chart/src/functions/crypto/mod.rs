//! Checksums, passwords, ciphers, keys and certificates.

mod certificates;
mod cipher;
mod keys;
mod passwords;
mod primes;
mod x509;

use gotemplate::{Functions, Str};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

pub(super) fn register(functions: &mut Functions) {
    certificates::register(functions);
    cipher::register(functions);
    passwords::register(functions);
    functions
        .add("sha1sum", |text: Str| hex::encode(Sha1::digest(text)))
        .add("sha256sum", |text: Str| hex::encode(Sha256::digest(text)))
        .add("sha512sum", |text: Str| hex::encode(Sha512::digest(text)))
        .add("adler32sum", |text: Str| adler2::adler32_slice(&text).to_string())
        .add("genPrivateKey", keys::generate_pem);
}
