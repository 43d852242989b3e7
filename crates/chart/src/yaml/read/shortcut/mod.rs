//! A quick reader for the YAML that nearly all manifests and values are written in: one document of block maps and
//! lists, with no anchors, tags or tabs. Every rendered object is parsed, and libyaml would take most of a render's time.
//!
//! It gives exactly libyaml's events or gives up. All errors, and all that is unusual, are left to libyaml.

#[cfg(any(test, fuzzing))]
pub(super) mod comparison;
mod scalars;
#[cfg(test)]
mod tests;

use super::events::{Event, Kind, Style};
use crate::yaml::error::Position;

/// libyaml looks no further than 1,024 characters for the colon after a key.
const LONGEST_KEY: usize = 1000;

/// Takes the next event, or refuses it.
type Sink<'a> = &'a mut dyn FnMut(&Event) -> Option<()>;

/// Sends the events of the values in `text` to `sink`. After `None`, what was sent is worthless.
pub(super) fn read(text: &[u8], sink: Sink) -> Option<()> {
    if !has_only_usual_characters(text) {
        return None;
    }
    let mut reader = Reader { text, place: Place { at: 0, line: 1, line_start: 0 }, scalar: Vec::new(), sink };
    reader.skip_blank_lines();
    if reader.column() == 0 && reader.rest().starts_with(b"---\n") {
        reader.place.at += "---".len();
    }
    reader.next_token()??;
    reader.collection(None)?;
    reader.next_token()?.is_none().then_some(())
}

/// Whether libyaml accepts every character, and takes none but `\n` for a line break.
fn has_only_usual_characters(text: &[u8]) -> bool {
    let is_control = |byte: u8| (byte < b' ' && byte != b'\n' && byte != b'\t') || byte == 0x7F;
    let is_unusual =
        |c: char| matches!(c, '\u{80}'..='\u{9F}' | '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}');
    // No early exit, so that the compiler can check many bytes at once.
    !text.iter().fold(false, |found, &byte| found | is_control(byte))
        && (text.is_ascii() || str::from_utf8(text).is_ok_and(|text| !text.contains(is_unusual)))
}

struct Reader<'a> {
    text: &'a [u8],
    place: Place,
    /// The text of the scalar that was read last.
    scalar: Vec<u8>,
    sink: Sink<'a>,
}

#[derive(Clone, Copy)]
struct Place {
    at: usize,
    line: u32,
    line_start: usize,
}

