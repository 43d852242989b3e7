//! Fields that the API server refuses to change, and the kinds that may be created again for them.

use std::str::FromStr;

use super::{Object, ObjectId};

/// An entry of `recreate_on_immutable`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RecreatedKind(String);

impl FromStr for RecreatedKind {
    type Err = String;

    fn from_str(kind: &str) -> Result<Self, String> {
        let refused = ["PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition"];
        if kind.is_empty() || !kind.chars().all(|c| c.is_ascii_alphanumeric()) {
            Err(format!("{kind:?} is not the name of a kind, such as \"StatefulSet\""))
        } else if let Some(kind) = refused.iter().find(|refused| refused.eq_ignore_ascii_case(kind)) {
            Err(format!("a {kind} is never created again, since deleting it deletes data"))
        } else {
            Ok(Self(kind.to_owned()))
        }
    }
}

impl RecreatedKind {
    pub(crate) fn any_is_of(kinds: &[Self], id: &ObjectId) -> bool {
        kinds.iter().any(|kind| kind.0.eq_ignore_ascii_case(&id.kind))
    }
}

/// Whether the field under these map `keys` of the `deployed` object is immutable; `None` for a custom resource.
///
/// A plan must not depend on the server, so it reads this table. An apply asks the server.
pub(crate) fn is_immutable(deployed: &Object, keys: &[&str]) -> Option<bool> {
    Some(match (deployed.id.kind.as_str(), keys) {
        (_, ["metadata" | "apiVersion" | "status", ..]) => false,
        _ if deployed.id.is_custom() => return None,
        ("Deployment" | "DaemonSet" | "ReplicaSet", ["spec", "selector", ..]) => true,
        ("StatefulSet", ["spec", "selector" | "serviceName" | "volumeClaimTemplates" | "podManagementPolicy", ..]) => {
            true
        }
        ("StatefulSet", ["spec", "revisionHistoryLimit"]) => true,
        ("Job", ["spec", "template" | "selector" | "completions" | "completionMode" | "podFailurePolicy", ..]) => true,
        ("Pod", ["spec", "containers" | "initContainers", "image"]) => false,
        ("Pod", ["spec", field, ..]) => !matches!(*field, "activeDeadlineSeconds" | "tolerations"),
        ("Service", ["spec", "clusterIP" | "clusterIPs" | "loadBalancerClass"]) | ("Secret", ["type"]) => true,
        ("Secret" | "ConfigMap", _) => deployed.body["immutable"] == true,
        ("RoleBinding" | "ClusterRoleBinding", ["roleRef", ..]) => true,
        ("StorageClass", ["provisioner" | "parameters" | "reclaimPolicy" | "volumeBindingMode", ..]) => true,
        ("PriorityClass", ["value" | "preemptionPolicy"]) | ("IngressClass", ["spec", "controller"]) => true,
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::object;

    #[test]
    fn the_table_tells_fields_apart() {
        for (kind, body, path, expected) in [
            ("StatefulSet", "{}", "spec.serviceName", Some(true)),
            ("StatefulSet", "{}", "spec.template.spec", Some(false)),
            ("Pod", "{}", "spec.containers.image", Some(false)),
            ("Pod", "{}", "spec.containers.args", Some(true)),
            ("ConfigMap", "immutable: true", "data.a", Some(true)),
            ("ConfigMap", "immutable: true", "metadata.labels.a", Some(false)),
            ("ConfigMap", "{}", "data.a", Some(false)),
            ("Widget", "{}", "spec.size", None),
        ] {
            assert_eq!(is_immutable(&object(kind, body), &Vec::from_iter(path.split('.'))), expected, "{kind} {path}");
        }
    }

    #[test]
    fn kinds_that_hold_volumes_are_refused() {
        let accepted = ["Job", "persistentvolumeclaim", "Namespace", "", "apps/Deployment"]
            .map(|kind| kind.parse::<RecreatedKind>().is_ok());
        assert_eq!(accepted, [true, false, false, false, false]);
    }
}
