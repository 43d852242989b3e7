//! Translates Go's regular expressions into the `regex` crate's, and refuses what Go refuses.
//!
//! The two differ in many small ways: `\w`, `\d`, `\s` and `\b` are ASCII in Go, a brace that starts no repetition is
//! literal, classes have no set operations, and `\Q…\E` and octal escapes exist. So every atom is written out anew,
//! with its flags, and nothing of the source passes through unread.

use std::fmt::Write;

use super::class::{self, Escape};

/// Go's bound on a repetition count, and on the product of nested ones.
const MAX_REPEAT: u32 = 1000;
/// Go's bound on nested groups.
pub(super) const MAX_NESTING: usize = 1000;
/// Our bounds on a pattern, which keep the time and memory of compiling it small. A class such as `\pL` is hundreds
/// of ranges.
const MAX_PATTERN_BYTES: usize = 256 << 10;
const MAX_UNICODE_CLASSES: usize = 1000;

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Error {
    #[error("invalid UTF-8")]
    Utf8,
    #[error("missing closing )")]
    MissingParenthesis,
    #[error("unexpected )")]
    UnexpectedParenthesis,
    #[error("missing closing ]")]
    MissingBracket,
    #[error("invalid character class range")]
    Range,
    #[error("invalid escape sequence `\\{0}`")]
    Escape(char),
    #[error("trailing backslash at end of expression")]
    TrailingBackslash,
    #[error("missing argument to repetition operator")]
    NothingToRepeat,
    #[error("invalid nested repetition operator")]
    NestedRepeat,
    #[error("invalid repeat count")]
    RepeatCount,
    #[error("invalid or unsupported Perl syntax after `(?`")]
    Flags,
    #[error("invalid named capture")]
    Name,
    #[error("expression too large: it passes a limit of size or nesting")]
    TooLarge,
}

/// A pattern in the `regex` crate's syntax. Its groups are unnamed, because Go lets names repeat.
pub(super) struct Translation {
    pub(super) pattern: String,
    /// The name of each capturing group from the first on, or "".
    pub(super) names: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multiline: bool,
    dot_takes_newline: bool,
    lazy: bool,
}

/// A group that is open, or the whole pattern.
#[derive(Default)]
struct Group {
    flags: Flags,
    /// The most times that anything finished in this group is repeated.
    repeats: u32,
    /// The same for the last atom, if a repetition may follow.
    last_atom: Option<u32>,
}

#[derive(Default)]
struct Translator<'a> {
    rest: &'a str,
    out: String,
    names: Vec<String>,
    group: Group,
    enclosing: Vec<Group>,
}

pub(super) fn translate(pattern: &[u8]) -> Result<Translation, Error> {
    let unicode_classes = pattern.windows(2).filter(|pair| pair.eq_ignore_ascii_case(br"\p"));
    if pattern.len() > MAX_PATTERN_BYTES || unicode_classes.count() > MAX_UNICODE_CLASSES {
        return Err(Error::TooLarge);
    }
    let mut translator = Translator { rest: str::from_utf8(pattern).map_err(|_| Error::Utf8)?, ..Default::default() };
    while !translator.rest.is_empty() {
        translator.step()?;
    }
    if !translator.enclosing.is_empty() {
        return Err(Error::MissingParenthesis);
    }
    Ok(Translation { pattern: translator.out, names: translator.names })
}

/// Takes the first character off `text`.
pub(super) fn take(text: &mut &str) -> Option<char> {
    let c = text.chars().next()?;
    *text = &text[c.len_utf8()..];
    Some(c)
}

/// Takes `prefix` off `text`, if it is there.
pub(super) fn eat(text: &mut &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

/// Takes a repetition operator off `text`, and gives its least and greatest counts.
fn take_repetition(text: &mut &str) -> Option<(u32, Option<u32>)> {
    let count = |digits: &str| {
        let plain = digits.bytes().all(|byte| byte.is_ascii_digit()) && (digits == "0" || !digits.starts_with('0'));
        (plain && !digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX))
    };
    let mut rest = *text;
    let bounds = match take(&mut rest)? {
        '*' => (0, None),
        '+' => (1, None),
        '?' => (0, Some(1)),
        '{' => {
            let (inside, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != ',')?);
            rest = after.strip_prefix('}')?;
            let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
            (count(least)?, if most.is_empty() { None } else { Some(count(most)?) })
        }
        _ => return None,
    };
    *text = rest;
    Some(bounds)
}

