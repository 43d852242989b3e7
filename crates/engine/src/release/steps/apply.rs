//! Bringing live objects in line with a manifest: in Helm's order, and at once where no order is needed.

use std::collections::HashMap;
use std::time::Duration;

use futures::future::join_all;
use rand::Rng;
use serde_json::Value;

use super::preflight::{Manifest, conflict};
use super::{crds, dry_run, pods, remove};
use crate::json::items;
use crate::kube::{self, Reason, Verb};
use crate::manifest::{self, Definition, Holder, Object, ObjectId, RecreatedKind, Versions};
use crate::release::AttemptError;
use crate::release::inventory::Inventory;
use crate::release::run::{Run, together};

/// How often an object is read again because another writer changed it between our read and our write.
const MOST_CONFLICTS: u32 = 12;
const CONFLICT_PAUSE: Duration = Duration::from_millis(40);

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

/// The live objects of a manifest, all read in one round trip. One that could not be read is read again in its turn.
pub(in crate::release) struct ReadAhead(HashMap<ObjectId, Option<Value>>);

impl ReadAhead {
    pub(in crate::release) async fn of(run: &Run<'_>, manifest: &Manifest) -> Self {
        let ids: Vec<_> =
            manifest.objects.iter().map(|object| &object.id).filter(|id| !manifest.absent.contains(id)).collect();
        let reading: Vec<_> = ids.iter().map(|id| run.cluster.get(id)).collect();
        let lives = ids.iter().zip(join_all(reading).await);
        Self(lives.filter_map(|(&id, live)| Some((id.clone(), live.ok()?))).collect())
    }
}

pub(in crate::release) struct Applier<'a> {
    pub(in crate::release) run: &'a Run<'a>,
    pub(in crate::release) manifest: &'a Manifest,
    pub(in crate::release) inventory: &'a Inventory,
    pub(in crate::release) read_ahead: Option<&'a ReadAhead>,
    pub(in crate::release) server_side: bool,
    /// Whether objects are replaced whole.
    pub(in crate::release) replaces: bool,
    /// Whether the server is only asked if it would accept each write.
    pub(in crate::release) is_dry_run: bool,
}

impl<'a> Applier<'a> {
    /// One that writes as the options say.
    pub(in crate::release) fn new(
        run: &'a Run<'a>,
        manifest: &'a Manifest,
        inventory: &'a Inventory,
        server_side: bool,
    ) -> Self {
        Self {
            run,
            manifest,
            inventory,
            read_ahead: None,
            server_side,
            replaces: run.options.force_update,
            is_dry_run: false,
        }
    }

    /// `objects` are of its manifest, and `new_kinds` were defined moments ago.
    pub(in crate::release) async fn apply_all(
        &self,
        objects: &[Object],
        new_kinds: &[Definition],
    ) -> Result<(), AttemptError> {
        let manifest = self.manifest;
        let new_kinds: Vec<_> = new_kinds.iter().chain(&manifest.awaited).collect();
        for batch in batches(objects, &new_kinds) {
            let is_used = |definition: &&Definition| batch.iter().any(|object| definition.defines(&object.id));
            let awaited: Vec<_> = manifest.awaited.iter().filter(is_used).cloned().collect();
            crds::await_served(self.run, &awaited).await?;
            let applying: Vec<_> = batch.iter().map(|object| self.apply(object)).collect();
            together(applying).await?;
        }
        Ok(())
    }

    pub(super) async fn apply(&self, object: &Object) -> Result<(), AttemptError> {
        // A patch holds only what differs. A server-side apply from an old reading would undo what others filled in.
        let read_ahead = self.read_ahead.filter(|_| self.is_dry_run || !self.server_side);
        let mut known = read_ahead.and_then(|ahead| ahead.0.get(&object.id).cloned());
        if self.manifest.absent.contains(&object.id) {
            known = Some(None);
        }
        let mut conflicts = 0;
        loop {
            let live = match known.take() {
                Some(live) => live,
                None => self.run.cluster.get(&object.id).await?,
            };
            let existed = live.is_some();
            let outcome = match live {
                None => self.create(object).await,
                Some(live) => self.change(object, live).await,
            };
            match outcome {
                Err(AttemptError::Cluster(error)) if is_stale(&error, existed) && conflicts < MOST_CONFLICTS => {
                    conflicts += 1;
                    let pause = CONFLICT_PAUSE.mul_f64(rand::thread_rng().gen_range(0.0..f64::from(conflicts)));
                    tokio::time::sleep(pause).await;
                }
                outcome => return outcome,
            }
        }
    }

    async fn create(&self, object: &Object) -> Result<(), AttemptError> {
        self.write(if self.server_side { Verb::Apply } else { Verb::Create }, object, &object.body).await
    }

