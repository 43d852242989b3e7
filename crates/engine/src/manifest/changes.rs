//! What an upgrade adds, changes and removes, from two manifests.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use serde_json::Value;

use super::field::{self, Field, Step};
use super::{Object, ObjectId};

/// What happens to one object. It displays as `+ Service/web`, `- Job/seed` or `~ Deployment/web: spec.replicas`.
#[derive(Debug, Clone)]
pub(crate) struct Change {
    id: ObjectId,
    label: String,
    action: Action,
}

#[derive(Debug, Clone)]
enum Action {
    Add,
    Edit(Vec<Field>),
    Delete,
    /// It leaves the release but stays in the cluster.
    Abandon,
}

impl Change {
    /// A sentence, if this deletes an object that takes data or other objects with it.
    pub(crate) fn warning(&self) -> Option<String> {
        let loss = match (&self.action, self.id.group(), self.id.kind.as_str()) {
            (Action::Delete, "", "PersistentVolumeClaim") => "and may delete the data on its volume",
            (Action::Delete, "", "Namespace") => "and everything in it",
            (Action::Delete, "apiextensions.k8s.io", _) => "and every custom resource of that kind in the cluster",
            _ => return None,
        };
        Some(format!(
            "This upgrade deletes {} {loss}. To spare it, first give it the annotation helm.sh/resource-policy: keep.",
            self.label
        ))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = &self.label;
        match &self.action {
            Action::Add => write!(f, "+ {label}"),
            Action::Edit(fields) => write!(f, "~ {label}: {}", field::enumerate(fields.iter())),
            Action::Delete => write!(f, "- {label}"),
            Action::Abandon => write!(f, "- {label} (kept in the cluster)"),
        }
    }
}

/// The additions and edits in the order of `after`, then the removals.
pub(crate) fn changes(before: &[Object], after: &[Object], release_namespace: &str) -> Vec<Change> {
    let change = |id: &ObjectId, action| Change { id: id.clone(), label: id.label(release_namespace), action };
    let (old, new) = (by_identity(before), by_identity(after));
    let written = after.iter().filter_map(|object| {
        let Some(old) = old.get(&identity(&object.id)) else { return Some(change(&object.id, Action::Add)) };
        let mut fields = Vec::new();
        collect_edits(&old.body, &object.body, &mut Field::default(), &mut fields);
        (!fields.is_empty()).then(|| change(&object.id, Action::Edit(fields)))
    });
    let removed = before.iter().filter(|object| !new.contains_key(&identity(&object.id)));
    let removed =
        removed.map(|object| change(&object.id, if object.is_kept() { Action::Abandon } else { Action::Delete }));
    written.chain(removed).collect()
}

type Identity<'a> = (&'a str, &'a str, &'a str, &'a str);

fn by_identity(objects: &[Object]) -> HashMap<Identity<'_>, &Object> {
    objects.iter().map(|object| (identity(&object.id), object)).collect()
}

/// Charts often give cluster-wide objects a namespace, which the server ignores. Changing it moves nothing.
fn identity(id: &ObjectId) -> Identity<'_> {
    let (group, kind, namespace, name) = id.key();
    let cluster_wide = matches!(
        (group, kind),
        ("", "Namespace" | "PersistentVolume")
            | ("rbac.authorization.k8s.io", "ClusterRole" | "ClusterRoleBinding")
            | ("apiextensions.k8s.io" | "admissionregistration.k8s.io" | "apiregistration.k8s.io", _)
            | (_, "StorageClass" | "PriorityClass" | "IngressClass" | "CSIDriver" | "RuntimeClass")
    );
    (group, kind, if cluster_wide { "" } else { namespace }, name)
}

fn collect_edits(old: &Value, new: &Value, at: &mut Field, found: &mut Vec<Field>) {
    if old == new {
        return;
    }
    let already = found.len();
    let mut descend = |step, old, new| {
        at.0.push(step);
        collect_edits(old, new, at, found);
        at.0.pop();
    };
    match (old, new) {
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
            let keys: BTreeSet<_> =
                [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
            keys.into_iter().for_each(|key| descend(Step::Key(key.clone()), &old[key], &new[key]));
            // Two maps that differ only in null keys are the same to Kubernetes.
            if old.is_object() && new.is_object() {
                return;
            }
        }
        // Once items come, go or move, their positions say nothing, and the list stands for them.
        (Value::Array(old), Value::Array(new)) if old.iter().map(item_name).eq(new.iter().map(item_name)) => {
            old.iter().zip(new).enumerate().for_each(|(index, (old, new))| descend(Step::Index(index), old, new));
            return;
        }
        _ => {}
    }
    if found.len() == already {
        found.push(at.clone());
    }
}

fn item_name(item: &Value) -> &Value {
    &item["name"]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::objects;

    fn document(kind: &str, metadata: &str, rest: &str) -> String {
        format!("---\napiVersion: v1\nkind: {kind}\nmetadata: {{{metadata}}}\n{rest}\n")
    }

    fn lines(before: &[String], after: &[String]) -> Vec<String> {
        changes(&objects(&before.concat()), &objects(&after.concat()), "apps").iter().map(Change::to_string).collect()
    }

    #[test]
    fn lists_additions_edits_and_removals() {
        let pod = |image, env| {
            document("Pod", "name: web", &format!("spec: {{containers: [{{name: a, image: {image}, env: [{env}]}}]}}"))
        };
        let same = document("Service", "name: same", "spec: {type: ClusterIP}");
        let before = [pod("v1", "{name: B}"), document("ConfigMap", "name: old", ""), same];
        let same = document("Service", "name: same", "spec: {type: ClusterIP, clusterIP: null}");
        let after = [document("ConfigMap", "name: old, namespace: other", ""), pod("v2", "{name: A}, {name: B}"), same];
        assert_eq!(
            lines(&before, &after),
            [
                "+ ConfigMap/old (in other)",
                "~ Pod/web: spec.containers[0].env, spec.containers[0].image",
                "- ConfigMap/old"
            ]
        );
    }

    #[test]
    fn names_a_secrets_keys_and_not_its_data() {
        let before = [document("Secret", "name: db", "data: {tls.key: b2xk}")];
        let after = [document("Secret", "name: db", "data: {tls.key: bmV3}\nstringData: {password: hunter2}")];
        assert_eq!(lines(&before, &after), [r"~ Secret/db: data.tls\.key, stringData.password"]);
    }

    #[test]
    fn a_long_list_of_fields_is_cut() {
        let after =
            [document("ConfigMap", "name: c", "data: {a: x, b: x, c: x, d: x, e: x, f: x, g: x, h: x, i: x, j: x}")];
        assert!(lines(&[document("ConfigMap", "name: c", "")], &after)[0].ends_with("data.h and 2 more"));
    }

    #[test]
    fn warns_of_deletions_that_lose_data() {
        let before = [
            document("PersistentVolumeClaim", "name: data", ""),
            document("PersistentVolumeClaim", "name: kept, annotations: {helm.sh/resource-policy: keep}", ""),
            document("Namespace", "name: stays, namespace: ignored", ""),
            document("Namespace", "name: goes", ""),
            document("CustomResourceDefinition", "name: a.b.test", "").replace("v1", "apiextensions.k8s.io/v1"),
            document("ConfigMap", "name: harmless", ""),
        ];
        let found = changes(&objects(&before.concat()), &objects(&document("Namespace", "name: stays", "")), "apps");
        let warned: Vec<_> =
            found.iter().filter(|change| change.warning().is_some()).map(|change| &change.id.name).collect();
        assert_eq!(warned, ["data", "goes", "a.b.test"]);
    }
}
