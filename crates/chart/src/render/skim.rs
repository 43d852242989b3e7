//! A quick proof that a document is valid YAML.
//!
//! Every rendered document must be checked, and parsing megabytes of definitions to read three keys would cost more
//! than rendering them. This recognises the plain block layout that nearly all manifests have, line by line, and
//! builds nothing. It never refuses: whatever it is not sure of is left to the real parser.

use crate::yaml;

const MAX_DEPTH: usize = 100;
/// YAML does not look further than 1,024 characters for the colon of a key.
const MAX_KEY_BYTES: usize = 1000;

/// If `document` is surely a valid map: the text of its entries whose keys are among `keys`, in any case.
pub(super) fn excerpt(document: &str, keys: &[&str]) -> Option<String> {
    if !has_only_plain_characters(document) {
        return None;
    }
    let mut reader = Reader { text: document, line: None, start: 0, next: 0, depth: 0 };
    reader.advance();
    let mut excerpt = String::new();
    while let Some(line) = reader.content() {
        let start = reader.start;
        let (key, value) = split_key(line.text).filter(|_| line.indent == 0)?;
        reader.value(value, 0)?;
        if keys.iter().any(|wanted| wanted.eq_ignore_ascii_case(key)) {
            reader.content();
            excerpt.push_str(&document[start..reader.start]);
        }
    }
    Some(excerpt)
}

/// No tab, no line break but `\n`, and nothing that YAML forbids.
fn has_only_plain_characters(text: &str) -> bool {
    // Without an early exit, the compiler checks many bytes at once.
    let has_control = text.bytes().fold(false, |found, byte| found | (byte < b' ' && byte != b'\n') | (byte == 0x7F));
    let is_special = |letter| matches!(letter, '\u{80}'..='\u{9F}' | '\u{2028}' | '\u{2029}' | '\u{FDD0}'..='\u{FFFF}');
    !has_control && (text.is_ascii() || !text.chars().any(is_special))
}

#[derive(Clone, Copy)]
struct Line<'a> {
    indent: usize,
    /// What follows the indentation.
    text: &'a str,
}

impl Line<'_> {
    fn is_item(self) -> bool {
        self.text == "-" || self.text.starts_with("- ")
    }
}

