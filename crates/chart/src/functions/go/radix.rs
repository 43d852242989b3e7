//! Base 64 and base 32 as Go decodes them. Templates print the error in place of the data, so its offset matters.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use data_encoding::{BASE32_NOPAD, Encoding};

#[derive(Debug, thiserror::Error)]
#[error("illegal base{radix} data at input byte {offset}")]
pub(crate) struct Corrupt {
    radix: u8,
    offset: usize,
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

fn without_line_breaks(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|byte| !is_line_break(*byte)).collect()
}

pub(crate) fn decode_base64(text: &[u8]) -> Result<Vec<u8>, Corrupt> {
    const ENGINE: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    ENGINE.decode(without_line_breaks(text)).map_err(|_| Corrupt { radix: 64, offset: base64_fault(text) })
}

/// The offset that Go blames in text that is not base 64.
fn base64_fault(text: &[u8]) -> usize {
    let mut symbols = text.iter().copied().enumerate().filter(|(_, byte)| !is_line_break(*byte)).peekable();
    let mut digits = 0;
    while symbols.next_if(|(_, byte)| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).is_some() {
        digits += 1;
    }
    match (symbols.next(), digits % 4) {
        (None, pending) => return text.len() - pending,
        (Some((_, b'=')), 3) => {}
        (Some((_, b'=')), 2) => match symbols.next() {
            Some((_, b'=')) => {}
            Some((at, _)) => return at - 1,
            None => return text.len(),
        },
        (Some((at, _)), _) => return at,
    }
    symbols.next().map_or(text.len(), |(at, _)| at)
}

pub(crate) fn decode_base32(text: &[u8]) -> Result<Vec<u8>, Corrupt> {
    static ENCODING: LazyLock<Encoding> = LazyLock::new(|| {
        let mut specification = BASE32_NOPAD.specification();
        specification.check_trailing_bits = false;
        specification.encoding().expect("the specification is valid")
    });
    let corrupt = |offset| Corrupt { radix: 32, offset };
    let text = without_line_breaks(text);
    let digits = text.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')).count();
    let (pending, tail) = (digits % 8, &text[digits..]);
    match tail.first() {
        None if pending == 0 => {}
        None => return Err(corrupt(digits - pending)),
        Some(b'=') if pending >= 2 && tail.len() <= 8 => {
            let padding = tail.get(..8 - pending).ok_or(corrupt(text.len()))?;
            if let Some(at) = padding.iter().position(|byte| *byte != b'=') {
                return Err(corrupt(digits + at - 1));
            }
        }
        Some(_) => return Err(corrupt(digits)),
    }
    ENCODING.decode(&text[..digits]).map_err(|_| corrupt(digits))
}
