//! Regular expressions in Go's syntax.

mod class;
mod pattern;
mod syntax;

use std::sync::Arc;

use gotemplate::{Error, Functions, Int, List, Result, Str, Type, limits};

use super::AddAll;
use super::lists::bounded;
pub(crate) use pattern::Pattern;

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("regexMatch", is_match)
        .add("mustRegexMatch", |source: Str, text: Str| compile(&source).map(|pattern| pattern.is_match(&text)))
        .add_all(&["regexFind", "mustRegexFind"], |source: Str, text: Str| {
            compile(&source).map(|pattern| Str::from(&text[pattern.find(&text, 1).pop().unwrap_or_default()]))
        })
        .add_all(&["regexFindAll", "mustRegexFindAll"], find_all)
        .add_all(&["regexReplaceAll", "mustRegexReplaceAll"], |source: Str, text: Str, replacement: Str| {
            compile(&source)?.replace(&text, &replacement)
        })
        .add_all(
            &["regexReplaceAllLiteral", "mustRegexReplaceAllLiteral"],
            |source: Str, text: Str, replacement: Str| compile(&source)?.replace_literally(&text, &replacement),
        )
        .add_all(&["regexSplit", "mustRegexSplit"], split)
        .add("regexQuoteMeta", quote_meta);
}

fn compile(source: &Str) -> Result<Arc<Pattern>> {
    Pattern::compile(source).map_err(|cause| refusal(source, &cause))
}

fn refusal(source: &Str, cause: &syntax::Error) -> Error {
    Error::new(format!("error parsing regexp: {cause}: `{source:.200}`"))
}

/// Sprig takes a faulty pattern for one that does not match. One that passes our limits may be sound, so that fails.
fn is_match(source: Str, text: Str) -> Result<bool> {
    match Pattern::compile(&source) {
        Ok(pattern) => Ok(pattern.is_match(&text)),
        Err(cause @ syntax::Error::TooLarge) => Err(refusal(&source, &cause)),
        Err(_) => Ok(false),
    }
}

fn find_all(source: Str, text: Str, Int(limit): Int) -> Result<List> {
    let found = compile(&source)?.find(&text, bounded(limit));
    limits::check_items(found.len())?;
    Ok(if found.is_empty() { List::nil(Type::STRINGS) } else { List::strings(found.into_iter().map(|at| &text[at])) })
}

fn split(source: Str, text: Str, Int(limit): Int) -> Result<List> {
    let (pattern, limit) = (compile(&source)?, bounded(limit));
    if limit == 0 {
        return Ok(List::nil(Type::STRINGS));
    }
    let mut pieces: Vec<&[u8]> = Vec::new();
    let (mut start, mut last_match) = (0, None);
    // An empty match at either end splits off nothing.
    for found in pattern.find(&text, limit).into_iter().filter(|found| found.end > 0).take(limit - 1) {
        pieces.push(&text[start..found.start]);
        (start, last_match) = (found.end, Some(found.start));
    }
    if last_match != Some(text.len()) && !(source.is_empty() && text.is_empty()) {
        pieces.push(&text[start..]);
    }
    limits::check_items(pieces.len())?;
    Ok(List::strings(pieces))
}

fn quote_meta(text: Str) -> Vec<u8> {
    let escaped = |byte: &u8| br"\.+*?()|[]{}^$".contains(byte).then_some(b'\\').into_iter().chain([*byte]);
    text.iter().flat_map(escaped).collect()
}
