//! The entries of `ignore_fields`.

use std::str::FromStr;

use crate::glob::glob;
use crate::manifest::ObjectId;
use crate::manifest::field::{Field, Step};

/// Fields that are left out of object drift: `Deployment/web:spec.replicas`, and all below them.
///
/// `*` stands for any text in the kind, the name or a key, and `[*]` for any index. With no `:path` the whole
/// object is left out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IgnoredField {
    kind: String,
    name: String,
    path: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Key(String),
    /// `None` is any index.
    Index(Option<usize>),
}

/// An entry that is not of the form `Kind/name:path`.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{entry:?} {cause}; write Kind/name:path, as in \"Deployment/web:spec.replicas\"")]
pub struct InvalidField {
    entry: String,
    cause: &'static str,
}

impl FromStr for IgnoredField {
    type Err = InvalidField;

    fn from_str(entry: &str) -> Result<Self, InvalidField> {
        let invalid = |cause| InvalidField { entry: entry.to_owned(), cause };
        // Names of roles hold colons, as in `system:web`, so the path starts at the last one.
        let (object, path) = entry.rsplit_once(':').map_or((entry, None), |(object, path)| (object, Some(path)));
        let (kind, name) = object.trim().split_once('/').unwrap_or_default();
        if kind.is_empty() || name.is_empty() {
            return Err(invalid("names no kind and object"));
        }
        let mut path = path.map_or(Ok(Vec::new()), |path| parse_path(path.trim())).map_err(invalid)?;
        match path.as_mut_slice() {
            [Part::Key(only)] if only == "*" => path.clear(),
            // The server keeps only `data`.
            [Part::Key(first), ..] if first == "stringData" => *first = "data".into(),
            _ => {}
        }
        Ok(Self { kind: kind.to_lowercase(), name: name.to_owned(), path })
    }
}

impl IgnoredField {
    /// `spec.replicas` of any object.
    pub(super) fn replicas() -> Self {
        Self { kind: "*".into(), name: "*".into(), path: vec![Part::Key("spec".into()), Part::Key("replicas".into())] }
    }

    pub(super) fn is_about(&self, id: &ObjectId) -> bool {
        glob(&self.kind, &id.kind.to_lowercase()) && glob(&self.name, &id.name)
    }

    /// Whether this names `field` or something above it.
    pub(super) fn covers(&self, field: &Field) -> bool {
        covers(&self.path, &field.0)
    }
}

fn parse_path(path: &str) -> Result<Vec<Part>, &'static str> {
    let (mut parts, mut key) = (Vec::new(), String::new());
    let mut rest = path.chars();
    let mut after_index = false;
    loop {
        let next = rest.next();
        match next {
            Some('\\') => key.push(rest.next().ok_or("ends in a backslash")?),
            Some('.' | '[') | None if key.is_empty() && !after_index => return Err("has an empty key in its path"),
            Some('.' | '[') | None => parts.extend((!key.is_empty()).then(|| Part::Key(std::mem::take(&mut key)))),
            Some(other) => key.push(other),
        }
        after_index = next == Some('[');
        if after_index {
            let (index, after) = rest.as_str().split_once(']').ok_or("has a [ with no ]")?;
            let number = (index != "*").then(|| index.parse()).transpose();
            parts.push(Part::Index(number.map_err(|_| "has an index that is neither a number nor *")?));
            rest = after.chars();
        } else if next.is_none() {
            return Ok(parts);
        }
    }
}

fn covers(pattern: &[Part], field: &[Step]) -> bool {
    match (pattern, field) {
        ([], _) => true,
        ([Part::Index(wanted), pattern @ ..], [Step::Index(index), field @ ..]) => {
            wanted.is_none_or(|wanted| wanted == *index) && covers(pattern, field)
        }
        ([Part::Key(any), pattern @ ..], [Step::Index(_), field @ ..]) => any == "*" && covers(pattern, field),
        // People leave the dots in `annotations.example.com/owner` unescaped, so several parts may make one key.
        (_, [Step::Key(key), field @ ..]) => {
            let mut joined = Vec::new();
            pattern.iter().map_while(|part| if let Part::Key(part) = part { Some(part.as_str()) } else { None }).any(
                |part| {
                    joined.push(part);
                    glob(&joined.join("."), key) && covers(&pattern[joined.len()..], field)
                },
            )
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ignores(entry: &str, name: &str, steps: &[&str]) -> bool {
        let step = |step: &&str| step.parse().map_or_else(|_| Step::Key((*step).into()), Step::Index);
        let entry: IgnoredField = entry.parse().unwrap();
        entry.is_about(&ObjectId::new("apps/v1", "Deployment", "apps", name))
            && entry.covers(&Field(steps.iter().map(step).collect()))
    }

    #[test]
    fn matches_objects_and_fields() {
        let replicas = ["spec", "replicas"];
        for entry in
            ["Deployment/web:spec.replicas", "deployment/*:spec", "*/w*b:spec.*", "Deployment/web", "Deployment/web:*"]
        {
            assert!(ignores(entry, "web", &replicas), "{entry}");
        }
        for entry in [
            "Deployment/we:spec.replicas",
            "Service/*:spec",
            "Deployment/web:spec.rep",
            "Deployment/web:spec.replicas.x",
        ] {
            assert!(!ignores(entry, "web", &replicas), "{entry}");
        }
        assert!(ignores("Deployment/system:web:spec", "system:web", &replicas));
    }

    #[test]
    fn matches_indexes_and_dotted_keys() {
        let image = ["containers", "1", "image"];
        assert!(ignores("*/*:containers[1].image", "web", &image) && ignores("*/*:containers[*].image", "web", &image));
        assert!(!ignores("*/*:containers[0].image", "web", &image));
        for path in [r"annotations.example\.com/owner", "annotations.example.com/owner", "annotations.example.com/*"] {
            assert!(ignores(&format!("*/*:{path}"), "web", &["annotations", "example.com/owner"]), "{path}");
        }
    }

    #[test]
    fn refuses_malformed_entries() {
        for entry in
            ["", "spec.replicas", "Deployment:spec", "A/b:", "A/b:c..d", "A/b:c.", "A/b:c[", "A/b:c[-1]", r"A/b:c\"]
        {
            assert!(entry.parse::<IgnoredField>().is_err(), "{entry}");
        }
    }
}
