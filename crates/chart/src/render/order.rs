//! The order in which Helm installs and removes objects, by kind.

use std::cmp::Ordering;

use crate::HelmVersion;

#[rustfmt::skip]
const INSTALL: [&str; 36] = [
    "PriorityClass", "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy",
    "PodDisruptionBudget", "ServiceAccount", "Secret", "SecretList", "ConfigMap", "StorageClass", "PersistentVolume",
    "PersistentVolumeClaim", "CustomResourceDefinition", "ClusterRole", "ClusterRoleList", "ClusterRoleBinding",
    "ClusterRoleBindingList", "Role", "RoleList", "RoleBinding", "RoleBindingList", "Service", "DaemonSet", "Pod",
    "ReplicationController", "ReplicaSet", "Deployment", "HorizontalPodAutoscaler", "StatefulSet", "Job", "CronJob",
    "IngressClass", "Ingress", "APIService",
];

/// Follow those, where Helm knows them.
const WEBHOOKS: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/// Compares two kinds as Helm does for an install: known kinds in its order, then the others by name.
pub fn install_order(a: &str, b: &str, version: HelmVersion) -> Ordering {
    install_rank(a, version).cmp(&install_rank(b, version))
}

/// Compares two kinds as Helm does for an uninstall: known kinds in its order, then the others by name.
pub fn uninstall_order(a: &str, b: &str) -> Ordering {
    uninstall_rank(a).cmp(&uninstall_rank(b))
}

fn install_rank(kind: &str, version: HelmVersion) -> (usize, &str) {
    let webhooks: &[&str] = if version.behavior().orders_webhooks { &WEBHOOKS } else { &[] };
    (INSTALL.iter().chain(webhooks).position(|known| *known == kind).unwrap_or(usize::MAX), kind)
}

/// The reverse of the install order, except that services go as soon as the ingresses have.
fn uninstall_rank(kind: &str) -> (usize, &str) {
    let place = if kind == "Service" { "IngressClass" } else { kind };
    (INSTALL.iter().rev().position(|known| *known == place).unwrap_or(usize::MAX), kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_kinds_come_last_both_ways() {
        let mut kinds = ["Widget", "Service", "CronJob", "Gadget", "Namespace", "IngressClass", "Deployment"];
        kinds.sort_by(|a, b| install_order(a, b, HelmVersion::V3));
        assert_eq!(kinds, ["Namespace", "Service", "Deployment", "CronJob", "IngressClass", "Gadget", "Widget"]);
        kinds.sort_by(|a, b| uninstall_order(a, b));
        assert_eq!(kinds, ["IngressClass", "Service", "CronJob", "Deployment", "Namespace", "Gadget", "Widget"]);
    }
}
