//! Scalars in each style. Each method leaves the text in `Reader::scalar`.

use std::iter::repeat_n;

use super::Reader;
use crate::yaml::read::events::Style;

impl Reader<'_> {
    /// Reads a quoted scalar or the first line of a plain one, and the spaces after it.
    pub(super) fn inline_scalar(&mut self, in_flow: bool) -> Option<Style> {
        self.scalar.clear();
        match *self.rest() {
            [quote @ (b'"' | b'\''), ..] => self.quoted(quote).map(|()| Style::Other),
            [] | [b'-'] | [b'-', b' ' | b'\n', ..] => None,
            [first, ..] if !first.is_ascii_alphanumeric() && b"?:,[]{}#&*!|>%@`\n".contains(&first) => None,
            _ => self.plain_line(in_flow).map(|()| Style::Plain),
        }
    }

    fn plain_line(&mut self, in_flow: bool) -> Option<()> {
        let rest = &self.text[self.place.at..];
        let mut length = 0;
        while let Some(&byte) = rest.get(length) {
            match byte {
                b'\n' => break,
                b'\t' => return None,
                b':' if matches!(rest.get(length + 1), None | Some(b' ' | b'\n')) => break,
                b'#' if rest[..length].ends_with(b" ") => break,
                b',' | b'[' | b']' | b'{' | b'}' if in_flow => break,
                b':' | b'?' if in_flow => return None,
                _ => length += 1,
            }
        }
        self.scalar.extend_from_slice(rest[..length].trim_ascii_end());
        self.place.at += length;
        Some(())
    }

    /// Adds the further lines of a plain scalar, which are those indented past `parent`.
    pub(super) fn continue_plain(&mut self, parent: usize) -> Option<()> {
        while self.rest().first() == Some(&b'\n') {
            let end = self.place;
            let breaks = self.skip_line_breaks();
            if self.column() <= parent || self.at_line_end() {
                self.place = end;
                break;
            }
            self.fold(breaks);
            self.plain_line(false)?;
        }
        Some(())
    }

    fn quoted(&mut self, quote: u8) -> Option<()> {
        let escape = if quote == b'"' { b'\\' } else { quote };
        self.place.at += 1;
        loop {
            let rest = &self.text[self.place.at..];
            let (run, rest) = rest.split_at(memchr::memchr3(quote, escape, b'\n', rest)?);
            self.scalar.extend_from_slice(if rest[0] == b'\n' { run.trim_ascii_end() } else { run });
            self.place.at += run.len();
            match *rest {
                [b'\n', ..] => {
                    let breaks = self.skip_line_breaks();
                    // At the margin a line could be a document's marker.
                    (self.column() > 0 && self.rest().first() != Some(&b'\t')).then_some(())?;
                    self.fold(breaks);
                }
                [b'\\', ..] => self.escape()?,
                [b'\'', b'\'', ..] => {
                    self.scalar.push(quote);
                    self.place.at += 2;
                }
                _ => {
                    self.place.at += 1;
                    self.skip_spaces();
                    return Some(());
                }
            }
        }
    }

    fn escape(&mut self) -> Option<()> {
        let (escaped, length) = match *self.rest().get(1)? {
            same @ (b'"' | b'\\' | b' ') => (char::from(same), 2),
            b'n' => ('\n', 2),
            b'r' => ('\r', 2),
            b't' => ('\t', 2),
            b'u' => {
                let mut digits = self.rest().get(2..6)?.iter().map(|&digit| char::from(digit).to_digit(16));
                (char::from_u32(digits.try_fold(0, |code, digit| Some(code * 16 + digit?))?)?, 6)
            }
            _ => return None,
        };
        self.scalar.extend_from_slice(escaped.encode_utf8(&mut [0; 4]).as_bytes());
        self.place.at += length;
        Some(())
    }

    /// Reads a `|` or `>` block that belongs to the collection at column `parent`, up to the line after it.
    pub(super) fn block_scalar(&mut self, parent: usize) -> Option<()> {
        let is_folded = self.rest().starts_with(b">");
        let chomping = self.rest().get(1).copied().filter(|byte| matches!(byte, b'-' | b'+'));
        self.place.at += 1 + usize::from(chomping.is_some());
        (self.at_line_end() && self.next_line()).then_some(())?;
        let indent = self.block_indent()?.max(parent + 1);
        self.scalar.clear();
        // The line breaks that are not written yet, and whether the line before them may be joined to the next.
        let (mut breaks, mut joins) = (0, false);
        loop {
            let rest = &self.text[self.place.at..];
            let spaces = rest.iter().take(indent).take_while(|&&byte| byte == b' ').count();
            let line = &rest[spaces..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
            if spaces == rest.len() || spaces < indent && !line.is_empty() {
                break;
            }
            if let Some(first) = line.first() {
                let is_foldable = is_folded && !matches!(first, b' ' | b'\t');
                if joins && is_foldable {
                    self.fold(breaks)
                } else {
                    self.scalar.extend(repeat_n(b'\n', breaks))
                }
                self.scalar.extend_from_slice(line);
                (breaks, joins) = (0, is_foldable);
            }
            breaks += usize::from(self.next_line());
        }
        let kept = match chomping {
            Some(b'+') => breaks,
            None if !self.scalar.is_empty() => breaks.min(1),
            _ => 0,
        };
        self.scalar.extend(repeat_n(b'\n', kept));
        Some(())
    }

    /// The deepest indentation of the lines up to the first that holds text.
    fn block_indent(&self) -> Option<usize> {
        let (mut deepest, mut spaces) = (0, 0);
        for byte in self.rest() {
            match byte {
                b' ' => spaces += 1,
                b'\n' => spaces = 0,
                b'\t' => return None,
                _ => break,
            }
            deepest = deepest.max(spaces);
        }
        Some(deepest)
    }

    /// Moves past line breaks and the spaces after each, and counts the breaks.
    fn skip_line_breaks(&mut self) -> usize {
        let first = self.place.line;
        while self.rest().first() == Some(&b'\n') {
            self.next_line();
            self.skip_spaces();
        }
        (self.place.line - first) as usize
    }

    /// One line break reads as a space, and more as one fewer.
    fn fold(&mut self, breaks: usize) {
        if breaks == 1 { self.scalar.push(b' ') } else { self.scalar.extend(repeat_n(b'\n', breaks - 1)) }
    }
}
