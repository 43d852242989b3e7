//! Reading: libyaml's events are recorded as a `Document`, which is then decoded into a tree.

mod decode;
mod dialect;
mod document;
mod events;
mod node;
mod shortcut;

use serde_json::Value;

pub(super) use decode::{Build, Numbers, Scalar};
use document::Document;
pub use node::{Content, Entry, Node};

use super::Error;

/// Reads the first document as Helm reads values: every number is a float. An empty text is null.
pub fn read(text: impl AsRef<[u8]>) -> Result<Value, Error> {
    Ok(read_first(text.as_ref(), Numbers::Floats)?.unwrap_or_default())
}

/// Reads the first document as Kubernetes reads a manifest: whole numbers stay exact. An empty text is null.
pub fn read_manifest(text: impl AsRef<[u8]>) -> Result<Value, Error> {
    Ok(read_first(text.as_ref(), Numbers::Exact)?.unwrap_or_default())
}

/// As [`read_manifest`], with the same errors, but keeps only the top-level `keys`, in any case.
pub(crate) fn read_manifest_keys(text: &str, keys: &[&str]) -> Result<Value, Error> {
    let wanted = |name: &str| keys.iter().any(|key| key.eq_ignore_ascii_case(name));
    let documents = Document::parse(text.as_bytes(), 1)?;
    documents.first().map_or(Ok(Value::Null), |document| decode::decode_part(document, Numbers::Exact, &wanted))
}

/// Reads every document that is not null, with the line of each value. Numbers are floats, as in [`read`].
pub fn read_nodes(text: impl AsRef<[u8]>) -> Result<Vec<Node>, Error> {
    let mut nodes = Vec::new();
    for document in Document::parse(text.as_ref(), usize::MAX)? {
        let node: Node = decode::decode(&document, Numbers::Floats)?;
        if !matches!(node.content, Content::Scalar { value: Value::Null, .. }) {
            nodes.push(node);
        }
    }
    Ok(nodes)
}

/// Like Helm, never looks past the first document, so faults in later ones go unseen.
pub(super) fn read_first<T: Build>(text: &[u8], numbers: Numbers) -> Result<Option<T>, Error> {
    Document::parse(text, 1)?.first().map(|document| decode::decode(document, numbers)).transpose()
}
