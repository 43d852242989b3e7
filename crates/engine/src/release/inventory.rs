//! Every object that a release may have in the cluster: those of the revision that runs, and of each attempt since.

use std::collections::{BTreeMap, HashMap, HashSet};

use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::Value;

use super::AttemptError;
use super::run::{Run, together};
use super::steps::preflight::Manifest;
use crate::manifest::{self, ManagedFields, Object, ObjectId, Versions};
use crate::storage::{self, History, Status};

const RECORDS_AT_ONCE: usize = 4;

/// The operation that an inventory is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Install,
    Upgrade,
    Rollback,
    Uninstall,
}

/// What is known of one object.
#[derive(Clone)]
pub(super) struct Item {
    /// In an API version that is served today.
    pub(super) id: ObjectId,
    pub(super) versions: Versions,
    /// Whether a revision that succeeded has it. The manifest of any other may never have been applied.
    pub(super) is_deployed: bool,
    /// When the first such other revision was recorded.
    pub(super) first_attempt: Option<Timestamp>,
    /// Whether it is in the manifest that Helm would start this operation from.
    pub(super) is_in_base: bool,
    /// Whether a `helm.sh/resource-policy` in a manifest spares it.
    pub(super) is_kept: bool,
}

impl Item {
    pub(super) fn new(id: ObjectId) -> Self {
        Self {
            id,
            versions: Versions::default(),
            is_deployed: false,
            first_attempt: None,
            is_in_base: false,
            is_kept: false,
        }
    }

    /// Whether a revision that did not succeed is proven to have created this live object.
    pub(super) fn was_added_by_attempt(&self, live: &Value) -> bool {
        let is_younger =
            self.first_attempt.zip(manifest::created(live)).is_some_and(|(began, created)| created >= began);
        !self.is_deployed && is_younger && !ManagedFields::of(live).ours.is_null()
    }

    /// The version that the newest manifest has.
    pub(super) fn body(&self) -> &Value {
        self.versions.attempts.last().or(self.versions.deployed.as_ref()).unwrap_or(&Value::Null)
    }
}

#[derive(Default)]
pub(super) struct Inventory {
    /// By [`key`].
    items: BTreeMap<ObjectId, Item>,
}

/// An identity that does not change with the API version.
pub(super) fn key(id: &ObjectId) -> ObjectId {
    let (group, kind, namespace, name) = id.key();
    ObjectId::new(group, kind, namespace, name)
}

impl Inventory {
    pub(super) async fn gather(run: &Run<'_>, history: &History, purpose: Purpose) -> Result<Self, AttemptError> {
        let (deployed, base) = roles(history, purpose);
        let fetches: Vec<_> =
            history.since_success().iter().map(|entry| history.record(run.store, entry.revision)).collect();
        let mut records = stream::iter(fetches).buffered(RECORDS_AT_ONCE);
        let mut inventory = Self::default();
        while let Some(fetched) = records.next().await {
            let record = match fetched {
                Err(error @ storage::Error::Corrupt { .. }) => {
                    run.warn(format!("objects may be left behind: {error}"));
                    continue;
                }
                fetched => fetched?,
            };
            let release = &record.release;
            let (is_deployed, is_base) = (deployed == Some(release.revision), base == Some(release.revision));
            let objects = match manifest::parse(&release.manifest, &release.namespace) {
                // Nothing was applied from a manifest that cannot be read.
                Err(_) if !is_deployed => continue,
                objects => objects?,
            };
            for object in served(run, objects).await? {
                let item = inventory.item(&object.id);
                item.is_deployed |= is_deployed;
                item.is_in_base |= is_base;
                // Helm's upgrade knows only the value `keep`.
                item.is_kept |=
                    object.is_kept() || (object.has_resource_policy && (purpose == Purpose::Uninstall || !is_base));
                if is_deployed && purpose != Purpose::Install {
                    item.versions.deployed = Some(object.body);
                } else if !item.versions.attempts.contains(&object.body) {
                    item.versions.attempts.push(object.body);
                }
                if !is_deployed {
                    item.first_attempt = item.first_attempt.or(record.created());
                }
            }
        }
        Ok(inventory)
    }

    /// Objects of the revision that runs, from which nothing is to be removed.
    pub(super) async fn of_drifted(run: &Run<'_>, objects: Vec<Object>) -> Result<Self, AttemptError> {
        let mut inventory = Self::default();
        for object in served(run, objects).await? {
            inventory.item(&object.id).is_deployed = true;
        }
        Ok(inventory)
    }

