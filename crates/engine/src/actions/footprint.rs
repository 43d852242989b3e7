//! Every object that a release may have in the cluster: those of the revision that runs, and of each attempt since.

use std::collections::{BTreeMap, HashMap, HashSet};

use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::Value;

use super::Error;
use super::run::{Run, together};
use super::survey::Survey;
use crate::objects::{self, Object, ObjectId};
use crate::records::{self, Entry, Record, Status};

const RECORDS_AT_ONCE: usize = 4;

/// What is known of one object.
#[derive(Clone)]
pub(super) struct Trace {
    /// In an API version that is served today.
    pub(super) id: ObjectId,
    /// Each version of it that may have been applied.
    pub(super) bodies: Vec<Value>,
    pub(super) origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// It is part of the revision that runs.
    Deployed,
    /// A revision that did not succeed names it, and was recorded at this time.
    Attempt(Option<Timestamp>),
    /// As `Attempt`, for a hook.
    AttemptedHook(Option<Timestamp>),
}

impl Trace {
    /// Whether only a revision that did not succeed can have created this live object.
    pub(super) fn was_added_by_attempt(&self, live: &Value) -> bool {
        let (Origin::Attempt(Some(began)) | Origin::AttemptedHook(Some(began))) = self.origin else { return false };
        objects::created(live).is_some_and(|created| created >= began)
    }
}

#[derive(Default)]
pub(super) struct Footprint {
    /// By [`key`].
    traces: BTreeMap<ObjectId, Trace>,
}

/// An identity that does not change with the API version.
pub(super) fn key(id: &ObjectId) -> ObjectId {
    let (group, kind, namespace, name) = id.key();
    ObjectId::new(group, kind, namespace, name)
}

impl Footprint {
    pub(super) async fn gather(run: &Run<'_>, survey: &Survey) -> Result<Self, Error> {
        let recent = Entry::since_success(&survey.history).iter();
        let fetches: Vec<_> = recent.map(|entry| survey.record(run.target, entry.revision)).collect();
        let mut records = stream::iter(fetches).buffered(RECORDS_AT_ONCE);
        let mut footprint = Self::default();
        while let Some(fetched) = records.next().await {
            match fetched {
                Ok(record) => {
                    let runs =
                        survey.deployed.as_ref().is_some_and(|it| it.release.revision == record.release.revision);
                    footprint.add_record(run, &record, runs).await?;
                }
                Err(error @ records::Error::Corrupt { .. }) => run.warn(format!("objects may be left behind: {error}")),
                Err(error) => return Err(error.into()),
            }
        }
        if let Some(deployed) = &survey.deployed {
            footprint.forget_hooks(&deployed.release.hooks);
        }
        Ok(footprint)
    }

    /// The footprint of some objects of the revision that runs.
    pub(super) async fn of_deployed(run: &Run<'_>, objects: Vec<Object>) -> Result<Self, Error> {
        let mut footprint = Self::default();
        footprint.add(run, objects, Origin::Deployed).await?;
        Ok(footprint)
    }

    async fn add_record(&mut self, run: &Run<'_>, record: &Record, runs: bool) -> Result<(), Error> {
        let release = &record.release;
        let origin = if runs { Origin::Deployed } else { Origin::Attempt(record.created()) };
        match objects::parse(&release.manifest, &release.namespace) {
            Ok(objects) => self.add(run, objects, origin).await?,
            Err(error) if runs => return Err(error.into()),
            // Nothing was applied from a manifest that cannot be read.
            Err(_) => {}
        }
        if !runs && (release.info.status == Status::Failed || release.info.status.is_pending()) {
            let hooks = release.hooks.iter().flat_map(|hook| objects::parse(&hook.manifest, &release.namespace));
            self.add(run, hooks.flatten().collect(), Origin::AttemptedHook(record.created())).await?;
        }
        Ok(())
    }

    /// Objects of a kind that the cluster no longer serves are gone with it, and are left out.
    async fn add(&mut self, run: &Run<'_>, objects: Vec<Object>, origin: Origin) -> Result<(), Error> {
        let kinds: HashSet<_> = objects.iter().map(|object| kind_of(&object.id)).collect();
        let served: HashMap<_, _> =
            together(kinds.into_iter().map(|kind| locate(run, kind))).await?.into_iter().flatten().collect();
        for mut object in objects {
            let Some((api_version, namespaced)) = served.get(&kind_of(&object.id)) else { continue };
            object.id.api_version.clone_from(api_version);
            object.place(*namespaced);
            run.owner.stamp(&mut object);
            let trace =
                self.traces.entry(key(&object.id)).or_insert(Trace { id: object.id, bodies: Vec::new(), origin });
            match (trace.origin, origin) {
                (Origin::Deployed | Origin::Attempt(_), Origin::AttemptedHook(_)) => continue,
                (Origin::AttemptedHook(began), Origin::Attempt(_)) => trace.origin = Origin::Attempt(began),
                _ => {}
            }
            if !trace.bodies.contains(&object.body) {
                trace.bodies.push(object.body);
            }
        }
        Ok(())
    }

    /// Leaves the objects of these hooks to their own deletion policies.
    pub(super) fn forget_hooks(&mut self, hooks: &[records::Hook]) {
        let current: HashSet<_> = hooks.iter().map(|hook| (&hook.kind, &hook.name)).collect();
        self.traces.retain(|id, trace| {
            !matches!(trace.origin, Origin::AttemptedHook(_)) || !current.contains(&(&id.kind, &id.name))
        });
    }

    pub(super) fn get(&self, id: &ObjectId) -> Option<&Trace> {
        self.traces.get(&key(id))
    }

    /// What is not among `staying`.
    pub(super) fn without(&self, staying: &[Object]) -> Vec<Trace> {
        let staying: HashSet<_> = staying.iter().map(|object| key(&object.id)).collect();
        self.traces.iter().filter(|(key, _)| !staying.contains(key)).map(|(_, trace)| trace.clone()).collect()
    }
}

pub(super) fn kind_of(id: &ObjectId) -> ObjectId {
    ObjectId::new(&id.api_version, &id.kind, "", "")
}

/// The API version that serves a kind today, and whether the kind is namespaced.
async fn locate(run: &Run<'_>, kind: ObjectId) -> Result<Option<(ObjectId, (String, bool))>, Error> {
    let Some(served) = run.cluster.in_served_version(&kind).await? else { return Ok(None) };
    let namespaced = run.cluster.is_namespaced(&served.api_version, &served.kind).await?;
    Ok(Some((kind, (served.api_version, namespaced))))
}
