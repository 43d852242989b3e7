//! Making one revision: an install, an upgrade or a rollback.

use jiff::Timestamp;

use super::content::Content;
use super::inventory::{Inventory, Item, Purpose};
use super::run::Run;
use super::steps::admission::Admission;
use super::steps::apply::{Applier, ReadAhead};
use super::steps::preflight::Manifest;
use super::steps::{dry_run, history, hooks, namespace, pods, remove};
use super::{AttemptError, Outcome};
use crate::manifest::{self, Definition};
use crate::render::extra_objects;
use crate::storage::{self, Entry, History, Hook, Labels, Lock, Record, Release, Status, StoredChart};
use crate::wait;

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
pub(super) struct Rollout<'a> {
    phase: Phase,
    history: &'a History,
    /// The pending record. It lacks the chart's files, so that a slow link carries them once.
    draft: Record,
    chart: StoredChart,
    manifest: Manifest,
    inventory: Inventory,
    /// The live objects, where no hook runs between the checks and the writes.
    live: Option<ReadAhead>,
    /// Kinds that this operation has just defined.
    new_kinds: Vec<Definition>,
}

/// How far a rollout got.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Recorded,
    /// No other operation got in before the record, and hooks may have run.
    Begun,
    Applying,
    /// All that earlier revisions made and this one lacks has been dealt with.
    Pruned,
}

impl<'a> Rollout<'a> {
    pub(super) async fn prepare(
        run: &Run<'_>,
        phase: Phase,
        history: &'a History,
        mut content: Content,
        new_kinds: Vec<Definition>,
    ) -> Result<Self, AttemptError> {
        let labels = Labels { revision: Some(history.next_revision().to_string()), ..content.labels.clone() };
        let metadata = content.metadata.take();
        let release = pending_release(run, phase, history, content);
        let chart = release.chart.clone();
        let record =
            |release| Record::draft(run.store.kind(), release, metadata.clone(), &labels, history.last.as_ref());
        // The whole record must fit, though it is stored only at the end.
        record(release.clone())?;
        let draft = record(Release { chart: chart.without_files(), ..release })?.labelled(&run.options.labels);
        let objects = manifest::parse(&draft.release.manifest, run.release.namespace)?;
        let purpose = match phase {
            Phase::Install => Purpose::Install,
            Phase::Upgrade => Purpose::Upgrade,
            Phase::Rollback(_) => Purpose::Rollback,
        };
        let inventory = Inventory::gather(run, history, purpose).await?;
        let early = hooks::definitions(run, &draft.release.hooks, &format!("pre-{}", phase.word()))?;
        let manifest = Manifest::check(run, objects, &early, &inventory, history).await?;
        let mut rollout = Self { phase, history, draft, chart, manifest, inventory, live: None, new_kinds };
        if !rollout.has_pre_hooks(run) {
            rollout.live = Some(rollout.look_ahead(run).await?);
        }
        Ok(rollout)
    }

    /// What earlier revisions have and this one lacks.
    pub(super) fn removed(&self) -> Vec<Item> {
        self.inventory.without(&self.manifest.objects)
    }

    /// A hook may be what makes an upgrade's writes acceptable, so their dry run must follow it.
    fn has_pre_hooks(&self, run: &Run<'_>) -> bool {
        let event = format!("pre-{}", self.phase.word());
        !run.options.disable_hooks && self.draft.release.hooks.iter().any(|hook| hooks::is_due(hook, &event))
    }

    /// Reads all live objects at once and, for an upgrade, dry-runs the writes.
    async fn look_ahead(&self, run: &Run<'_>) -> Result<ReadAhead, AttemptError> {
        let live = ReadAhead::of(run, &self.manifest).await;
        if self.phase == Phase::Upgrade {
            dry_run::check(self.applier(run, &live)).await?;
        }
        Ok(live)
    }

    fn applier<'r>(&'r self, run: &'r Run<'r>, live: &'r ReadAhead) -> Applier<'r> {
        let applier = Applier::new(run, &self.manifest, &self.inventory, self.draft.release.is_server_side());
        Applier { read_ahead: Some(live), ..applier }
    }

