//! A position in TOML text, and the faults found there.

use gotemplate::{Error, Value, format};

use crate::functions::go::unicode::lossy;

/// Why reading stopped.
pub(super) enum Fault {
    Syntax { line: usize, message: String },
    Limit(Error),
}

pub(super) type Scan<T> = Result<T, Fault>;

pub(super) struct Scanner<'a> {
    /// The text up to the first byte that TOML allows nowhere.
    text: &'a str,
    at: usize,
    /// Whether the additions of TOML 1.1 are read.
    pub(super) is_1_1: bool,
    /// What is wrong with that byte. It is reported when reading gets there.
    forbidden: Option<String>,
}

/// A character or a string as Go's `%q` shows it. The end of the text shows as NUL.
pub(super) fn shown(value: impl Into<Value>) -> String {
    lossy(&format::sprintf(b"%q", &[value.into()]).unwrap_or_default()).into_owned()
}

impl<'a> Scanner<'a> {
    pub(super) fn new(bytes: &'a [u8], is_1_1: bool) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let is_forbidden = |at: &usize| {
            bytes[*at].is_ascii_control() && !matches!(bytes[*at..], [b'\t' | b'\n', ..] | [b'\r', b'\n', ..])
        };
        let end = (0..valid.len()).find(is_forbidden).unwrap_or(valid.len());
        let forbidden = bytes.get(end).map(|byte| match byte {
            0 if end < 6 => {
                "files cannot contain NULL bytes; probably using UTF-16; TOML files must be UTF-8".to_owned()
            }
            ..0x80 => format!("TOML files cannot contain control characters: '{byte:#04x}'"),
            _ => format!("invalid UTF-8 byte: {byte:#04x}"),
        });
        Self { text: &valid[..end], at: 0, is_1_1, forbidden }
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub(super) fn next(&mut self) -> Option<char> {
        self.peek().inspect(|c| self.at += c.len_utf8())
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    pub(super) fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|c| !wanted(c)).unwrap_or(self.rest().len()))
    }

    pub(super) fn skip_spaces(&mut self) {
        self.take_while(|c| c == ' ' || c == '\t');
    }

    /// Skips spaces and the comment after them, up to the end of the line.
    pub(super) fn skip_comment(&mut self) {
        self.skip_spaces();
        if self.eat("#") {
            self.take_while(|c| c != '\n' && c != '\r');
        }
    }

    pub(super) fn skip_blank_lines(&mut self) {
        self.skip_comment();
        while self.eat("\n") || self.eat("\r") {
            self.skip_comment();
        }
    }

    /// Succeeds if the end that was reached is the real one.
    pub(super) fn finish(&self) -> Scan<()> {
        self.forbidden.as_ref().map_or(Ok(()), |message| self.fail(message))
    }

    pub(super) fn fail<T>(&self, message: impl Into<String>) -> Scan<T> {
        let read = &self.text[..self.at];
        let (read, message) = match &self.forbidden {
            _ if self.at < self.text.len() => (read, message.into()),
            Some(forbidden) => (read, forbidden.clone()),
            None => (read.strip_suffix('\n').unwrap_or(read), message.into()),
        };
        Err(Fault::Syntax { line: read.matches('\n').count() + 1, message })
    }

    /// Fails at the next character.
    pub(super) fn expected<T>(&self, what: &str) -> Scan<T> {
        self.fail(format!("expected {what}, but got {} instead", self.shown_next()))
    }

    pub(super) fn shown_next(&self) -> String {
        shown(self.peek().map_or(0, |c| c as usize))
    }
}
