//! Password hashes, and passwords derived by the Master Password algorithm. Sprig gives their errors as text.

use gotemplate::{Error, Executor, Functions, Result, Str};
use hmac::{Hmac, Mac};
use rand::RngCore;
use sha2::Sha256;

use crate::functions::entropy::{Entropy, generator};

const BCRYPT_COST: u32 = 10;
const BCRYPT_MAX_BYTES: usize = 72;
const SCOPE: &[u8] = b"com.lyndir.masterpassword";

pub(super) fn register(functions: &mut Functions) {
    functions.add("bcrypt", bcrypt).add("htpasswd", htpasswd).add("derivePassword", derive_password);
}

fn bcrypt(executor: &Executor, password: Str) -> Result<String> {
    if executor.state::<Entropy>()?.is_probe() {
        return Ok(hex::encode(&*password));
    }
    if password.len() > BCRYPT_MAX_BYTES {
        return Ok("failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes".to_owned());
    }
    let mut salt = [0; 16];
    generator(executor)?.fill_bytes(&mut salt);
    if executor.state::<Entropy>()?.is_stand_in() {
        return Ok(hex::encode(salt));
    }
    let hash = bcrypt::hash_with_salt(password, BCRYPT_COST, salt).map_err(Error::new)?;
    Ok(hash.format_for_version(bcrypt::Version::TwoA))
}

fn htpasswd(executor: &Executor, user: Str, password: Str) -> Result<Vec<u8>> {
    if user.contains(&b':') {
        return Ok([b"invalid username: ", &*user].concat());
    }
    Ok([&*user, b":", bcrypt(executor, password)?.as_bytes()].concat())
}

fn derive_password(counter: u32, kind: Str, password: Str, user: Str, site: Str) -> Result<Vec<u8>> {
    let Some(shapes) = shapes(&kind) else { return Ok([b"cannot find password template ", &*kind].concat()) };
    let scoped = |name: &[u8]| [SCOPE, &(name.len() as u32).to_be_bytes(), name].concat();
    let mut key = [0; 64];
    let cost = scrypt::Params::new(15, 8, 2, key.len()).map_err(Error::new)?;
    scrypt::scrypt(&password, &scoped(&user), &cost, &mut key).map_err(Error::new)?;
    let mac = Hmac::<Sha256>::new_from_slice(&key).map_err(Error::new)?;
    let seed = mac.chain_update(scoped(&site)).chain_update(counter.to_be_bytes()).finalize().into_bytes();

    let shapes: Vec<&str> = shapes.split_whitespace().collect();
    let shape = shapes[usize::from(seed[0]) % shapes.len()];
    let choices = shape.bytes().map(characters).zip(&seed[1..]);
    Ok(choices.map(|(characters, pick)| characters[usize::from(*pick) % characters.len()]).collect())
}

/// The shapes that a kind of password may take, with a letter for the class of each character.
fn shapes(kind: &[u8]) -> Option<&'static str> {
    Some(match kind {
        b"maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        b"long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno
             CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno
             CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno
             CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        b"medium" => "CvcnoCvc CvcCvcno",
        b"short" => "Cvcn",
        b"basic" => "aaanaaan aannaaan aaannaaa",
        b"pin" => "nnnn",
        _ => return None,
    })
}

fn characters(class: u8) -> &'static [u8] {
    match class {
        b'C' => b"BCDFGHJKLMNPQRSTVWXYZ",
        b'c' => b"bcdfghjklmnpqrstvwxyz",
        b'v' => b"aeiou",
        b'n' => b"0123456789",
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        b'a' => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
        _ => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
    }
}
