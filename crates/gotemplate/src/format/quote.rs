//! Go's quoting of strings and characters.

/// Appends `strconv.Quote(text)`, which is also `%q`.
pub fn write_quoted(out: &mut Vec<u8>, text: &[u8]) {
    write_literal(out, text, '"', false);
}

pub(super) fn write_literal(out: &mut Vec<u8>, text: &[u8], quote: char, ascii_only: bool) {
    let is_plain = |byte: &&u8| matches!(**byte, b' '..=b'~') && **byte != quote as u8 && **byte != b'\\';
    out.reserve(text.len() + 2);
    out.push(quote as u8);
    let mut rest = text;
    loop {
        let (plain, others) = rest.split_at(rest.iter().take_while(is_plain).count());
        out.extend_from_slice(plain);
        let Some((letter, bytes)) = letters(others).next() else { break };
        match letter {
            Some(letter) if !letter.is_ascii() && !ascii_only && is_printable(letter) => out.extend_from_slice(bytes),
            Some(letter @ '\u{80}'..='\u{ffff}') => out.extend(format!("\\u{:04x}", u32::from(letter)).bytes()),
            Some(letter @ '\u{10000}'..) => out.extend(format!("\\U{:08x}", u32::from(letter)).bytes()),
            _ => write_escaped_byte(out, bytes[0]),
        }
        rest = &others[bytes.len()..];
    }
    out.push(quote as u8);
}

fn write_escaped_byte(out: &mut Vec<u8>, byte: u8) {
    out.push(b'\\');
    match byte {
        0x07..=0x0d => out.push(b"abtnvfr"[usize::from(byte - 0x07)]),
        b' '..=b'~' => out.push(byte),
        _ => out.extend([b'x'].into_iter().chain(hex_pair(byte, false))),
    }
}

pub(super) fn can_backquote(text: &[u8]) -> bool {
    let fits = |letter: char| letter == '\t' || !(letter.is_ascii_control() || letter == '`' || letter == '\u{feff}');
    letters(text).all(|(letter, _)| letter.is_some_and(fits))
}

/// The characters of a Go string with their bytes. Each byte that is not UTF-8 stands alone, with no character.
pub(crate) fn letters(mut text: &[u8]) -> impl Iterator<Item = (Option<char>, &[u8])> {
    std::iter::from_fn(move || {
        let (letter, length) = bstr::decode_utf8(text);
        let bytes = text.split_off(..if letter.is_some() { length } else { 1 })?;
        Some((letter, bytes))
    })
}

/// `unicode.IsPrint`: a letter, mark, number, punctuation, symbol or the ASCII space.
pub(crate) fn is_printable(letter: char) -> bool {
    if letter.is_ascii() {
        return !letter.is_ascii_control();
    }
    // Rust's debug form escapes the same classes, and marks as well only at the start of a string.
    String::from_iter(['a', letter]).escape_debug().nth(1) == Some(letter)
}

pub(crate) fn hex_pair(byte: u8, upper: bool) -> [u8; 2] {
    let digits = if upper { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
    [digits[usize::from(byte >> 4)], digits[usize::from(byte & 0xf)]]
}
