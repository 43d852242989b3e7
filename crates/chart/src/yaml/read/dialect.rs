//! Where go-yaml's grammar and messages part from libyaml's.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::events::{Fault, Stage};
use crate::yaml::error::{Cause, Error, Position};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

// These stand for characters that are ordinary letters to go-yaml but not to libyaml. Unicode reserves them for just
// such internal use.
const COLON_STAND_IN: &str = "\u{FDE0}";
const MARK_STAND_IN: &str = "\u{FDE1}";

/// The text as libyaml should see it. It would skip a byte-order mark at the start without counting it in its offsets,
/// and one at the start of any later line, which go-yaml takes for a letter.
pub(super) fn prepare(text: &[u8]) -> Cow<'_, [u8]> {
    let text = text.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(text);
    if text.is_ascii() || !text.contains_str(BYTE_ORDER_MARK) {
        return text.into();
    }
    text.replace(BYTE_ORDER_MARK, MARK_STAND_IN).into()
}

/// A scalar of a text that was prepared or repaired, without the stand-ins.
pub(super) fn restore(scalar: &str) -> String {
    scalar.replace(COLON_STAND_IN, ":").replace(MARK_STAND_IN, BYTE_ORDER_MARK)
}

/// The text without the fault, if go-yaml sees no fault there: `"it\'s"`, and `[a:]` or `{a:, b: c}`.
pub(super) fn repair(text: &[u8], fault: &Fault) -> Option<Vec<u8>> {
    let (before, rest) = text.split_at_checked(fault.offset)?;
    match (fault.problem.as_str(), rest) {
        ("found unknown escape character", [b'\\', b'\'', ..]) => Some([before, &rest[1..]].concat()),
        ("found unexpected ':'", [b':', after @ ..]) => Some([before, COLON_STAND_IN.as_bytes(), after].concat()),
        _ => None,
    }
}

/// Whether the source of a double-quoted scalar holds `\/`, an escape that only libyaml knows.
pub(super) fn has_escaped_slash(source: &[u8]) -> bool {
    let mut rest = source;
    while let Some(at) = memchr::memchr(b'\\', rest) {
        if rest.get(at + 1) == Some(&b'/') {
            return true;
        }
        rest = rest.get(at + 2..).unwrap_or_default();
    }
    false
}

/// Whether what follows the first document is only directives, comments and empty documents. Helm never reads that
/// far, so a fault there, such as `%YAML 1.2`, loses nothing.
pub(super) fn holds_no_values(rest: &[u8]) -> bool {
    rest.split(|byte| b"\r\n".contains(byte)).all(|line| {
        let content = line.strip_prefix(b"---").or_else(|| line.strip_prefix(b"...")).unwrap_or(line);
        let content = content.split(|&byte| byte == b'#').next().unwrap_or_default();
        line.starts_with(b"%") || matches!(content.trim_ascii(), b"" | b"{}" | b"~" | b"null")
    })
}

/// A fault of grammar that only go-yaml sees.
pub(super) fn refusal(stage: Stage, position: Position, problem: &str, advice: &str) -> Error {
    position.error(Cause::Syntax(advice.to_owned())).worded_by_helm(wording(stage, position, Position::START, problem))
}

/// libyaml's fault, placed where a person should look.
pub(super) fn explain(text: &[u8], fault: &Fault) -> Error {
    let problem = fault.problem.as_str();
    let (position, cause) = if fault.stage == Stage::Reader {
        (position_of(text, fault.offset), Cause::Syntax(format!("{problem}; save the text as UTF-8")))
    } else if text.get(fault.offset) == Some(&b'\t') {
        (fault.position, Cause::Tab)
    } else if let Some((position, advice)) = pasting_slip(text, fault) {
        (position, Cause::Syntax(advice.to_owned()))
    } else if problem == "could not find expected ':'" {
        (fault.context, Cause::Syntax(problem.to_owned()))
    } else if (1 < fault.context.line || problem.contains(['\'', '"']) || problem.ends_with("end of stream"))
        && fault.context.line < fault.position.line
    {
        (fault.position, Cause::Syntax(format!("{problem} (in what begins on line {})", fault.context.line)))
    } else {
        (fault.position, Cause::Syntax(problem.to_owned()))
    };
    position.error(cause).worded_by_helm(wording(fault.stage, fault.position, fault.context, problem))
}

/// What copying from a web page or a document leaves behind, and libyaml's message would not point to.
fn pasting_slip(text: &[u8], fault: &Fault) -> Option<(Position, &'static str)> {
    let (before, rest) = text.split_at_checked(fault.offset)?;
    if rest.starts_with(b"```") {
        return Some((fault.position, "a Markdown code fence is not YAML; remove it"));
    }
    // It makes text of its line, which shows as a fault on that line or the next.
    let nearby = memchr::memrchr_iter(b'\n', before).nth(1).unwrap_or(0);
    let found = [":\u{A0}", "-\u{A0}", "\n\u{A0}"].iter().find_map(|slip| before[nearby..].find(slip))?;
    Some((position_of(text, nearby + found + 1), "a non-breaking space stands where YAML needs an ordinary one"))
}

/// go-yaml counts lines from 0, except in the scanner's own faults, and leaves out line 0.
fn wording(stage: Stage, position: Position, context: Position, problem: &str) -> String {
    let line = match position.line {
        1 => context.line - 1,
        line if stage == Stage::Scanner => line,
        line => line - 1,
    };
    if line == 0 { format!("yaml: {problem}") } else { format!("yaml: line {line}: {problem}") }
}

fn position_of(text: &[u8], offset: usize) -> Position {
    let before = text.get(..offset).unwrap_or(text);
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let line = memchr::memchr_iter(b'\n', before).count() + 1;
    Position { line: line as u32, column: (before.len() - line_start + 1) as u32 }
}
