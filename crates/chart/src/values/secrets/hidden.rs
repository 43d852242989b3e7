//! All that is cloaked in some values: what was declared, and what the classifier and the findings add.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use super::classifier::{self, Doubt};
use super::{CLOAKED, Cloak, Redactor, Secrecy, Secrets};
use crate::values::Path;

/// A credential of this length is cloaked in other values too. A shorter one may be there by chance.
const SHORTEST_COPY: usize = 10;

pub(super) struct Hidden {
    /// The values that are cloaked whole.
    pub(super) whole: Secrets,
    /// The texts of which only these parts are cloaked.
    pub(super) parts: BTreeMap<Path, Vec<Range<usize>>>,
    /// The maps that are cloaked for their keys alone.
    pub(super) maps: Vec<Path>,
}

impl Hidden {
    pub(super) fn of(values: &Value, secrets: &Secrets, cloak: Cloak) -> Self {
        let mut hidden = Self { whole: secrets.clone(), parts: BTreeMap::new(), maps: Vec::new() };
        match cloak {
            Cloak::Declared => {}
            Cloak::Credentials => hidden.classify(values, secrets),
            Cloak::All => {
                let is_scalar =
                    |path: &Path| path.get(values).is_some_and(|leaf| !leaf.is_object() && !leaf.is_array());
                let scalars = Path::leaves(values).into_iter().filter(is_scalar);
                hidden.whole.extend(scalars.map(|path| (path, Secrecy::Sensitive)));
                let maps = classifier::doubts(values).into_iter().filter(|(_, doubt)| matches!(doubt, Doubt::Key));
                hidden.maps.extend(maps.map(|(path, _)| path));
            }
        }
        hidden
    }

    fn classify(&mut self, values: &Value, secrets: &Secrets) {
        let text_at = |path: &Path| path.get(values).and_then(Value::as_str).unwrap_or_default();
        let findings = secrets.findings.clone().unwrap_or_default();
        let mut credentials = Redactor::default();
        for (path, doubt) in classifier::doubts(values) {
            let text = text_at(&path);
            match doubt {
                Doubt::Key => self.maps.push(path),
                Doubt::Parts(parts) => {
                    let parts = findings.unpublished(text, parts);
                    self.parts.insert(path, parts.into_iter().map(|part| part.range).collect());
                }
                Doubt::Credential => {
                    if text.len() >= SHORTEST_COPY && !text.contains(char::is_whitespace) {
                        credentials.add(text);
                    }
                    self.whole.insert(path, Secrecy::Sensitive);
                }
            }
        }
        self.whole.extend(findings.in_secrets.into_iter().map(|path| (path, Secrecy::Sensitive)));
        for path in Path::leaves(values) {
            let copies = credentials.occurrences(text_at(&path));
            self.parts.entry(path).or_default().extend(copies);
        }
        self.parts.retain(|path, parts| !parts.is_empty() && !self.whole.marks.contains_key(path));
    }
}

/// The text with [`CLOAKED`] for these parts, which may overlap. It is just that if nothing else would be left.
pub(super) fn cloak_parts(text: &str, mut parts: Vec<Range<usize>>) -> String {
    parts.sort_by_key(|part| part.start);
    let (mut cloaked, mut end, mut is_whole) = (String::with_capacity(text.len()), 0, !parts.is_empty());
    for part in parts {
        if part.start > end || cloaked.is_empty() {
            is_whole &= text[end..part.start].trim().is_empty();
            cloaked.extend([&text[end..part.start], CLOAKED]);
        }
        end = end.max(part.end);
    }
    if is_whole && text[end..].trim().is_empty() { CLOAKED.to_owned() } else { cloaked + &text[end..] }
}
