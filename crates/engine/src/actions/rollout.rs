//! Making one revision: an install, an upgrade or a rollback.

use jiff::Timestamp;

use super::footprint::{Footprint, Origin, Trace};
use super::run::Run;
use super::steps::apply::{Applier, Progress};
use super::steps::preflight::Manifest;
use super::steps::{history, hooks, namespace, pods, remove};
use super::survey::{Survey, ensure_last};
use super::{Aftermath, Content, Error};
use crate::objects::{self, Definition};
use crate::records::{Entry, Hook, Lease, Note, Record, Release, Status};
use crate::{unpoisoned, wait};

const LONGEST_DESCRIPTION: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Install,
    Upgrade,
    /// To this revision.
    Rollback(u32),
}

impl Phase {
    /// Its word in the names of hook events.
    fn word(self) -> &'static str {
        match self {
            Self::Install => "install",
            Self::Upgrade => "upgrade",
            Self::Rollback(_) => "rollback",
        }
    }

    fn pending(self) -> Status {
        match self {
            Self::Install => Status::PendingInstall,
            Self::Upgrade => Status::PendingUpgrade,
            Self::Rollback(_) => Status::PendingRollback,
        }
    }

    /// What `helm history` shows for a success. Scripts match on Helm's words, so these are the same.
    fn success(self, description: Option<&str>) -> String {
        match (self, description.filter(|text| !text.is_empty())) {
            (Self::Rollback(revision), _) => format!("Rollback to {revision}"),
            (_, Some(description)) => description.to_owned(),
            (Self::Install, None) => "Install complete".to_owned(),
            (Self::Upgrade, None) => "Upgrade complete".to_owned(),
        }
    }
}

/// A revision that has passed every check that can be made before anything is changed.
pub(super) struct Rollout {
    phase: Phase,
    survey: Survey,
    draft: Record,
    manifest: Manifest,
    footprint: Footprint,
    /// Kinds that this action has just defined.
    new_kinds: Vec<Definition>,
}

impl Rollout {
    pub(super) async fn prepare(
        run: &Run<'_>,
        phase: Phase,
        survey: Survey,
        content: Content,
        note: Option<Note>,
        new_kinds: Vec<Definition>,
    ) -> Result<Self, Error> {
        let release = pending_release(run, phase, &survey, content);
        let draft = Record::draft(run.target.store.driver(), release, note, survey.last.as_ref())?
            .with_labels(&run.options.labels);
        let objects = objects::parse(&draft.release.manifest, run.target.namespace)?;
        let mut footprint = Footprint::gather(run, &survey).await?;
        footprint.forget_hooks(&draft.release.hooks);
        let early = hooks::definitions(run, &draft.release.hooks, &format!("pre-{}", phase.word()))?;
        let manifest = Manifest::check(run, objects, &early, &footprint).await?;
        Ok(Self { phase, survey, draft, manifest, footprint, new_kinds })
    }

    /// Every error after the revision has been recorded is an [`Error::Failed`].
    pub(super) async fn perform(&self, run: &Run<'_>) -> Result<Record, Error> {
        let mut lease = self.lock(run).await?;
        let mut release = lease.release().clone();
        tracing::info!(
            "{} of {}/{} as revision {}",
            self.phase.word(),
            release.namespace,
            release.name,
            release.revision
        );
        let progress = Progress::default();
        let work = Box::pin(self.carry_out(run, &mut release.hooks, &progress));
        if let Err(cause) = run.interruptible(async { lease.hold(work).await? }).await {
            return Err(self.fail(run, lease, release, cause, &progress).await);
        }
        let revision = release.revision;
        let done = release.restated(Status::Deployed, &self.phase.success(run.options.description.as_deref()));
        let record = lease.finish(done).await.map_err(|error| failed(revision, error.into(), Aftermath::Unrecorded))?;
        history::tidy(run, &self.survey, &record).await;
        Ok(record)
    }

    async fn lock(&self, run: &Run<'_>) -> Result<Lease, Error> {
        let mut denied = None;
        if run.options.create_namespace && self.survey.history.is_empty() {
            denied = run.interruptible(namespace::create(run)).await?;
        }
        let created = Lease::create(run.target.store, self.draft.clone()).await;
        created.map_err(|error| namespace::explain(run, error.into(), denied))
    }

