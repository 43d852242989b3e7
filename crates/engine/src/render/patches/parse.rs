//! From a text of `patches` to patches. An error quotes the names of fields, and no value.

use serde_json::{Map, Value};

use super::{Edit, Operations, Patch, Target};
use crate::render::written::{self, Written};

impl Patch {
    /// The patches of item `index` of the list `argument`.
    pub fn parse(argument: &str, index: usize, text: &str) -> Result<Vec<Self>, String> {
        let mut patches = Vec::new();
        let documents = written::read(text).map_err(|fault| format!("{argument}[{index}], {fault}"))?;
        for Written { line, content, .. } in documents {
            let label = format!("{argument}[{index}], line {line}");
            let entries = if let Value::Array(entries) = content { entries } else { vec![content] };
            let is_one = entries.len() == 1;
            for (number, entry) in (1..).zip(entries) {
                let label = if is_one { label.clone() } else { format!("{label}, item {number}") };
                patches.extend(of_entry(&label, entry).map_err(|cause| format!("{label}: {cause}"))?);
            }
        }
        Ok(patches)
    }
}

fn of_entry(label: &str, content: Value) -> Result<Vec<Patch>, String> {
    let Value::Object(mut fields) = content.clone() else {
        return Err("a patch must be a map. To read a file, pass file(\"…\")".into());
    };
    let is_optional = flag(&mut fields, "optional")?;
    let patch = |(target, edit)| Patch { label: label.into(), content: content.clone(), target, edit, is_optional };
    if fields.contains_key("op") {
        return Err("a JSON patch needs a target: write `target: {kind: …}` and `patch: […]`".into());
    }
    if fields.contains_key("kind") || !["target", "patch", "path"].iter().any(|name| fields.contains_key(*name)) {
        return Ok(vec![patch(of_merge(fields.into(), None, Renames::default())?)]);
    }
    only(&fields, "a patch with a target", &["target", "patch", "options", "optional"])?;
    let renames = Renames::parse(fields.remove("options").unwrap_or_default())?;
    let target = fields.get("target").filter(|target| !target.is_null()).map(Target::parse).transpose()?;
    let bodies = match fields.remove("patch").unwrap_or_default() {
        Value::String(text) => {
            let documents = written::read(&text).map_err(|fault| format!("in `patch`, {fault}"))?;
            documents.into_iter().map(|document| document.content).collect()
        }
        Value::Null => Vec::new(),
        body => vec![body],
    };
    if bodies.is_empty() {
        return Err("`patch` is missing or empty".into());
    }
    let parse = |body: Value| match (&body, target.clone()) {
        (Value::Array(_), Some(target)) => Ok((target, Edit::Json(Operations::parse(body)?))),
        (Value::Array(_), None) => Err("a JSON patch needs a `target`".to_owned()),
        (_, target) => of_merge(body, target, renames),
    };
    bodies.into_iter().map(|body| parse(body).map(patch)).collect()
}

/// Kustomize's `options`.
#[derive(Clone, Copy, Default)]
struct Renames {
    name: bool,
    kind: bool,
}

impl Renames {
    fn parse(options: Value) -> Result<Self, String> {
        let mut fields = match options {
            Value::Null => Map::new(),
            Value::Object(fields) => fields,
            _ => return Err("`options` must be a map".into()),
        };
        only(&fields, "`options`", &["allowNameChange", "allowKindChange"])?;
        Ok(Self { name: flag(&mut fields, "allowNameChange")?, kind: flag(&mut fields, "allowKindChange")? })
    }
}

fn of_merge(body: Value, target: Option<Target>, renames: Renames) -> Result<(Target, Edit), String> {
    let target = target.map_or_else(|| Target::named_by(&body), Ok)?;
    let Value::Object(mut fields) = body else {
        return Err("`patch` must be a strategic merge patch, or a list of operations".into());
    };
    fields.retain(|name, _| name != "apiVersion" && (name != "kind" || renames.kind));
    if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
        metadata.retain(|name, _| name != "namespace" && (name != "name" || renames.name));
    }
    Ok((target, Edit::Merge(fields.into())))
}

fn flag(fields: &mut Map<String, Value>, name: &str) -> Result<bool, String> {
    let value = fields.remove(name).filter(|value| !value.is_null()).unwrap_or(false.into());
    value.as_bool().ok_or_else(|| format!("`{name}` must be true or false"))
}

/// Refuses any field but those that are `known`.
pub(super) fn only(fields: &Map<String, Value>, owner: &str, known: &[&str]) -> Result<(), String> {
    match fields.keys().find(|name| !known.contains(&name.as_str())) {
        Some(stray) => Err(format!("{owner} has no field `{stray}`. Its fields are {}", known.join(", "))),
        None => Ok(()),
    }
}
