//! Strings, which are bytes: lengths and offsets may fall inside a character.

mod case;
mod fit;

use bstr::ByteSlice;
use gotemplate::{Error, Functions, Int, List, Map, Result, Str, Type, Value, format, limits};

use super::go::strings::{split, trim};
use super::go::unicode::{lossy, runes};
use super::output::Output;
use super::{AddAll, cast};

pub(super) fn register(functions: &mut Functions) {
    case::register(functions);
    fit::register(functions);
    functions
        .add("hello", || "Hello!")
        .add("trim", |text: Str| part(&text, trim(&text, char::is_whitespace)))
        .add_all(&["trimAll", "trimall"], |cut: Str, text: Str| {
            let cut = lossy(&cut);
            part(&text, trim(&text, |c| cut.contains(c)))
        })
        .add("trimPrefix", |prefix: Str, text: Str| part(&text, text.strip_prefix(&*prefix).unwrap_or(&text)))
        .add("trimSuffix", |suffix: Str, text: Str| part(&text, text.strip_suffix(&*suffix).unwrap_or(&text)))
        .add("nospace", nospace)
        .add("contains", |wanted: Str, text: Str| text.contains_str(&wanted))
        .add("hasPrefix", |prefix: Str, text: Str| text.starts_with(&prefix))
        .add("hasSuffix", |suffix: Str, text: Str| text.ends_with(&suffix))
        .add("quote", |values: &[Value]| words(values, quoted))
        .add("squote", |values: &[Value]| words(values, |value| Ok([b"'", &*value.to_str()?, b"'"].concat())))
        .add("cat", |values: &[Value]| words(values, Value::to_str))
        .add("repeat", repeat)
        .add("replace", replace)
        .add("plural", |one: Str, many: Str, Int(count): Int| if count == 1 { one } else { many })
        .add("join", |separator: Str, list: Value| {
            Output::join(cast::to_strings(&list)?.iter().map(Value::to_str), &separator)
        })
        .add("splitList", |separator: Str, text: Str| pieces(&text, &separator, -1).map(List::strings))
        .add("split", |separator: Str, text: Str| pieces(&text, &separator, -1).map(numbered))
        .add("splitn", |separator: Str, Int(limit): Int, text: Str| pieces(&text, &separator, limit).map(numbered));
}

/// A part of `whole`, with no copy if it is all of it.
fn part(whole: &Str, part: &[u8]) -> Str {
    if part.len() == whole.len() { whole.clone() } else { part.into() }
}

/// Sprig reads each byte as a Latin-1 character, which garbles other scripts if anything is removed.
fn nospace(text: Str) -> Str {
    let characters = text.iter().copied().map(char::from);
    if characters.clone().any(char::is_whitespace) {
        return characters.filter(|c| !c.is_whitespace()).collect::<String>().into();
    }
    text
}

fn words<T: AsRef<[u8]>>(values: &[Value], word: impl Fn(&Value) -> Result<T>) -> Result<Output> {
    Output::join(values.iter().filter(|value| !value.is_nil()).map(word), b" ")
}

fn quoted(value: &Value) -> Result<Vec<u8>> {
    let text = cast::to_string(value)?;
    let mut out = Vec::with_capacity(text.len() + 2);
    format::write_quoted(&mut out, &text);
    Ok(out)
}

fn repeat(Int(count): Int, text: Str) -> Result<Vec<u8>> {
    let count = usize::try_from(count).map_err(|_| Error::new("negative repeat count"))?;
    limits::check_text(count.saturating_mul(text.len()))?;
    Ok(text.repeat(count))
}

fn replace(old: Str, new: Str, text: Str) -> Result<Output> {
    if old.is_empty() {
        let edge: [&[u8]; 1] = [b""];
        return Output::join(edge.into_iter().chain(runes(&text).map(|(_, bytes)| bytes)).chain(edge).map(Ok), &new);
    }
    Output::join(text.split_str(&old).map(Ok), &new)
}

/// At most `limit` pieces, or all of them if it is negative.
fn pieces<'a>(text: &'a [u8], separator: &[u8], limit: i64) -> Result<Vec<&'a [u8]>> {
    let pieces = split(text, separator, super::lists::bounded(limit));
    limits::check_items(pieces.len()).map(|()| pieces)
}

fn numbered(pieces: Vec<&[u8]>) -> Map {
    let entries = pieces.into_iter().enumerate().map(|(index, piece)| (format!("_{index}"), piece.into()));
    entries.collect::<Map>().with_type(Type::STRING_MAP)
}
