//! go-yaml's natural order of keys: punctuation, then numbers by value, then letters.

use super::Dialect;

/// Sorts entries by key. The order has cycles (`a2`, `a12`, `a1b`), on which the standard sort may panic; Helm's own
/// result is then a matter of chance.
pub(super) fn sort<T: Copy>(entries: &mut [(&str, T)], dialect: Dialect) {
    if entries.len() < 2 {
        return;
    }
    let middle = entries.len() / 2;
    sort(&mut entries[..middle], dialect);
    sort(&mut entries[middle..], dialect);
    if !precedes(entries[middle].0, entries[middle - 1].0, dialect) {
        return;
    }
    let (mut target, mut right) = (0, middle);
    let first_half = entries[..middle].to_vec();
    for left in first_half {
        while right < entries.len() && precedes(entries[right].0, left.0, dialect) {
            entries[target] = entries[right];
            (target, right) = (target + 1, right + 1);
        }
        entries[target] = left;
        target += 1;
    }
}

fn precedes(a: &str, b: &str, dialect: Dialect) -> bool {
    let shared = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count());
    let (prefix, a, b) = (&a[..shared], &a[shared..], &b[shared..]);
    let (Some(first_a), Some(first_b)) = (a.chars().next(), b.chars().next()) else { return a.len() < b.len() };
    let letters_first = dialect == Dialect::Pretty && prefix.ends_with(is_digit);
    match (is_letter(first_a), is_letter(first_b)) {
        (true, true) => first_a < first_b,
        (true, false) => letters_first,
        (false, true) => !letters_first,
        (false, false) => {
            let zero_counts = (first_a == '0' || first_b == '0')
                && prefix.chars().rev().take_while(|&c| is_digit(c)).any(|c| c != '0');
            (leading_number(a, zero_counts), first_a) < (leading_number(b, zero_counts), first_b)
        }
    }
}

/// The value and length of the digits at the start of `text`, which may continue a number that is not zero.
fn leading_number(text: &str, continued: bool) -> (i64, usize) {
    text.chars().take_while(|&c| is_digit(c)).fold((i64::from(continued), 0), |(value, length), digit| {
        (value.wrapping_mul(10).wrapping_add(digit as i64 - '0' as i64), length + 1)
    })
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || !c.is_ascii() && unicode::LETTER.is_match(c.encode_utf8(&mut [0; 4]))
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit() || !c.is_ascii() && unicode::DIGIT.is_match(c.encode_utf8(&mut [0; 4]))
}

/// Go goes by general category, which is narrower than Rust's `is_alphabetic` and `is_numeric`.
mod unicode {
    use std::sync::LazyLock;

    use regex::Regex;

    pub(super) static LETTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{L}").expect("a valid class"));
    pub(super) static DIGIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{Nd}").expect("a valid class"));
}