impl Translator<'_> {
    fn step(&mut self) -> Result<(), Error> {
        if let Some((least, most)) = take_repetition(&mut self.rest) {
            return self.repeat(least, most);
        }
        let flags = self.group.flags;
        match take(&mut self.rest) {
            Some('(') => self.open()?,
            Some(')') => self.close()?,
            Some('|') => {
                self.out.push('|');
                self.group.last_atom = None;
            }
            Some('^') => self.atom(if flags.multiline { "(?m:^)" } else { r"\A" }),
            Some('$') => self.atom(if flags.multiline { "(?m:$)" } else { r"\z" }),
            Some('.') => self.atom(if flags.dot_takes_newline { "(?s:.)" } else { "." }),
            Some('[') => {
                let class = class::bracketed(&mut self.rest)?;
                self.atom(&class);
            }
            Some('\\') => self.escape()?,
            Some(c) => self.atom(&class::literal(c.into())),
            None => {}
        }
        Ok(())
    }

    fn atom(&mut self, text: &str) {
        if self.group.flags.ignore_case {
            _ = write!(self.out, "(?i:{text})")
        } else {
            self.out.push_str(text)
        }
        self.finish_atom(1);
    }

    fn finish_atom(&mut self, repeats: u32) {
        self.group.last_atom = Some(repeats);
        self.group.repeats = self.group.repeats.max(repeats);
    }

    fn repeat(&mut self, least: u32, most: Option<u32>) -> Result<(), Error> {
        let inner = self.group.last_atom.ok_or(Error::NothingToRepeat)?;
        let repeats = inner.saturating_mul(most.unwrap_or(least.max(1)));
        if repeats > MAX_REPEAT || most.is_some_and(|most| most < least) {
            return Err(Error::RepeatCount);
        }
        _ = write!(self.out, "{{{least},{}}}", most.map(|most| most.to_string()).unwrap_or_default());
        if eat(&mut self.rest, "?") != self.group.flags.lazy {
            self.out.push('?');
        }
        self.finish_atom(repeats.max(1));
        take_repetition(&mut self.rest).map_or(Ok(()), |_| Err(Error::NestedRepeat))
    }

    fn open(&mut self) -> Result<(), Error> {
        let mut flags = self.group.flags;
        if eat(&mut self.rest, "?P<") || eat(&mut self.rest, "?<") {
            let (name, rest) = self.rest.split_once('>').ok_or(Error::Name)?;
            if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                return Err(Error::Name);
            }
            self.rest = rest;
            self.names.push(name.to_owned());
            self.out.push('(');
        } else if eat(&mut self.rest, "?") {
            if self.read_flags(&mut flags)? == ')' {
                self.group.flags = flags;
                return Ok(());
            }
            self.out.push_str("(?:");
        } else {
            self.names.push(String::new());
            self.out.push('(');
        }
        self.enclosing.push(std::mem::replace(&mut self.group, Group { flags, ..Group::default() }));
        if self.enclosing.len() >= MAX_NESTING { Err(Error::TooLarge) } else { Ok(()) }
    }

    /// Applies flags such as `i-s`, and gives the `:` or `)` that ends them.
    fn read_flags(&mut self, flags: &mut Flags) -> Result<char, Error> {
        let (mut on, mut dangling_minus) = (true, false);
        loop {
            let c = take(&mut self.rest).ok_or(Error::Flags)?;
            match c {
                'i' => flags.ignore_case = on,
                'm' => flags.multiline = on,
                's' => flags.dot_takes_newline = on,
                'U' => flags.lazy = on,
                '-' if on => on = false,
                ':' | ')' if !dangling_minus => return Ok(c),
                _ => return Err(Error::Flags),
            }
            dangling_minus = c == '-';
        }
    }

    fn close(&mut self) -> Result<(), Error> {
        let outer = self.enclosing.pop().ok_or(Error::UnexpectedParenthesis)?;
        let inner = std::mem::replace(&mut self.group, outer);
        self.out.push(')');
        self.finish_atom(inner.repeats.max(1));
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Error> {
        if eat(&mut self.rest, "Q") {
            let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            self.rest = rest;
            quoted.chars().for_each(|c| self.atom(&class::literal(c.into())));
            return Ok(());
        }
        for (letter, assertion) in [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")] {
            if eat(&mut self.rest, letter) {
                self.atom(assertion);
                return Ok(());
            }
        }
        match class::escape(&mut self.rest)? {
            Escape::Character(code) => self.atom(&class::literal(code)),
            Escape::Class(class) => self.atom(&class),
        }
        Ok(())
    }
}
