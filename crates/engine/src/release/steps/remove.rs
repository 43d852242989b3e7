//! Deleting objects that a release no longer has: those that Helm would delete, and those that we are proven to have
//! made and that hold no data.

use chart::render::uninstall_order;
use serde_json::Value;

use crate::kube::Deletion;
use crate::manifest::{self, Holder, ManagedFields, ObjectId};
use crate::release::AttemptError;
use crate::release::inventory::Item;
use crate::release::run::{Run, together};
use crate::wait;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fate {
    Delete,
    /// `helm.sh/resource-policy` spares it.
    Keep,
    /// It may hold data, and only a revision that did not succeed speaks for deleting it.
    Spare,
    /// It is someone else's.
    Leave,
}

/// Deletes in Helm's order, and returns the objects that are not gone yet.
pub(in crate::release) async fn all(run: &Run<'_>, mut items: Vec<Item>) -> Result<Vec<ObjectId>, AttemptError> {
    // Webhooks go first: once their server is gone they would refuse the deletions that follow.
    items.sort_by(|a, b| {
        let webhooks_first = b.id.is_webhook_configuration().cmp(&a.id.is_webhook_configuration());
        webhooks_first.then_with(|| uninstall_order(&a.id.kind, &b.id.kind))
    });
    let looking: Vec<_> = items.iter().map(|item| run.cluster.get_metadata(&item.id)).collect();
    let mut doomed = Vec::new();
    for (item, live) in items.iter().zip(together(looking).await?) {
        let Some(live) = live else { continue };
        match fate(item, &live, &run.release.holder_of(&live)) {
            Fate::Delete => doomed.push((item.id.clone(), live["metadata"]["uid"].as_str().map(str::to_owned))),
            Fate::Keep => run.warn(format!("{} was kept because of its helm.sh/resource-policy", item.id)),
            Fate::Spare => run.warn(format!(
                "{} is no longer part of the release. It was kept because it may hold data and a revision has failed; \
                 delete it by hand if it is not needed",
                item.id
            )),
            Fate::Leave => tracing::info!("leaving {}, which is not this release's", item.id),
        }
    }
    let batches: Vec<_> = doomed.chunk_by(|a, b| a.0.kind == b.0.kind).collect();
    let mut lingering = Vec::new();
    for batch in batches {
        let deleting: Vec<_> = batch.iter().map(|(id, uid)| run.cluster.delete(id, uid.as_deref())).collect();
        let deletions = together(deleting).await?;
        lingering.extend(
            batch.iter().zip(deletions).filter(|(_, it)| *it == Deletion::Begun).map(|((id, _), _)| id.clone()),
        );
    }
    Ok(lingering)
}

/// Those of `items` that hold data and that [`all`] would delete.
pub(in crate::release) async fn losses(run: &Run<'_>, items: Vec<Item>) -> Result<Vec<String>, AttemptError> {
    let looking: Vec<_> = items.iter().map(|item| run.cluster.get_metadata(&item.id)).collect();
    let lives = items.iter().zip(together(looking).await?).filter_map(|(item, live)| Some((item, live?)));
    let lost = lives.filter(|(item, live)| {
        holds_data(item, live) && fate(item, live, &run.release.holder_of(live)) == Fate::Delete
    });
    Ok(lost.map(|(item, _)| item.id.to_string()).collect())
}

/// Deletes one object, and waits until its name is free.
pub(super) async fn and_wait(run: &Run<'_>, id: &ObjectId, uid: Option<&str>) -> Result<(), AttemptError> {
    if run.cluster.delete(id, uid).await? == Deletion::Begun {
        wait::deleted(run.cluster, std::slice::from_ref(id), run.timeout()).await?;
    }
    Ok(())
}

