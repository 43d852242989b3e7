//! Asking the API server whether it would accept an upgrade's writes, so that none is refused half-way.

use std::collections::HashSet;

use futures::future::join_all;
use serde_json::Value;

use super::apply::Applier;
use crate::kube::{self, Reason};
use crate::manifest::{Object, ObjectId};
use crate::release::AttemptError;
use crate::release::inventory::Inventory;

/// How the error begins, by which a later plan knows that the revision wrote nothing.
pub(in crate::release) const REFUSED: &str = "the cluster refuses this upgrade in a dry run";

/// Fails with each refusal that the real write is sure to meet too.
pub(in crate::release) async fn check(applier: Applier<'_>) -> Result<(), AttemptError> {
    let applier = Applier { is_dry_run: true, ..applier };
    let changed = worth_trying(applier.inventory, &applier.manifest.objects);
    let trying: Vec<_> = changed.iter().map(|object| applier.apply(object)).collect();
    let mut refusals = Vec::new();
    for (position, outcome) in join_all(trying).await.into_iter().enumerate() {
        let earlier = changed[..position].iter().map(|object| &object.id);
        if let Err(AttemptError::Cluster(error)) = outcome
            && is_conclusive(&error, &changed[position].id, earlier)
        {
            let advice = if is_about_immutability(&error) { advice(&changed[position].id) } else { String::new() };
            refusals.push(format!("{error}{advice}"));
        }
    }
    if refusals.is_empty() { Ok(()) } else { Err(AttemptError::DryRun(refusals)) }
}

/// The objects that change. A new version of a chart changes the labels of all, so one stands for each such change.
fn worth_trying<'a>(inventory: &Inventory, objects: &'a [Object]) -> Vec<&'a Object> {
    let (changed, relabelled): (Vec<_>, Vec<_>) = objects.iter().partition(|object| is_changed(inventory, object));
    let mut tried: HashSet<_> = changed.iter().flat_map(|object| label_changes(inventory, object)).collect();
    let mut chosen: HashSet<_> = changed.iter().map(|object| &object.id).collect();
    for object in relabelled {
        let known = tried.len();
        tried.extend(label_changes(inventory, object));
        chosen.extend((tried.len() > known).then_some(&object.id));
    }
    objects.iter().filter(|object| chosen.contains(&object.id)).collect()
}

/// Each label that is set or removed, as `name=value`.
fn label_changes(inventory: &Inventory, object: &Object) -> Vec<String> {
    let deployed = inventory.get(&object.id).and_then(|item| item.versions.deployed.as_ref());
    let [old, new] = [deployed.unwrap_or(&Value::Null), &object.body].map(|body| &body["metadata"]["labels"]);
    let names = [old, new].into_iter().filter_map(Value::as_object).flat_map(|labels| labels.keys());
    names.filter(|name| old[name] != new[name]).map(|name| format!("{name}={}", new[name])).collect()
}

/// Whether more changes than its labels. Those of a namespace choose policies, and so count.
fn is_changed(inventory: &Inventory, object: &Object) -> bool {
    let without_labels = |body: &Value| {
        let mut body = body.clone();
        if let Some(metadata) = body["metadata"].as_object_mut().filter(|_| object.id.kind != "Namespace") {
            metadata.remove("labels");
        }
        body
    };
    let Some(versions) = inventory.get(&object.id).map(|item| &item.versions) else { return true };
    let differs = |body: &Value| *body != object.body && without_labels(body) != without_labels(&object.body);
    versions.deployed.as_ref().is_none_or(differs) || versions.attempts.iter().any(differs)
}

