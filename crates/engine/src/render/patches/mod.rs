//! `patches`: edits of rendered objects, with the results that Kustomize gives.

mod operations;
mod parse;
mod strategic;
mod target;
#[cfg(test)]
mod tests;

use chart::render::{Influences, ReleaseInfo, Rendered};
use serde_json::Value;

use super::written;
use crate::Error;
use crate::json::text;
use crate::manifest::{self, ObjectId};
use operations::Operations;
use target::Target;

/// One edit, and the objects that it is for.
#[derive(Clone)]
pub struct Patch {
    /// How messages name it, such as `patches[0], line 4`.
    label: String,
    /// What the user wrote.
    content: Value,
    target: Target,
    edit: Edit,
    is_optional: bool,
}

#[derive(Clone)]
enum Edit {
    /// A strategic merge patch, without the fields that only name its object.
    Merge(Value),
    Json(Operations),
}

impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        self.content == other.content
    }
}

impl Patch {
    pub(super) fn content(&self) -> Value {
        self.content.clone()
    }

    /// A deleted object becomes null.
    fn edit(&self, id: &ObjectId, object: &mut Value) -> Result<(), String> {
        match &self.edit {
            Edit::Merge(patch) => *object = strategic::merge(id, object.take(), patch)?,
            Edit::Json(operations) => operations.apply(object)?,
        }
        // Kustomize reads annotations as text.
        if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
            for value in annotations.values_mut().filter(|value| value.is_boolean() || value.is_number()) {
                *value = value.to_string().into();
            }
        }
        Ok(())
    }
}

/// A document of the render, and what the patches have made of it.
struct Document {
    original: Value,
    edited: Value,
}

/// Applies each patch in turn. Blocks.
pub(super) fn apply(patches: &[Patch], rendered: Rendered, release: &ReleaseInfo) -> Result<Rendered, Error> {
    let read = |document: &chart::render::Document| {
        // The manifest ends each document with a line break, which a block of text at its end keeps.
        let original = chart::yaml::read_manifest(format!("{}\n", document.text)).unwrap_or_default();
        Document { edited: original.clone(), original }
    };
    let mut documents: Vec<_> = rendered.all_documents().map(read).collect();
    for patch in patches {
        let (mut has_matched, mut others) = (false, Vec::new());
        for object in documents.iter_mut().flat_map(|document| objects_of(&mut document.edited)) {
            let id = identify(object, &release.namespace);
            if patch.target.matches(&id, object, &release.namespace) {
                has_matched = true;
                let fault = |cause| Error::Transform(format!("{} cannot be applied to {id}: {cause}", patch.label));
                patch.edit(&id, object).map_err(fault)?;
            } else {
                others.push(id);
            }
        }
        if !has_matched && !patch.is_optional {
            let nearest = manifest::nearest(others.iter(), patch.target.kind_and_name(), &release.namespace);
            let message = format!(
                "{} matches no object: it is for {}. {nearest}\n\nIf the object may be absent, add `optional: true`.",
                patch.label, patch.target
            );
            let influences = Influences { capabilities: rendered.influences.capabilities, ..Influences::default() };
            return Err(Error::Unmatched { message, influences });
        }
    }
    let texts = documents.into_iter().map(Document::into_text).collect();
    let fault = |cause| Error::Transform(format!("the patches leave an object that is not valid: {cause}"));
    rendered.with_texts(texts, release.helm_version).map_err(fault)
}

impl Document {
    /// `None` for one that is as it was.
    fn into_text(mut self) -> Option<String> {
        if self.edited == self.original {
            return None;
        }
        if let Some(items) = items_of(&mut self.edited) {
            items.retain(|item| !item.is_null());
        }
        Some(if self.edited.is_null() {
            String::new()
        } else {
            written::for_helm(&chart::yaml::write(&self.edited), &self.edited)
        })
    }
}

fn items_of(document: &mut Value) -> Option<&mut Vec<Value>> {
    let is_list = text(&document["kind"]).ends_with("List");
    if is_list { document.get_mut("items")?.as_array_mut() } else { None }
}

/// The document, or the items of a list.
fn objects_of(document: &mut Value) -> Vec<&mut Value> {
    if items_of(document).is_some() {
        return items_of(document).into_iter().flatten().flat_map(objects_of).collect();
    }
    if document.is_object() { vec![document] } else { Vec::new() }
}

fn identify(object: &Value, release_namespace: &str) -> ObjectId {
    let metadata = &object["metadata"];
    let namespace = metadata["namespace"].as_str().filter(|name| !name.is_empty()).unwrap_or(release_namespace);
    ObjectId::new(text(&object["apiVersion"]), text(&object["kind"]), namespace, text(&metadata["name"]))
}
