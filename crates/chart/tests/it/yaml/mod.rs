mod reading;
mod writing;

use rand::Rng;
use rand::seq::SliceRandom;

/// Pieces of scalars that are, or nearly are, numbers, dates and keywords.
const SCALAR_PIECES: &[&str] = &[
    "0",
    "0",
    "1",
    "7",
    "8",
    "9",
    "12",
    "59",
    "60",
    "-",
    "-",
    "+",
    ".",
    ".",
    "_",
    ":",
    "e",
    "E",
    "e+",
    "e-",
    "x",
    "0x",
    "0X",
    "0o",
    "0b",
    "F",
    "1e999",
    "9223372036854775807",
    "18446744073709551615",
    "2001-",
    "2024-02-29",
    "2023-2-29",
    "T",
    "t",
    " ",
    "10:20:30",
    "Z",
    "+01:00",
    "inf",
    ".inf",
    ".Inf",
    ".nan",
    "NaN",
    "y",
    "N",
    "yes",
    "yEs",
    "No",
    "ON",
    "off",
    "True",
    "null",
    "NULL",
    "~",
    "<<",
    "=",
];

/// Up to `most` of the pieces, end to end.
fn joined(rng: &mut impl Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.gen_range(1..=most)).map(|_| *pieces.choose(rng).unwrap()).collect()
}
