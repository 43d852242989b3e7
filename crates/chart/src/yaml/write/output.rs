//! The text being written: lines, indentation, and strings in each style with their folding.

use std::fmt::Write;

use super::style::{Style, is_break, is_printable};

/// A long string is folded at the first space past this column.
pub(super) const WIDTH: usize = 80;

#[derive(Default)]
pub(super) struct Output {
    pub(super) text: String,
    /// Where the current line begins in `text`.
    line_start: usize,
}

/// How the lines of one string are laid out.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The indentation of each line after the first.
    pub(super) indent: usize,
    pub(super) fold: bool,
}

impl Output {
    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Goes to `indent` on a fresh line, which is the current one if nothing stands on it yet.
    pub(super) fn start_line(&mut self, indent: usize) {
        const SPACES: &str = "                                                                ";
        if self.text.len() > self.line_start {
            self.line_break('\n');
        }
        let mut missing = indent;
        while missing > 0 {
            let step = missing.min(SPACES.len());
            self.text.push_str(&SPACES[..step]);
            missing -= step;
        }
    }

    fn line_break(&mut self, c: char) {
        self.text.push(c);
        self.line_start = self.text.len();
    }

    fn column(&self) -> usize {
        self.text[self.line_start..].chars().count()
    }

    pub(super) fn string(&mut self, text: &str, style: Style, layout: Layout) {
        match style {
            Style::Plain => self.words(text, layout),
            Style::SingleQuoted => self.single_quoted(text, layout),
            Style::DoubleQuoted => self.double_quoted(text, layout),
            Style::Literal => self.literal(text, layout),
        }
    }

    /// Writes one line of text, folding it at lone spaces other than its first and last character.
    fn words(&mut self, text: &str, layout: Layout) {
        if !layout.fold || self.text.len() - self.line_start + text.len() <= WIDTH {
            return self.push(text);
        }
        let bytes = text.as_bytes();
        let (mut column, mut written) = (self.column(), 0);
        for space in memchr::memchr_iter(b' ', bytes) {
            if space == 0 || bytes[space - 1] == b' ' || matches!(bytes.get(space + 1), None | Some(b' ')) {
                continue;
            }
            let piece = &text[written..space];
            self.push(piece);
            column += piece.chars().count();
            written = space;
            if column > WIDTH {
                self.start_line(layout.indent);
                (column, written) = (layout.indent, space + 1);
            }
        }
        self.push(&text[written..]);
    }

    fn single_quoted(&mut self, text: &str, layout: Layout) {
        self.push("'");
        self.lines(&text.replace('\'', "''"), layout);
        self.push("'");
    }

    fn literal(&mut self, text: &str, layout: Layout) {
        self.push(if text.starts_with(|c| c == ' ' || is_break(c)) { "|2" } else { "|" });
        self.push(match text.strip_suffix(is_break) {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+",
            Some(_) => "",
        });
        self.line_break('\n');
        self.lines(text, Layout { fold: false, ..layout });
    }

    /// Writes text with its line breaks as they are, indenting each line that is not empty.
    fn lines(&mut self, text: &str, layout: Layout) {
        let mut rest = text;
        while !rest.is_empty() {
            let (line, after) = rest.split_at(find_break(rest));
            if !line.is_empty() && self.text.len() == self.line_start {
                self.start_line(layout.indent);
            }
            self.words(line, layout);
            let mut after = after.chars();
            if let Some(line_break) = after.next() {
                self.line_break(line_break);
            }
            rest = after.as_str();
        }
    }

    fn double_quoted(&mut self, text: &str, layout: Layout) {
        // A slip in go-yaml: after a leading byte-order mark it escapes every character.
        let escape_all = text.starts_with('\u{FEFF}');
        self.push("\"");
        let (mut column, mut after_space) = (self.column(), false);
        for (at, c) in text.char_indices() {
            let escaped = escape_all || matches!(c, '"' | '\\') || !is_printable(c) || is_break(c);
            if escaped {
                let before = self.text.len();
                self.escape(c);
                column += self.text.len() - before;
            } else if c == ' ' && layout.fold && !after_space && column > WIDTH && at > 0 && at + 1 < text.len() {
                self.start_line(layout.indent);
                column = layout.indent;
                if text[at + 1..].starts_with(' ') {
                    self.push("\\");
                    column += 1;
                }
            } else {
                self.text.push(c);
                column += 1;
            }
            after_space = c == ' ' && !escaped;
        }
        self.push("\"");
    }

    fn escape(&mut self, c: char) {
        let letter = match c {
            '"' | '\\' => c,
            '\0' => '0',
            '\u{7}' => 'a',
            '\u{8}' => 'b',
            '\t' => 't',
            '\n' => 'n',
            '\u{B}' => 'v',
            '\u{C}' => 'f',
            '\r' => 'r',
            '\u{1B}' => 'e',
            '\u{85}' => 'N',
            '\u{A0}' => '_',
            '\u{2028}' => 'L',
            '\u{2029}' => 'P',
            ..='\u{FF}' => return self.display(format_args!("\\x{:02X}", u32::from(c))),
            '\u{100}'..='\u{FFFF}' => return self.display(format_args!("\\u{:04X}", u32::from(c))),
            _ => return self.display(format_args!("\\U{:08X}", u32::from(c))),
        };
        self.text.extend(['\\', letter]);
    }

    pub(super) fn display(&mut self, value: impl std::fmt::Display) {
        write!(self.text, "{value}").expect("writing to a string cannot fail");
    }
}

/// The offset of the first line break that can be written as itself, or the length of the text.
fn find_break(text: &str) -> usize {
    const FIRST_BYTE_OF_SEPARATORS: u8 = 0xE2;
    memchr::memchr2_iter(b'\n', FIRST_BYTE_OF_SEPARATORS, text.as_bytes())
        .find(|&at| text[at..].starts_with(is_break))
        .unwrap_or(text.len())
}
