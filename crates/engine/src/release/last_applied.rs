//! What the cluster was last given, by the release's records, and how another revision differs from that.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use chart::model::{Chart, Crd};
use chart::render::{Lookup, Rendered};
use chart::values::{Cloak, Redactor};
use jiff::Timestamp;

use super::inventory::{Purpose, key, roles};
use super::steps::{crds, dry_run, hooks};
use super::stored_lookup::StoredLookup;
use super::{Desired, Options, PrivateState};
use crate::changes::{Changes, by_identity, identity};
use crate::manifest::{self, Object, ObjectId, ReleaseRef};
use crate::storage::{self, History, Hook, Record, Release, Status, Store};
use crate::{Error, blocking};

/// The objects of one revision.
#[derive(Clone)]
pub(super) struct Objects {
    pub(super) manifest: Vec<Object>,
    /// Each hook's objects, in the order of their kinds.
    pub(super) hooks: Vec<(Hook, Object)>,
    pub(super) crds: Vec<Crd>,
}

impl Objects {
    pub(super) async fn of(rendered: &Rendered, namespace: &str) -> Result<Self, Error> {
        let (text, crds, namespace) = (rendered.manifest.clone(), rendered.crds.clone(), namespace.to_owned());
        let hooks: Vec<Hook> = rendered.hooks.iter().map(Into::into).collect();
        blocking(move || {
            Ok(Self { manifest: manifest::parse(&text, &namespace)?, hooks: hook_objects(&hooks, &namespace), crds })
        })
        .await
    }
}

/// One that cannot be read fails only when it is due.
fn hook_objects(hooks: &[Hook], namespace: &str) -> Vec<(Hook, Object)> {
    let objects = |hook: &Hook| manifest::parse(&hook.manifest, namespace).unwrap_or_default();
    hooks.iter().flat_map(|hook| objects(hook).into_iter().map(move |object| (hook.clone(), object))).collect()
}

/// The revisions since the last success that reached the cluster, oldest first. The default is that of an install.
#[derive(Default)]
pub(super) struct LastApplied {
    revisions: Vec<Revision>,
}

struct Revision {
    record: Record,
    objects: Vec<Object>,
    /// Whether Helm would start an upgrade from it.
    is_base: bool,
}

impl LastApplied {
    pub(super) async fn load(store: &Store, history: &History) -> Result<Self, Error> {
        let (_, base) = roles(history, Purpose::Upgrade);
        let mut revisions = Vec::new();
        for entry in history.since_success() {
            let record = match history.record(store, entry.revision).await {
                Err(storage::Error::Corrupt { .. }) => continue,
                record => record?,
            };
            if was_applied(&record.release)
                && let Ok(objects) = super::live::objects_of(&record).await
            {
                revisions.push(Revision { record, objects, is_base: base == Some(entry.revision) });
            }
        }
        Ok(Self { revisions })
    }

    /// One revision that is deployed.
    pub(super) async fn of(record: &Record) -> Result<Self, Error> {
        let objects = super::live::objects_of(record).await?;
        Ok(Self { revisions: vec![Revision { record: record.clone(), objects, is_base: true }] })
    }

    /// When the last was made.
    pub(super) fn time(&self) -> Option<Timestamp> {
        self.revisions.last()?.record.release.info.last_deployed
    }

    pub(super) fn lookup(&self, release: ReleaseRef<'_>) -> Arc<dyn Lookup> {
        let objects = self.revisions.iter().flat_map(|revision| {
            let hooks = hook_objects(&revision.record.release.hooks, release.namespace).into_iter();
            hooks.filter(|(hook, _)| hooks::stays(hook)).map(|(_, object)| object).chain(revision.objects.clone())
        });
        Arc::new(StoredLookup::new(release, objects))
    }

    /// The objects that these templates last gave.
    pub(super) fn objects_from(&self, templates: &[String]) -> Vec<Object> {
        let Some(Revision { record, .. }) = self.revisions.last() else { return Vec::new() };
        let documents = record.release.manifest.split("---\n# Source: ").filter_map(|text| text.split_once('\n'));
        let documents = documents.filter(|(source, _)| templates.iter().any(|template| template == source));
        documents.flat_map(|(_, text)| manifest::parse(text, &record.release.namespace)).flatten().collect()
    }

    /// `redactor`, with the secrets of these revisions too.
    pub(super) fn redactor(&self, mut redactor: Redactor, private: &PrivateState, cloak: Cloak) -> Redactor {
        for Revision { record, .. } in &self.revisions {
            let secrets = PrivateState::recall(Some(private), Some(record), record.metadata.as_ref()).secrets;
            redactor.add_values(&record.release.config, &secrets, cloak);
            redactor.add_manifests(record.manifests());
        }
        redactor
    }

