//! Which objects a patch is for.

use std::fmt;

use regex::Regex;
use serde_json::Value;

use super::parse::only;
use crate::json::text;
use crate::manifest::{ObjectId, Selector};

const PATTERNS: [&str; 5] = ["group", "version", "kind", "name", "namespace"];
const SELECTORS: [(&str, &str); 2] = [("labelSelector", "labels"), ("annotationSelector", "annotations")];

#[derive(Clone)]
pub(super) struct Target {
    /// Each with its field, and its text for messages.
    patterns: Vec<(&'static str, String, Regex)>,
    /// Each with its field in `metadata`.
    selectors: Vec<(&'static str, Selector)>,
    /// A patch that names an object and no namespace means the release's.
    is_local: bool,
}

impl Target {
    /// Kustomize's `target`, whose names are regular expressions for the whole text.
    pub(super) fn parse(target: &Value) -> Result<Self, String> {
        let fields = target.as_object().ok_or("`target` must be a map")?;
        only(fields, "`target`", &[&PATTERNS[..], &SELECTORS.map(|(name, _)| name)].concat())?;
        let given = |name: &str| match &target[name] {
            Value::Null => Ok(None),
            Value::String(text) => Ok((!text.is_empty()).then_some(text)),
            _ => Err(format!("`target.{name}` must be text")),
        };
        let mut parsed = Self { patterns: Vec::new(), selectors: Vec::new(), is_local: false };
        for name in PATTERNS {
            if let Some(text) = given(name)? {
                let pattern = Regex::new(&format!("^(?:{text})$"))
                    .map_err(|_| format!("`target.{name}` is no regular expression; for any text, write `.*`"))?;
                parsed.patterns.push((name, text.clone(), pattern));
            }
        }
        for (name, field) in SELECTORS {
            if let Some(text) = given(name)? {
                parsed.selectors.push((field, text.parse().map_err(|cause| format!("`target.{name}`: {cause}"))?));
            }
        }
        Ok(parsed)
    }

    /// The object that a strategic merge patch names. It stays the same in another version of its API.
    pub(super) fn named_by(patch: &Value) -> Result<Self, String> {
        let (kind, metadata) = (text(&patch["kind"]), &patch["metadata"]);
        if kind.is_empty() || text(&metadata["name"]).is_empty() {
            return Err("a patch must name its object by `kind` and `metadata.name`, or have a `target`".into());
        }
        let group = patch["apiVersion"].as_str().map(|version| version.split_once('/').unwrap_or_default().0);
        let namespace = metadata["namespace"].as_str().filter(|name| !name.is_empty());
        let names =
            [("group", group), ("kind", Some(kind)), ("name", metadata["name"].as_str()), ("namespace", namespace)];
        let mut patterns = Vec::new();
        for (field, name) in names.into_iter().filter_map(|(field, name)| Some((field, name?))) {
            let pattern = Regex::new(&format!("^{}$", regex::escape(name)));
            patterns.push((field, name.to_owned(), pattern.map_err(|_| format!("its {field} is too long"))?));
        }
        Ok(Self { patterns, selectors: Vec::new(), is_local: namespace.is_none() })
    }

    pub(super) fn matches(&self, id: &ObjectId, object: &Value, release_namespace: &str) -> bool {
        let part = |field| match field {
            "group" => id.group(),
            "version" => id.api_version.rsplit('/').next().unwrap_or_default(),
            "kind" => &id.kind,
            "name" => &id.name,
            _ => &id.namespace,
        };
        self.patterns.iter().all(|(field, _, pattern)| pattern.is_match(part(*field)))
            && self.selectors.iter().all(|(field, selector)| selector.matches(&object["metadata"][field]))
            && (!self.is_local || id.namespace == release_namespace)
    }

    /// As written; empty where it has none.
    pub(super) fn kind_and_name(&self) -> (&str, &str) {
        let written =
            |wanted| self.patterns.iter().find(|(field, ..)| *field == wanted).map_or("", |(_, text, _)| text);
        (written("kind"), written("name"))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let patterns = self.patterns.iter().map(|(field, text, _)| format!("{field} {text:?}"));
        let selectors = self.selectors.iter().map(|(field, _)| format!("a selector of {field}"));
        let parts: Vec<_> = patterns.chain(selectors).collect();
        f.write_str(&if parts.is_empty() { "any object".to_owned() } else { parts.join(", ") })
    }
}
