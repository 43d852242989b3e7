//! Placeholders such as `{{ .Values.name }}` or `{{ inputs.name }}`, which work even unquoted, where they are not YAML.
//!
//! Each is swapped for a marker before the text is parsed, and filled in the parsed tree. What fills it is therefore
//! data, and can never add keys or change the structure around it.

use std::cell::Cell;

use serde_json::Value;

use super::patch::{Content, Key, Patch};
use crate::values::{Cause, Error, MAX_GROWTH, Path, Secrecy};
use crate::yaml::{self, Node};

// Unicode reserves these for a program's internal use, and YAML takes them for ordinary letters.
const OPEN: char = '\u{FDD1}';
const CLOSE: char = '\u{FDD2}';
const OPENING_BRACES: &str = "\u{FDD3}";
const CLOSING_BRACES: &str = "\u{FDD4}";

/// The placeholders of one text.
#[derive(Clone, Debug, Default)]
pub struct Placeholders {
    /// A marker holds an index into this.
    names: Vec<String>,
    /// The values and bytes that filling has added so far.
    growth: Cell<(usize, usize)>,
}

/// What takes the place of a placeholder.
#[derive(Clone, Default)]
pub struct Filling {
    /// The value, whose type is kept if the placeholder is the whole scalar.
    pub value: Value,
    /// How it is spelled inside longer text, if not as JSON: a version written `1.10` should not become `1.1`.
    pub written: Option<String>,
    /// Passed on to whatever it lands in.
    pub secrecy: Secrecy,
}

/// Gives the filling of a name.
type Fillings<'a> = &'a dyn Fn(&str) -> Result<Filling, Error>;

/// A stretch of a parsed string.
enum Piece<'a> {
    Text(&'a str),
    Placeholder(&'a str),
}

impl Placeholders {
    /// Parses YAML in which `{{ PREFIXname }}` is a placeholder if `declared` accepts the name. Other `{{ … }}` stays
    /// text, quoted or not. Gives the documents that are not empty, whose strings still hold markers.
    pub fn read(text: &str, prefix: &str, declared: &dyn Fn(&str) -> bool) -> Result<(Vec<Node>, Self), yaml::Error> {
        let mut placeholders = Self::default();
        let marked = placeholders.mark(text, prefix, declared);
        let nodes = match yaml::read_nodes(&marked) {
            // Hiding braces is right only for those that open a scalar, so it is kept for text that needs it.
            Err(_) if marked.contains("{{") => yaml::read_nodes(hide_braces(&marked)),
            result => result,
        };
        Ok((nodes?, placeholders))
    }

    /// The name and line of each placeholder inside `node`, keys included.
    pub fn used_in<'a>(&'a self, node: &'a Node) -> Vec<(&'a str, usize)> {
        let named = |text: &'a str, line: usize| {
            self.pieces(text).into_iter().filter_map(move |piece| match piece {
                Piece::Placeholder(name) => Some((name, line)),
                Piece::Text(_) => None,
            })
        };
        match &node.content {
            yaml::Content::Scalar { value, .. } => named(value.as_str().unwrap_or_default(), node.line).collect(),
            yaml::Content::List(items) => items.iter().flat_map(|item| self.used_in(item)).collect(),
            yaml::Content::Map(entries) => entries
                .iter()
                .flat_map(|entry| named(&entry.key, entry.line).chain(self.used_in(&entry.value)))
                .collect(),
        }
    }

    /// The values of `node` with its placeholders filled, to be used as a layer.
    pub fn fill(&self, node: &Node, fillings: Fillings) -> Result<Patch, Error> {
        let mut patch = patch_of(node.clone(), node.line);
        self.fill_patch(&mut patch, fillings)?;
        Ok(patch)
    }

    /// A string of the parsed text with its placeholders filled, and the highest secrecy among them.
    pub fn fill_text(&self, text: &str, fillings: Fillings) -> Result<(String, Secrecy), Error> {
        let (mut filled, mut secrecy) = (String::new(), Secrecy::Plain);
        for piece in self.pieces(text) {
            match piece {
                Piece::Text(text) => filled.push_str(&show_braces(text)),
                Piece::Placeholder(name) => {
                    let filling = fillings(name)?;
                    secrecy = secrecy.max(filling.secrecy);
                    let text = filling.into_text();
                    self.grow(0, text.len())?;
                    filled.push_str(&text);
                }
            }
        }
        Ok((filled, secrecy))
    }

    /// The text with a marker for each placeholder.
    pub(super) fn mark(&mut self, text: &str, prefix: &str, declared: &dyn Fn(&str) -> bool) -> String {
        let mut marked = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(at) = rest.find("{{") {
            marked.push_str(&rest[..at]);
            match name_at(&rest[at..], prefix).filter(|(name, _)| declared(name)) {
                Some((name, after)) => {
                    marked.push_str(&format!("{OPEN}{}{CLOSE}", self.names.len()));
                    self.names.push(name.to_owned());
                    rest = after;
                }
                None => {
                    marked.push('{');
                    rest = &rest[at + 1..];
                }
            }
        }
        marked + rest
    }

    pub(super) fn fill_patch(&self, patch: &mut Patch, fillings: Fillings) -> Result<(), Error> {
        let line = patch.line;
        match &mut patch.content {
            Content::Scalar(Value::String(text)) if has_markers(text) => {
                *patch = self.fill_string(text, line, fillings).map_err(|error| on_line(error, line))?;
            }
            Content::Scalar(_) => {}
            Content::List(items) => items.iter_mut().try_for_each(|item| self.fill_patch(item, fillings))?,
            Content::Map(entries) => {
                for (key, value) in entries {
                    if has_markers(&key.name) {
                        key.name = self.fill_key(&key.name, fillings).map_err(|error| on_line(error, value.line))?;
                    }
                    self.fill_patch(value, fillings)?;
                }
            }
        }
        Ok(())
    }

    fn fill_key(&self, key: &str, fillings: Fillings) -> Result<String, Error> {
        match self.fill_text(key, fillings)? {
            (key, Secrecy::Plain) => Ok(key),
            _ => Err(Cause::SecretKey.into()),
        }
    }

    fn fill_string(&self, text: &str, line: u32, fillings: Fillings) -> Result<Patch, Error> {
        if let [Piece::Placeholder(name)] = self.pieces(text)[..] {
            let Filling { value, secrecy, .. } = fillings(name)?;
            self.grow(Path::leaves(&value).len(), value.to_string().len())?;
            let mut patch = Patch::from_value(&value, Key::plain);
            patch.for_each(&mut |part| (part.line, part.secrecy, part.raw) = (line, secrecy, true));
            return Ok(patch);
        }
        let (filled, secrecy) = self.fill_text(text, fillings)?;
        // Braces that a filling brought must not be evaluated, even if that leaves the author's own unevaluated too.
        let raw = filled.matches("{{").count() > show_braces(text).matches("{{").count();
        Ok(Patch { content: Content::Scalar(filled.into()), line, secrecy, raw })
    }

    fn grow(&self, values: usize, bytes: usize) -> Result<(), Error> {
        let (values, bytes) = (self.growth.get().0 + values, self.growth.get().1 + bytes);
        self.growth.set((values, bytes));
        if values > MAX_GROWTH || bytes > yaml::MAX_BYTES {
            Err(Cause::TooLarge("placeholders").into())
        } else {
            Ok(())
        }
    }

    fn pieces<'a>(&'a self, text: &'a str) -> Vec<Piece<'a>> {
        let mut parts = text.split(OPEN);
        let mut pieces: Vec<_> = parts.next().map(Piece::Text).into_iter().collect();
        for part in parts {
            let marker = part.split_once(CLOSE);
            match marker.and_then(|(index, after)| Some((self.names.get(index.parse::<usize>().ok()?)?, after))) {
                Some((name, after)) => pieces.extend([Piece::Placeholder(name), Piece::Text(after)]),
                None => pieces.push(Piece::Text(part)),
            }
        }
        pieces.retain(|piece| !matches!(piece, Piece::Text("")));
        pieces
    }
}

