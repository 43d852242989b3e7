//! Reads the `%` directives of a format, and complains as Go does about bad ones.

use super::printer::Printer;
use super::scalar::Style;
use super::{letters, write_value};
use crate::{Result, Value, limits};

/// Go ignores a larger width, precision or index.
const MAX_NUMBER: usize = 1_000_000;

/// `fmt.Sprintf`.
pub fn sprintf(format: &[u8], arguments: &[Value]) -> Result<Vec<u8>> {
    let out = Vec::with_capacity(format.len() + 48);
    let mut reader = Reader { rest: format, arguments, next: 0, indexed: false, bad_index: false, out };
    while let Some(percent) = reader.rest.iter().position(|&byte| byte == b'%') {
        reader.out.extend_from_slice(&reader.rest[..percent]);
        reader.rest = &reader.rest[percent + 1..];
        reader.directive()?;
        limits::check_text(reader.out.len())?;
    }
    reader.out.extend_from_slice(reader.rest);
    reader.report_unused()?;
    Ok(reader.out)
}

struct Reader<'a> {
    rest: &'a [u8],
    arguments: &'a [Value],
    /// The argument that the next verb or `*` takes.
    next: usize,
    /// Whether any directive had an index, after which unused arguments are no fault.
    indexed: bool,
    bad_index: bool,
    out: Vec<u8>,
}

impl Reader<'_> {
    fn directive(&mut self) -> Result<()> {
        self.bad_index = false;
        let style = self.style();
        let Some((letter, bytes)) = letters(self.rest).next() else {
            self.out.extend(b"%!(NOVERB)");
            return Ok(());
        };
        self.rest = &self.rest[bytes.len()..];
        let verb = letter.unwrap_or(char::REPLACEMENT_CHARACTER);
        match self.arguments.get(self.next) {
            _ if verb == '%' => self.out.push(b'%'),
            _ if self.bad_index => self.out.extend(format!("%!{verb}(BADINDEX)").bytes()),
            None => self.out.extend(format!("%!{verb}(MISSING)").bytes()),
            Some(argument) => {
                self.next += 1;
                Printer::new(&mut self.out, style, verb).argument(argument)?;
            }
        }
        Ok(())
    }

    /// Reads everything between the `%` and the verb.
    fn style(&mut self) -> Style {
        let mut style = self.flags();
        let mut after_index = self.index();
        if self.skip(b'*') {
            let width = self.number_argument();
            style.width = width.map(|width| width.unsigned_abs() as usize);
            style.minus |= width.is_some_and(i64::is_negative);
            self.complain_if(width.is_none(), "%!(BADWIDTH)");
            after_index = false;
        } else {
            style.width = self.number();
            self.bad_index |= after_index && style.width.is_some();
        }
        if self.rest.len() > 1 && self.skip(b'.') {
            self.bad_index |= after_index;
            after_index = self.index();
            if self.skip(b'*') {
                style.precision = self.number_argument().and_then(|precision| precision.try_into().ok());
                self.complain_if(style.precision.is_none(), "%!(BADPREC)");
                after_index = false;
            } else {
                style.precision = self.number().or(Some(0));
            }
        }
        if !after_index {
            self.index();
        }
        style
    }

    fn flags(&mut self) -> Style {
        let mut style = Style::default();
        loop {
            *match self.rest.first() {
                Some(b'#') => &mut style.sharp,
                Some(b'0') => &mut style.zero,
                Some(b'+') => &mut style.plus,
                Some(b'-') => &mut style.minus,
                Some(b' ') => &mut style.space,
                _ => return style,
            } = true;
            self.rest = &self.rest[1..];
        }
    }

    fn skip(&mut self, byte: u8) -> bool {
        let found = self.rest.first() == Some(&byte);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn complain_if(&mut self, wrong: bool, complaint: &str) {
        if wrong {
            self.out.extend(complaint.bytes());
        }
    }

    /// Reads digits. A number that is far too large swallows the rest of the format.
    fn number(&mut self) -> Option<usize> {
        let (digits, rest) = self.rest.split_at(self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let number = decimal(digits);
        self.rest = if number.is_some() || digits.is_empty() { rest } else { b"" };
        number
    }

    /// The integer argument that a `*` stands for.
    fn number_argument(&mut self) -> Option<i64> {
        let argument = self.arguments.get(self.next)?;
        self.next += 1;
        let number = argument.underlying().as_integer()?;
        (number.unsigned_abs() <= MAX_NUMBER as u128).then_some(number as i64)
    }

    /// Reads `[n]` if it is next, and says whether it was well formed.
    fn index(&mut self) -> bool {
        if !self.skip(b'[') {
            return false;
        }
        self.indexed = true;
        let close = memchr::memchr(b']', self.rest).filter(|_| self.rest.len() > 1);
        let number = close.and_then(|close| decimal(&self.rest[..close]));
        self.rest = &self.rest[close.map_or(0, |close| close + 1)..];
        match number {
            Some(number) if (1..=self.arguments.len()).contains(&number) => self.next = number - 1,
            _ => self.bad_index = true,
        }
        number.is_some()
    }

    fn report_unused(&mut self) -> Result<()> {
        if self.indexed || self.next >= self.arguments.len() {
            return Ok(());
        }
        for (index, argument) in self.arguments[self.next..].iter().enumerate() {
            self.out.extend(if index == 0 { "%!(EXTRA " } else { ", " }.bytes());
            if !argument.is_nil() {
                self.out.extend(argument.type_name().bytes().chain([b'=']));
            }
            write_value(&mut self.out, argument)?;
            limits::check_text(self.out.len())?;
        }
        self.out.push(b')');
        Ok(())
    }
}

fn decimal(digits: &[u8]) -> Option<usize> {
    let append = |sum: usize, digit: &u8| {
        (sum <= MAX_NUMBER && digit.is_ascii_digit()).then(|| sum * 10 + usize::from(digit - b'0'))
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}
