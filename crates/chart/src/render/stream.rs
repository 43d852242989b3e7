//! The stream that Helm 4 gives a post-renderer: objects and hooks together, each annotated with its template.
//!
//! Helm also lays each document out anew. Here it keeps its layout wherever editing its lines gives the right object.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value};

use super::stage::Output;
use super::{RenderError, Rendered, documents};
use crate::{HelmVersion, yaml};

const ANNOTATION: &str = "postrenderer.helm.sh/postrender-filename";

impl Rendered {
    /// The manifest and the hooks as one stream, in the order of their templates.
    pub fn to_stream(&self) -> String {
        let listed = split(&self.manifest).into_iter().map(|document| {
            let document = document.strip_suffix('\n').unwrap_or(document);
            document.strip_prefix("# Source: ").and_then(|rest| rest.split_once('\n')).unwrap_or(("", document))
        });
        let hooks = self.hooks.iter().map(|hook| (hook.document.path.as_str(), hook.document.text.as_str()));
        let mut documents: Vec<(&str, &str)> = listed.chain(hooks).collect();
        documents.sort_by_key(|(path, _)| *path);
        let annotated: Vec<String> = documents.into_iter().filter_map(|(path, text)| annotate(text, path)).collect();
        annotated.join("---\n")
    }

    /// The same render, with the manifest and the hooks of a stream that a post-renderer printed.
    pub fn with_stream(self, stream: &str, version: HelmVersion) -> Result<Self, RenderError> {
        let documents = self.all_documents();
        let influences: HashMap<_, _> = documents.map(|document| (&document.path, document.influences)).collect();
        let mut outputs: BTreeMap<String, Output> = BTreeMap::new();
        for (index, (path, text)) in split(stream).into_iter().filter_map(remove_annotation).enumerate() {
            let path = path.unwrap_or_else(|| format!("generated-by-postrender-{index}.yaml"));
            let influences = influences.get(&path).copied().unwrap_or(self.influences);
            let output = outputs.entry(path).or_insert(Output { text: Vec::new(), influences });
            output.text.extend(["---\n", &text].concat().bytes());
        }
        let Self { manifest, documents, hooks, .. } = documents::collect(&outputs, "", false, version)?;
        Ok(Self { manifest, documents, hooks, ..self })
    }
}

/// The texts between the lines of `---`, with their last line breaks.
fn split(stream: &str) -> Vec<&str> {
    let mut documents = Vec::new();
    let (mut start, mut end) = (0, 0);
    for line in stream.split_inclusive('\n') {
        if line.strip_prefix("---").map(str::trim).is_some_and(|rest| rest.is_empty() || rest.starts_with('#')) {
            documents.push(&stream[start..end]);
            start = end + line.len();
        }
        end += line.len();
    }
    documents.push(&stream[start..]);
    documents
}

/// `None` for a document that holds only comments.
fn annotate(text: &str, path: &str) -> Option<String> {
    let mut object = match yaml::read_manifest(text) {
        Ok(Value::Null) => return None,
        Ok(Value::Object(object)) if !path.is_empty() => object,
        _ => return Some(join(text.lines())),
    };
    map_at(map_at(&mut object, "metadata"), "annotations").insert(ANNOTATION.into(), path.into());

    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let whole = Block { lines: 0..lines.len(), indent: 0 };
    let annotations = whole.child(&mut lines, "metadata").child(&mut lines, "annotations");
    let entry = format!("{}{ANNOTATION}: '{}'", " ".repeat(annotations.indent), path.replace('\'', "''"));
    lines.insert(annotations.lines.end, entry);
    Some(edited_or_rewritten(join(lines.iter().map(String::as_str)), object))
}

