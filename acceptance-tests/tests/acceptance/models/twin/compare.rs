//! Compares the twins after a step, and lists the differences that are allowed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::chart::{Chart, POLICY, Slot};
use super::namespace::{Fields, Snapshot, fields};

/// Something that Helm's twin has, and ours lacks or has otherwise.
struct Difference<'a> {
    slot: Slot,
    /// `None` for the whole object.
    path: Option<&'a str>,
    helm: &'a Fields,
    ours: Option<&'a Value>,
}

type Allows = fn(&Step, &Difference) -> bool;

/// What the provider may do that Helm does not, as `docs/guides/lifecycle.md` lists it. Nothing else passes.
const ALLOWED: [(&str, Allows); 5] = [
    // Helm orphans it: it compares the new manifest with only one of the earlier ones.
    ("removed an object that it created, that holds no data and that the manifest lacks", |step, it| {
        let is_kept = it.helm.get(&format!(".metadata.annotations.{POLICY}")).is_some_and(|policy| policy == "keep");
        // A hook is not in the manifest, and a revision that fails may never reach it.
        let is_named = step.applied.is_some_and(|chart| {
            chart.parts.get(&it.slot).is_some_and(|part| !part.is_hook() || chart.failure.is_none())
        });
        it.path.is_none() && !it.slot.holds_data() && step.written.objects.contains(&it.slot) && !is_named && !is_kept
    }),
    // Helm leaves it for the same reason, so a revert does not undo it. A Secret's keys are never removed this way.
    ("removed a field that a failed revision wrote and the manifest lacks", |step, it| {
        let Some(path) = it.path else { return false };
        let is_secret = it.slot.kind() == "Secret" && path.starts_with(".data.");
        let was_written = step.written.fields.get(&(it.slot, path.to_owned())) == it.helm.get(path);
        it.ours.is_none() && was_written && !is_secret && step.wanted(it.slot, path).is_none()
    }),
    // Helm patches a custom resource from the two manifests alone, and so misses that the live value is another.
    ("set a custom resource's field to the chart's value", |step, it| {
        let wanted = it.path.and_then(|path| step.wanted(it.slot, path));
        it.slot == Slot::Widget && wanted.is_some_and(|wanted| wanted != "" && Some(&wanted) == it.ours)
    }),
    // Helm goes on from a failed install with an upgrade, and so leaves that install's hooks as they were.
    ("set a field of a resumed install's hook to the chart's value", |step, it| {
        let part = step.applied.and_then(|chart| chart.parts.get(&it.slot)).filter(|part| part.is_install_hook());
        let wanted = part.zip(it.path).and_then(|(part, path)| fields(&part.object(it.slot)).remove(path));
        step.is_resumed && wanted.is_some_and(|wanted| wanted != "" && Some(&wanted) == it.ours)
    }),
    // Helm refuses such an object without `--take-ownership`, and then leaves the annotations.
    ("removed a hook's annotations from what has become an ordinary object", |step, it| {
        let is_of_hook = it.path.is_some_and(|path| path.starts_with(".metadata.annotations.helm.sh/hook"));
        // After a rollback, only the release's mark shows that the failed revision took the object over.
        let annotations = step.ours[1].objects.get(&it.slot).map(|live| &live.body["metadata"]["annotations"]);
        let was_taken = annotations.is_some_and(|all| all["meta.helm.sh/release-name"].is_string());
        let is_object = step.applied.is_some_and(|chart| chart.object(it.slot).is_some());
        is_of_hook && it.ours.is_none() && (is_object || was_taken)
    }),
];

/// What the release has provably written in our twin.
#[derive(Default)]
pub(super) struct Written {
    /// The objects that it created from a manifest.
    pub(super) objects: BTreeSet<Slot>,
    /// The values that failed revisions put in place.
    pub(super) fields: BTreeMap<(Slot, String), Value>,
}

