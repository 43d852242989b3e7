//! Holds an apply's own render against what the plan showed, before the first write.

use std::sync::Arc;

use chart::render::{Options, Rendered};

use super::draft::{Draft, deviation};
use super::last_applied::{LastApplied, Objects};
use super::rollout::Rollout;
use super::run::Run;
use super::steps::remove;
use super::{AttemptError, PrivateState, Request};
use crate::Session;
use crate::changes::{UNKNOWN, by_identity, identity};
use crate::render::Values;
use crate::storage::{History, Record};

/// A revision that has been rendered with the live cluster.
pub(super) struct Review<'a> {
    pub(super) session: &'a Session,
    pub(super) request: Request<'a>,
    pub(super) history: &'a History,
    pub(super) private: &'a PrivateState,
    /// The revision whose values may have been kept.
    pub(super) live: Option<&'a Record>,
    pub(super) values: &'a Values,
    pub(super) options: &'a Options,
    pub(super) rendered: &'a Rendered,
}

impl Review<'_> {
    /// The lines of `changes`, where the plan had none. Where it had, this warns of a deviation from them, and fails if
    /// that deletes data.
    pub(super) async fn changes(&self, run: &Run<'_>, rollout: &Rollout<'_>) -> Result<Vec<String>, AttemptError> {
        let Request { desired, options, prior, expected, .. } = self.request;
        let stored = prior.and_then(|prior| prior.private.as_ref()?.capabilities());
        let is_same_cluster = stored.as_ref().is_none_or(|stored| *stored == *self.options.capabilities);
        let influences = self.rendered.influences;
        let may_deviate = prior.is_some() && (influences.lookup || (influences.capabilities && !is_same_cluster));
        if self.history.entries.is_empty() || (expected.has_changes && !may_deviate) {
            return Ok(Vec::new());
        }
        let last = LastApplied::load(run.store, self.history).await?;
        let real = Objects::of(self.rendered, run.release.namespace).await?;
        let mut redactor = last.redactor(self.values.redactor.clone(), self.private, self.session.cloak);
        redactor.add_manifests(self.rendered.manifests());
        let changes =
            |objects: &Objects| last.changes(objects, (desired, options), self.options.release.is_upgrade, &redactor);
        if !expected.has_changes {
            return Ok(changes(&real).into_lines(UNKNOWN));
        }

        let capabilities = stored.map_or_else(|| self.options.capabilities.clone(), Arc::new);
        let as_planned = Options { capabilities, ..self.options.clone() };
        let write_only = desired.retention.sent_paths(&self.values.resolved.secrets, self.live);
        let Some(draft) = Draft::render(desired, self.values, &write_only, &as_planned, &last).await else {
            return Ok(Vec::new());
        };
        let staying = by_identity(&draft.objects.manifest);
        let mut unplanned = rollout.removed();
        unplanned.retain(|item| staying.contains_key(&identity(&item.id)));
        let lost = remove::losses(run, unplanned).await?;
        if !lost.is_empty() {
            return Err(AttemptError::UnplannedLoss(lost.join(", ")));
        }
        let planned = draft.own_lines(changes(&draft.objects));
        if let Some(deviation) = deviation(&planned, &draft.lines(changes(&draft.mask(real)))) {
            run.warn(format!(
                "with the cluster as it is now, the chart renders otherwise than in the plan.\n\n{deviation}"
            ));
        }
        Ok(Vec::new())
    }
}
