//! AES-256 in CBC mode, as base 64 of the initialisation vector and the blocks.

use aes::Aes256;
use aes::cipher::block_padding::{NoPadding, Pkcs7};
use aes::cipher::{BlockDecryptMut, BlockEncryptMut, KeyIvInit};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gotemplate::{Error, Executor, Functions, Result, Str};
use rand::RngCore;

use crate::functions::entropy::generator;
use crate::functions::go::radix::decode_base64;

const BLOCK: usize = 16;

pub(super) fn register(functions: &mut Functions) {
    functions.add("encryptAES", encrypt).add("decryptAES", decrypt);
}

/// Sprig derives nothing: the key is the password, cut or filled with zeros.
fn key(password: &[u8]) -> [u8; 32] {
    std::array::from_fn(|index| password.get(index).copied().unwrap_or(0))
}

fn encrypt(executor: &Executor, password: Str, text: Str) -> Result<String> {
    if text.is_empty() {
        return Ok(String::new());
    }
    let mut vector = [0; BLOCK];
    generator(executor)?.fill_bytes(&mut vector);
    let blocks =
        cbc::Encryptor::<Aes256>::new(&key(&password).into(), &vector.into()).encrypt_padded_vec_mut::<Pkcs7>(&text);
    Ok(BASE64_STANDARD.encode([&vector[..], &blocks].concat()))
}

fn decrypt(password: Str, encoded: Str) -> Result<Vec<u8>> {
    if encoded.is_empty() {
        return Ok(Vec::new());
    }
    let bytes = decode_base64(&encoded).map_err(Error::new)?;
    let decrypted = || {
        let (vector, blocks) = bytes.split_first_chunk::<BLOCK>()?;
        let cipher = cbc::Decryptor::<Aes256>::new(&key(&password).into(), vector.into());
        let mut text = cipher.decrypt_padded_vec_mut::<NoPadding>(blocks).ok()?;
        // Sprig trusts the last byte, and checks no other padding.
        text.truncate(text.len().checked_sub(usize::from(*text.last()?))?);
        Some(text)
    };
    decrypted().ok_or_else(|| Error::new("the password is wrong, or the text is not from encryptAES"))
}