    /// What a revision of `next` would do.
    pub(super) fn changes<'a>(
        &self,
        next: &Objects,
        (desired, options): (&'a Desired, &Options),
        is_upgrade: bool,
        redactor: &'a Redactor,
    ) -> Changes<'a> {
        let mut changes = Changes::new(&desired.spec.namespace, redactor);
        let last = self.revisions.last().map_or(&[][..], |revision| &revision.objects);
        changes.write(last, &next.manifest, &options.recreate_on_immutable);
        let staying = by_identity(&next.manifest);
        for (object, is_deleted) in self.fates().into_values() {
            if !staying.contains_key(&identity(&object.id)) {
                changes.remove(object, is_deleted);
            }
        }
        if !options.skip_crds {
            self.add_crds(&mut changes, desired, &next.crds, options.upgrade_crds || !is_upgrade);
        }
        let events = if is_upgrade { ["pre-upgrade", "post-upgrade"] } else { ["pre-install", "post-install"] };
        let events = events.into_iter().chain(options.run_tests.then_some("test"));
        for event in if options.disable_hooks { Vec::new() } else { events.collect() } {
            let mut due: Vec<_> = next.hooks.iter().filter(|(hook, _)| hooks::is_due(hook, event)).collect();
            due.sort_by(|(a, first), (b, second)| (a.weight, &first.id.name).cmp(&(b.weight, &second.id.name)));
            due.into_iter().for_each(|(hook, object)| changes.run(object, event, hooks::replaces(hook)));
        }
        changes
    }

    /// Each object in its newest version, and whether an upgrade that lacks it deletes it, as in `steps::remove`.
    fn fates(&self) -> BTreeMap<ObjectId, (&Object, bool)> {
        let mut found = BTreeMap::new();
        for Revision { objects, is_base, .. } in &self.revisions {
            for object in objects {
                let (newest, is_in_base, is_kept) = found.entry(key(&object.id)).or_insert((object, false, false));
                *newest = object;
                *is_in_base |= is_base;
                *is_kept |= object.is_kept() || (object.has_resource_policy && !is_base);
            }
        }
        let is_deleted = |object: &Object, is_in_base: bool| is_in_base || !object.holds_data();
        let fates = found.into_iter();
        fates
            .map(|(id, (object, is_in_base, is_kept))| (id, (object, !is_kept && is_deleted(object, is_in_base))))
            .collect()
    }

    /// A record holds the `crds/` of its top chart alone, so of a subchart's only the digest of all can tell.
    fn add_crds(&self, changes: &mut Changes, desired: &Desired, files: &[Crd], is_applied: bool) {
        let last = self.revisions.last().map(|revision| &revision.record);
        let metadata = last.and_then(|record| record.metadata.as_ref());
        let is_same_chart = metadata.is_some_and(|metadata| metadata.chart_digest == desired.chart.digest());
        let is_agreed = metadata.is_some_and(|metadata| metadata.crds == Some(crds::digest(files)));
        if files.is_empty() || is_agreed || (is_same_chart && !is_applied) {
            return;
        }
        let stored = last.filter(|_| !is_same_chart).and_then(stored_crds).unwrap_or_default();
        let stored: HashMap<_, _> = stored.iter().map(|file| (file.path.as_str(), file)).collect();
        let parse = |file: &Crd| manifest::parse(&String::from_utf8_lossy(&file.data), "").unwrap_or_default();
        for file in files {
            let old = stored.get(file.path.as_str());
            if old.is_none_or(|old| old.data != file.data) {
                let old = old.map(|old| parse(old)).unwrap_or_default();
                let old = by_identity(&old);
                parse(file)
                    .iter()
                    .for_each(|new| changes.define(old.get(&identity(&new.id)).copied(), new, is_applied));
            }
        }
    }
}

fn stored_crds(record: &Record) -> Option<Vec<Crd>> {
    let chart = Chart::from_record(&serde_json::from_str(record.release.chart.json()).ok()?, String::new())?;
    chart.crds(&record.release.config, record.helm_version()).ok()
}

/// False for a revision that failed before its first write. Helm names the hook's event in the description, as we do.
fn was_applied(release: &Release) -> bool {
    let early = ["pre-upgrade hook", "pre-rollback hook", "pre-install hook", "failed pre-install", dry_run::REFUSED];
    release.info.status != Status::Failed || !early.iter().any(|words| release.info.description.contains(words))
}

#[cfg(test)]
mod tests {
    use Status::{Deployed, Failed};

    use super::*;
    use crate::manifest::objects;

    fn record(status: Status) -> Record {
        History::of(&[(status, Default::default(), false)]).last.unwrap()
    }

    #[test]
    fn a_revision_that_failed_before_its_first_write_does_not_count() {
        for (status, description, expected) in [
            (Failed, "Failed to upgrade: the pre-upgrade hook Job/a failed: exit 1", false),
            (Failed, "Upgrade \"web\" failed: pre-upgrade hooks failed: 1 error occurred", false),
            (Failed, "Release \"web\" failed: failed pre-install: timed out", false),
            (Failed, "Failed to upgrade: the post-upgrade hook Job/a failed: exit 1", true),
            (Failed, "Upgrade \"web\" failed: context deadline exceeded", true),
            (Deployed, "Add a pre-upgrade hook", true),
        ] {
            assert_eq!(was_applied(&record(status).release.restated(status, description)), expected, "{description}");
        }
    }

    #[test]
    fn data_that_only_a_failed_revision_has_is_shown_as_kept() {
        let manifest = |names: &[(&str, &str, &str)]| {
            let document = |(kind, name, policy): &(&str, &str, &str)| {
                format!(
                    "---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}, annotations: {{{policy}}}}}}}\n"
                )
            };
            objects(&names.iter().map(document).collect::<String>())
        };
        let deployed = manifest(&[("Secret", "a", ""), ("Secret", "b", "helm.sh/resource-policy: keep")]);
        let failed = manifest(&[("Secret", "c", ""), ("Service", "d", "")]);
        let revisions = vec![
            Revision { record: record(Deployed), objects: deployed, is_base: true },
            Revision { record: record(Failed), objects: failed, is_base: false },
        ];
        let deleted: Vec<_> = LastApplied { revisions }.fates().values().map(|(_, is_deleted)| *is_deleted).collect();
        assert_eq!(deleted, [true, false, false, true]);
    }
}