    fn item(&mut self, id: &ObjectId) -> &mut Item {
        self.items.entry(key(id)).or_insert_with(|| Item::new(id.clone()))
    }

    pub(super) fn get(&self, id: &ObjectId) -> Option<&Item> {
        self.items.get(&key(id))
    }

    pub(super) fn is_deployed(&self, id: &ObjectId) -> bool {
        self.get(id).is_some_and(|item| item.is_deployed)
    }

    /// What is not among `staying`.
    pub(super) fn without(&self, staying: &[Object]) -> Vec<Item> {
        let staying: HashSet<_> = staying.iter().map(|object| key(&object.id)).collect();
        self.items.iter().filter(|(key, _)| !staying.contains(key)).map(|(_, item)| item.clone()).collect()
    }

    /// What a revision of `manifest`, recorded at the time `began`, may have added to the release.
    pub(super) fn added(&self, manifest: &Manifest, began: Option<Timestamp>) -> Vec<Item> {
        let added = manifest.absent.iter().filter(|id| !self.is_deployed(id));
        added.map(|id| Item { first_attempt: began, is_in_base: true, ..Item::new(id.clone()) }).collect()
    }
}

/// The revision that is known to have been applied, and the one that Helm would start from.
pub(super) fn roles(history: &History, purpose: Purpose) -> (Option<u32>, Option<u32>) {
    let last = history.entries.last().map(|entry| entry.revision);
    let marked =
        history.since_success().first().filter(|entry| entry.status == Status::Deployed).map(|entry| entry.revision);
    let running = history.deployed.as_ref().map(|record| record.release.revision);
    match purpose {
        Purpose::Install => (running, None),
        Purpose::Upgrade => (running, marked.or(last)),
        // An earlier try has overwritten the last record's status.
        Purpose::Uninstall if history.status() == Some(Status::Uninstalling) => (marked.or(last), last),
        Purpose::Rollback | Purpose::Uninstall => (running, last),
    }
}

/// The objects as they would be sent today. Those of a kind that the cluster no longer serves are gone with it.
async fn served(run: &Run<'_>, objects: Vec<Object>) -> Result<Vec<Object>, AttemptError> {
    let kinds: HashSet<_> = objects.iter().map(|object| kind_of(&object.id)).collect();
    let versions: HashMap<_, _> =
        together(kinds.into_iter().map(|kind| locate(run, kind))).await?.into_iter().flatten().collect();
    let place = |mut object: Object| {
        let (api_version, namespaced) = versions.get(&kind_of(&object.id))?;
        object.id.api_version.clone_from(api_version);
        object.place(*namespaced);
        run.release.stamp(&mut object);
        Some(object)
    };
    Ok(objects.into_iter().filter_map(place).collect())
}

pub(super) fn kind_of(id: &ObjectId) -> ObjectId {
    ObjectId::new(&id.api_version, &id.kind, "", "")
}

/// The API version that serves a kind today, and whether the kind is namespaced.
async fn locate(run: &Run<'_>, kind: ObjectId) -> Result<Option<(ObjectId, (String, bool))>, AttemptError> {
    let Some(served) = run.cluster.in_served_version(&kind).await? else { return Ok(None) };
    let namespaced = run.cluster.is_namespaced(&served.api_version, &served.kind).await?;
    Ok(Some((kind, (served.api_version, namespaced))))
}

#[cfg(test)]
mod tests {
    use Status::{Deployed, Failed, Superseded, Uninstalling};

    use super::*;

    #[test]
    fn the_base_is_the_revision_that_helm_starts_from() {
        for (statuses, purpose, deployed, base) in [
            (&[Deployed, Failed][..], Purpose::Upgrade, Some(1), Some(1)),
            (&[Deployed, Failed], Purpose::Rollback, Some(1), Some(2)),
            (&[Deployed, Failed], Purpose::Uninstall, Some(1), Some(2)),
            (&[Deployed, Failed], Purpose::Install, Some(1), None),
            (&[Failed, Failed], Purpose::Upgrade, None, Some(2)),
            (&[Superseded, Failed], Purpose::Upgrade, Some(1), Some(2)),
            (&[Superseded, Uninstalling], Purpose::Uninstall, Some(2), Some(2)),
            (&[Deployed, Uninstalling], Purpose::Uninstall, Some(1), Some(2)),
        ] {
            let revisions: Vec<_> = statuses.iter().map(|&status| (status, Default::default(), false)).collect();
            assert_eq!(roles(&History::of(&revisions), purpose), (deployed, base), "{statuses:?}");
        }
    }
}
