//! Finds the objects of a release that were deleted or edited in the cluster.

use std::collections::HashMap;

use futures::{StreamExt, stream};
use serde_json::Value;

use super::autoscalers;
use super::compare::{Comparison, compare};
use super::ignore::IgnoredField;
use super::listings::Listings;
use crate::kube::{Cluster, Error};
use crate::manifest::field::{self, Field};
use crate::manifest::{Object, ObjectId};

/// How many objects of one release are looked at at once. Most of many share a list, and `burst_limit` bounds the rest.
const CONCURRENCY: usize = 256;
/// The objects that are named as unreadable before the rest are only counted.
const UNREADABLE_SHOWN: usize = 5;

/// What a look at a release's live objects found.
#[derive(Default)]
pub struct Drift {
    /// A line for each drifted object: `ConfigMap/web: deleted`, `Deployment/web: spec.replicas`.
    pub lines: Vec<String>,
    /// Why some objects could not be judged.
    pub unreadable: Vec<String>,
    /// The drifted objects as they should be. Ignored fields hold their live values.
    pub restore: Vec<Object>,
}

/// Reads live objects for all releases of one provider, sharing requests between them.
pub(crate) struct Observer {
    cluster: Cluster,
    listings: Listings,
}

impl Observer {
    /// Sends no request yet.
    pub(crate) fn new(cluster: Cluster) -> Self {
        Self { cluster, listings: Listings::default() }
    }

    /// Compares a manifest's objects with the live ones.
    pub(crate) async fn drift(&self, objects: &[Object], release_namespace: &str, ignored: &[IgnoredField]) -> Drift {
        // Of two documents for one object, the later is what an apply leaves.
        let last: HashMap<_, _> = objects.iter().map(|object| (object.id.key(), object)).collect();
        let judged = objects.iter().filter(|&object| std::ptr::eq(last[&object.id.key()], object));
        let looks: Vec<_> =
            judged.map(|object| async move { (object, self.look_at(object, objects, ignored).await) }).collect();
        let mut looks = stream::iter(looks).buffered(CONCURRENCY);
        let mut drift = Drift::default();
        while let Some((object, outcome)) = looks.next().await {
            match outcome {
                Ok(None) => {}
                Ok(Some((what, body))) => {
                    drift.lines.push(format!("{}: {what}", object.id.label(release_namespace)));
                    drift.restore.push(Object { id: object.id.clone(), body, ..*object });
                }
                Err(error) => drift.unreadable.push(error.to_string()),
            }
        }
        Drift { unreadable: crate::abridged(drift.unreadable, UNREADABLE_SHOWN), ..drift }
    }

    /// What drifted, if anything, and the body that restores it.
    async fn look_at(
        &self,
        object: &Object,
        release: &[Object],
        ignored: &[IgnoredField],
    ) -> Result<Option<(String, Value)>, Error> {
        let replicas = IgnoredField::replicas();
        let mut ignored: Vec<_> = ignored.iter().filter(|entry| entry.is_about(&object.id)).collect();
        if object.id.name.is_empty() || ignored.iter().any(|entry| entry.covers(&Field::default())) {
            return Ok(None);
        }
        // A shared list may be a little old, so it can clear an object but not accuse it.
        let listed = self.listings.find(&self.cluster, &object.id).await;
        if listed.is_some_and(|live| !is_terminating(&live) && compare(object, &live, &ignored).differences.is_empty())
        {
            return Ok(None);
        }
        let Some(live) = self.cluster.get(&object.id).await?.filter(|live| !is_terminating(live)) else {
            let deleted = !runs_once(object) && !self.lives_on_in_another_version(&object.id).await?;
            return Ok(deleted.then(|| ("deleted".to_owned(), object.body.clone())));
        };
        let (wanted, found) = (&object.body["spec"]["replicas"], &live["spec"]["replicas"]);
        if !wanted.is_null() && wanted != found && autoscalers::scale(&self.cluster, release, &object.id).await {
            ignored.push(&replicas);
        }
        let Comparison { mut differences, wanted, corrected } = compare(object, &live, &ignored);
        if !differences.is_empty() {
            let inevitable = self.differences_after(corrected, object, &ignored).await;
            differences.retain(|difference| !inevitable.contains(difference));
        }
        Ok((!differences.is_empty()).then(|| (field::enumerate(differences.iter().map(|(field, _)| field)), wanted)))
    }

    /// A cluster that no longer serves the manifest's API version still has the object, but with other fields.
    async fn lives_on_in_another_version(&self, id: &ObjectId) -> Result<bool, Error> {
        match self.cluster.in_served_version(id).await? {
            Some(served) if served != *id => Ok(self.cluster.get_metadata(&served).await?.is_some()),
            _ => Ok(false),
        }
    }

    /// What would still differ after a correction, by a dry run. That is the work of the server, which drops unknown
    /// fields and fills in defaults, or of an admission webhook, and so no drift. If the dry run is refused, as
    /// for a user who may only read, nothing is excused.
    async fn differences_after(
        &self,
        mut corrected: Value,
        object: &Object,
        ignored: &[&IgnoredField],
    ) -> Vec<(Field, Value)> {
        if let Some(metadata) = corrected["metadata"].as_object_mut() {
            metadata.retain(|key, _| key == "labels" || key == "annotations");
        }
        let after = self.cluster.preview(&object.id, &corrected).await;
        after.map(|after| compare(object, &after, ignored).differences).unwrap_or_default()
    }
}

fn is_terminating(live: &Value) -> bool {
    live["metadata"]["deletionTimestamp"].is_string()
}

/// What runs to an end is cleaned up afterwards, and restoring it would run it again.
fn runs_once(object: &Object) -> bool {
    match (object.id.group(), object.id.kind.as_str()) {
        ("batch", "Job") => true,
        ("", "Pod") => matches!(object.body["spec"]["restartPolicy"].as_str(), Some("Never" | "OnFailure")),
        _ => false,
    }
}
