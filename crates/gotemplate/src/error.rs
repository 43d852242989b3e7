//! Errors that say what went wrong, where, and through which calls.

use std::fmt;

use bstr::ByteSlice;

/// The result of parsing, executing, or calling a function.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How many characters of a source line are kept on each side of the fault.
const EXCERPT_RADIUS: usize = 100;
/// The longest run of calls that is folded when it repeats.
const MAX_FOLDED_PERIOD: usize = 8;
/// How many lines of the call chain are shown.
const MAX_CHAIN_LINES: usize = 10;
const MAX_NAME_CHARS: usize = 100;

/// The sort of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The template does not parse.
    Syntax,
    /// An action cannot be evaluated: a field of nil, a wrong type, an undefined template.
    Evaluation,
    /// A function failed.
    Function,
    /// The template failed on purpose, and the message is its author's.
    Raised,
    /// One of the [`limits`](crate::limits) was passed.
    Limit,
}

/// A place in a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The name that the file was added under; `None` in text run by [`Executor::execute_text`](crate::Executor).
    pub file: Option<String>,
    /// The `define` that holds the place, if any.
    pub definition: Option<String>,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The source line, shortened around the place if it is long.
    pub excerpt: String,
    /// How many characters of `excerpt` come before the place.
    caret: usize,
}

impl Location {
    pub(crate) fn new(file: Option<&str>, definition: Option<&[u8]>, source: &[u8], offset: usize) -> Self {
        let (before, after) = source.split_at(offset.min(source.len()));
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let line_end = memchr::memchr(b'\n', after).unwrap_or(after.len());
        let lead = &before[line_start..];
        let column = if lead.is_ascii() { lead.len() } else { lead.chars().count() };

        let mut shown: Vec<char> = lead.trim_start().chars().rev().take(EXCERPT_RADIUS).collect();
        shown.reverse();
        let caret = shown.len();
        shown.extend(after[..line_end].trim_end().chars().take(EXCERPT_RADIUS));
        Self {
            file: file.map(str::to_owned),
            definition: definition.map(|name| name.chars().take(MAX_NAME_CHARS).collect()),
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            column: column + 1,
            excerpt: shown.into_iter().map(|letter| if letter.is_control() { ' ' } else { letter }).collect(),
            caret,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file.as_deref().unwrap_or("<tpl>"), self.line, self.column)
    }
}

/// A failure to parse or execute a template.
///
/// It displays as the place and cause, the source line, and then the chain of calls. The alternate form (`{:#}`)
/// leaves out the source line, which may come from a value.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    function: Option<String>,
    missing_path: Option<String>,
    locations: Vec<Location>,
}

impl Error {
    /// A function's failure. The executor adds the function's name and the place.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Function, message.to_string())
    }

    /// A failure that the template asked for, shown as the author wrote it.
    pub fn raised(message: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Raised, message.to_string())
    }

    #[cold]
    pub(crate) fn of_kind(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, function: None, missing_path: None, locations: Vec::new() }))
    }

    /// The sort of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone, with no place and no function name.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The function that failed, if one did.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The value whose absence caused the failure, as the template spells it: `.Values.image.tag`.
    pub fn missing_path(&self) -> Option<&str> {
        self.0.missing_path.as_deref()
    }

    /// The place of the fault, then each call that led there, innermost first.
    pub fn locations(&self) -> &[Location] {
        &self.0.locations
    }

    /// The cause on one line: the message with the function's name and the missing value's path.
    pub fn cause(&self) -> String {
        let call = self.function().filter(|_| self.kind() != ErrorKind::Raised);
        let call = call.map(|name| format!("error calling {name}: ")).unwrap_or_default();
        let missing = self.missing_path().map(|path| format!(" ({path} is not set)")).unwrap_or_default();
        format!("{call}{}{missing}", self.message())
    }

    pub(crate) fn is_located(&self) -> bool {
        !self.0.locations.is_empty()
    }

    pub(crate) fn at(mut self, location: Location) -> Self {
        self.0.locations.push(location);
        self
    }

    pub(crate) fn in_function(mut self, name: String) -> Self {
        self.0.function = Some(name);
        self
    }

    pub(crate) fn with_missing_path(mut self, path: Option<String>) -> Self {
        self.0.missing_path = path;
        self
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::of_kind(ErrorKind::Function, message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((place, callers)) = self.locations().split_first() else {
            return formatter.write_str(&self.cause());
        };
        write!(formatter, "{place}: {}", self.cause())?;
        if !formatter.alternate() {
            write!(formatter, "\n    {}\n    {:>width$}", place.excerpt, '^', width = place.caret + 1)?;
        }
        let mut lines = chain_lines(place, callers);
        if lines.len() > MAX_CHAIN_LINES {
            let hidden = MAX_CHAIN_LINES / 2..lines.len() - MAX_CHAIN_LINES / 2 + 1;
            let note = format!("... {} more lines", hidden.len());
            lines.splice(hidden, [note]);
        }
        lines.iter().try_for_each(|line| write!(formatter, "\n  {line}"))
    }
}

/// One line for each call, with repeating runs folded.
fn chain_lines(place: &Location, callers: &[Location]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut callee = place;
    let mut rest = callers;
    while !rest.is_empty() {
        let (period, repeats) = repetition(rest);
        for caller in &rest[..period] {
            lines.push(match &callee.definition {
                Some(name) => format!("in {name:?}, called from {caller}"),
                None => format!("called from {caller}"),
            });
            callee = caller;
        }
        match (period, repeats - 1) {
            (_, 0) => {}
            (1, more) => lines.push(format!("... that call repeats {more} more times")),
            (_, more) => lines.push(format!("... those {period} calls repeat {more} more times")),
        }
        rest = &rest[period * repeats..];
    }
    lines
}

/// The length of the run that repeats at the start of `calls`, and how many times it occurs.
fn repetition(calls: &[Location]) -> (usize, usize) {
    (1..=MAX_FOLDED_PERIOD.min(calls.len()))
        .map(|period| (period, calls.chunks(period).take_while(|run| *run == &calls[..period]).count()))
        .find(|&(_, repeats)| repeats > 2)
        .unwrap_or((1, 1))
}

/// Quotes a piece of a template for a message, cut short if it is long.
pub(crate) fn quote_briefly(text: &[u8]) -> String {
    let shown = &text[..text.len().min(MAX_NAME_CHARS)];
    format!("{:?}{}", shown.as_bstr(), if shown.len() < text.len() { "..." } else { "" })
}