/// The template that a document names, and its text without that annotation. `None` if it holds only comments.
fn remove_annotation(text: &str) -> Option<(Option<String>, String)> {
    let mut object = match yaml::read_manifest(text) {
        Ok(Value::Null) => return None,
        Ok(Value::Object(object)) => object,
        // It is reported with its lines when the documents are collected.
        _ => return Some((None, join(text.lines()))),
    };
    let annotations = object.get_mut("metadata").and_then(|metadata| metadata.get_mut("annotations")?.as_object_mut());
    let Some(path) = annotations.and_then(|annotations| annotations.remove(ANNOTATION)) else {
        return Some((None, join(text.lines())));
    };
    let metadata = map_at(&mut object, "metadata");
    let mut emptied = 0;
    if map_at(metadata, "annotations").is_empty() {
        metadata.remove("annotations");
        emptied += 1;
    }
    if metadata.is_empty() {
        object.remove("metadata");
        emptied += 1;
    }

    let mut lines: Vec<&str> = text.lines().collect();
    if let Some(at) = lines.iter().position(|line| line.trim_start().starts_with(ANNOTATION)) {
        lines.drain(at.saturating_sub(emptied)..=at);
    }
    let path = path.as_str().filter(|path| !path.is_empty()).map(str::to_owned);
    Some((path, edited_or_rewritten(join(lines.into_iter()), object)))
}

fn edited_or_rewritten(edited: String, object: Map<String, Value>) -> String {
    let object = Value::Object(object);
    if yaml::read_manifest(&edited).is_ok_and(|read| read == object) { edited } else { yaml::write(&object) }
}

fn join<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// The map at `key`, in place of anything else there.
fn map_at<'a>(map: &'a mut Map<String, Value>, key: &str) -> &'a mut Map<String, Value> {
    let value = map.entry(key).or_insert(Value::Null);
    if !value.is_object() {
        *value = Map::new().into();
    }
    value.as_object_mut().expect("it has just been made a map")
}

/// The lines that seem to hold the entries of a map in block style.
struct Block {
    lines: std::ops::Range<usize>,
    indent: usize,
}

impl Block {
    /// The block under `key`, which is added at the end if no line opens it.
    fn child(&self, lines: &mut Vec<String>, key: &str) -> Self {
        let opening = format!("{}{key}:", " ".repeat(self.indent));
        let found = self.lines.clone().find(|&at| lines[at].starts_with(&opening));
        let start = 1 + found.unwrap_or_else(|| {
            lines.insert(self.lines.end, opening);
            self.lines.end
        });
        let content = (start..lines.len()).filter_map(|at| Some((at, indent_of(&lines[at])?)));
        let inside: Vec<_> = content.take_while(|(_, indent)| *indent > self.indent).collect();
        Self {
            lines: start..inside.last().map_or(start, |(at, _)| at + 1),
            indent: inside.first().map_or(self.indent + 2, |(_, indent)| *indent),
        }
    }
}

/// `None` for a blank line or a comment.
fn indent_of(line: &str) -> Option<usize> {
    let content = line.trim_start();
    (!content.is_empty() && !content.starts_with('#')).then(|| line.len() - content.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_in_block_style_comes_back_as_it_was() {
        for text in [
            "# about\nkind: A\nmetadata:\n    name: a # b\n    labels:\n      c: \"d\"\n\nspec:\n  - e\n",
            "metadata:\n  annotations:\n     a: |\n       b\n  name: a\n",
            "kind: A\n",
        ] {
            let annotated = annotate(text, "it's/a.yaml").unwrap();
            assert_eq!(yaml::read(&annotated).unwrap()["metadata"]["annotations"][ANNOTATION], "it's/a.yaml");
            assert_eq!(remove_annotation(&annotated), Some((Some("it's/a.yaml".into()), text.into())));
        }
    }

    #[test]
    fn any_other_document_comes_back_as_the_same_object() {
        for text in ["{kind: A, metadata: {name: a}}", "metadata: {name: a}\nsize: 12345678901", "  kind: A"] {
            let (path, back) = remove_annotation(&annotate(text, "a.yaml").unwrap()).unwrap();
            assert_eq!((path.as_deref(), yaml::read_manifest(back)), (Some("a.yaml"), yaml::read_manifest(text)));
        }
        assert_eq!(annotate("# nothing", "a.yaml"), None);
    }
}
