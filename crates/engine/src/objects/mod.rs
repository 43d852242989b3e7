//! Kubernetes objects as a manifest describes them, and how to bring a live one in line. Nothing here touches a
//! cluster.

mod definition;
mod managers;
mod manifest;
mod merge;
mod ownership;
mod patch;
mod selector;

use std::fmt;

use serde_json::Value;

pub(crate) use definition::Definition;
pub(crate) use managers::{FIELD_MANAGER, fold_managers, is_applied_server_side};
pub(crate) use manifest::Error;
pub(crate) use manifest::parse;
pub(crate) use manifest::parse_file;
pub(crate) use merge::item_key;
pub(crate) use ownership::{Holder, Owner};
pub(crate) use patch::three_way_patch;
pub(crate) use selector::pod_selector;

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
}

impl Object {
    /// Whether `helm.sh/resource-policy: keep` spares it from deletion.
    pub(crate) fn is_kept(&self) -> bool {
        is_kept(&self.body)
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
        patch::fold_string_data(self);
    }
}

pub(crate) fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][name].as_str()
}

pub(crate) fn is_kept(object: &Value) -> bool {
    annotation(object, "helm.sh/resource-policy").is_some_and(|policy| policy.trim().eq_ignore_ascii_case("keep"))
}

pub(crate) fn is_hook(object: &Value) -> bool {
    annotation(object, "helm.sh/hook").is_some()
}

/// When the server created a live object, by its own clock.
pub(crate) fn created(object: &Value) -> Option<jiff::Timestamp> {
    object["metadata"]["creationTimestamp"].as_str()?.parse().ok()
}

#[cfg(test)]
pub(crate) fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}