    /// Every error that leaves a record of the revision is an [`AttemptError::Failed`].
    pub(super) async fn perform(&self, run: &Run<'_>) -> Result<Record, AttemptError> {
        let run = &run.following(&self.draft);
        let mut lock = self.lock(run).await?;
        let mut release = Release { chart: self.chart.clone(), ..lock.release().clone() };
        let revision = release.revision;
        tracing::info!("{} of {}/{} as revision {revision}", self.phase.word(), release.namespace, release.name);
        let mut progress = Progress::Recorded;
        let work = Box::pin(self.carry_out(run, &mut release.hooks, &mut progress));
        if let Err(cause) = run.interruptible(async { lock.hold(work).await? }).await {
            // Without the record, the caller can start over from what the other operation leaves.
            if progress == Progress::Recorded && cause.is_lost_race() && lock.withdraw().await.is_ok() {
                return Err(cause);
            }
            return Err(self.fail(run, lock, release, cause, progress).await);
        }
        let done = release.restated(Status::Deployed, &self.phase.success(run.options.description.as_deref()));
        let record = lock.finish(done).await.map_err(|error| failed(revision, error.into(), Outcome::Unrecorded))?;
        history::tidy(run, self.history, &record).await;
        Ok(record)
    }

    async fn lock(&self, run: &Run<'_>) -> Result<Lock, AttemptError> {
        let mut denied = None;
        if run.options.create_namespace && self.history.entries.is_empty() {
            denied = run.interruptible(namespace::create(run)).await?;
        }
        let created = Lock::create(run.store, self.draft.clone()).await;
        created.map_err(|error| namespace::explain(run, error.into(), denied))
    }

    async fn carry_out(&self, run: &Run<'_>, hooks: &mut [Hook], progress: &mut Progress) -> Result<(), AttemptError> {
        let Self { manifest, inventory, .. } = self;
        let (options, objects) = (run.options, &manifest.objects);
        let is_resumed = self.phase == Phase::Install && self.history.status() == Some(Status::Failed);
        self.ensure_alone(run).await?;
        *progress = Progress::Begun;
        hooks::run(run, hooks, &format!("pre-{}", self.phase.word()), is_resumed).await?;
        let live = match &self.live {
            Some(live) => live,
            None => &self.look_ahead(run).await?,
        };
        *progress = Progress::Applying;
        self.apply(run, live).await?;
        remove::all(run, self.removed()).await?;
        *progress = Progress::Pruned;
        if options.recreate_pods && self.phase != Phase::Install {
            pods::recreate(run, objects.iter().filter(|object| inventory.get(&object.id).is_some()).collect()).await?;
        }
        // What the configuration asks of the new revision need not hold for the one before.
        let is_rollback = matches!(self.phase, Phase::Rollback(_));
        let to_be_ready = if options.wait || options.atomic { &objects[..] } else { &[] };
        let blocks = if is_rollback { &[][..] } else { &options.wait_for };
        tokio::try_join!(
            biased;
            wait::as_asked(run.cluster, objects, blocks, run.timeout()),
            wait::ready(run.cluster, to_be_ready, run.helm_version, options.wait_for_jobs, run.timeout()),
        )?;
        hooks::run(run, hooks, &format!("post-{}", self.phase.word()), is_resumed).await?;
        if options.run_tests && !is_rollback {
            hooks::run(run, hooks, "test", false).await?;
        }
        let entries = run.ensure_last(self.draft.release.revision).await?;
        // Before our own success is written, so that no crash leaves two revisions deployed. An uninstall that began
        // after our record is about to give way, and would mark its revision as deployed again.
        let was_deployed = self.history.status() == Some(Status::Deployed);
        let running = if was_deployed { &[Status::Deployed, Status::Uninstalling][..] } else { &[Status::Deployed] };
        history::supersede(run, self.history, &entries, running).await
    }

