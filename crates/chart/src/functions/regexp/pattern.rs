//! Compiled patterns, and matching with Go's rules for bytes that are not UTF-8 and for `$name` in replacements.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use bstr::ByteSlice;
use foldhash::HashMap;
use regex::{Regex, RegexBuilder};

use super::syntax::{self, Error};
use crate::functions::go::unicode::{is_digit, is_letter, lossy, runes};
use crate::functions::output::Output;

/// Charts use a few dozen patterns. One that builds thousands only empties the cache now and then.
const CACHED_PATTERNS: usize = 1024;
/// Room for a Unicode class that is repeated as often as Go allows.
const MAX_COMPILED_BYTES: usize = 64 << 20;

pub(crate) struct Pattern {
    regex: Regex,
    names: Vec<String>,
}

/// The text to search as UTF-8, with the way back to offsets in its bytes.
struct Subject<'a> {
    text: Cow<'a, str>,
    /// Where in `text` a replacement character stands for one byte.
    replaced: Vec<usize>,
}

impl<'a> Subject<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let text = lossy(bytes);
        let mut replaced = Vec::new();
        if text.len() != bytes.len() {
            let pairs = text.char_indices().zip(runes(bytes));
            replaced.extend(pairs.filter(|((_, c), (_, source))| c.len_utf8() != source.len()).map(|((at, _), _)| at));
        }
        Self { text, replaced }
    }

    fn range(&self, found: regex::Match) -> Range<usize> {
        let growth = char::REPLACEMENT_CHARACTER.len_utf8() - 1;
        let original = |offset| offset - growth * self.replaced.partition_point(|at| *at < offset);
        original(found.start())..original(found.end())
    }
}

/// A piece of a replacement.
enum Piece<'a> {
    Text(&'a [u8]),
    /// The first of these groups that took part in the match.
    Group(Vec<usize>),
}

impl Pattern {
    /// The same pattern in the `regex` crate's syntax. This is much cheaper than compiling it.
    pub(crate) fn translate(source: &[u8]) -> Result<String, Error> {
        syntax::translate(source).map(|translation| translation.pattern)
    }

    pub(crate) fn compile(source: &[u8]) -> Result<Arc<Self>, Error> {
        type Cache = HashMap<Box<[u8]>, Arc<Pattern>>;
        static CACHE: LazyLock<RwLock<Cache>> = LazyLock::new(RwLock::default);
        if let Some(pattern) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(source) {
            return Ok(Arc::clone(pattern));
        }
        let translation = syntax::translate(source)?;
        let regex = RegexBuilder::new(&translation.pattern)
            .nest_limit(syntax::MAX_NESTING as u32)
            .size_limit(MAX_COMPILED_BYTES)
            .build();
        let pattern = Arc::new(Self { regex: regex.map_err(|_| Error::TooLarge)?, names: translation.names });
        let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
        if cache.len() >= CACHED_PATTERNS {
            cache.clear();
        }
        cache.insert(source.into(), Arc::clone(&pattern));
        Ok(pattern)
    }

    pub(crate) fn is_match(&self, text: &[u8]) -> bool {
        self.regex.is_match(&lossy(text))
    }

    /// The first `limit` matches.
    pub(super) fn find(&self, text: &[u8], limit: usize) -> Vec<Range<usize>> {
        let subject = Subject::new(text);
        self.regex.find_iter(&subject.text).take(limit).map(|found| subject.range(found)).collect()
    }

    pub(super) fn replace_literally(&self, text: &[u8], replacement: &[u8]) -> gotemplate::Result<Output> {
        let subject = Subject::new(text);
        let matches = self.regex.find_iter(&subject.text).map(|found| subject.range(found));
        let mut done = 0;
        let between = |found: Range<usize>| Ok(&text[std::mem::replace(&mut done, found.end)..found.start]);
        Output::join(matches.chain(std::iter::once(text.len()..text.len())).map(between), replacement)
    }

    /// Replaces each match, filling in `$1` and `${name}`.
    pub(super) fn replace(&self, text: &[u8], replacement: &[u8]) -> gotemplate::Result<Output> {
        if !replacement.contains(&b'$') {
            return self.replace_literally(text, replacement);
        }
        let (subject, pieces) = (Subject::new(text), self.pieces(replacement));
        let (mut out, mut done) = (Output::default(), 0);
        for captures in self.regex.captures_iter(&subject.text) {
            let whole = subject.range(captures.get_match());
            out.push(&text[done..whole.start])?;
            done = whole.end;
            for piece in &pieces {
                out.push(match piece {
                    Piece::Text(literal) => literal,
                    Piece::Group(indexes) => {
                        let group = indexes.iter().find_map(|index| captures.get(*index));
                        &text[group.map_or(0..0, |found| subject.range(found))]
                    }
                })?;
            }
        }
        out.push(&text[done..])?;
        Ok(out)
    }

    fn pieces<'a>(&self, mut replacement: &'a [u8]) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        while let Some((before, after)) = replacement.split_once_str("$") {
            pieces.push(Piece::Text(before));
            let (piece, rest) = match reference(after) {
                Some((name, rest)) => (Piece::Group(self.groups_called(name)), rest),
                None => (Piece::Text(b"$"), after.strip_prefix(b"$").unwrap_or(after)),
            };
            pieces.push(piece);
            replacement = rest;
        }
        pieces.push(Piece::Text(replacement));
        pieces
    }

    fn groups_called(&self, name: &[u8]) -> Vec<usize> {
        match lossy(name).parse() {
            Ok(index) if name == b"0" || !name.starts_with(b"0") => vec![index],
            _ => (1..).zip(&self.names).filter(|(_, known)| known.as_bytes() == name).map(|(index, _)| index).collect(),
        }
    }
}

/// Reads `name` or `{name}`. The name is as long as it can be, so `$1x` is not `${1}x`.
fn reference(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let inner = text.strip_prefix(b"{");
    let word = inner.unwrap_or(text);
    let length =
        runes(word).take_while(|(c, _)| is_letter(*c) || is_digit(*c) || *c == '_').map(|(_, b)| b.len()).sum();
    let (name, rest) = word.split_at(length);
    Some((name, if inner.is_some() { rest.strip_prefix(b"}")? } else { rest })).filter(|_| length > 0)
}
