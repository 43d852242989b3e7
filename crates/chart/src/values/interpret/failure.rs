//! The one line that says why an expression failed, without quoting a secret.

use gotemplate::ErrorKind;

use super::expression::Expression;
use crate::helm_version::TRY_HELM_4;
use crate::render::needs_helm_4;
use crate::values::{CLOAKED, Cause, Error, MAX_DEPTH, MAX_GROWTH, Path};
use crate::yaml::MAX_BYTES;

const MAX_QUOTED_CHARS: usize = 300;
const MAX_CAUSE_CHARS: usize = 1_000;
const MAX_CYCLE_PATHS: usize = 12;

pub(super) enum Reason {
    Template {
        error: gotemplate::Error,
        /// Whether the expression had a secret in hand, which the error may repeat in any form.
        held_secret: bool,
    },
    /// The paths from an expression back to itself.
    Cycle(Vec<Path>),
    BrokenEnvelope,
    /// A key came out as this kind of value.
    BadKey(&'static str),
    SecretTopKey,
    TooDeep,
    TooLarge,
}

pub(super) fn describe(expression: &Expression, reason: Reason, labels: &[String]) -> Error {
    let secret = expression.taint.is_secret();
    let quoted =
        if secret { CLOAKED.to_owned() } else { format!("'{}'", one_line(&expression.text, MAX_QUOTED_CHARS)) };
    let cause = match reason {
        Reason::Template { error, held_secret } if secret || held_secret && may_quote_data(&error) => {
            hidden(&error, secret)
        }
        Reason::Template { error, .. } if needs_helm_4(&error) => {
            format!("{}. {TRY_HELM_4}", template_cause(&error, &quoted))
        }
        Reason::Template { error, .. } => template_cause(&error, &quoted),
        Reason::Cycle(paths) => cycle(&paths),
        Reason::BrokenEnvelope => format!(
            "a value with a preserved type must be the whole result, with no other text, and nest at most {MAX_DEPTH} deep"
        ),
        Reason::BadKey(kind) => format!("a key must be text, not {kind}"),
        Reason::SecretTopKey => "a top-level key cannot be cloaked, so it must not be derived from a secret".into(),
        Reason::TooDeep => format!("the result is nested deeper than the limit of {MAX_DEPTH}"),
        Reason::TooLarge => {
            format!("the results of all expressions pass the limit of {} MiB or {MAX_GROWTH} values", MAX_BYTES >> 20)
        }
    };
    let (path, layer) = (one_line(&expression.path.to_string(), MAX_QUOTED_CHARS), expression.origin.label(labels));
    let message = format!("failed to evaluate {quoted} at {path} ({layer}): {}", one_line(&cause, MAX_CAUSE_CHARS));
    Cause::Interpretation(message).on_line(expression.origin.line).in_layer(layer)
}

/// The executor's own complaints quote only the template, which is data when it came through `tpl`.
fn may_quote_data(error: &gotemplate::Error) -> bool {
    let through_tpl = matches!(error.locations(), [place, _, ..] if place.file.is_none());
    through_tpl || error.function().is_some()
}

fn hidden(error: &gotemplate::Error, is_text_secret: bool) -> String {
    let failed = match (error.kind(), error.function()) {
        (ErrorKind::Syntax, _) if is_text_secret => {
            return "it holds `{{` but is not a valid template. To keep it as it is, put `(raw)` before its key, or set \
                    it with type = \"verbatim\""
                .into();
        }
        (ErrorKind::Limit, _) => "it passed a limit".into(),
        (_, Some(function)) => format!("{function} failed"),
        (_, None) => "it failed".into(),
    };
    format!("{failed}{}, and the cause is not shown because it may quote a secret", place_in_chart(error))
}

/// The cause, with whatever of the function, the missing value and the place is not plain from the expression.
fn template_cause(error: &gotemplate::Error, quoted: &str) -> String {
    let unseen = error.function().filter(|function| error.kind() != ErrorKind::Raised && !quoted.contains(function));
    let function = unseen.map(|function| format!("{function}: ")).unwrap_or_default();
    let missing = error.missing_path().map(|path| format!(" ({path} is not set)")).unwrap_or_default();
    format!("{function}{}{missing}{}", error.message().trim_start_matches("runtime error: "), place_in_chart(error))
}

fn place_in_chart(error: &gotemplate::Error) -> String {
    let place = error.locations().iter().find(|place| place.file.is_some());
    place.map(|place| format!(" (in {place})")).unwrap_or_default()
}

fn cycle(paths: &[Path]) -> String {
    let mut names: Vec<String> = paths.iter().map(Path::to_string).collect();
    if names.len() > MAX_CYCLE_PATHS {
        let left_out = MAX_CYCLE_PATHS / 2..names.len() - MAX_CYCLE_PATHS / 2 + 1;
        names.splice(left_out.clone(), [format!("({} more)", left_out.len())]);
    }
    format!("cycle: {}", names.join(" → "))
}

fn one_line(text: &str, limit: usize) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut letters = lines.flat_map(|line| [' '].into_iter().chain(line.chars())).skip(1);
    let shown: String = letters.by_ref().take(limit).collect();
    if letters.next().is_some() { shown + "..." } else { shown }
}
