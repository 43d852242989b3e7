//! Checks on a manifest before anything is changed: its kinds exist, and its objects are free or ours.

use std::collections::{HashMap, HashSet};

use crate::manifest::{self, Definition, Holder, Object, ObjectId};
use crate::release::AttemptError;
use crate::release::inventory::{Inventory, key, kind_of};
use crate::release::run::{Run, together};
use crate::storage::{self, History};
use crate::{abridged, kube};

const CONFLICTS_NAMED: usize = 5;

/// Objects that are ready to send.
pub(in crate::release) struct Manifest {
    pub(in crate::release) objects: Vec<Object>,
    /// Those that were seen not to exist.
    pub(in crate::release) absent: HashSet<ObjectId>,
    /// The kinds that do not exist yet, and that one of the objects or an earlier hook defines.
    pub(in crate::release) awaited: Vec<Definition>,
}

impl Manifest {
    /// `early` are the definitions that hooks make before these objects are applied.
    pub(in crate::release) async fn check(
        run: &Run<'_>,
        mut objects: Vec<Object>,
        early: &[Definition],
        inventory: &Inventory,
        history: &History,
    ) -> Result<Self, AttemptError> {
        if let Some(unnamed) = objects.iter().find(|object| object.id.name.is_empty()) {
            return Err(AttemptError::Unnamed(unnamed.id.kind.clone()));
        }
        let definitions: Vec<_> = objects.iter().filter_map(Definition::of).chain(early.iter().cloned()).collect();
        let kinds: HashSet<_> = objects.iter().map(|object| kind_of(&object.id)).collect();
        let scopes: HashMap<_, _> =
            together(kinds.into_iter().map(|kind| scope(run, kind, &definitions))).await?.into_iter().collect();
        for object in &mut objects {
            object.place(scopes[&kind_of(&object.id)].namespaced);
            run.release.stamp(object);
        }
        drop_repeats(run, &mut objects);
        let absent = claim(run, &objects, inventory, history).await?;
        Ok(Self { objects, absent, awaited: scopes.into_values().filter_map(|scope| scope.awaits).collect() })
    }
}

struct Scope {
    namespaced: bool,
    awaits: Option<Definition>,
}

async fn scope(run: &Run<'_>, kind: ObjectId, definitions: &[Definition]) -> Result<(ObjectId, Scope), AttemptError> {
    let definition = definitions.iter().find(|definition| definition.defines(&kind));
    let scope = match (run.cluster.is_namespaced(&kind.api_version, &kind.kind).await, definition) {
        (Ok(namespaced), _) => Scope { namespaced, awaits: None },
        (Err(kube::Error::UnknownKind { .. }), Some(definition)) => {
            Scope { namespaced: definition.namespaced, awaits: Some(definition.clone()) }
        }
        (Err(error), _) => return Err(error.into()),
    };
    Ok((kind, scope))
}

/// Of two documents for one object, the later is kept.
fn drop_repeats(run: &Run<'_>, objects: &mut Vec<Object>) {
    let mut seen = HashSet::new();
    objects.reverse();
    objects.retain(|object| {
        let is_new = seen.insert(key(&object.id));
        if !is_new {
            run.warn(format!("the manifest holds {} more than once; only the last is applied", object.id));
        }
        is_new
    });
    objects.reverse();
}

/// Checks each object that is new to the release, and returns those that do not exist.
async fn claim(
    run: &Run<'_>,
    objects: &[Object],
    inventory: &Inventory,
    history: &History,
) -> Result<HashSet<ObjectId>, AttemptError> {
    let new: Vec<_> = objects.iter().map(|object| &object.id).filter(|id| !inventory.is_deployed(id)).collect();
    let lives = together(new.iter().map(|id| run.cluster.get_metadata(id))).await?;
    let mut absent = HashSet::new();
    let mut conflicts = Vec::new();
    for (id, live) in new.into_iter().zip(lives) {
        match live {
            None => drop(absent.insert(id.clone())),
            Some(live)
                if run.release.holder_of(&live) == Holder::Nobody
                    && manifest::is_hook(&live)
                    && was_hook(run, history, id).await? => {}
            Some(live) => conflicts.extend(conflict(run, id, &live)),
        }
    }
    if conflicts.is_empty() {
        Ok(absent)
    } else {
        Err(AttemptError::NotOurs(abridged(conflicts, CONFLICTS_NAMED).join("; ")))
    }
}

/// Whether some revision has this object as a hook. Helm does not mark a hook's object as its release's.
async fn was_hook(run: &Run<'_>, history: &History, id: &ObjectId) -> Result<bool, AttemptError> {
    let is_it = |object: &Object| {
        (&object.id.kind, &object.id.name) == (&id.kind, &id.name)
            && ["", &object.id.namespace].contains(&&*id.namespace)
    };
    for entry in history.entries.iter().rev() {
        let record = match history.record(run.store, entry.revision).await {
            Err(storage::Error::Corrupt { .. }) => continue,
            record => record?,
        };
        let hooks = record.release.hooks.iter().flat_map(|hook| manifest::parse(&hook.manifest, run.release.namespace));
        if hooks.flatten().any(|object| is_it(&object)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Why the release may not take this live object, if it may not.
pub(super) fn conflict(run: &Run<'_>, id: &ObjectId, live: &serde_json::Value) -> Option<String> {
    let holder = match run.release.holder_of(live) {
        _ if run.options.take_ownership => return None,
        Holder::Us => return None,
        Holder::Nobody => "no release".to_owned(),
        Holder::Release(release) => format!("the release {release}"),
    };
    Some(format!("{id} already exists, and its ownership metadata says that it belongs to {holder}"))
}
