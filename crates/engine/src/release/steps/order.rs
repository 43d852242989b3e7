//! Which writes may be sent at once, within Helm's order. Pure.

use crate::manifest::{Definition, Object, ObjectId};

/// Runs of Helm's install order within which no kind needs another, and no policy or controller can tell the order.
const UNORDERED: [&[&str]; 7] = [
    &["PriorityClass", "Namespace"],
    &["NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy", "PodDisruptionBudget"],
    &["Secret", "ConfigMap", "StorageClass"],
    &["PersistentVolumeClaim", "CustomResourceDefinition", "ClusterRole"],
    &["ClusterRoleBinding", "Role"],
    &["RoleBinding", "Service"],
    &["DaemonSet", "Pod", "ReplicationController", "ReplicaSet", "Deployment"],
];

/// Runs of one kind, or of [`UNORDERED`] ones, in the manifest's order.
///
/// The server holds each create of a new custom kind for two seconds, so objects of all new kinds share a batch
/// where only webhook configurations lie between them.
pub(super) fn batches<'a>(objects: &'a [Object], new_kinds: &[&Definition]) -> Vec<Vec<&'a Object>> {
    let is_new = |object: &Object| new_kinds.iter().any(|definition| definition.defines(&object.id));
    let mut batches: Vec<Vec<&Object>> = Vec::new();
    let are_unordered = |a: &ObjectId, b: &ObjectId| {
        let has_both = |kinds: &&[&str]| kinds.contains(&a.kind.as_str()) && kinds.contains(&b.kind.as_str());
        !a.is_custom() && !b.is_custom() && UNORDERED.iter().any(has_both)
    };
    for run in objects.chunk_by(|a, b| a.id.kind == b.id.kind || are_unordered(&a.id, &b.id)) {
        let previous = batches.iter_mut().rfind(|batch| !batch[0].id.is_webhook_configuration());
        match previous.filter(|batch| is_new(batch[0]) && is_new(&run[0])) {
            Some(batch) => batch.extend(run),
            None => batches.push(run.iter().collect()),
        }
    }
    batches
}

/// What a hook does about access rights, if that is all that it does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    /// An account or a role.
    Defines,
    /// The server checks a binding against its role, so that goes first.
    Binds,
}

impl Access {
    pub(super) fn of(id: &ObjectId) -> Option<Self> {
        match (id.group(), id.kind.as_str()) {
            ("", "ServiceAccount") | ("rbac.authorization.k8s.io", "Role" | "ClusterRole") => Some(Self::Defines),
            ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => Some(Self::Binds),
            _ => None,
        }
    }
}

/// Hooks in Helm's order, each by its weight and its object if it has just one, as batches of their positions. Those
/// that only grant access and follow each other at one weight go in two batches. Any other goes alone.
pub(super) fn hook_batches(hooks: &[(i64, Option<ObjectId>)]) -> Vec<Vec<usize>> {
    let access = |&position: &usize| Access::of(hooks[position].1.as_ref()?);
    let is_repeated = |position: usize| hooks[..position].iter().any(|(_, id)| *id == hooks[position].1);
    let go_together = |a: &usize, b: &usize| {
        access(a).is_some() && access(b).is_some() && hooks[*a].0 == hooks[*b].0 && !is_repeated(*b)
    };
    let mut batches = Vec::new();
    for run in Vec::from_iter(0..hooks.len()).chunk_by_mut(go_together) {
        run.sort_by_key(access);
        batches.extend(run.chunk_by(|a, b| access(a) == access(b)).map(<[usize]>::to_vec));
    }
    batches
}

/// Joins neighbouring batches in which no write can matter to another object.
pub(super) fn joined(batches: Vec<Vec<&Object>>, is_inert: impl Fn(&Object) -> bool) -> Vec<Vec<&Object>> {
    let mut joined: Vec<Vec<&Object>> = Vec::new();
    let mut was_inert = false;
    for batch in batches {
        let is_inert = batch.iter().all(|object| is_inert(object));
        match joined.last_mut() {
            Some(previous) if was_inert && is_inert => previous.extend(batch),
            _ => joined.push(batch),
        }
        was_inert = is_inert;
    }
    joined
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn initials(batches: Vec<Vec<&Object>>) -> Vec<String> {
        batches.iter().map(|batch| batch.iter().map(|object| &object.id.kind[..1]).collect()).collect()
    }

    #[test]
    fn only_hooks_that_grant_access_at_one_weight_go_together() {
        let hook = |weight, api_version, kind| (weight, Some(ObjectId::new(api_version, kind, "", "x")));
        let rbac = |weight, kind| hook(weight, "rbac.authorization.k8s.io/v1", kind);
        let (account, job) = (hook(0, "v1", "ServiceAccount"), hook(0, "batch/v1", "Job"));
        for (hooks, expected) in [
            (
                vec![
                    account.clone(),
                    rbac(0, "ClusterRoleBinding"),
                    rbac(0, "Role"),
                    rbac(0, "RoleBinding"),
                    job.clone(),
                ],
                vec![vec![0, 2], vec![1, 3], vec![4]],
            ),
            (vec![account.clone(), job, rbac(0, "Role")], vec![vec![0], vec![1], vec![2]]),
            (vec![account.clone(), rbac(1, "Role")], vec![vec![0], vec![1]]),
            (vec![account.clone(), hook(0, "iam.example.test/v1", "Role")], vec![vec![0], vec![1]]),
            (vec![account.clone(), account], vec![vec![0], vec![1]]),
            (vec![(0, None), (0, None)], vec![vec![0], vec![1]]),
        ] {
            assert_eq!(hook_batches(&hooks), expected, "{hooks:?}");
        }
    }

    #[test]
    fn inert_writes_go_together_and_pass_no_other() {
        let objects = ["a", "b", "C", "d", "e", "f"].map(|kind| crate::manifest::object(kind, "{}"));
        let [a, b, c, d, e, f] = objects.each_ref();
        let batches = vec![vec![a], vec![b], vec![c, d], vec![e], vec![f]];
        assert_eq!(initials(joined(batches, |object| object.id.kind != "C")), ["ab", "Cd", "ef"]);
    }

    #[test]
    fn kinds_keep_their_order_and_new_ones_go_together() {
        let object = |(api_version, kind)| Object {
            id: ObjectId::new(api_version, kind, "", "x"),
            body: Value::Null,
            has_resource_policy: false,
        };
        let webhooks = ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration");
        let objects = [
            ("v1", "ServiceAccount"),
            ("v1", "Secret"),
            ("v1", "ConfigMap"),
            ("x.io/v1", "A"),
            webhooks,
            ("x.io/v1", "P"),
            ("x.io/v1", "Z"),
        ]
        .map(object);
        let definition = |kind: &str| Definition {
            id: objects[0].id.clone(),
            kind: kind.into(),
            api_versions: vec!["x.io/v1".into()],
            namespaced: true,
        };
        let found = initials(batches(&objects, &[&definition("A"), &definition("P")]));
        assert_eq!(found, ["S", "SC", "AP", "M", "Z"]);
    }
}