/// Whether the real write must fail too, though the `earlier` objects will have been written by then.
fn is_conclusive<'a>(error: &kube::Error, id: &ObjectId, mut earlier: impl Iterator<Item = &'a ObjectId>) -> bool {
    let kube::Error::Refused { reason: Reason::Invalid | Reason::Forbidden, message, .. } = error else { return false };
    // The user may only read, a webhook has side effects, or an earlier write may free an address, a port or a quota.
    let excuses = ["cannot patch resource", "cannot create resource", "cannot update resource", "cannot get resource"];
    let more = ["does not support dry run", "already allocated", "exceeded quota"];
    if excuses.iter().chain(&more).any(|words| message.contains(words)) {
        return false;
    }
    let is_policy = is_denial(error) || error.is(Reason::Forbidden);
    match (is_policy, id.is_custom()) {
        (false, false) => true,
        (false, true) => {
            !earlier.any(|other| other.kind == "CustomResourceDefinition" || other.is_webhook_configuration())
        }
        // An operator's webhook may look at any object, and may itself be among those that are upgraded.
        (true, true) => earlier.next().is_none(),
        (true, false) => !earlier.any(sways_admission),
    }
}

/// Whether a webhook or an admission policy refused, and not the server's own validation.
pub(super) fn is_denial(error: &kube::Error) -> bool {
    let message = error.to_string();
    message.contains("denied the request") || message.contains("denied request")
}

fn sways_admission(id: &ObjectId) -> bool {
    id.is_custom()
        || matches!(id.group(), "admissionregistration.k8s.io" | "rbac.authorization.k8s.io" | "apiextensions.k8s.io")
        || matches!(id.kind.as_str(), "Namespace" | "ResourceQuota" | "LimitRange" | "ServiceAccount" | "Ingress")
        || id.kind.ends_with("Class")
}

fn is_about_immutability(error: &kube::Error) -> bool {
    let message = error.to_string();
    ["immutable", "are forbidden", "may not change", "cannot change", "may not be changed"]
        .iter()
        .any(|words| message.contains(words))
}

fn advice(id: &ObjectId) -> String {
    match id.kind.parse::<crate::manifest::RecreatedKind>() {
        Ok(_) => format!(". To delete it and create it again, add {:?} to recreate_on_immutable", id.kind),
        Err(_) => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_counts_only_if_no_earlier_write_could_lift_it() {
        let id = |kind: &str| match kind {
            "Widget" => ObjectId::new("example.test/v1", kind, "apps", "a"),
            _ => ObjectId::new("v1", kind, "apps", "a"),
        };
        let denied = "admission webhook \"a\" denied the request: no";
        for (reason, message, kind, earlier, expected) in [
            (Reason::Invalid, "spec: field is immutable", "Pod", &["Namespace"][..], true),
            (Reason::Invalid, "nodePort: provided port is already allocated", "Service", &[], false),
            (Reason::Invalid, "admission webhook \"a\" does not support dry run", "Pod", &[], false),
            (Reason::Forbidden, "User \"a\" cannot patch resource \"pods\"", "Pod", &[], false),
            (Reason::NotFound, "namespaces \"new\" not found", "Pod", &[], false),
            (Reason::WebhookDown, "failed calling webhook", "Pod", &[], false),
            (Reason::Invalid, denied, "Pod", &["ConfigMap"], true),
            (Reason::Invalid, denied, "Pod", &["Widget"], false),
            (Reason::Forbidden, "violates PodSecurity", "Pod", &["Namespace"], false),
            (Reason::Invalid, "spec.size: must be a number", "Widget", &["ConfigMap"], true),
            (Reason::Invalid, "spec.size: must be a number", "Widget", &["CustomResourceDefinition"], false),
            (Reason::Invalid, denied, "Widget", &[], true),
            (Reason::Invalid, denied, "Widget", &["Secret"], false),
        ] {
            let error = kube::Error::Refused { action: "update".into(), reason, message: message.into() };
            let earlier: Vec<_> = earlier.iter().map(|kind| id(kind)).collect();
            assert_eq!(is_conclusive(&error, &id(kind), earlier.iter()), expected, "{message} after {earlier:?}");
        }
    }
}