impl Reader<'_> {
    /// Reads the map or list that begins here, or else a value that belongs to the collection at column `parent`.
    fn collection(&mut self, parent: Option<usize>) -> Option<()> {
        if self.at_dash() {
            return self.list();
        }
        let start = self.place;
        match self.key() {
            Some(style) => self.map(start, style),
            None => {
                self.place = start;
                self.value(parent?)
            }
        }
    }

    /// Reads a map whose first key, which began at `start`, has just been read.
    fn map(&mut self, mut start: Place, mut style: Style) -> Option<()> {
        let column = start.at - start.line_start;
        self.send(Kind::MapStart { flow: false }, start)?;
        loop {
            self.send_scalar(style, start)?;
            let after_key = self.place;
            if self.at_line_end() {
                match self.next_token()? {
                    Some(next) if next > column || next == column && self.at_dash() => self.collection(Some(column))?,
                    _ => self.send_null(after_key)?,
                }
            } else {
                self.value(column)?;
            }
            match self.next_token()? {
                Some(next) if next == column => (start, style) = (self.place, self.key()?),
                Some(next) if next > column => return None,
                _ => return self.send(Kind::CollectionEnd, self.place),
            }
        }
    }

    fn list(&mut self) -> Option<()> {
        let column = self.column();
        self.send(Kind::ListStart { flow: false }, self.place)?;
        loop {
            self.place.at += 1;
            let after_dash = self.place;
            match self.next_token()? {
                Some(next) if next > column => self.collection(Some(column))?,
                _ => self.send_null(after_dash)?,
            }
            match self.next_token()? {
                Some(next) if next == column && self.at_dash() => {}
                Some(next) if next > column => return None,
                _ => return self.send(Kind::CollectionEnd, self.place),
            }
        }
    }

    /// Reads a key and its colon.
    fn key(&mut self) -> Option<Style> {
        let start = self.place;
        let style = self.inline_scalar(false)?;
        let is_key = self.rest().first() == Some(&b':') && self.is_blank_at(1) && self.is_near(start);
        self.place.at += 1;
        is_key.then_some(style)
    }

    /// Reads a scalar or a flow collection, and makes sure that nothing follows it on its line.
    fn value(&mut self, parent: usize) -> Option<()> {
        let start = self.place;
        match self.rest().first()? {
            b'|' | b'>' => {
                self.block_scalar(parent)?;
                return self.send_scalar(Style::Other, start);
            }
            b'[' | b'{' => self.flow_value()?,
            _ => {
                let style = self.inline_scalar(false)?;
                if style == Style::Plain {
                    self.continue_plain(parent)?;
                }
                self.send_scalar(style, start)?;
            }
        }
        self.at_line_end().then_some(())
    }

    /// Reads a value inside `[…]` or `{…}`, or such a collection, whose punctuation must all be on one line.
    fn flow_value(&mut self) -> Option<()> {
        self.skip_spaces();
        let start = self.place;
        let (kind, close) = match self.rest().first()? {
            b'[' => (Kind::ListStart { flow: true }, b']'),
            b'{' => (Kind::MapStart { flow: true }, b'}'),
            _ => return self.inline_scalar(true).and_then(|style| self.send_scalar(style, start)),
        };
        self.send(kind, start)?;
        self.place.at += 1;
        while !self.take(close) {
            if close == b'}' {
                let key = self.place;
                let style = self.inline_scalar(true)?;
                (self.is_near(key) && self.take(b':')).then_some(())?;
                self.send_scalar(style, key)?;
            }
            self.flow_value()?;
            (self.take(b',') || self.rest().first() == Some(&close)).then_some(())?;
        }
        self.send(Kind::CollectionEnd, self.place)
    }

    /// Moves to the next thing that is not a blank or a comment, and gives its column, if there is one.
    fn next_token(&mut self) -> Option<Option<usize>> {
        self.skip_blank_lines();
        match (self.rest(), self.column()) {
            ([], _) => Some(None),
            ([b'\t', ..], _) | ([b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..], 0) => None,
            (_, column) => Some(Some(column)),
        }
    }

    fn skip_blank_lines(&mut self) {
        while self.at_line_end() && !self.rest().is_empty() {
            self.next_line();
        }
    }

    /// Moves to the start of the next line, or to the end of the text. Tells whether it passed a line break.
    fn next_line(&mut self) -> bool {
        let line_break = memchr::memchr(b'\n', self.rest());
        match line_break {
            Some(length) => {
                let at = self.place.at + length + 1;
                self.place = Place { at, line: self.place.line + 1, line_start: at };
            }
            None => self.place.at = self.text.len(),
        }
        line_break.is_some()
    }

    /// Skips spaces, and tells whether at most a comment is left of the line.
    fn at_line_end(&mut self) -> bool {
        self.skip_spaces();
        matches!(self.rest().first(), None | Some(b'\n' | b'#'))
    }

    /// Skips spaces, and then `byte` if it is next.
    fn take(&mut self, byte: u8) -> bool {
        self.skip_spaces();
        let found = self.rest().first() == Some(&byte);
        self.place.at += usize::from(found);
        found
    }

    fn skip_spaces(&mut self) {
        self.place.at += self.rest().iter().take_while(|&&byte| byte == b' ').count();
    }

    fn at_dash(&self) -> bool {
        self.rest().first() == Some(&b'-') && self.is_blank_at(1)
    }

    fn is_blank_at(&self, offset: usize) -> bool {
        matches!(self.rest().get(offset), None | Some(b' ' | b'\n'))
    }

    /// Whether what began at `start` is short enough for a key.
    fn is_near(&self, start: Place) -> bool {
        self.place.line == start.line && self.place.at - start.at <= LONGEST_KEY
    }

    fn rest(&self) -> &[u8] {
        self.text.get(self.place.at..).unwrap_or_default()
    }

    fn column(&self) -> usize {
        self.place.at - self.place.line_start
    }

    fn send(&mut self, kind: Kind, place: Place) -> Option<()> {
        (self.sink)(&place.event(kind))
    }

    fn send_scalar(&mut self, style: Style, place: Place) -> Option<()> {
        (self.sink)(&place.event(Kind::Scalar { text: &self.scalar, tag: None, style }))
    }

    fn send_null(&mut self, place: Place) -> Option<()> {
        self.send(Kind::Scalar { text: b"", tag: None, style: Style::Plain }, place)
    }
}

impl Place {
    fn event(self, kind: Kind) -> Event {
        let position = Position { line: self.line, column: (self.at - self.line_start + 1) as u32 };
        Event { kind, anchor: None, position, span: self.at..self.at }
    }
}
