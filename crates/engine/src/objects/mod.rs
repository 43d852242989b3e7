//! Kubernetes objects as a manifest describes them. Nothing here touches a cluster.
#![allow(unused)]

use std::fmt;

use serde_json::Value;

/// Where an object lives.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId {
    /// The group and version, such as `apps/v1`.
    pub api_version: String,
    /// The kind.
    pub kind: String,
    /// The manifest's namespace, else the release's. Requests ignore it for a cluster-wide kind.
    pub namespace: String,
    /// The name. Empty where the manifest has only `generateName`.
    pub name: String,
}

impl ObjectId {
    /// An identity from its parts.
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Self {
        todo!()
    }
    /// The API group; empty for the core group.
    pub fn group(&self) -> &str {
        todo!()
    }
    /// Group, kind, namespace and name: what stays the same when a chart moves to a newer API version.
    pub fn key(&self) -> (&str, &str, &str, &str) {
        todo!()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

/// One object of a manifest.
#[derive(Clone, PartialEq)]
pub struct Object {
    /// Where it lives.
    pub id: ObjectId,
    /// The object as the manifest has it.
    pub body: Value,
}

impl Object {
    /// The value of an annotation.
    pub fn annotation(&self, name: &str) -> Option<&str> {
        todo!()
    }
    /// Whether `helm.sh/resource-policy: keep` spares it from deletion.
    pub fn is_kept(&self) -> bool {
        todo!()
    }
}

/// A manifest that does not describe objects.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{template}: {cause}")]
pub struct Error {
    template: String,
    cause: String,
}

/// The objects of a manifest in order, with lists flattened and empty documents left out.
pub fn parse(manifest: &str, namespace: &str) -> Result<Vec<Object>, Error> {
    todo!()
}
