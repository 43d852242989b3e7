//! Deleting objects that a release no longer has, and only those that are still its own.

use chart::render::uninstall_order;
use serde_json::Value;

use crate::actions::Error;
use crate::actions::footprint::{Origin, Trace};
use crate::actions::run::{Run, together};
use crate::kube::{Deletion, Reason};
use crate::objects::{self, Holder, ObjectId};
use crate::wait;

#[derive(Debug, PartialEq, Eq)]
enum Fate {
    Delete,
    /// `helm.sh/resource-policy` spares it.
    Keep,
    /// It is someone else's.
    Leave,
}

/// Deletes in Helm's order, and returns the objects that are not gone yet.
pub(in crate::actions) async fn all(run: &Run<'_>, mut traces: Vec<Trace>) -> Result<Vec<ObjectId>, Error> {
    // Webhooks go first: once their server is gone they would refuse the deletions that follow.
    traces.sort_by(|a, b| {
        let webhooks_first = b.id.is_webhook_configuration().cmp(&a.id.is_webhook_configuration());
        webhooks_first.then_with(|| uninstall_order(&a.id.kind, &b.id.kind))
    });
    let looking: Vec<_> = traces.iter().map(|trace| look(run, trace)).collect();
    let mut doomed = Vec::new();
    for (trace, live) in traces.iter().zip(together(looking).await?) {
        let Some(live) = live else { continue };
        match fate(trace, &live, &run.owner.holder_of(&live)) {
            Fate::Delete => doomed.push((trace.id.clone(), live["metadata"]["uid"].as_str().map(str::to_owned))),
            Fate::Keep => run.warn(format!("{} was kept because of its helm.sh/resource-policy", trace.id)),
            Fate::Leave => tracing::info!("leaving {}, which is not this release's", trace.id),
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

async fn look(run: &Run<'_>, trace: &Trace) -> Result<Option<Value>, Error> {
    match run.cluster.get_metadata(&trace.id).await {
        // Lacking that right may be why the attempt failed. It must not fail every later revision too.
        Err(error) if error.is(Reason::Forbidden) && matches!(trace.origin, Origin::AttemptedHook(_)) => Ok(None),
        live => Ok(live?),
    }
}

/// Deletes one object, and waits until its name is free.
pub(super) async fn and_wait(run: &Run<'_>, id: &ObjectId, uid: Option<&str>) -> Result<(), Error> {
    if run.cluster.delete(id, uid).await? == Deletion::Begun {
        wait::deleted(run.cluster, std::slice::from_ref(id), run.patience()).await?;
    }
    Ok(())
}

fn fate(trace: &Trace, live: &Value, holder: &Holder) -> Fate {
    let is_ours = match (trace.origin, holder) {
        (_, Holder::Release(_)) => false,
        (Origin::AttemptedHook(_), _) => {
            let holds_more =
                matches!(&*trace.id.kind, "CustomResourceDefinition" | "Namespace" | "PersistentVolumeClaim");
            objects::is_hook(live) && trace.was_added_by_attempt(live) && !holds_more
        }
        (_, Holder::Us) => true,
        // Helm before 3.2 left no mark on objects. One that has become a hook is no longer the manifest's.
        (Origin::Deployed, Holder::Nobody) => !objects::is_hook(live),
        (Origin::Attempt(_), Holder::Nobody) => false,
    };
    match is_ours {
        false => Fate::Leave,
        true if objects::is_kept(live) || trace.bodies.last().is_some_and(objects::is_kept) => Fate::Keep,
        true => Fate::Delete,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::yaml;

    fn fate_of(origin: Origin, metadata: &str, holder: Holder) -> Fate {
        let trace = Trace { id: ObjectId::new("batch/v1", "Job", "n", "j"), bodies: Vec::new(), origin };
        fate(&trace, &yaml(&format!("metadata: {{{metadata}}}")), &holder)
    }

    #[test]
    fn only_what_is_still_ours_is_deleted() {
        assert_eq!(fate_of(Origin::Deployed, "", Holder::Nobody), Fate::Delete);
        assert_eq!(fate_of(Origin::Deployed, "", Holder::Release("n/other".into())), Fate::Leave);
        assert_eq!(fate_of(Origin::Attempt(None), "", Holder::Nobody), Fate::Leave);
        assert_eq!(fate_of(Origin::Attempt(None), "", Holder::Us), Fate::Delete);
        assert_eq!(fate_of(Origin::Deployed, "annotations: {helm.sh/resource-policy: keep}", Holder::Us), Fate::Keep);
    }

    #[test]
    fn a_hook_goes_only_if_the_attempt_made_it() {
        let origin = Origin::AttemptedHook("2025-01-02T00:00:00Z".parse().ok());
        let hook =
            |day| format!("annotations: {{helm.sh/hook: pre-upgrade}}, creationTimestamp: '2025-01-0{day}T00:00:00Z'");
        assert_eq!(fate_of(origin, &hook(1), Holder::Nobody), Fate::Leave);
        assert_eq!(fate_of(origin, &hook(2), Holder::Nobody), Fate::Delete);
    }
}