impl Filling {
    fn into_text(self) -> String {
        match (self.written, self.value) {
            (_, Value::Null) => String::new(),
            (Some(text), _) | (None, Value::String(text)) => text,
            (None, value) => crate::json::to_string(&value),
        }
    }
}

/// A parsed node as a patch. A value under a key counts as being on the key's line.
pub(super) fn patch_of(node: Node, line: usize) -> Patch {
    let line = line as u32;
    match node.content {
        yaml::Content::Scalar { value, .. } => Patch::new(Content::Scalar(value), line),
        yaml::Content::List(items) => {
            let items = items.into_iter().map(|item| (item.line, item)).map(|(line, item)| patch_of(item, line));
            Patch::new(Content::List(items.collect()), line)
        }
        yaml::Content::Map(entries) => {
            let entries = entries.into_iter().map(|entry| (Key::parse(&entry.key), patch_of(entry.value, entry.line)));
            Patch::map(entries.collect(), line)
        }
    }
}

/// The name in the placeholder that `text` begins with, and the text after it.
fn name_at<'a>(text: &'a str, prefix: &str) -> Option<(&'a str, &'a str)> {
    const BLANKS: [char; 2] = [' ', '\t'];
    let rest = text.strip_prefix("{{")?.trim_start_matches(BLANKS).strip_prefix(prefix)?;
    let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '.'))?);
    Some((name, rest.trim_start_matches(BLANKS).strip_prefix("}}")?)).filter(|_| !name.is_empty())
}

/// Swaps the braces of each `{{ … }}` within a line for letters.
fn hide_braces(text: &str) -> String {
    let mut hidden = String::with_capacity(text.len());
    for mut line in text.split_inclusive('\n') {
        while let Some((before, (inside, after))) =
            line.split_once("{{").and_then(|(before, rest)| Some((before, rest.split_once("}}")?)))
        {
            hidden.extend([before, OPENING_BRACES, inside, CLOSING_BRACES]);
            line = after;
        }
        hidden.push_str(line);
    }
    hidden
}

fn show_braces(text: &str) -> String {
    text.replace(OPENING_BRACES, "{{").replace(CLOSING_BRACES, "}}")
}

fn has_markers(text: &str) -> bool {
    !text.is_ascii() && (text.contains(OPEN) || text.contains(OPENING_BRACES) || text.contains(CLOSING_BRACES))
}

/// Places an error that has no place of its own.
fn on_line(error: Error, line: u32) -> Error {
    if error.layer.is_none() && error.line.is_none() { error.cause.on_line(line) } else { error }
}