pub(super) struct Step<'a> {
    /// The chart that the release should now be running, if the step applied one.
    pub(super) applied: Option<&'a Chart>,
    /// The chart that ran, if the step succeeded and so had the revision before it.
    pub(super) replaced: Option<&'a Chart>,
    /// Whether Terraform went on with an install that had failed.
    pub(super) is_resumed: bool,
    pub(super) written: &'a Written,
    /// Each twin before the step and after it.
    pub(super) helm: [&'a Snapshot; 2],
    pub(super) ours: [&'a Snapshot; 2],
}

impl Step<'_> {
    /// Gives the allowed differences that it met.
    pub(super) fn compare(&self) -> Result<Vec<&'static str>> {
        let (helm, ours) = (&self.helm[1].last, &self.ours[1].last);
        ensure!(helm == ours, "the last revision is {ours:?}, and Helm's is {helm:?}");
        let mut met = Vec::new();
        for slot in Slot::ALL {
            self.removed_what_the_chart_dropped(slot)?;
            let Some(helm) = self.helm[1].objects.get(&slot).map(|live| fields(&live.body)) else { continue };
            let Some(ours) = self.ours[1].objects.get(&slot).map(|live| fields(&live.body)) else {
                met.push(self.excuse(&Difference { slot, path: None, helm: &helm, ours: None })?);
                continue;
            };
            ensure!(
                !survived(self.helm, slot) || survived(self.ours, slot),
                "{slot:?} was deleted and made again, and Helm kept it"
            );
            // Where Helm wrote the chart's blank over what someone filled in, ours has more.
            let is_filled = |path: &String| slot == Slot::Widget && helm[path] == "" && ours.contains_key(path);
            for path in helm.keys().filter(|path| helm.get(*path) != ours.get(*path) && !is_filled(path)) {
                met.push(self.excuse(&Difference { slot, path: Some(path), helm: &helm, ours: ours.get(path) })?);
            }
        }
        Ok(met)
    }

    fn excuse(&self, difference: &Difference) -> Result<&'static str> {
        let Difference { slot, path, helm, ours } = difference;
        match (ALLOWED.iter().find(|(_, allows)| allows(self, difference)), path) {
            (Some((name, _)), _) => Ok(name),
            (None, Some(path)) => {
                bail!("{slot:?}{path} is {}, and Helm's is {}", ours.unwrap_or(&Value::Null), helm[*path])
            }
            (None, None) => bail!("{slot:?} is gone, and Helm kept it"),
        }
    }

    /// The other direction, in the plain case, so that a provider which removes nothing does not pass.
    fn removed_what_the_chart_dropped(&self, slot: Slot) -> Result<()> {
        let Some(old) = self.replaced.and_then(|chart| chart.parts.get(&slot)).filter(|part| !part.is_hook()) else {
            return Ok(());
        };
        let Some(ours) = self.ours[1].objects.get(&slot).map(|live| &live.body) else { return Ok(()) };
        let new = self.applied.and_then(|chart| chart.parts.get(&slot));
        let Some(helm) = self.helm[1].objects.get(&slot).map(|live| fields(&live.body)) else {
            let has_policy = old.policy.is_some() || !ours["metadata"]["annotations"][POLICY].is_null();
            ensure!(has_policy || new.is_some(), "{slot:?} is still there, and Helm removed it");
            return Ok(());
        };
        let dropped = fields(&old.object(slot));
        for (path, value) in fields(ours).iter().filter(|(path, _)| !helm.contains_key(*path)) {
            let is_wanted = self.wanted(slot, path).is_some();
            ensure!(
                is_wanted || dropped.get(path) != Some(value),
                "{slot:?}{path} is still there, and Helm removed it"
            );
        }
        Ok(())
    }

    fn wanted(&self, slot: Slot, path: &str) -> Option<Value> {
        fields(&self.applied?.object(slot)?).remove(path)
    }
}

/// Whether the very same object is there before and after.
pub(super) fn survived([before, after]: [&Snapshot; 2], slot: Slot) -> bool {
    before.objects.get(&slot).zip(after.objects.get(&slot)).is_some_and(|(before, after)| before.uid == after.uid)
}