    async fn change(&self, object: &Object, live: Value) -> Result<(), AttemptError> {
        let item = self.inventory.get(&object.id);
        let is_deployed = self.inventory.is_deployed(&object.id);
        // A hook that was not there when the manifest was checked has come from this revision.
        let is_own_hook = manifest::is_hook(&live) && self.run.release.holder_of(&live) == Holder::Nobody;
        if !is_deployed
            && !is_own_hook
            && let Some(conflict) = conflict(self.run, &object.id, &live)
        {
            return Err(AttemptError::NotOurs(conflict));
        }
        let is_leaving = live["metadata"]["deletionTimestamp"].is_string();
        if is_leaving && is_deployed && object.id.is_storage() {
            // Its finalizer waits for users that this release keeps running.
            self.run.warn(format!("{} is being deleted, and goes as soon as nothing uses it", object.id));
        } else if is_leaving {
            return self.recreate(object, &live).await;
        }
        // What a failed attempt made has never run, so it can make way where it cannot be changed or has failed.
        let is_expendable = item.is_some_and(|item| item.was_added_by_attempt(&live)) && is_stateless(object, &live);
        if is_expendable && has_failed(object, &live) {
            return self.recreate(object, &live).await;
        }
        let versions = item.map(|item| item.versions.clone()).unwrap_or_default();
        match self.update(object, &versions, &live).await {
            Err(AttemptError::Cluster(error)) if error.is(Reason::Invalid) && is_expendable => {
                self.recreate(object, &live).await
            }
            Err(AttemptError::Cluster(error)) if self.may_recreate(object, &error) => {
                // What cannot be created must not be deleted.
                self.try_create(object).await?;
                if !self.is_dry_run {
                    self.run.warn(format!("{} was deleted and created again: {error}", object.id));
                }
                self.recreate(object, &live).await
            }
            outcome => outcome,
        }
    }

    /// A policy that refuses an update is not to be got round.
    fn may_recreate(&self, object: &Object, error: &kube::Error) -> bool {
        RecreatedKind::any_is_of(&self.run.options.recreate_on_immutable, &object.id)
            && error.is(Reason::Invalid)
            && !dry_run::is_denial(error)
    }

    /// Whether the server would accept the object if the one of its name were gone, with the ports that it holds.
    async fn try_create(&self, object: &Object) -> Result<(), kube::Error> {
        match self.run.dry_run(Verb::Create, &object.id, &object.body).await {
            Err(error) if !error.is(Reason::AlreadyExists) && !error.to_string().contains("already allocated") => {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    async fn update(&self, object: &Object, versions: &Versions, live: &Value) -> Result<(), AttemptError> {
        // Replacing a claim or a volume would undo its binding.
        if self.replaces && !object.id.is_volume() {
            let mut replacement = versions.replacement(object, live).body;
            replacement["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"].clone();
            return self.write(Verb::Replace, object, &replacement).await;
        }
        let patch = versions.patch(object, live);
        if !self.server_side {
            return match patch {
                Some(patch) => self.write(Verb::Patch, object, &patch).await,
                None => Ok(()),
            };
        }
        if let Some(folding) = manifest::fold_managers(live) {
            if self.is_dry_run {
                // Without the folding, an apply would leave fields that the real one removes.
                return Ok(());
            }
            self.write(Verb::Patch, object, &folding).await?;
        } else if patch.is_none() && versions.are_only(object) && manifest::is_applied_server_side(live) {
            return Ok(());
        }
        self.write(Verb::Apply, object, &versions.apply_configuration(object, live)).await
    }

    async fn recreate(&self, object: &Object, live: &Value) -> Result<(), AttemptError> {
        if self.is_dry_run {
            return Ok(self.try_create(object).await?);
        }
        let is_running = self.inventory.is_deployed(&object.id) && live["metadata"]["deletionTimestamp"].is_null();
        if is_running && (object.id.group(), object.id.kind.as_str()) == ("apps", "StatefulSet") {
            pods::hand_over(self.run, live, object).await?;
        } else {
            remove::and_wait(self.run, &object.id, live["metadata"]["uid"].as_str()).await?;
        }
        self.create(object).await
    }

    async fn write(&self, verb: Verb, object: &Object, body: &Value) -> Result<(), AttemptError> {
        if self.is_dry_run {
            self.run.dry_run(verb, &object.id, body).await?;
        } else {
            self.run.write(verb, &object.id, body).await?;
        }
        Ok(())
    }
}

/// Whether a write failed only because the object is no longer as it was read.
fn is_stale(error: &kube::Error, existed: bool) -> bool {
    error.is(Reason::Conflict) || error.is(Reason::AlreadyExists) || (existed && error.is(Reason::NotFound))
}

fn is_stateless(object: &Object, live: &Value) -> bool {
    match (object.id.group(), object.id.kind.as_str()) {
        ("apps", "StatefulSet") => live["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] != "Delete",
        ("apps", "Deployment" | "DaemonSet") | ("batch", "Job") | ("", "Pod") => true,
        _ => false,
    }
}

fn has_failed(object: &Object, live: &Value) -> bool {
    let is_failure = |condition: &Value| condition["type"] == "Failed" && condition["status"] == "True";
    match object.id.kind.as_str() {
        "Job" => items(&live["status"]["conditions"]).any(is_failure),
        "Pod" => live["status"]["phase"] == "Failed",
        _ => false,
    }
}

/// Runs of one kind, or of [`UNORDERED`] ones, in the manifest's order.
///
/// The server holds each create of a new custom kind for two seconds, so objects of all new kinds share a batch
/// where only webhook configurations lie between them.
fn batches<'a>(objects: &'a [Object], new_kinds: &[&Definition]) -> Vec<Vec<&'a Object>> {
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

#[cfg(test)]
mod tests {
    use super::*;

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
        let initials = |batch: Vec<&Object>| batch.iter().map(|object| &object.id.kind[..1]).collect::<String>();
        let found: Vec<_> =
            batches(&objects, &[&definition("A"), &definition("P")]).into_iter().map(initials).collect();
        assert_eq!(found, ["S", "SC", "AP", "M", "Z"]);
    }
}