/// Each method that takes a `parent`, the indentation of the enclosing map or list, reads one value that begins on
/// the current line, and stops on the first line after it.
struct Reader<'a> {
    text: &'a str,
    /// `None` at the end.
    line: Option<Line<'a>>,
    /// The offsets of this line and the next.
    start: usize,
    next: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn advance(&mut self) {
        self.start = self.next.min(self.text.len());
        let rest = &self.text[self.start..];
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        let text = skip_spaces(&rest[..length]);
        self.line = (!rest.is_empty()).then_some(Line { indent: length - text.len(), text });
        self.next = self.start + length + 1;
    }

    /// The current line, once blank lines and comments are skipped.
    fn content(&mut self) -> Option<Line<'a>> {
        while is_void(self.line?.text) {
            self.advance();
        }
        self.line
    }

    /// What follows a key.
    fn value(&mut self, text: &'a str, parent: usize) -> Option<()> {
        if !is_void(text) {
            return self.scalar(text, parent);
        }
        self.advance();
        match self.content() {
            Some(line) if line.indent > parent || line.indent == parent && line.is_item() => self.block(line, parent),
            _ => Some(()),
        }
    }

    fn block(&mut self, first: Line<'a>, parent: usize) -> Option<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return None;
        } else if first.is_item() {
            self.list(first)?;
        } else if let Some((_, value)) = split_key(first.text) {
            self.map(value, first.indent)?;
        } else {
            self.scalar(first.text, parent)?;
        }
        self.depth -= 1;
        Some(())
    }

    fn map(&mut self, mut value: &'a str, indent: usize) -> Option<()> {
        loop {
            self.value(value, indent)?;
            match self.content() {
                Some(line) if line.indent == indent => value = split_key(line.text)?.1,
                next => return next.is_none_or(|line| line.indent < indent).then_some(()),
            }
        }
    }

    fn list(&mut self, mut item: Line<'a>) -> Option<()> {
        let indent = item.indent;
        loop {
            let text = skip_spaces(&item.text[1..]);
            let content = if is_void(text) {
                self.advance();
                self.content().filter(|line| line.indent > indent)
            } else {
                Some(Line { indent: indent + item.text.len() - text.len(), text })
            };
            content.map_or(Some(()), |line| self.block(line, indent))?;
            match self.content() {
                Some(line) if line.indent == indent && line.is_item() => item = line,
                next => return next.is_none_or(|line| line.indent <= indent).then_some(()),
            }
        }
    }

    fn scalar(&mut self, text: &'a str, parent: usize) -> Option<()> {
        match text.as_bytes() {
            [b'|' | b'>', ..] => self.block_scalar(&text[1..], parent),
            [quote @ (b'"' | b'\''), ..] => self.quoted(*quote, &text[1..], parent),
            [b'[' | b'{', ..] => {
                self.advance();
                (matches!(text, "[]" | "{}") || yaml::read_manifest(format!("key: {text}")).is_ok()).then_some(())
            }
            [b'-' | b'?' | b':'] | [b'-' | b'?' | b':', b' ', ..] => None,
            [b',' | b']' | b'}' | b'&' | b'*' | b'!' | b'%' | b'@' | b'`', ..] => None,
            _ if may_be_infinite(text) => None,
            _ => self.plain(text, parent),
        }
    }

    fn plain(&mut self, mut text: &'a str, parent: usize) -> Option<()> {
        loop {
            let end = plain_end(text);
            self.advance();
            if let Some(end) = end {
                return (text.as_bytes()[end] == b'#').then_some(());
            }
            match self.line {
                Some(line) if line.text.is_empty() || line.indent > parent && !is_void(line.text) => text = line.text,
                _ => return Some(()),
            }
        }
    }

    fn quoted(&mut self, quote: u8, text: &'a str, parent: usize) -> Option<()> {
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut rest = text;
        loop {
            let Some(at) = memchr::memchr2(quote, escape, rest.as_bytes()) else {
                self.advance();
                rest = self.line.filter(|line| line.text.is_empty() || line.indent > parent)?.text;
                continue;
            };
            let length = match &rest.as_bytes()[at..] {
                [b'\\'] => 1,
                [b'\'', b'\'', ..] | [b'\\', b'\\' | b'"' | b'n' | b'r' | b't' | b' ', ..] => 2,
                [b'\\', b'u', b'0'..=b'9', b, c, d, ..] if [b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => 6,
                [b'\\', ..] => return None,
                _ => {
                    self.advance();
                    return is_line_end(&rest[at + 1..]).then_some(());
                }
            };
            rest = &rest[at + length..];
        }
    }

    /// The first line that is not blank sets the indentation, unless a blank line before it is longer.
    fn block_scalar(&mut self, header: &str, parent: usize) -> Option<()> {
        if !is_line_end(header.strip_prefix(['+', '-']).unwrap_or(header)) {
            return None;
        }
        let (mut indent, mut is_settled) = (parent + 1, false);
        loop {
            self.advance();
            let Some(line) = self.line else { return Some(()) };
            if !is_settled {
                (indent, is_settled) = (indent.max(line.indent), !line.text.is_empty());
            }
            if !line.text.is_empty() && line.indent < indent {
                return Some(());
            }
        }
    }
}

/// The key of a line that surely begins a map's entry, and what follows its colon.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let (key, colon) = match text.as_bytes() {
        [quote @ (b'"' | b'\''), inner @ ..] => {
            let length = memchr::memchr2(*quote, b'\\', inner).filter(|&length| inner[length] == *quote)?;
            (&text[1..=length], length + 2)
        }
        [first, ..] if first.is_ascii_alphanumeric() || b"_./$".contains(first) => {
            let colon = plain_end(text)?;
            let key = text[..colon].trim_end_matches(' ');
            // JSON has no spelling for a key that is null or an unsigned integer of 64 bits.
            let is_odd = key.eq_ignore_ascii_case("null") || first.is_ascii_digit() && key.len() > 15;
            (Some(key).filter(|key| !is_odd && !may_be_infinite(key) && !key.starts_with("..."))?, colon)
        }
        _ => return None,
    };
    let value = text[colon..].strip_prefix(':').filter(|value| value.is_empty() || value.starts_with(' '))?;
    (colon < MAX_KEY_BYTES).then(|| (key, skip_spaces(value)))
}

