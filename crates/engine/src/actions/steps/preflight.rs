//! Checks on a manifest before anything is changed: its kinds exist, and its objects are free or ours.

use std::collections::{HashMap, HashSet};

use crate::actions::Error;
use crate::actions::footprint::{Footprint, Origin, key, kind_of};
use crate::actions::run::{Run, together};
use crate::objects::{Definition, Holder, Object, ObjectId};
use crate::{abridged, kube};

const CONFLICTS_NAMED: usize = 5;

/// Objects that are ready to send.
pub(in crate::actions) struct Manifest {
    pub(in crate::actions) objects: Vec<Object>,
    /// Those that were seen not to exist.
    pub(in crate::actions) absent: HashSet<ObjectId>,
    /// The kinds that do not exist yet, and that one of the objects or an earlier hook defines.
    pub(in crate::actions) awaited: Vec<Definition>,
}

impl Manifest {
    /// `early` are the definitions that hooks make before these objects are applied.
    pub(in crate::actions) async fn check(
        run: &Run<'_>,
        mut objects: Vec<Object>,
        early: &[Definition],
        footprint: &Footprint,
    ) -> Result<Self, Error> {
        if let Some(unnamed) = objects.iter().find(|object| object.id.name.is_empty()) {
            return Err(Error::Unnamed(unnamed.id.kind.clone()));
        }
        let definitions: Vec<_> = objects.iter().filter_map(Definition::of).chain(early.iter().cloned()).collect();
        let kinds: HashSet<_> = objects.iter().map(|object| kind_of(&object.id)).collect();
        let scopes: HashMap<_, _> =
            together(kinds.into_iter().map(|kind| scope(run, kind, &definitions))).await?.into_iter().collect();
        for object in &mut objects {
            object.place(scopes[&kind_of(&object.id)].namespaced);
            run.owner.stamp(object);
        }
        drop_repeats(run, &mut objects);
        let absent = claim(run, &objects, footprint).await?;
        Ok(Self { objects, absent, awaited: scopes.into_values().filter_map(|scope| scope.awaits).collect() })
    }
}

struct Scope {
    namespaced: bool,
    awaits: Option<Definition>,
}

async fn scope(run: &Run<'_>, kind: ObjectId, definitions: &[Definition]) -> Result<(ObjectId, Scope), Error> {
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
async fn claim(run: &Run<'_>, objects: &[Object], footprint: &Footprint) -> Result<HashSet<ObjectId>, Error> {
    let is_new = |id: &&ObjectId| footprint.get(id).is_none_or(|trace| trace.origin != Origin::Deployed);
    let new: Vec<_> = objects.iter().map(|object| &object.id).filter(is_new).collect();
    let lives = together(new.iter().map(|id| run.cluster.get_metadata(id))).await?;
    let mut absent = HashSet::new();
    let mut conflicts = Vec::new();
    for (id, live) in new.into_iter().zip(lives) {
        match live {
            None => drop(absent.insert(id.clone())),
            Some(live) => conflicts.extend(conflict(run, id, &live)),
        }
    }
    if conflicts.is_empty() { Ok(absent) } else { Err(Error::NotOurs(abridged(conflicts, CONFLICTS_NAMED).join("; "))) }
}

/// Why the release may not take this live object, if it may not.
pub(super) fn conflict(run: &Run<'_>, id: &ObjectId, live: &serde_json::Value) -> Option<String> {
    let holder = match run.owner.holder_of(live) {
        _ if run.options.take_ownership => return None,
        Holder::Us => return None,
        Holder::Nobody => "no release".to_owned(),
        Holder::Release(release) => format!("the release {release}"),
    };
    Some(format!("{id} already exists, and its ownership metadata says that it belongs to {holder}"))
}
