//! Helm's `--set` syntax: `a.b[0]=x,c={1,2}`.

use serde_json::Value;

use super::Patch;
use crate::values::{MAX_DEPTH, MAX_DOTS, MAX_INDEX, Path, SetKind, Step};
use crate::yaml;

/// What is wrong with a `set` entry or a path. No message quotes the value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum SetError {
    #[error("the name has no value; a comma in a name is written `\\,`")]
    NoValue,
    #[error(
        "a comma in the value starts another assignment, and what follows is not one. To keep the value whole, use \
         type = \"verbatim\", or write each comma as `\\,`"
    )]
    StrayComma,
    #[error(
        "a comma would end the value, and the rest would be lost or set other keys. To keep the value whole, use \
         type = \"verbatim\", or write each comma as `\\,`"
    )]
    CommaInValue,
    #[error(
        "a value that starts with `{{` is a list such as `{{a,b}}`, and this one does not end there. Use type = \
         \"verbatim\" for text, or type = \"json\" for JSON"
    )]
    BrokenList,
    #[error("a key of the name is empty")]
    EmptyKey,
    #[error("an index must be a whole number in brackets, followed by `.`, `[` or the end of the name")]
    BadIndex,
    #[error("an index must not be negative")]
    NegativeIndex,
    #[error("an index must be at most {MAX_INDEX}")]
    IndexTooLarge,
    #[error("a name may have at most {MAX_DOTS} dots and {MAX_DEPTH} parts")]
    TooDeep,
    #[error("a name cannot have an index after a directive")]
    IndexAfterDirective,
    #[error("{path} is {found}, not {wanted}")]
    Blocked { path: Path, found: &'static str, wanted: &'static str },
    #[error("the value is not JSON: {0}")]
    Json(String),
    #[error("the value is not YAML: {0}. For plain text use type = \"verbatim\"")]
    Yaml(yaml::Cause),
}

/// One `name=value`.
pub(in crate::values) struct Assignment {
    pub(in crate::values) path: Path,
    /// Absent when the line stops after `.` or `]`, which Helm lets pass.
    pub(in crate::values) value: Option<Patch>,
    /// The line ends where a value could begin. Helm then forgets to store a list item that it has just made, so
    /// `a[0].b=` changes an existing item but adds none.
    pub(in crate::values) cut_short: bool,
}

/// The names and values of a line such as `a=x,b.c=y`, with escapes undone and nothing typed.
pub fn split_assignments(line: &str) -> Result<Vec<(Path, String)>, SetError> {
    let (mut scanner, mut pairs) = (Scanner(line), Vec::new());
    while !scanner.0.is_empty() {
        match scanner.name(&['=', ','])? {
            (path, Some('=')) => pairs.push((path, scanner.until(&[',']).0)),
            _ => return Err(SetError::NoValue),
        }
    }
    Ok(pairs)
}

/// A name by itself, in which `=` and `,` need no escape.
pub(in crate::values) fn parse_path(name: &str) -> Result<Path, SetError> {
    let (path, _) = Scanner(name).name(&[])?;
    if path.steps().contains(&"".into()) { Err(SetError::EmptyKey) } else { Ok(path) }
}

/// A `set` entry, which is a line of one assignment.
pub(super) fn parse_entry(name: &str, value: &str, kind: SetKind) -> Result<Vec<Assignment>, SetError> {
    let line = format!("{name}={value}");
    let mut scanner = Scanner(&line);
    let assignment = scanner.assignment(kind)?;
    match kind {
        SetKind::Json if !scanner.0.is_empty() => Err(SetError::Json("more text follows it".into())),
        SetKind::Json => Ok(vec![assignment]),
        _ if !value.starts_with('{') && Scanner(value).until(&[',']).1.is_some() => Err(SetError::CommaInValue),
        _ if !scanner.0.is_empty() => Err(SetError::BrokenList),
        _ => Ok(vec![assignment]),
    }
}

/// A `set_list` entry.
pub(super) fn parse_list(name: &str, items: &[String]) -> Result<Vec<Assignment>, SetError> {
    let list: Value = items.iter().map(|item| typed(Scanner(item).until(&[]).0, SetKind::Auto)).collect();
    let mut assignments = parse_entry(name, "{}", SetKind::Auto)?;
    assignments[0].value = Some(list.into());
    Ok(assignments)
}

/// Whether a backslash stands before something that nobody would escape, as in `C:\temp` or `\d+`.
pub(super) fn loses_backslash(value: &str) -> bool {
    let mut chars = value.chars();
    while chars.any(|c| c == '\\') {
        if !chars.next().is_some_and(|escaped| r"\,.={}[]".contains(escaped)) {
            return true;
        }
    }
    false
}

pub(super) fn parse_line(line: &str, kind: SetKind) -> Result<Vec<Assignment>, SetError> {
    let (mut scanner, mut assignments) = (Scanner(line), Vec::new());
    while !scanner.0.is_empty() {
        let after_list = line[..line.len() - scanner.0.len()].ends_with('}');
        let assignment = scanner.assignment(kind).map_err(|error| match error {
            _ if assignments.is_empty() => error,
            _ if kind == SetKind::Json => SetError::Json("more text follows it".into()),
            _ if after_list => SetError::BrokenList,
            _ => SetError::StrayComma,
        })?;
        assignments.push(assignment);
    }
    Ok(assignments)
}