/// Where unquoted text stops within its line: at the colon after a key, or at the `#` of a comment.
fn plain_end(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b':', b'#', bytes).find(|&at| match bytes[at] {
        b':' => bytes.get(at + 1).is_none_or(|next| *next == b' '),
        _ => at > 0 && bytes[at - 1] == b' ',
    })
}

/// `.inf` and `.nan` are errors.
fn may_be_infinite(text: &str) -> bool {
    matches!(text.as_bytes(), [b'.', letter, ..] | [b'+' | b'-', b'.', letter, ..] if b"iInN".contains(letter))
}

fn skip_spaces(text: &str) -> &str {
    &text[text.bytes().position(|byte| byte != b' ').unwrap_or(text.len())..]
}

/// Whether text that begins after a space holds nothing or a comment.
fn is_void(text: &str) -> bool {
    text.as_bytes().first().is_none_or(|first| *first == b'#')
}

fn is_line_end(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(' ') && is_void(skip_spaces(rest))
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;
    use rand::{Rng, SeedableRng};

    use super::*;

    const MANIFEST: &str = r#"# comment
kind: Widget # comment
"a":
  name: 'it''s'
  annotations:
    folded: one
      two

      - three
    quoted: "a \"b\" \u00e9 \
      c"
spec:
- first: |

    text: # not a comment
   # comment
  second: [a, {b: c}]
-
  - - é
    - --flag=http://host#part
- >-
 folded
last:
  {}"#;

    #[rustfmt::skip]
    const SPLINTERS: &[&str] = &[
        " ", " ", "  ", "\n", "\n", "\n  ", "\n    ", ":", ": ", "- ", "-", "#", " #", "\"", "'", "\\", "|", ">", "|2", "[",
        "]", "{", "}", ",", "? ", "&x ", "*x", "!!int ", "%", "@", "\t", "\r", "\u{85}", "\n...", "\n--- ", "<<: ", "~: ",
        "null: ", ".inf", "-.Inf", "\\ud800", "\\/", "\na: ", "\nKind: ", "18446744073709551615: ", "\u{FEFF}",
    ];

    #[test]
    fn the_usual_layout_needs_no_parser() {
        assert_eq!(excerpt(MANIFEST, &["kind", "last"]).unwrap(), "kind: Widget # comment\nlast:\n  {}");
    }

    #[test]
    fn whatever_is_recognised_the_parser_reads_alike() {
        let rounds = std::env::var("TEST_ROUNDS").map_or(5000, |rounds| rounds.parse().unwrap());
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut recognised = 0;
        for _ in 0..rounds {
            let mut text = MANIFEST.to_owned();
            for _ in 0..rng.gen_range(1..4) {
                let start = text.floor_char_boundary(rng.gen_range(0..=text.len()));
                let end = text.floor_char_boundary(start + [0, 0, 1, 3, 12].choose(&mut rng).unwrap());
                text.replace_range(start..end, SPLINTERS.choose(&mut rng).filter(|_| rng.gen_bool(0.8)).unwrap_or(&""));
            }
            let Some(excerpt) = excerpt(&text, &["kind", "a"]) else { continue };
            let whole = yaml::read_manifest(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            let part = yaml::read_manifest(&excerpt).unwrap();
            assert!(whole.is_object() && ["kind", "Kind", "a"].iter().all(|key| whole[key] == part[key]), "{text}");
            recognised += 1;
        }
        assert!(recognised > rounds / 5, "{recognised}");
    }
}
