//! Primes that follow from a seed alone, for keys that must stay the same.

use num_bigint_dig::BigUint;
use num_bigint_dig::prime::probably_prime;
use rand::RngCore;

/// With the Lucas test that follows them, more than FIPS 186-4 asks for.
const MILLER_RABIN_ROUNDS: usize = 20;

/// A random odd number whose top two bits are set.
pub(super) fn random_odd(random: &mut impl RngCore, bits: usize) -> BigUint {
    let mut bytes = vec![0; bits / 8];
    random.fill_bytes(&mut bytes);
    bytes[0] |= 0xc0;
    bytes[bits / 8 - 1] |= 1;
    BigUint::from_bytes_be(&bytes)
}

/// The first prime among `candidate`, `candidate + step`, and so on.
pub(super) fn first_prime(mut candidate: BigUint, step: &BigUint) -> BigUint {
    while !probably_prime(&candidate, MILLER_RABIN_ROUNDS) {
        candidate += step;
    }
    candidate
}