fn fate(item: &Item, live: &Value, holder: &Holder) -> Fate {
    let is_ours = match holder {
        Holder::Us => true,
        // Helm before 3.2 left no mark on objects.
        Holder::Nobody => item.is_deployed,
        Holder::Release(_) => false,
    };
    let has_become_a_hook = manifest::is_hook(live) && !manifest::is_hook(item.body());
    let is_proven = item.is_deployed || item.was_added_by_attempt(live);
    // A failed revision may have removed the deployed object, and someone else made another of its name.
    let is_our_writing = !ManagedFields::of(live).ours.is_null();
    if !is_ours || has_become_a_hook {
        Fate::Leave
    } else if item.is_kept || manifest::is_kept(live) {
        Fate::Keep
    } else if holds_data(item, live) {
        if item.is_in_base && is_proven { Fate::Delete } else { Fate::Spare }
    } else if item.is_in_base || (is_proven && is_our_writing) {
        Fate::Delete
    } else {
        Fate::Leave
    }
}

/// Whether a chart might not be able to make it again.
fn holds_data(item: &Item, live: &Value) -> bool {
    if (item.id.group(), item.id.kind.as_str()) == ("", "ConfigMap") {
        return ["f:data", "f:binaryData"].iter().any(|keys| !ManagedFields::of(live).theirs[keys].is_null());
    }
    let versions = item.versions.deployed.iter().chain(&item.versions.attempts);
    versions.chain([live]).any(|body| manifest::holds_data(&item.id, body))
}

#[cfg(test)]
mod tests {
    use Fate::{Delete, Keep, Leave, Spare};

    use super::*;
    use crate::manifest::{object, yaml};

    const OURS: &str = "managedFields: [{manager: helm, fieldsV1: {f:metadata: {}}}]";

    /// An object that an attempt of 2 January names.
    fn item(kind: &str, is_deployed: bool, is_in_base: bool) -> Item {
        let first_attempt = "2025-01-02T00:00:00Z".parse().ok();
        Item { is_deployed, is_in_base, first_attempt, ..Item::new(object(kind, "{}").id) }
    }

    fn live(day: u8, more: &str) -> Value {
        yaml(&format!("metadata: {{creationTimestamp: '2025-01-0{day}T00:00:00Z', {more}}}"))
    }

    #[test]
    fn data_goes_only_where_helm_would_delete_it_and_we_made_it() {
        for (is_deployed, is_in_base, day, stateless, data) in [
            (true, true, 1, Delete, Delete),
            (true, false, 1, Delete, Spare),
            (false, true, 2, Delete, Delete),
            (false, true, 1, Delete, Spare),
            (false, false, 2, Delete, Spare),
            (false, false, 1, Leave, Spare),
        ] {
            let fate = |kind| fate(&item(kind, is_deployed, is_in_base), &live(day, OURS), &Holder::Us);
            assert_eq!(["Service", "ConfigMap"].map(fate), [stateless; 2], "{is_deployed} {is_in_base} {day}");
            let holders = ["PersistentVolumeClaim", "Secret", "Namespace", "Widget"];
            assert_eq!(holders.map(fate), [data; 4], "{is_deployed} {is_in_base} {day}");
        }
    }

    #[test]
    fn what_someone_made_again_after_a_failed_revision_removed_it_stays() {
        let theirs = live(3, "managedFields: [{manager: kubectl, fieldsV1: {f:metadata: {}}}]");
        assert_eq!(fate(&item("Service", true, false), &theirs, &Holder::Us), Leave);
    }

    #[test]
    fn what_others_hold_or_wrote_stays() {
        let filled = "managedFields: [{manager: helm, fieldsV1: {f:data: {}}}, {manager: app, fieldsV1: {f:data: {}}}]";
        for (is_deployed, metadata, holder, expected) in [
            (true, "", Holder::Nobody, Delete),
            (true, "", Holder::Release("n/other".into()), Leave),
            (true, "annotations: {helm.sh/resource-policy: keep}", Holder::Us, Keep),
            (true, "annotations: {helm.sh/hook: pre-upgrade}", Holder::Us, Leave),
            (false, OURS, Holder::Nobody, Leave),
            (false, "", Holder::Us, Leave),
            (false, filled, Holder::Us, Spare),
        ] {
            let item = item("ConfigMap", is_deployed, is_deployed);
            assert_eq!(fate(&item, &live(2, metadata), &holder), expected, "{metadata} {holder:?}");
        }
    }
}
