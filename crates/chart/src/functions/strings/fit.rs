//! Fitting text to a width: indenting, cutting, abbreviating and wrapping.

use bstr::ByteSlice;
use gotemplate::{Error, Functions, Int, Result, Str, limits};

use super::part;
use crate::functions::output::Output;

const ELLIPSIS: &[u8] = b"...";

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("indent", |Int(width): Int, text: Str| indent(b"", width, &text))
        .add("nindent", |Int(width): Int, text: Str| indent(b"\n", width, &text))
        .add("trunc", trunc)
        .add("substr", substr)
        .add("abbrev", |Int(width): Int, text: Str| abbreviate(&text, 0, width))
        .add("abbrevboth", |Int(start): Int, Int(width): Int, text: Str| abbreviate(&text, start, width))
        .add("wrap", |Int(width): Int, text: Str| wrap(&text, width, b"\n", LongWords::Keep))
        .add("wrapWith", |Int(width): Int, separator: Str, text: Str| {
            wrap(&text, width, if separator.is_empty() { b"\n" } else { &separator }, LongWords::Break)
        });
}

fn indent(prefix: &[u8], width: i64, text: &[u8]) -> Result<Vec<u8>> {
    let width = usize::try_from(width).map_err(|_| Error::new("negative indentation"))?;
    let lines = memchr::memchr_iter(b'\n', text).count() + 1;
    let length = width.saturating_mul(lines).saturating_add(prefix.len() + text.len());
    limits::check_text(length)?;
    let mut out = Vec::with_capacity(length);
    out.extend_from_slice(prefix);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text).map(|newline| newline + 1).chain([text.len()]) {
        out.resize(out.len() + width, b' ');
        out.extend_from_slice(&text[start..end]);
        start = end;
    }
    Ok(out)
}

fn trunc(Int(count): Int, text: Str) -> Str {
    let kept = count.unsigned_abs().min(text.len() as u64) as usize;
    part(&text, if count < 0 { &text[text.len() - kept..] } else { &text[..kept] })
}

fn substr(Int(start): Int, Int(end): Int, text: Str) -> Result<Str> {
    let piece = match (usize::try_from(start), usize::try_from(end)) {
        (Ok(start), end) => text.get(start..end.unwrap_or(usize::MAX).min(text.len())),
        (Err(_), end) => end.ok().and_then(|end| text.get(..end)),
    };
    let out_of_range = || Error::new(format!("slice bounds out of range [{start}:{end}] with length {}", text.len()));
    piece.map(Str::from).ok_or_else(out_of_range)
}

/// Shows `width` bytes from about `start` on, with an ellipsis for each end that is cut.
fn abbreviate(text: &[u8], start: i64, width: i64) -> Vec<u8> {
    if width < if start > 0 { 7 } else { 4 } || text.len() as i64 <= width {
        return text.to_vec();
    }
    let room = width as usize - ELLIPSIS.len();
    let start = start.clamp(0, (text.len() - room) as i64) as usize;
    match start {
        0..=4 => [&text[..room], ELLIPSIS].concat(),
        _ => [ELLIPSIS, &abbreviate(&text[start..], 0, room as i64)].concat(),
    }
}

#[derive(PartialEq)]
enum LongWords {
    Keep,
    Break,
}

fn wrap(mut text: &[u8], width: i64, separator: &[u8], long_words: LongWords) -> Result<Output> {
    let width = width.max(1) as usize;
    let mut out = Output::default();
    while text.len() > width {
        if text[0] == b' ' {
            text = &text[1..];
            continue;
        }
        let (end, next) = match text[..=width].rfind_byte(b' ') {
            Some(space) => (space, space + 1),
            None if long_words == LongWords::Break => (width, width),
            None => match text.find_byte(b' ') {
                Some(space) => (space, space + 1),
                None => break,
            },
        };
        out.push(&text[..end])?;
        out.push(separator)?;
        text = &text[next..];
    }
    out.push(text)?;
    Ok(out)
}
