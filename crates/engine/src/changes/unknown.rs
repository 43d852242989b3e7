//! Text that only the apply's own render decides. Two previews with different draws show where it is.

use std::collections::HashMap;

use serde_json::Value;

use crate::manifest::Object;

/// Stands in an object for such text.
pub(crate) const UNKNOWN: &str = "(known after apply)";

/// The objects of `first`, with [`UNKNOWN`] wherever `second` has something else.
pub(crate) fn mask(mut first: Vec<Object>, second: &[Object]) -> Vec<Object> {
    let others = partners(&first, second, |_, _| true);
    for (object, other) in first.iter_mut().zip(others) {
        let Some(other) = other else { continue };
        mask_value(&mut object.body, &other.body);
        if object.id.name != other.id.name {
            object.id.name = mask_span(&object.id.name, &other.id.name, |c| c == '-' || c == '.');
            object.body["metadata"]["name"] = object.id.name.as_str().into();
        }
    }
    first
}

/// The objects of a `real` render, with [`UNKNOWN`] where `masked` has it.
pub(crate) fn mask_like(mut real: Vec<Object>, masked: &[Object]) -> Vec<Object> {
    let patterns = partners(&real, masked, |real, masked| fits(&masked.id.name, &real.id.name));
    for (object, pattern) in real.iter_mut().zip(patterns) {
        if let Some(pattern) = pattern {
            copy_unknown(&mut object.body, &pattern.body);
            object.id.name.clone_from(&pattern.id.name);
        }
    }
    real
}

/// Whether `pattern` has an unknown part, and the rest of it is as in `text`.
pub(super) fn fits(pattern: &str, text: &str) -> bool {
    pattern
        .split_once(UNKNOWN)
        .is_some_and(|(start, end)| text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)))
}

/// For each of `objects`, its namesake in `others`, or else the next one of its kind that has none and may be it.
fn partners<'a>(
    objects: &[Object],
    others: &'a [Object],
    may_be: impl Fn(&Object, &Object) -> bool,
) -> Vec<Option<&'a Object>> {
    let ours: HashMap<_, _> = objects.iter().map(|object| (object.id.key(), object)).collect();
    let theirs: HashMap<_, _> = others.iter().map(|object| (object.id.key(), object)).collect();
    let mut single: Vec<_> = others.iter().filter(|other| !ours.contains_key(&other.id.key())).collect();
    let partner = |object: &Object| {
        theirs.get(&object.id.key()).copied().or_else(|| {
            let at = single.iter().position(|other| other.id.kind == object.id.kind && may_be(object, other))?;
            Some(single.remove(at))
        })
    };
    objects.iter().map(partner).collect()
}

fn mask_value(first: &mut Value, second: &Value) {
    match (first, second) {
        (first, second) if first == second => {}
        (Value::Object(first), Value::Object(second)) if first.keys().eq(second.keys()) => {
            first.values_mut().zip(second.values()).for_each(|(first, second)| mask_value(first, second));
        }
        (Value::Object(first), Value::Object(second)) => {
            let size = first.len();
            first.retain(|key, first| second.get(key).inspect(|second| mask_value(first, second)).is_some());
            if first.len() < size {
                first.insert(UNKNOWN.into(), UNKNOWN.into());
            }
        }
        (Value::Array(first), Value::Array(second)) if first.len() == second.len() => {
            first.iter_mut().zip(second).for_each(|(first, second)| mask_value(first, second));
        }
        (Value::String(first), Value::String(second)) => *first = mask_text(first, second),
        (first, _) => *first = UNKNOWN.into(),
    }
}

/// Line by line, where both have as many.
fn mask_text(first: &str, second: &str) -> String {
    if first.split('\n').count() != second.split('\n').count() {
        return mask_span(first, second, char::is_whitespace);
    }
    let line = |(first, second): (&str, &str)| {
        if first == second { first.to_owned() } else { mask_span(first, second, char::is_whitespace) }
    };
    first.split('\n').zip(second.split('\n')).map(line).collect::<Vec<_>>().join("\n")
}

/// Replaces all from the first word that differs to the last. Part of a word may be the same by chance.
fn mask_span(first: &str, second: &str, ends_word: fn(char) -> bool) -> String {
    let shared = first.char_indices().zip(second.chars()).take_while(|((_, first), second)| first == second);
    let start = shared.filter(|((_, c), _)| ends_word(*c)).last().map_or(0, |((at, c), _)| at + c.len_utf8());
    let (rest, other) = (&first[start..], &second[start..]);
    let shared = rest.char_indices().rev().zip(other.chars().rev()).take_while(|((_, first), second)| first == second);
    let end = shared.filter(|((_, c), _)| ends_word(*c)).last().map_or(rest.len(), |((at, _), _)| at);
    format!("{}{UNKNOWN}{}", &first[..start], &rest[end..])
}

/// Marks in `real` what is marked in `masked`.
pub(crate) fn copy_unknown(real: &mut Value, masked: &Value) {
    match (real, masked) {
        (real, Value::String(text)) if text.contains(UNKNOWN) => real.clone_from(masked),
        (real, Value::Object(entries)) if entries.contains_key(UNKNOWN) => real.clone_from(masked),
        (Value::Object(real), _) => real.iter_mut().for_each(|(key, real)| copy_unknown(real, &masked[key])),
        (Value::Array(real), _) => real.iter_mut().enumerate().for_each(|(at, real)| copy_unknown(real, &masked[at])),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::{objects, yaml};

    #[test]
    fn no_part_of_a_drawn_word_is_left() {
        for (first, second, expected) in [
            ("{a: same, b: xA1==}", "{a: same, b: xB1==}", "{a: same, b: '?'}"),
            ("a: \"keep\\nkey = A1 # é\\n\"", "a: \"keep\\nkey = B2 # é\\n\"", "a: \"keep\\nkey = ? # é\\n\""),
            ("a: \"keep\\nA\\nA\\nend\"", "a: \"keep\\nB\\nend\"", "a: \"keep\\n?\\nend\""),
            ("{a: 1, l: [1]}", "{a: 2, l: [1, 2]}", "{a: '?', l: '?'}"),
            ("{a: 1, A1: x}", "{a: 1, B2: x}", "{a: 1, '?': '?'}"),
        ] {
            let mut masked = yaml(first);
            mask_value(&mut masked, &yaml(second));
            assert_eq!(masked, yaml(&expected.replace('?', UNKNOWN)), "{first}");
        }
    }

    #[test]
    fn a_real_render_is_masked_like_the_previews_even_in_its_names() {
        let draw = |text: &str| {
            objects(&format!("{{apiVersion: v1, kind: Pod, metadata: {{name: run-{text}}}, a: {text}, b: same}}"))
        };
        let masked = mask(draw("xa"), &draw("xb"));
        assert_eq!(masked[0].id.name, format!("run-{UNKNOWN}"));
        assert!(mask_like(draw("real"), &masked) == masked);
    }
}
