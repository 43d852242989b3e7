//! Random text and numbers.
//!
//! Interpreted values must draw the same text from one seed in every version of the provider, so this file uses only
//! the generator's raw output, and none of `rand`'s sampling, which may change.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gotemplate::{Error, Executor, Functions, Int, Result, Str, limits};
use rand::RngCore;

use super::entropy::generator;
use super::go::unicode::lossy;

/// Picks from the printable ASCII characters.
type Alphabet = fn(&u8) -> bool;

pub(super) fn register(functions: &mut Functions) {
    let alphabets: [(&str, Alphabet); 4] = [
        ("randAlphaNum", u8::is_ascii_alphanumeric),
        ("randAlpha", u8::is_ascii_alphabetic),
        ("randNumeric", u8::is_ascii_digit),
        ("randAscii", |_| true),
    ];
    for (name, allowed) in alphabets {
        functions.add(name, move |executor: &Executor, Int(length): Int| text(executor, length, allowed));
    }
    functions.add("randBytes", rand_bytes).add("randInt", rand_int).add("shuffle", shuffle).add("uuidv4", uuid);
}

/// A number below `bound`, each as likely as the next.
fn below(random: &mut impl RngCore, bound: u64) -> u64 {
    let whole_rounds = u64::MAX - u64::MAX % bound;
    loop {
        let draw = random.next_u64();
        if draw < whole_rounds {
            return draw % bound;
        }
    }
}

fn text(executor: &Executor, length: i64, allowed: Alphabet) -> Result<Vec<u8>> {
    let length = usize::try_from(length).unwrap_or(0);
    limits::check_text(length)?;
    let alphabet: Vec<u8> = (b' '..=b'~').filter(allowed).collect();
    let mut random = generator(executor)?;
    Ok((0..length).map(|_| alphabet[below(&mut random, alphabet.len() as u64) as usize]).collect())
}

fn rand_bytes(executor: &Executor, Int(count): Int) -> Result<String> {
    let count = usize::try_from(count).map_err(|_| "the count is negative")?;
    limits::check_text(count)?;
    let mut bytes = vec![0; count];
    generator(executor)?.fill_bytes(&mut bytes);
    Ok(BASE64_STANDARD.encode(bytes))
}

fn rand_int(executor: &Executor, Int(least): Int, Int(end): Int) -> Result<Int> {
    match end.wrapping_sub(least) {
        span @ 1.. => Ok(Int(least.wrapping_add_unsigned(below(&mut generator(executor)?, span as u64)))),
        _ => Err(Error::new(format!("no number is at least {least} and below {end}"))),
    }
}

fn shuffle(executor: &Executor, text: Str) -> Result<String> {
    let mut characters: Vec<char> = lossy(&text).chars().collect();
    let mut random = generator(executor)?;
    for last in (1..characters.len()).rev() {
        characters.swap(last, below(&mut random, last as u64 + 1) as usize);
    }
    Ok(characters.into_iter().collect())
}

fn uuid(executor: &Executor) -> Result<String> {
    let mut bytes = [0; 16];
    generator(executor)?.fill_bytes(&mut bytes);
    // The version and the variant.
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex::encode(&bytes[group])).join("-"))
}
