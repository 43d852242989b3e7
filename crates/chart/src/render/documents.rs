//! Turns what the templates gave into ordered documents, hooks and notes.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::value::{Error as NameError, StrDeserializer};

use super::error::{BadOutput, Fault};
use super::stage::Output;
use super::{Document, Hook, HookEvent, RenderError, Rendered, install_order};
use crate::model::fields::{Fields, WrongType};
use crate::{HelmVersion, yaml};

pub(super) const NOTES: &str = "NOTES.txt";

/// The characters that count as blank around `---`.
const BLANKS: [char; 5] = [' ', '\t', '\n', '\r', '\x0C'];

/// What Helm reads of a document to place it.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Head {
    pub(super) api_version: String,
    pub(super) kind: String,
    pub(super) name: String,
    pub(super) annotations: BTreeMap<String, String>,
}

/// Splits a manifest into its trimmed, non-empty documents, where Helm splits it.
pub(crate) fn split_documents(manifest: &str) -> Vec<&str> {
    split_as(manifest, HelmVersion::V3)
}

/// Splits a manifest into its non-empty documents, with the blanks that this version of Helm leaves in them.
pub(super) fn split_as(manifest: &str, version: HelmVersion) -> Vec<&str> {
    pieces(manifest, version).into_iter().filter(|piece| !piece.is_empty()).collect()
}

/// Helm splits at any line that starts with `---`, and swallows the blanks after it. So a second `---` straight
/// after the first is not at the start of a line any more, and stays in its piece.
fn pieces(text: &str, version: HelmVersion) -> Vec<&str> {
    let keeps_blanks = version.behavior().keeps_trailing_blanks;
    let text = if keeps_blanks { text.trim_start() } else { text.trim() };
    let mut rest = text.strip_prefix("---").map_or(text, |rest| rest.trim_start_matches(BLANKS));
    let mut pieces = Vec::new();
    while let Some(at) = memchr::memmem::find(rest.as_bytes(), b"\n---") {
        pieces.push(rest[..at].trim_end_matches(BLANKS));
        rest = rest[at + 4..].trim_start_matches(BLANKS);
    }
    pieces.extend((!rest.is_empty()).then_some(rest));
    if keeps_blanks {
        pieces.into_iter().map(str::trim_start).filter(|piece| !piece.is_empty()).collect()
    } else {
        pieces.into_iter().map(str::trim).collect()
    }
}

pub(super) fn collect(
    outputs: &BTreeMap<String, Output>,
    chart_name: &str,
    subchart_notes: bool,
    version: HelmVersion,
) -> Result<Rendered, RenderError> {
    let own_notes = format!("{chart_name}/templates/{NOTES}");
    let mut rendered = Rendered::default();
    let mut notes = Vec::new();
    for (path, output) in outputs {
        rendered.influences |= output.influences;
        if *path == own_notes {
            notes.insert(0, output);
        } else if path.ends_with(NOTES) {
            notes.extend(subchart_notes.then_some(output));
        } else {
            add_documents(&mut rendered, path, output, version)
                .map_err(|bad| RenderError::new(Fault::Output(bad), output.influences))?;
        }
    }
    for Output { text, influences } in notes {
        rendered.notes.extend((!rendered.notes.is_empty()).then_some('\n'));
        rendered.notes.push_str(&String::from_utf8_lossy(text));
        rendered.notes_influences |= *influences;
    }
    settle(&mut rendered, version);
    Ok(rendered)
}

/// Puts the documents and the hooks in install order, and writes the manifest.
pub(super) fn settle(rendered: &mut Rendered, version: HelmVersion) {
    rendered.hooks.sort_by(|a, b| install_order(&a.document.kind, &b.document.kind, version));
    rendered.documents.sort_by(|a, b| install_order(&a.kind, &b.kind, version));
    let parts: Vec<&str> =
        rendered.documents.iter().flat_map(|document| with_source(&document.path, &document.text)).collect();
    rendered.manifest = parts.concat();
}

/// The parts of a document as a manifest holds it.
pub(super) fn with_source<'a>(path: &'a str, text: &'a str) -> [&'a str; 5] {
    ["---\n# Source: ", path, "\n", text, "\n"]
}

pub(super) fn add_documents(
    rendered: &mut Rendered,
    path: &str,
    output: &Output,
    version: HelmVersion,
) -> Result<(), BadOutput> {
    for (text, head) in read_documents(path, &output.text, version)? {
        let Head { api_version, kind, name, annotations } = head;
        let (path, text) = (path.to_owned(), text.to_owned());
        let document = Document { path, api_version, kind, name, text, influences: output.influences };
        if annotations.contains_key("helm.sh/hook") {
            rendered.hooks.extend(hook(document, &annotations));
        } else {
            rendered.documents.push(document);
        }
    }
    Ok(())
}

/// The documents of one template's output. All must be YAML.
pub(super) fn read_documents<'a>(
    path: &str,
    output: &'a [u8],
    version: HelmVersion,
) -> Result<Vec<(&'a str, Head)>, BadOutput> {
    let lines_before = |offset: usize| memchr::memchr_iter(b'\n', &output[..offset]).count();
    let bad = |line: usize, cause: String| BadOutput {
        path: path.to_owned(),
        text: String::from_utf8_lossy(output).into_owned(),
        line,
        cause,
    };
    let text =
        str::from_utf8(output).map_err(|cause| bad(lines_before(cause.valid_up_to()) + 1, "it is not UTF-8".into()))?;
    let read = |piece: &'a str| {
        let lines_above = || lines_before(piece.as_ptr().addr() - text.as_ptr().addr());
        let document = yaml::read_manifest_keys(piece, &["apiVersion", "kind", "metadata"]).map_err(|error| {
            // Read again at its own place, so that the lines that the cause mentions are those of the output.
            let error = yaml::read_manifest("\n".repeat(lines_above()) + piece).err().unwrap_or(error);
            bad(error.line, error.cause.to_string())
        })?;
        Ok((piece, head(&document).map_err(|cause| bad(lines_above() + 1, cause.to_string()))?))
    };
    pieces(text, version).into_iter().map(read).collect()
}

fn head(document: &serde_json::Value) -> Result<Head, WrongType> {
    let fields = Fields::of(document)?;
    let metadata = fields.nested("metadata")?;
    Ok(Head {
        api_version: fields.text("apiVersion")?,
        kind: fields.text("kind")?,
        name: metadata.text("name")?,
        annotations: metadata.text_map("annotations")?,
    })
}

/// `None` if any event is unknown, such as Helm 2's `crd-install`: Helm then drops the document.
fn hook(document: Document, annotations: &BTreeMap<String, String>) -> Option<Hook> {
    let list = |key: &str| -> Vec<String> {
        let entries = annotations.get(key).into_iter().flat_map(|list| list.split(','));
        entries.map(|entry| entry.trim().to_lowercase()).collect()
    };
    let event = |name: &String| HookEvent::deserialize(StrDeserializer::<NameError>::new(name)).ok();
    Some(Hook {
        document,
        events: list("helm.sh/hook").iter().map(event).collect::<Option<_>>()?,
        weight: annotations.get("helm.sh/hook-weight").and_then(|weight| weight.parse().ok()).unwrap_or(0),
        delete_policies: list("helm.sh/hook-delete-policy"),
        output_log_policies: list("helm.sh/hook-output-log-policy"),
    })
}
