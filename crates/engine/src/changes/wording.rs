//! How one changed field is put into words, without a secret.

use chart::values::{CLOAKED, Path, Redactor, Step};
use serde_json::Value;

use super::fields::{Edit, Segment};
use super::pairs::differing;
use super::unknown::{UNKNOWN, fits};

const NONE: &str = "(none)";
const SENSITIVE: &str = "(sensitive)";
/// A longer value is cut down to the part that differs.
const LONGEST_VALUE: usize = 200;
const CONTEXT: usize = 30;

/// What follows the object's name: `spec.replicas: 1 -> 2`. A text of several lines gives one for each that changed.
pub(super) fn describe(edit: &Edit, is_secret_data: bool, redactor: &Redactor) -> Vec<String> {
    let path = redactor.redact(&edit.path.to_string());
    let [old, new] = [&edit.old, &edit.new].map(spelled);
    let is_unknown = new.as_deref().is_some_and(|new| new.contains(UNKNOWN));
    let hidden = || match (&old, &new) {
        (None, _) => format!("{path} {SENSITIVE} is added"),
        (_, None) if edit.path.keys().first() == Some(&"stringData") => {
            format!("{path} {SENSITIVE} leaves the chart, and stays")
        }
        (_, None) => format!("{path} {SENSITIVE} is removed"),
        _ if is_unknown => format!("{path} {SENSITIVE} {UNKNOWN}"),
        _ => format!("{path} {SENSITIVE}"),
    };
    if is_secret_data {
        return vec![hidden()];
    }
    let show = |side: usize, text: &Option<String>| {
        let value = [&edit.old, &edit.new][side];
        text.as_ref().map(|text| match value {
            Value::String(_) | Value::Number(_) => redactor.redact_at(&judged_at(edit, side), text),
            _ => text.clone(),
        })
    };
    let (old_shown, new_shown) = (show(0, &old), show(1, &new));
    let [olds, news, olds_shown, news_shown] = [&old, &new, &old_shown, &new_shown].map(|text| lines(text.as_deref()));
    if olds.len() != olds_shown.len() || news.len() != news_shown.len() {
        return vec![hidden()];
    }
    let has_lines = olds.len() > 1 || news.len() > 1;
    let mut described: Vec<_> = differing(&olds, &news)
        .into_iter()
        .map(|pair| {
            let place = match (edit.is_order, has_lines) {
                (true, _) => format!("{path}, order"),
                (_, true) => format!("{path}, line {}", pair.position() + 1),
                _ => path.clone(),
            };
            let (old, new) = (pair.old.map(|at| olds[at]), pair.new.map(|at| news[at]));
            match (pair.old.map(|at| olds_shown[at]), pair.new.map(|at| news_shown[at])) {
                _ if old.zip(new).is_some_and(|(old, new)| fits(new, old)) => format!("{place} {UNKNOWN}"),
                (old_shown, new_shown) if old_shown == new_shown => format!("{place} {SENSITIVE}"),
                (old_shown, _) if new == Some(UNKNOWN) => format!("{place}: {}", arrow(old_shown, new)),
                (old_shown, new_shown) => format!("{place}: {}", arrow(old_shown, new_shown)),
            }
        })
        .collect();
    if described.is_empty() {
        described.push(match (&edit.old, &edit.new) {
            (Value::String(_), Value::String(_)) => format!("{path}: only the last line break changes"),
            (Value::String(_), _) => format!("{path}: no longer in quotes"),
            _ => format!("{path}: now in quotes"),
        });
    }
    described
}

fn spelled(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(chart::json::to_string(other)),
    }
}

fn lines(text: Option<&str>) -> Vec<&str> {
    text.into_iter().flat_map(|text| text.strip_suffix('\n').unwrap_or(text).split('\n')).collect()
}

/// The path that tells the classifier what a value is: a variable goes by its name, and an argument by its flag.
fn judged_at(edit: &Edit, side: usize) -> Path {
    let mut keys = edit.path.keys();
    if let [.., Segment::Item(name), Segment::Key(last)] = &edit.path.0[..]
        && last == "value"
    {
        keys.pop();
        keys.push(name);
    }
    keys.extend(edit.flags[side].as_deref().map(|flag| flag.trim_start_matches('-')));
    keys.into_iter().map(Step::from).collect()
}

fn arrow(old: Option<&str>, new: Option<&str>) -> String {
    let (old_text, new_text) = (old.unwrap_or_default(), new.unwrap_or_default());
    let shared = old_text.chars().zip(new_text.chars()).take_while(|(old, new)| old == new).count();
    let is_long = old_text.len().max(new_text.len()) > LONGEST_VALUE;
    // Indentation says nothing, unless it is what changed.
    let keeps_blanks = old_text.trim() == new_text.trim();
    let show = |text: Option<&str>| {
        let Some(text) = text else { return NONE.to_owned() };
        let skipped = if is_long { shared.saturating_sub(CONTEXT) } else { 0 };
        let part: String = text.chars().skip(skipped).take(LONGEST_VALUE).collect();
        let (lead, trail) = (
            if skipped > 0 { "…" } else { "" },
            if text.chars().nth(skipped + LONGEST_VALUE).is_some() { "…" } else { "" },
        );
        let part = if keeps_blanks { part.as_str() } else { part.trim() };
        let needs_quotes = part.is_empty() || part != part.trim() || part.contains(char::is_control);
        let part = if needs_quotes { format!("{part:?}") } else { part.replace(CLOAKED, SENSITIVE) };
        format!("{lead}{part}{trail}")
    };
    format!("{} -> {}", show(old), show(new))
}
