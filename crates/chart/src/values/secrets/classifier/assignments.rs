//! The credentials that a text names: `password = …`, `--token …`, `"apiKey": "…"`, `<secret>…</secret>`.

use std::ops::Range;

use super::Part;
use super::names::{Name, is_stand_in};
use super::tokens::{is_among, runs};

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Reads a text line by line, and remembers what earlier lines said about later ones.
#[derive(Default)]
pub(super) struct Assignments {
    /// The lines that are indented under a credential's name.
    block: Option<Block>,
    /// The last `name` was a credential's, so the next `value` is one, as in `env`.
    names_credential: bool,
}

#[derive(Clone, Copy)]
struct Block {
    indent: usize,
    /// A YAML block scalar, in which nothing is a key.
    is_text: bool,
}

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Equals,
    Colon,
    Tag,
    Space,
}

impl Assignments {
    /// The credentials in the next line.
    pub(super) fn read(&mut self, line: &str) -> Vec<Part> {
        let indent = line.len() - line.trim_start().len();
        let is_item = line[indent..].starts_with("- ");
        let is_inside = |block: &Block| indent == line.len() || indent + usize::from(is_item) > block.indent;
        self.block = self.block.filter(is_inside);
        let inherited = self.block;
        let content = line.len() - line.trim_start_matches([' ', '\t', '-', '#']).len();
        if inherited.is_some_and(|block| block.is_text) {
            return vec![Part::new(indent..line.len())];
        }
        let is_connection_string = line.split(';').skip(1).any(|setting| setting.contains('='));
        let (mut parts, mut read, mut has_names) = (Vec::new(), 0, false);
        for name in runs(line, is_in_name) {
            if name.start < read {
                continue;
            }
            let is_first = name.start <= content + 1 || &line[content..name.start] == "export ";
            let Some((separator, start)) = separator(line, &name, is_first) else { continue };
            let words = Name::new(&line[name.clone()]);
            has_names |= separator != Separator::Space;
            if words.is("name key") && separator != Separator::Space {
                let named = line[start..].trim_start_matches(QUOTES).split(|c| !is_in_name(c)).next();
                self.names_credential = Name::new(named.unwrap_or_default()).is_credential();
            }
            let is_credential = match separator {
                Separator::Space => introduces_credential(line, &name, start, is_first),
                // Far more often the key of a label or of a Secret.
                Separator::Colon | Separator::Tag if words.is("key") => false,
                _ if words.is("value") && std::mem::take(&mut self.names_credential) => true,
                _ => words.is_credential() || inherited.is_some() && is_first && !words.is_location(),
            };
            if !is_credential {
                continue;
            }
            let is_setting = is_first && !line[name.clone()].starts_with('-');
            let value = value_at(line, start, separator, is_setting || is_connection_string);
            read = value.end;
            let is_text = line[start..].starts_with(['|', '>']) && value.len() <= 3;
            if is_text || matches!(line[start..].trim_end(), "" | "{" | "[") {
                let opens = is_text || inherited.is_none() && words.holds_credentials();
                self.block = if opens { Some(Block { indent: content, is_text }) } else { inherited };
            } else if !is_stand_in(&line[value.clone()]) && !is_stand_in(&line[start..]) {
                parts.push(Part { evidence: name.start..value.end, range: value });
            }
        }
        if inherited.is_some() && !has_names && line.contains(char::is_alphanumeric) {
            parts.push(Part::new(content..line.len()));
        }
        parts
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_-.".contains(c)
}

/// What follows the name, and where its value starts.
fn separator(line: &str, name: &Range<usize>, is_first: bool) -> Option<(Separator, usize)> {
    let (before, after) = (&line[..name.start], &line[name.end..]);
    let unquoted = if before.ends_with(QUOTES) { after.trim_start_matches(['\\', '"', '\'', '`']) } else { after };
    let unquoted = unquoted.trim_start_matches(']');
    let rest = unquoted.trim_start();
    let start = |rest: &str| line.len() - rest.trim_start().len();
    if let Some(value) = ["=>", ":=", "="].iter().find_map(|sign| rest.strip_prefix(sign)) {
        return (!value.starts_with(['=', '~']) || unquoted.len() == rest.len())
            .then(|| (Separator::Equals, start(value)));
    }
    if let Some(value) = rest.strip_prefix(':') {
        // Not a port, an image's tag or a part of an ARN.
        let is_joined = after.starts_with(':') && value.starts_with(|c: char| !c.is_whitespace());
        let is_address = !is_first || value.starts_with(|c: char| c.is_ascii_digit() || c == '/');
        return (!is_joined || !is_address).then(|| (Separator::Colon, start(value)));
    }
    if before.ends_with('<') {
        return after.strip_prefix('>').map(|value| (Separator::Tag, start(value)));
    }
    // As in `["--password", "…"]` and `define('PASSWORD', '…')`.
    let is_argument = line[name.clone()].starts_with('-') || before.trim_end_matches(QUOTES).ends_with('(');
    match rest.strip_prefix(',') {
        Some(value) if is_argument && unquoted.len() < after.len() => Some((Separator::Space, start(value))),
        _ => (after.starts_with([' ', '\t']) && !rest.is_empty()).then(|| (Separator::Space, start(rest))),
    }
}

/// Whether a word and a space introduce a credential. In prose, few do.
fn introduces_credential(line: &str, name: &Range<usize>, start: usize, is_first: bool) -> bool {
    let (before, word, rest) = (&line[..name.start], &line[name.clone()], line[start..].trim_end());
    let next = rest.split(char::is_whitespace).next().unwrap_or_default();
    let follows = |words: &str| {
        let last = before.trim_end().rsplit(' ').next().unwrap_or_default();
        is_among(&last.to_lowercase(), words)
    };
    let is_directive =
        is_first || word.contains(['-', '_']) || word == "password" && line.starts_with(char::is_lowercase);
    match word {
        "Bearer" => !is_among(next, "token tokens"),
        "-u" | "--user" => next.contains(':') && next.contains(char::is_alphabetic),
        "BY" | "by" => follows("identified") || before.trim_end().ends_with("_password"),
        "is" => follows("password passphrase") && (next == rest || rest.starts_with(QUOTES)),
        _ if word.starts_with('-') => !rest.starts_with('-') && Name::new(word).is_credential(),
        _ => {
            (is_directive && next == rest || rest.starts_with(QUOTES) || is_among(word, "requirepass masterauth"))
                && Name::new(word).is_credential()
        }
    }
}

/// A password may hold any sign, so a value without quotes ends only at a space, and that of a setting only with its
/// line.
fn value_at(line: &str, start: usize, separator: Separator, is_setting: bool) -> Range<usize> {
    let rest = line[start..].trim_end();
    if let Some(quote) = ["\"\"\"", "'''", "\\\"", "\"", "'", "`"].iter().find(|quote| rest.starts_with(**quote)) {
        let inside = &rest[quote.len()..];
        let closes = |&(at, _): &(usize, &str)| {
            let after = &inside[at + quote.len()..];
            !inside[..at].ends_with(['\\', '\'']) && !after.starts_with(|c: char| c.is_alphanumeric() || c == '\'')
        };
        let length = inside.match_indices(quote).find(closes).map_or(inside.len(), |(at, _)| at);
        return start + quote.len()..start + quote.len() + length;
    }
    let length = match separator {
        Separator::Tag => rest.find("</"),
        Separator::Colon => None,
        _ if is_setting || rest.starts_with("{{") || rest.starts_with("$(") => None,
        Separator::Equals if line[..start].trim_start().starts_with('-') => rest.find(" -"),
        Separator::Equals | Separator::Space => rest.find(char::is_whitespace),
    };
    start..start + length.unwrap_or(rest.len())
}
