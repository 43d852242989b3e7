//! Which of YAML's styles go-yaml gives a string.

use super::Dialect;
use crate::yaml::scalar::{self, Meaning};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// A `|` block.
    Literal,
}

/// Bytes that never matter to the style, wherever they stand after the first.
const HARMLESS: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = b'!';
    while byte <= b'~' {
        table[byte as usize] = byte != b':' && byte != b'#';
        byte += 1;
    }
    table
};

/// What the characters of a string rule out.
#[derive(Default)]
struct Traits {
    /// Holds `: ` or ` #`.
    indicator: bool,
    newline: bool,
    /// Holds a line break of any kind.
    line_break: bool,
    space_after_break: bool,
    tab: bool,
    /// Holds something that survives only as an escape.
    needs_escapes: bool,
}

pub(super) fn choose(text: &str, dialect: Dialect) -> Style {
    let traits = Traits::of(text);
    let needs_escapes = traits.needs_escapes || traits.tab && dialect == Dialect::Standard;
    if traits.newline {
        return if needs_escapes || text.ends_with(' ') { Style::DoubleQuoted } else { Style::Literal };
    }
    if needs_escapes || traits.tab || traits.space_after_break || reads_as_another_type(text) {
        Style::DoubleQuoted
    } else if traits.indicator || traits.line_break || starts_like_syntax(text) || text.ends_with(' ') {
        Style::SingleQuoted
    } else {
        Style::Plain
    }
}

impl Traits {
    fn of(text: &str) -> Self {
        let mut traits = Self::default();
        let bytes = text.as_bytes();
        for (at, &byte) in bytes.iter().enumerate() {
            if HARMLESS[byte as usize] {
                continue;
            }
            match byte {
                b' ' => {}
                b':' => traits.indicator |= matches!(bytes.get(at + 1), None | Some(b' ')),
                b'#' => traits.indicator |= at > 0 && bytes[at - 1] == b' ',
                b'\t' => traits.tab = true,
                // The rest of a character that was judged at its first byte.
                0x80..=0xBF => {}
                _ => traits.note_unusual(&text[..at], &text[at..]),
            }
        }
        traits
    }

    fn note_unusual(&mut self, before: &str, rest: &str) {
        let mut after = rest.chars();
        let Some(c) = after.next() else { return };
        self.needs_escapes |= !is_printable(c);
        if is_break(c) {
            self.newline |= c == '\n';
            self.line_break = true;
            self.needs_escapes |= before.ends_with(' ');
            self.space_after_break |= after.next() == Some(' ');
        }
    }
}

fn reads_as_another_type(text: &str) -> bool {
    scalar::resolve(text) != Meaning::Text || scalar::is_timestamp(text) || scalar::is_sexagesimal(text)
}

fn starts_like_syntax(text: &str) -> bool {
    match text.as_bytes() {
        [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [first, ..] => !first.is_ascii_alphanumeric() && b" #,[]{}&*!|>'\"%@`".contains(first),
        [] => false,
    }
}

/// go-yaml escapes everything outside the Basic Multilingual Plane, emoji included.
pub(super) fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{A0}'..='\u{FFFD}') && c != '\u{FEFF}'
}

pub(super) fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
