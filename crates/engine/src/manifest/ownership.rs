//! The label and annotations by which Helm ties an object to a release.

use serde_json::Value;

use super::{Object, annotation};
use crate::json::{as_map, map_at};

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
/// On a namespace that `create_namespace` made, the release that it was made for.
pub(crate) const CREATED_FOR: &str = "terraform-provider-helm/created-for";

/// A release, as the owner of objects.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ReleaseRef<'a> {
    pub(crate) namespace: &'a str,
    pub(crate) name: &'a str,
}

/// Whose a live object is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Holder {
    Us,
    Nobody,
    /// Another release, as `namespace/name`.
    Release(String),
}

impl ReleaseRef<'_> {
    pub(crate) fn stamp(self, object: &mut Object) {
        let metadata = map_at(as_map(&mut object.body), "metadata");
        let stamps = [
            ("labels", MANAGED_BY, "Helm"),
            ("annotations", RELEASE_NAME, self.name),
            ("annotations", RELEASE_NAMESPACE, self.namespace),
        ];
        for (field, key, value) in stamps {
            // A malformed field is left for the server to refuse by name.
            if metadata.get(field).is_none_or(|present| present.is_null() || present.is_object()) {
                let entries = map_at(metadata, field);
                entries.values_mut().filter(|value| value.is_null()).for_each(|value| *value = "".into());
                entries.insert(key.into(), value.into());
            }
        }
    }

    pub(crate) fn holder_of(self, live: &Value) -> Holder {
        match (annotation(live, RELEASE_NAMESPACE), annotation(live, RELEASE_NAME)) {
            (Some(namespace), Some(name)) if (namespace, name) == (self.namespace, self.name) => Holder::Us,
            (Some(namespace), Some(name)) => Holder::Release(format!("{namespace}/{name}")),
            _ if annotation(live, CREATED_FOR) == Some(self.name) && live["metadata"]["name"] == self.namespace => {
                Holder::Us
            }
            _ => Holder::Nobody,
        }
    }
}
