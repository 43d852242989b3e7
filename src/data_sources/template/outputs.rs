//! What a `helm_template` gives, laid out as hashicorp/helm lays it out.

use std::collections::BTreeMap;
use std::sync::Arc;

use chart::model::Crd;
use chart::render::Listed;
use serde::{Deserialize, Serialize, Serializer};
use tf_provider::value::Value;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Outputs {
    pub(super) manifest: Value<String>,
    pub(super) manifests: Value<BTreeMap<String, Value<String>>>,
    pub(super) crds: Value<Vec<Value<SharedText>>>,
    pub(super) notes: Value<String>,
    pub(super) id: Value<String>,
    pub(super) merged_values: Value<String>,
    pub(super) values_hash: Value<String>,
}

/// A file of the chart, sent without a copy: definitions run to megabytes.
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub(super) struct SharedText(Arc<[u8]>);

impl From<String> for SharedText {
    fn from(text: String) -> Self {
        Self(text.into_bytes().into())
    }
}

impl Serialize for SharedText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&String::from_utf8_lossy(&self.0))
    }
}

impl Outputs {
    pub(super) fn of(mut documents: Vec<Listed>, crds: &[Crd], notes: String) -> Self {
        // hashicorp/helm sorts the documents' numbers as text: 0, 1, 10, 11, 2. A hash of `manifest` must not move.
        documents.sort_by_cached_key(|document| document.index.to_string());
        let mut by_template: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        let mut all = Vec::new();
        for document in documents {
            let parts = ["---\n", document.text, "\n"];
            by_template.entry(document.template).or_default().extend(parts);
            all.extend(parts);
        }
        let manifests = by_template.into_iter().map(|(path, parts)| (path.to_owned(), Value::Value(parts.concat())));
        let crds = crds.iter().map(|crd| Value::Value(SharedText(crd.data.clone())));
        Self {
            manifest: Value::Value(all.concat()),
            manifests: Value::Value(manifests.collect()),
            crds: Value::Value(crds.collect()),
            notes: Value::Value(notes),
            ..Self::default()
        }
    }
}
