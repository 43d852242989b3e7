//! What a CustomResourceDefinition defines.

use super::{Object, ObjectId};
use crate::json::{items, text};

/// A custom kind.
#[derive(Debug, Clone)]
pub(crate) struct Definition {
    /// The CustomResourceDefinition itself.
    pub(crate) id: ObjectId,
    pub(crate) kind: String,
    /// Each version that is served, with the group.
    pub(crate) api_versions: Vec<String>,
    pub(crate) namespaced: bool,
}

impl Definition {
    pub(crate) fn of(object: &Object) -> Option<Self> {
        if (object.id.group(), object.id.kind.as_str()) != ("apiextensions.k8s.io", "CustomResourceDefinition") {
            return None;
        }
        let spec = &object.body["spec"];
        let served = items(&spec["versions"]).filter(|version| version["served"] == true);
        Some(Self {
            id: object.id.clone(),
            kind: text(&spec["names"]["kind"]).to_owned(),
            api_versions: served
                .map(|version| format!("{}/{}", text(&spec["group"]), text(&version["name"])))
                .collect(),
            namespaced: spec["scope"] != "Cluster",
        })
    }

    pub(crate) fn defines(&self, id: &ObjectId) -> bool {
        self.kind == id.kind && self.api_versions.contains(&id.api_version)
    }
}
