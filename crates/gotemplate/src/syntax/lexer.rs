//! Cuts a template into text and the tokens of its actions.

use bstr::ByteSlice;

use super::tree::Span;
use super::{Parsed, fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// `}}`
    Close,
    /// A function's name or a keyword.
    Word,
    Field,
    Dot,
    Variable,
    Number,
    Character,
    Quoted,
    Raw,
    Pipe,
    Comma,
    Declare,
    Assign,
    LeftParen,
    RightParen,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) span: Span,
    pub(super) after_space: bool,
}

/// What ends a run of text.
#[derive(PartialEq, Eq)]
pub(super) enum Boundary {
    Action,
    Comment,
    End,
}

/// A position in the source. Copy it to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    source: &'a [u8],
    position: usize,
    action_start: usize,
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        Self { source, position: 0, action_start: 0 }
    }

    /// Where the latest action began.
    pub(super) fn action_start(&self) -> usize {
        self.action_start
    }

    fn rest(&self) -> &'a [u8] {
        &self.source[self.position..]
    }

    fn skip_while(&mut self, accept: impl Fn(u8) -> bool) {
        while self.position < self.source.len() && accept(self.source[self.position]) {
            self.position += 1;
        }
    }

    fn skip_one_of(&mut self, bytes: &[u8]) -> bool {
        let found = self.rest().first().is_some_and(|byte| bytes.contains(byte));
        self.position += usize::from(found);
        found
    }

    /// Reads text up to the next action, and the action's opening. A comment is read whole.
    pub(super) fn text(&mut self) -> Parsed<(Span, Boundary)> {
        let start = self.position;
        let rest = self.rest();
        let Some(length) = memchr::memchr_iter(b'{', rest).find(|&at| rest.get(at + 1) == Some(&b'{')) else {
            self.position = self.source.len();
            return Ok((Span::new(start, self.position), Boundary::End));
        };
        let mut end = start + length;
        self.action_start = end;
        self.position = end + 2;
        if matches!(self.rest(), [b'-', next, ..] if is_space(*next)) {
            self.position += 2;
            while end > start && is_space(self.source[end - 1]) {
                end -= 1;
            }
        }
        let boundary = if self.rest().starts_with(b"/*") { self.comment()? } else { Boundary::Action };
        Ok((Span::new(start, end), boundary))
    }

    fn comment(&mut self) -> Parsed<Boundary> {
        let Some(length) = self.rest()[2..].find(b"*/") else {
            return fault(self.action_start, "unclosed comment");
        };
        self.position += length + 4;
        if !self.close() {
            return fault(self.position, "comment ends before closing delimiter");
        }
        Ok(Boundary::Comment)
    }

    /// Reads `}}`, or ` -}}` and the white space after it.
    fn close(&mut self) -> bool {
        match self.rest() {
            [b'}', b'}', ..] => self.position += 2,
            [space, b'-', b'}', b'}', ..] if is_space(*space) => {
                self.position += 4;
                self.skip_while(is_space);
            }
            _ => return false,
        }
        true
    }

    /// Reads the next token of an action.
    pub(super) fn token(&mut self) -> Parsed<Token> {
        let before = self.position;
        self.skip_while(is_space);
        let start = self.position;
        let after_space = start > before;
        if after_space && self.rest().starts_with(b"-}}") {
            self.position -= 1;
        }
        if self.close() {
            return Ok(Token { kind: Kind::Close, span: Span::new(start, start + 2), after_space });
        }
        let kind = self.inside_action()?;
        Ok(Token { kind, span: Span::new(start, self.position), after_space })
    }

    fn inside_action(&mut self) -> Parsed<Kind> {
        let (kind, length) = match self.rest() {
            [] => return fault(self.action_start, "unclosed action"),
            [b'.', b'0'..=b'9', ..] | [b'+' | b'-' | b'0'..=b'9', ..] => return self.number(),
            [b'.', ..] => return Ok(if self.name(1)? { Kind::Field } else { Kind::Dot }),
            [b'$', ..] => return self.name(1).map(|_| Kind::Variable),
            [b'"', ..] => return self.quoted(b'"', "unterminated quoted string").map(|()| Kind::Quoted),
            [b'\'', ..] => return self.quoted(b'\'', "unterminated character constant").map(|()| Kind::Character),
            [b'`', rest @ ..] => match memchr::memchr(b'`', rest) {
                Some(length) => (Kind::Raw, length + 2),
                None => return fault(self.position, "unterminated raw quoted string"),
            },
            [b'|', ..] => (Kind::Pipe, 1),
            [b',', ..] => (Kind::Comma, 1),
            [b'(', ..] => (Kind::LeftParen, 1),
            [b')', ..] => (Kind::RightParen, 1),
            [b'=', ..] => (Kind::Assign, 1),
            [b':', b'=', ..] => (Kind::Declare, 2),
            [b':', ..] => return fault(self.position, "expected :="),
            _ if self.letter_length() > 0 => return self.name(0).map(|_| Kind::Word),
            _ => return fault(self.position, format!("unexpected {} in action", self.describe_character())),
        };
        self.position += length;
        Ok(kind)
    }

    /// The length of the letter, digit or underscore that comes next, or 0.
    fn letter_length(&self) -> usize {
        match bstr::decode_utf8(self.rest()) {
            (Some(letter), length) if letter == '_' || letter.is_alphanumeric() => length,
            _ => 0,
        }
    }

    fn describe_character(&self) -> String {
        let letter = self.rest().chars().next().unwrap_or_default();
        format!("U+{:04X} {letter:?}", u32::from(letter))
    }

    /// Reads a name that follows `sigil` bytes, and says whether it has any letters.
    fn name(&mut self, sigil: usize) -> Parsed<bool> {
        self.position += sigil;
        let start = self.position;
        loop {
            self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            match self.rest() {
                [] | [b'.' | b',' | b'|' | b':' | b'(' | b')', ..] | [b'}', b'}', ..] => break,
                [byte, ..] if is_space(*byte) => break,
                _ => match self.letter_length() {
                    0 => return fault(self.position, format!("bad character {}", self.describe_character())),
                    length => self.position += length,
                },
            }
        }
        Ok(self.position > start)
    }

    fn quoted(&mut self, quote: u8, unterminated: &str) -> Parsed<()> {
        let start = self.position;
        self.position += 1;
        loop {
            self.skip_while(|byte| byte != quote && byte != b'\\' && byte != b'\n');
            match self.rest() {
                [b'\\', escaped, ..] if *escaped != b'\n' => self.position += 2,
                [byte, ..] if *byte == quote => {
                    self.position += 1;
                    return Ok(());
                }
                _ => return fault(start, unterminated),
            }
        }
    }

    fn number(&mut self) -> Parsed<Kind> {
        let start = self.position;
        self.real_number();
        let mut valid = self.letter_length() == 0;
        if valid && matches!(self.rest(), [b'+' | b'-', ..]) {
            self.real_number();
            valid = self.letter_length() == 0 && self.source[self.position - 1] == b'i';
        }
        if !valid {
            let text = &self.source[start..self.position + self.letter_length()];
            return fault(start, format!("bad number syntax: {}", crate::error::quote_briefly(text)));
        }
        Ok(Kind::Number)
    }

    fn real_number(&mut self) {
        self.skip_one_of(b"+-");
        let (radix, exponent): (u32, &[u8]) = match self.rest() {
            [b'0', b'x' | b'X', ..] => (16, b"pP"),
            [b'0', b'o' | b'O', ..] => (8, b""),
            [b'0', b'b' | b'B', ..] => (2, b""),
            _ => (10, b"eE"),
        };
        self.position += if radix == 10 { 0 } else { 2 };
        let digit_in = |radix| move |byte| byte == b'_' || char::from(byte).is_digit(radix);
        self.skip_while(digit_in(radix));
        if self.skip_one_of(b".") {
            self.skip_while(digit_in(radix));
        }
        if self.skip_one_of(exponent) {
            self.skip_one_of(b"+-");
            self.skip_while(digit_in(10));
        }
        self.skip_one_of(b"i");
    }
}
