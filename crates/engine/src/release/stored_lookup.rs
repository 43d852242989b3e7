//! `lookup` in a preview: it finds what the release's records say that it has made, and nothing else.

use std::collections::BTreeMap;

use chart::render::{Lookup, LookupError};
use serde_json::{Value, json};

use super::inventory::key;
use crate::changes::identity;
use crate::manifest::{self, Object, ObjectId, ReleaseRef};

pub(super) struct StoredLookup(BTreeMap<ObjectId, Value>);

impl StoredLookup {
    /// Of two versions of one object, the later counts.
    pub(super) fn new(release: ReleaseRef<'_>, objects: impl IntoIterator<Item = Object>) -> Self {
        // Charts look for their own namespace to learn whether there is a cluster.
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": release.namespace}});
        let mut stored = BTreeMap::from([(key(&ObjectId::new("v1", "Namespace", "", release.namespace)), namespace)]);
        for mut object in objects {
            object.place(!identity(&object.id).2.is_empty());
            if !manifest::is_hook(&object.body) {
                release.stamp(&mut object);
            }
            stored.insert(key(&object.id), manifest::as_stored(&object.id, object.body));
        }
        Self(stored)
    }
}

impl Lookup for StoredLookup {
    fn lookup(&self, api_version: &str, kind: &str, namespace: &str, name: &str) -> Result<Option<Value>, LookupError> {
        let wanted = key(&ObjectId::new(api_version, kind, namespace, name));
        // A manifest does not say whether a custom kind is cluster-wide, so no namespace stands for any.
        let is_wanted = |id: &ObjectId| {
            (&id.api_version, &id.kind) == (&wanted.api_version, &wanted.kind)
                && (namespace.is_empty() || id.namespace.is_empty() || id.namespace == namespace)
                && (name.is_empty() || id.name == name)
        };
        let mut found = self.0.iter().filter(|(id, _)| is_wanted(id)).map(|(_, body)| body);
        if !name.is_empty() {
            return Ok(found.next().cloned());
        }
        let items: Vec<_> = found.collect();
        Ok(Some(json!({"apiVersion": api_version, "kind": format!("{kind}List"), "metadata": {}, "items": items})))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::objects;

    #[test]
    fn objects_are_found_as_the_server_would_give_them() {
        let manifest = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: old}}\n---\n\
                        {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: x}}\n---\n\
                        {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}}";
        let stored = StoredLookup::new(ReleaseRef { namespace: "apps", name: "web" }, objects(manifest));
        for ((api_version, kind, namespace, name), pointer, expected) in [
            (("v1", "Secret", "apps", "db"), "/data/a", Some("eA==")),
            (("v1", "Secret", "apps", "db"), "/metadata/annotations/meta.helm.sh~1release-name", Some("web")),
            (("v1", "Secret", "other", "db"), "/kind", None),
            (("v1", "ConfigMap", "apps", "db"), "/kind", None),
            (("v1", "Secret", "", ""), "/items/0/metadata/namespace", Some("apps")),
            (("v1", "Pod", "apps", ""), "/kind", Some("PodList")),
            (("v1", "Namespace", "", "apps"), "/metadata/name", Some("apps")),
            (("storage.k8s.io/v1", "StorageClass", "other", "fast"), "/kind", Some("StorageClass")),
        ] {
            let found = stored.lookup(api_version, kind, namespace, name).unwrap().unwrap_or_default();
            assert_eq!(found.pointer(pointer).and_then(Value::as_str), expected, "{kind} {namespace}/{name}");
        }
    }
}
