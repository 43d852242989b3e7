//! The labels that this provider gives a record.
//!
//! Helm keeps them when it rewrites the record. It also copies them: an upgrade from the last revision, and a rollback
//! from the one that it goes back to. So they say which revision they were written for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// As hex, it fits the 63 characters of a label.
const LABEL_BYTES: usize = 20;

const HELM_LABELS: [&str; 6] = ["name", "owner", "status", "version", "createdAt", "modifiedAt"];
const PREFIX: &str = "terraform-provider-helm/";
pub(super) const OWNER: &str = "terraform-provider-helm/owner";

/// The user's labels of a record. `None` removes one.
pub type LabelChanges = BTreeMap<String, Option<String>>;

/// Whether Helm or this provider sets the label.
pub fn is_reserved(name: &str) -> bool {
    HELM_LABELS.contains(&name) || name.starts_with(PREFIX)
}

/// They are stored, so their names and the way in which each is made must never change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Labels {
    /// The id of the resource that wrote the revision.
    #[serde(rename = "terraform-provider-helm/owner")]
    pub(crate) owner: Option<String>,
    /// The revision that it wrote.
    #[serde(rename = "terraform-provider-helm/revision")]
    pub(crate) revision: Option<String>,
    /// A digest of that revision's chart and transforms.
    #[serde(rename = "terraform-provider-helm/inputs")]
    pub(crate) inputs: Option<String>,
    /// The version of Helm that the revision follows, unless that is Helm 3.
    #[serde(rename = "terraform-provider-helm/helm-version")]
    pub(crate) helm_version: Option<String>,
    /// A digest of the name of the application that the release is part of.
    #[serde(rename = "terraform-provider-helm/application")]
    pub(crate) application: Option<String>,
    /// Present until the create that wrote it has finished. It says which kind of create may resume.
    #[serde(rename = "terraform-provider-helm/claim")]
    pub(crate) claim: Option<String>,
}

impl Labels {
    pub(super) fn of(object: &Value) -> Self {
        Self::deserialize(&object["metadata"]["labels"]).unwrap_or_default()
    }

    /// Those that are set, as the entries of `metadata.labels`.
    pub(super) fn entries(&self) -> impl Iterator<Item = (String, Value)> {
        let entries = crate::json::as_map(&mut serde_json::json!(self)).clone();
        entries.into_iter().filter(|(_, value)| !value.is_null())
    }

    /// The revision that they were written for, if they say.
    pub(crate) fn written_for(&self) -> Option<u32> {
        self.revision.as_deref()?.parse().ok()
    }

    /// A digest of `text` that fits a label.
    pub(crate) fn digest(text: &str) -> String {
        label_of(Sha256::new_with_prefix(text))
    }
}

pub(super) fn label_of(hash: Sha256) -> String {
    hex::encode(&hash.finalize()[..LABEL_BYTES])
}