/// The unread rest of a line.
struct Scanner<'a>(&'a str);

impl Scanner<'_> {
    fn assignment(&mut self, kind: SetKind) -> Result<Assignment, SetError> {
        let (path, end) = self.name(&['=', ','])?;
        let cut_short = self.0.is_empty();
        match (end, path.steps().last()) {
            (Some('='), _) if kind == SetKind::Json => {
                Ok(Assignment { path, value: Some(self.json()?), cut_short: false })
            }
            (Some('='), last) => {
                let cut_short = cut_short && matches!(last, Some(Step::Key(_)));
                Ok(Assignment { value: Some(self.value(kind)?.into()), path, cut_short })
            }
            (None, Some(Step::Index(_))) => Ok(Assignment { path, value: None, cut_short }),
            (None, Some(Step::Key(key))) if key.is_empty() => Ok(Assignment { path, value: None, cut_short }),
            _ => Err(SetError::NoValue),
        }
    }

    /// Reads a name up to one of `ends`, and gives the end that it met.
    fn name(&mut self, ends: &[char]) -> Result<(Path, Option<char>), SetError> {
        let stops = [&['.', '['], ends].concat();
        let (mut path, mut dots) = (Path::default(), 0);
        loop {
            let (key, mut stop) = self.until(&stops);
            path.push(Step::Key(key));
            // Helm does not count a dot that follows an index.
            dots += usize::from(stop == Some('.'));
            while stop == Some('[') && path.steps().len() <= MAX_DEPTH {
                path.push(self.index()?);
                let stray;
                (stray, stop) = self.until(&stops);
                if !stray.is_empty() || stop == Some(',') {
                    return Err(SetError::BadIndex);
                }
            }
            if dots > MAX_DOTS || path.steps().len() > MAX_DEPTH {
                return Err(SetError::TooDeep);
            }
            if stop != Some('.') {
                return Ok((path, stop));
            }
        }
    }

    fn index(&mut self) -> Result<usize, SetError> {
        let (digits, Some(_)) = self.until(&[']']) else { return Err(SetError::BadIndex) };
        match digits.parse::<i64>() {
            Ok(..0) => Err(SetError::NegativeIndex),
            Ok(index) => usize::try_from(index).ok().filter(|&index| index <= MAX_INDEX).ok_or(SetError::IndexTooLarge),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Err(SetError::IndexTooLarge),
            Err(_) => Err(SetError::BadIndex),
        }
    }

    fn value(&mut self, kind: SetKind) -> Result<Value, SetError> {
        let Some(rest) = self.0.strip_prefix('{') else { return Ok(typed(self.until(&[',']).0, kind)) };
        self.0 = rest;
        let mut items = Vec::new();
        loop {
            let (item, Some(stop)) = self.until(&[',', '}']) else { return Err(SetError::BrokenList) };
            items.push(typed(item, kind));
            if stop == '}' {
                self.0 = self.0.strip_prefix(',').unwrap_or(self.0);
                return Ok(items.into());
            }
        }
    }

    /// Reads one JSON value, or null if there is none, and the comma after it.
    fn json(&mut self) -> Result<Patch, SetError> {
        let mut value = Value::Null;
        if !self.0.trim_start().starts_with(',') {
            let mut stream = serde_json::Deserializer::from_str(self.0).into_iter();
            value = stream.next().transpose().map_err(|error| SetError::Json(error.to_string()))?.unwrap_or_default();
            self.0 = &self.0[stream.byte_offset()..];
        }
        self.0 = self.0.trim_start();
        self.0 = self.0.strip_prefix(',').unwrap_or(self.0);
        Ok(with_floats(value).into())
    }

    /// Reads up to and including the first unescaped stop. Gives the text before it without its escapes, and the stop.
    fn until(&mut self, stops: &[char]) -> (String, Option<char>) {
        let (mut chars, mut text) = (self.0.chars(), String::new());
        let stop = loop {
            match chars.next() {
                Some('\\') => text.extend(chars.next()),
                Some(c) if !stops.contains(&c) => text.push(c),
                stop => break stop,
            }
        };
        self.0 = chars.as_str();
        (text, stop)
    }
}

fn typed(text: String, kind: SetKind) -> Value {
    if kind == SetKind::String {
        return text.into();
    }
    for (word, value) in [("true", true.into()), ("false", false.into()), ("null", Value::Null)] {
        if text.eq_ignore_ascii_case(word) {
            return value;
        }
    }
    match text.parse::<i64>() {
        Ok(number) if text == "0" || !text.starts_with('0') => number.into(),
        _ => text.into(),
    }
}

/// Go reads every number of JSON as a float.
fn with_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(with_floats).collect(),
        Value::Object(map) => map.into_iter().map(|(key, value)| (key, with_floats(value))).collect(),
        other => other,
    }
}
