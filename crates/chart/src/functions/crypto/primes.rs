//! Primes that follow from a seed alone, for keys that must stay the same.
//!
//! Nearly all of the time goes into testing candidates. Dividing them first by several thousand small primes, where
//! the library takes fifteen, leaves a third as many to test.

use std::sync::LazyLock;

use num_bigint_dig::BigUint;
use num_bigint_dig::prime::probably_prime_miller_rabin;
use rand::RngCore;

const SIEVE_BOUND: usize = 1 << 17;

static SMALL_PRIMES: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let mut is_composite = vec![false; SIEVE_BOUND];
    let mut primes = Vec::new();
    for number in 2..SIEVE_BOUND {
        if !is_composite[number] {
            primes.push(number as u64);
            (number.saturating_mul(number)..SIEVE_BOUND)
                .step_by(number)
                .for_each(|multiple| is_composite[multiple] = true);
        }
    }
    primes
});

/// A random odd number whose top two bits are set, so that the product of two has twice as many bits.
pub(super) fn random_odd(random: &mut impl RngCore, bits: usize) -> BigUint {
    let mut bytes = vec![0; bits / 8];
    random.fill_bytes(&mut bytes);
    bytes[0] |= 0xc0;
    bytes[bits / 8 - 1] |= 1;
    BigUint::from_bytes_be(&bytes)
}

pub(super) fn random_prime(random: &mut impl RngCore, bits: usize) -> BigUint {
    first_prime(&random_odd(random, bits), &BigUint::from(2u8))
}

/// The first prime among `start`, `start + step`, and so on. `start` must be large, and not chosen by an adversary.
pub(super) fn first_prime(start: &BigUint, step: &BigUint) -> BigUint {
    // For a random candidate, these rounds bring the chance of an error below 2^-100 (FIPS 186-5, table B.1).
    let rounds = if start.bits() >= 1024 { 5 } else { 27 };
    let (starts, steps) = (remainders(start), remainders(step));
    let mut index = 0;
    loop {
        let mut residues = SMALL_PRIMES.iter().zip(starts.iter().zip(&steps));
        if residues.all(|(prime, (start, step))| (start + index * step) % prime != 0) {
            let candidate = start + step * index;
            if probably_prime_miller_rabin(&candidate, rounds, false) {
                return candidate;
            }
        }
        index += 1;
    }
}

fn remainders(number: &BigUint) -> Vec<u64> {
    let word = |bytes: &[u8]| bytes.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    let words: Vec<u64> = number.to_bytes_be().rchunks(5).rev().map(word).collect();
    SMALL_PRIMES.iter().map(|prime| words.iter().fold(0, |rest, word| (rest << 40 | word) % prime)).collect()
}
