//! Bringing live objects in line with a manifest: in Helm's order, and at once where no order is needed.

use std::collections::HashMap;
use std::time::Duration;

use futures::future::join_all;
use rand::Rng;
use serde_json::{Value, json};

use super::order::{batches, joined};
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
        for batch in joined(batches(objects, &new_kinds), |object| self.only_relabels(object)) {
            let is_used = |definition: &&Definition| batch.iter().any(|object| definition.defines(&object.id));
            let awaited: Vec<_> = manifest.awaited.iter().filter(is_used).cloned().collect();
            crds::await_served(self.run, &awaited).await?;
            let applying: Vec<_> = batch.iter().map(|object| self.apply(object)).collect();
            together(applying).await?;
        }
        Ok(())
    }

    /// Whether the write changes nothing but the object's own labels, as a new version of a chart does to most.
    fn only_relabels(&self, object: &Object) -> bool {
        let Some(Some(live)) = self.read_ahead.and_then(|ahead| ahead.0.get(&object.id)) else { return false };
        let Some(item) = self.inventory.get(&object.id).filter(|item| item.is_deployed) else { return false };
        let is_labels = |patch: Value| patch == json!({"metadata": {"labels": patch["metadata"]["labels"]}});
        // A namespace's labels choose the policies for what follows.
        !self.replaces
            && object.id.kind != "Namespace"
            && live["metadata"]["deletionTimestamp"].is_null()
            && item.versions.patch(object, live).is_none_or(is_labels)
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
