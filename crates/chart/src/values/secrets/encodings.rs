//! Undoing the encodings that charts put a value through.

use std::collections::BTreeSet;

use data_encoding::{BASE32_NOPAD, BASE64_NOPAD};
use percent_encoding::percent_decode_str;

/// As in a password in JSON, in base64, in a kubeconfig.
const MOST_LAYERS: usize = 4;

/// The text, and all that it or a word of it decodes to.
pub(super) fn decodings(text: &str) -> BTreeSet<String> {
    let mut all = BTreeSet::from([text.to_owned()]);
    let mut layer = vec![text.to_owned()];
    for _ in 0..MOST_LAYERS {
        layer = layer.iter().flat_map(|text| decode_once(text)).filter(|text| all.insert(text.clone())).collect();
    }
    all
}

fn decode_once(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/').filter(|word| word.len() >= 4);
    let decoded = words.flat_map(|word| {
        let others = [BASE32_NOPAD.decode(word.as_bytes()).ok(), hex::decode(word).ok()];
        others.into_iter().flatten().filter_map(readable).chain(from_base64(word))
    });
    decoded.chain([unescaped(&percent_decode_str(text).decode_utf8_lossy())]).collect()
}

/// The text that this is the base64 of, if it is of a text.
pub(super) fn from_base64(encoded: &str) -> Option<String> {
    let digits: Vec<u8> = encoded.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').collect();
    readable(BASE64_NOPAD.decode(&digits).ok()?)
}

fn readable(bytes: Vec<u8>) -> Option<String> {
    String::from_utf8(bytes).ok().filter(|text| !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
}

/// Without the escapes of JSON, YAML and HTML that are written with letters or digits.
fn unescaped(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find(['\\', '&']) {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        let code = rest.strip_prefix("\\u").and_then(|code| u32::from_str_radix(code.get(..4)?, 16).ok());
        let escapes = ["\\\\", "\\n", "\\r", "\\t", "&amp;", "&lt;", "&gt;", "&#34;", "&#39;"];
        let (character, length) = match code.and_then(char::from_u32) {
            Some(character) => (character, 6),
            None => (' ', escapes.iter().find(|escape| rest.starts_with(**escape)).map_or(1, |escape| escape.len())),
        };
        plain.push(character);
        rest = &rest[length..];
    }
    plain + rest
}