    async fn carry_out(&self, run: &Run<'_>, hooks: &mut [Hook], progress: &Progress) -> Result<(), Error> {
        let (options, objects) = (run.options, &self.manifest.objects);
        self.ensure_alone(run).await?;
        hooks::run(run, hooks, &format!("pre-{}", self.phase.word())).await?;
        let applier =
            Applier { run, footprint: &self.footprint, server_side: self.draft.release.is_server_side(), progress };
        applier.apply_all(&self.manifest, &self.new_kinds).await?;
        remove::all(run, self.footprint.without(objects)).await?;
        progress.mark_swept();
        if options.recreate_pods && self.phase != Phase::Install {
            pods::recreate(run, objects.iter().filter(|object| self.footprint.get(&object.id).is_some()).collect())
                .await?;
        }
        if options.wait || options.atomic {
            wait::ready(run.cluster, objects, options.wait_for_jobs, run.patience()).await?;
        }
        hooks::run(run, hooks, &format!("post-{}", self.phase.word())).await?;
        let history = ensure_last(run.target, self.draft.release.revision).await?;
        // Before our own success is written, so that no crash leaves two revisions deployed.
        history::supersede(run, &self.survey, &history, &[Status::Deployed]).await
    }

    /// Between the survey and our record, an uninstall may have begun, or later revisions may have pruned this number.
    async fn ensure_alone(&self, run: &Run<'_>) -> Result<(), Error> {
        let Some(surveyed) = self.survey.history.last() else { return Ok(()) };
        let history = ensure_last(run.target, self.draft.release.revision).await?;
        let is_new_uninstall = |entry: &Entry| entry.status == Status::Uninstalling && entry.pulse != surveyed.pulse;
        match history.iter().find(|entry| entry.revision == surveyed.revision) {
            Some(predecessor) if !is_new_uninstall(predecessor) => Ok(()),
            _ => Err(crate::records::Error::Taken(surveyed.revision).into()),
        }
    }

    async fn fail(
        &self,
        run: &Run<'_>,
        mut lease: Lease,
        release: Release,
        cause: Error,
        progress: &Progress,
    ) -> Error {
        let mut aftermath = Aftermath::Recorded;
        let may_go_on = !cause.is_lost_race() && !run.target.cancel.is_cancelled();
        if may_go_on && run.options.cleanup_on_fail && self.phase != Phase::Install {
            let created = std::mem::take(&mut *unpoisoned(&progress.created));
            // What was restored, rather than added, belongs to the revision that still runs.
            let added =
                created.into_iter().filter(|id| self.footprint.get(id).is_none_or(|it| it.origin != Origin::Deployed));
            let traces = added.map(|id| Trace { id, bodies: Vec::new(), origin: Origin::Attempt(None) }).collect();
            let run = Run::unhurried(run.target);
            if let Err(error) = run.interruptible(async { lease.hold(remove::all(&run, traces)).await? }).await {
                aftermath = Aftermath::NotUndone(Box::new(error));
            }
        }
        let reason = cause.to_string();
        let line = reason.lines().next().unwrap_or_default();
        let description = format!("Failed to {}: {line:.LONGEST_DESCRIPTION$}", self.phase.word());
        match lease.finish(release.restated(Status::Failed, &description)).await {
            // Until the sweep is done, the earlier attempts are the only memory of what they added.
            Ok(record) if may_go_on && progress.is_swept() => history::tidy(run, &self.survey, &record).await,
            Ok(_) => {}
            Err(_) => aftermath = Aftermath::Unrecorded,
        }
        failed(release.revision, cause, aftermath)
    }
}

fn failed(revision: u32, cause: Error, aftermath: Aftermath) -> Error {
    Error::Failed { revision, cause: Box::new(cause), aftermath }
}

fn pending_release(run: &Run<'_>, phase: Phase, survey: &Survey, content: Content) -> Release {
    let (options, now) = (run.options, Timestamp::now());
    let followed = survey.last.as_ref().is_some_and(|last| last.release.is_server_side());
    let server_side = options.server_side_apply.unwrap_or(followed) && !options.force_update;
    let installed = survey.deployed.as_ref().filter(|_| phase != Phase::Install);
    let mut release = content.into_release(run.target.namespace, run.target.name, survey.next_revision());
    release.apply_method = Some(if server_side { "ssa" } else { "csa" }.to_owned());
    release.info.first_deployed = installed.and_then(|record| record.release.info.first_deployed).or(Some(now));
    release.info.last_deployed = Some(now);
    release.info.status = phase.pending();
    // As long as the final description, so that the size check covers it.
    release.info.description = format!("Under way: {}", options.description.as_deref().unwrap_or(phase.word()));
    release
}
