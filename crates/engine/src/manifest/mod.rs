//! Kubernetes objects as a manifest describes them: parsing them, and bringing a live object in line.

mod blanks;
mod definition;
pub(crate) mod field;
mod immutable;
mod managers;
mod merge;
mod nearest;
mod ownership;
mod parse;
mod patch;
mod retract;
mod selector;

use std::fmt;

use serde_json::Value;

pub(crate) use blanks::is_blank;
pub(crate) use definition::Definition;
pub use immutable::RecreatedKind;
pub(crate) use immutable::is_immutable;
pub(crate) use managers::{FIELD_MANAGER, ManagedFields, fold_managers, is_applied_server_side};
pub(crate) use merge::{item_key, merge_keys};
pub(crate) use nearest::nearest;
pub(crate) use ownership::{CREATED_FOR, Holder, ReleaseRef};
pub(crate) use parse::{Error, documents, objects_in, parse, parse_file};
pub(crate) use patch::{Versions, as_stored};
pub(crate) use selector::{Selector, pod_selector};

const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

/// The groups with a dot that Kubernetes itself serves, and charts use. Other such groups hold custom resources.
const BUILT_IN_GROUPS: &[&str] = &[
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "networking.k8s.io",
    "rbac.authorization.k8s.io",
    "storage.k8s.io",
];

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
        Self { api_version: api_version.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// The API group; empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// Group, kind, namespace and name: what stays the same when a chart moves to a newer API version.
    pub fn key(&self) -> (&str, &str, &str, &str) {
        // The kinds of `extensions` moved to other groups and took their objects along.
        let group = match (self.group(), self.kind.as_str()) {
            ("extensions", "Ingress" | "NetworkPolicy") => "networking.k8s.io",
            ("extensions", "DaemonSet" | "Deployment" | "ReplicaSet") => "apps",
            ("extensions", "PodSecurityPolicy") => "policy",
            (group, _) => group,
        };
        (group, &self.kind, &self.namespace, &self.name)
    }

    /// `Kind/name`, with the namespace where it is not the release's.
    pub(crate) fn label(&self, release_namespace: &str) -> String {
        if self.namespace == release_namespace { self.to_string() } else { format!("{self} (in {})", self.namespace) }
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.kind == "Secret" && self.group().is_empty()
    }

    /// Whether it is a claim or a volume.
    pub(crate) fn is_volume(&self) -> bool {
        self.group().is_empty() && matches!(self.kind.as_str(), "PersistentVolumeClaim" | "PersistentVolume")
    }

    /// Whether it is that, or a namespace, which may hold claims.
    pub(crate) fn is_storage(&self) -> bool {
        self.is_volume() || (self.group().is_empty() && self.kind == "Namespace")
    }

    pub(crate) fn is_custom(&self) -> bool {
        self.group().contains('.') && !BUILT_IN_GROUPS.contains(&self.group())
    }

    /// Whether it configures admission webhooks.
    pub(crate) fn is_webhook_configuration(&self) -> bool {
        self.group() == "admissionregistration.k8s.io" && self.kind.ends_with("WebhookConfiguration")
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
    /// Whether it, or the `List` around it, has a `helm.sh/resource-policy`. Helm's uninstall keeps it for any value.
    pub has_resource_policy: bool,
}

impl Object {
    /// Whether `helm.sh/resource-policy: keep` spares it from deletion.
    pub(crate) fn is_kept(&self) -> bool {
        is_kept(&self.body)
    }

    /// Whether a chart might not be able to make it again. A custom resource may stand for a database.
    pub(crate) fn holds_data(&self) -> bool {
        holds_data(&self.id, &self.body)
    }

    /// Makes it fit to send: in its namespace or in none, and with nothing that only the server may set.
    pub(crate) fn place(&mut self, namespaced: bool) {
        let metadata = crate::json::map_at(crate::json::as_map(&mut self.body), "metadata");
        metadata.retain(|key, _| {
            !matches!(key.as_str(), "namespace" | "resourceVersion" | "uid" | "creationTimestamp" | "managedFields")
        });
        if namespaced {
            metadata.insert("namespace".into(), self.id.namespace.clone().into());
        } else {
            self.id.namespace.clear();
        }
    }
}

pub(crate) fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][name].as_str()
}

pub(crate) fn is_kept(object: &Value) -> bool {
    annotation(object, RESOURCE_POLICY).is_some_and(|policy| policy.trim().eq_ignore_ascii_case("keep"))
}

pub(crate) fn holds_data(id: &ObjectId, body: &Value) -> bool {
    match (id.group(), id.kind.as_str()) {
        ("apps", "StatefulSet") => body["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete",
        ("apiextensions.k8s.io", _) => true,
        _ => id.is_secret() || id.is_storage() || id.is_custom(),
    }
}

pub(crate) fn is_hook(object: &Value) -> bool {
    annotation(object, "helm.sh/hook").is_some()
}

/// When the server created a live object, by its own clock.
pub(crate) fn created(object: &Value) -> Option<jiff::Timestamp> {
    object["metadata"]["creationTimestamp"].as_str()?.parse().ok()
}

/// An object of a core kind, or a custom one if it is a `Widget`, with exactly this body.
#[cfg(test)]
pub(crate) fn object(kind: &str, body: &str) -> Object {
    let api_version = if kind == "Widget" { "example.test/v1" } else { "v1" };
    Object { id: ObjectId::new(api_version, kind, "apps", "web"), body: yaml(body), has_resource_policy: false }
}

#[cfg(test)]
pub(crate) fn objects(manifest: &str) -> Vec<Object> {
    parse(manifest, "apps").unwrap()
}

#[cfg(test)]
pub(crate) fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}