    /// Writes the objects. An extra manifest that a webhook of this release must see follows when that is ready.
    async fn apply(&self, run: &Run<'_>, live: &ReadAhead) -> Result<(), AttemptError> {
        let (applier, objects) = (self.applier(run, live), &self.manifest.objects);
        let new_kinds: Vec<_> = self.new_kinds.iter().chain(&self.manifest.awaited).collect();
        let extra = extra_objects(&self.draft.release.manifest, run.release.namespace);
        let Some(Admission { early, servers, late }) = Admission::of(objects, &extra, &new_kinds) else {
            return applier.apply_all(objects, &self.new_kinds).await;
        };
        applier.apply_all(&early, &self.new_kinds).await?;
        wait::ready(run.cluster, &servers, run.helm_version, false, run.timeout()).await?;
        applier.apply_all(&late, &self.new_kinds).await
    }

    /// Between reading the history and writing our record, an uninstall may have begun, or later revisions may have
    /// pruned this number.
    async fn ensure_alone(&self, run: &Run<'_>) -> Result<(), AttemptError> {
        let Some(seen) = self.history.entries.last() else { return Ok(()) };
        let entries = run.ensure_last(self.draft.release.revision).await?;
        let is_new_uninstall =
            |entry: &Entry| entry.status == Status::Uninstalling && entry.heartbeat != seen.heartbeat;
        match entries.iter().find(|entry| entry.revision == seen.revision) {
            Some(predecessor) if !is_new_uninstall(predecessor) => Ok(()),
            _ => Err(storage::Error::Taken(seen.revision).into()),
        }
    }

    async fn fail(
        &self,
        run: &Run<'_>,
        mut lock: Lock,
        release: Release,
        cause: AttemptError,
        progress: Progress,
    ) -> AttemptError {
        let mut outcome = Outcome::Recorded;
        let may_go_on = !cause.is_lost_race() && !run.cancel.is_cancelled();
        if may_go_on && run.options.cleanup_on_fail && self.phase != Phase::Install && progress >= Progress::Applying {
            let run = run.without_deadline();
            let added = self.inventory.added(&self.manifest, lock.created());
            if let Err(error) = run.interruptible(async { lock.hold(remove::all(&run, added)).await? }).await {
                outcome = Outcome::NotUndone(Box::new(error));
            }
        }
        let reason = cause.to_string();
        let line = reason.lines().next().unwrap_or_default();
        let description = format!("Failed to {}: {line:.LONGEST_DESCRIPTION$}", self.phase.word());
        match lock.finish(release.restated(Status::Failed, &description)).await {
            // Until then the earlier attempts' records are all that says what they added.
            Ok(record) if may_go_on && progress == Progress::Pruned => history::tidy(run, self.history, &record).await,
            Ok(_) => {}
            Err(_) => outcome = Outcome::Unrecorded,
        }
        failed(release.revision, cause, outcome)
    }
}

fn failed(revision: u32, cause: AttemptError, outcome: Outcome) -> AttemptError {
    AttemptError::Failed { revision, cause: Box::new(cause), outcome }
}

fn pending_release(run: &Run<'_>, phase: Phase, history: &History, content: Content) -> Release {
    let (options, now) = (run.options, Timestamp::now());
    let version = content.labels.helm_version.as_ref().and_then(|version| version.parse().ok()).unwrap_or_default();
    let server_side = options.is_server_side(history, version, phase != Phase::Install);
    let installed = history.deployed.as_ref().or(history.last.as_ref()).filter(|_| phase != Phase::Install);
    let mut release = content.into_release(run.release.namespace, run.release.name, history.next_revision());
    release.apply_method = Some(if server_side { "ssa" } else { "csa" }.to_owned());
    release.info.first_deployed = installed.and_then(|record| record.release.info.first_deployed).or(Some(now));
    release.info.last_deployed = Some(now);
    release.info.status = phase.pending();
    // As long as the final description, so that the size check covers it.
    release.info.description = format!("Under way: {}", options.description.as_deref().unwrap_or(phase.word()));
    release
}
