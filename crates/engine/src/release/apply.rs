//! The driver's loop: read the history, classify it, make a plan, and act, again if another operation gets there first.

use std::sync::Arc;

use chart::HelmVersion;
use chart::values::{Interpret, Redactor};
use futures::future::{BoxFuture, join_all};
use tokio::time::Instant;

use super::compare::{self, Reason};
use super::plan::{Action, Operation, Plan, plan};
use super::review::Review;
use super::rollout::{Phase, Rollout};
use super::run::Run;
use super::state::{Change, Goal, State, classify};
use super::steps::crds;
use super::uninstall::{purge, remove_release};
use super::{
    AttemptError, Desired, Live, Options, Owner, PriorState, PrivateState, ValueSources, awaited, correct, lock,
    rollback,
};
use crate::kube::StoredCapabilities;
use crate::render::{self, Values};
use crate::storage::{Entry, History, Labels, Record, Status};
use crate::{Error, Session, Warning, manifest};

/// Each race that is lost is another operation's progress, so only a crowd reaches this.
const MOST_RACES: u32 = 10;

/// A create or an update of one release.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// What it should be.
    pub desired: &'a Desired,
    /// How to get there.
    pub options: &'a Options,
    /// Who asks.
    pub owner: &'a Owner,
    /// Absent for a create.
    pub prior: Option<&'a PriorState>,
    /// What the plan showed.
    pub expected: Expected<'a>,
}

/// What a plan showed. An apply that would do otherwise stops before its first write.
#[derive(Clone, Copy, Default)]
pub struct Expected<'a> {
    /// That the release keeps its revision.
    pub no_revision: bool,
    /// The values, as [`chart::values::View::merged_values`].
    pub merged_values: Option<&'a str>,
    /// What happens to its objects.
    pub has_changes: bool,
}

/// A release that is as desired.
pub struct Applied {
    /// Its deployed revision.
    pub live: Live,
    /// The id that the caller goes by from now on. A create that only finishes an earlier one takes on its id.
    pub owner: String,
    /// Whether this apply made that revision.
    pub made_revision: bool,
    /// What that did to objects, where the plan did not tell.
    pub changes: Vec<String>,
    /// The layer that set each value.
    pub value_sources: ValueSources,
    /// The records that still carry a claim.
    claimed: Vec<Entry>,
}

/// Installs, resumes, upgrades or corrects a release, whichever its records call for. The caller ends with
/// [`Applied::finish`].
pub async fn apply(session: &Session, request: Request<'_>, warnings: &mut Vec<Warning>) -> Result<Applied, Error> {
    let spec = &request.desired.spec;
    let applied = Driver::new(session, &spec.namespace, &spec.name, request.options, Task::Deploy(request))?
        .run(warnings)
        .await?;
    applied.ok_or_else(|| Change::Uninstalled.refusal(&spec.name))
}

/// Fails where [`apply`] would refuse the release's name or the plan. Changes nothing but a dead operation's lock.
pub(crate) async fn check(
    session: &Session,
    request: Request<'_>,
    warnings: &mut Vec<Warning>,
) -> Result<History, Error> {
    let spec = &request.desired.spec;
    let mut driver = Driver::new(session, &spec.namespace, &spec.name, request.options, Task::Deploy(request))?;
    let run = driver.run.clone();
    let read = loop {
        match run.interruptible(driver.read()).await {
            Err(error) if driver.starts_over(&error) => {}
            read => break read,
        }
    };
    let decided = read.and_then(|history| driver.decide(&history, None).map(|_| history));
    driver.report(decided, warnings)
}

/// Removes a release, unless it has another owner. One that is already gone is a success.
pub async fn uninstall(
    session: &Session,
    (namespace, name): (&str, &str),
    options: &Options,
    owner: Option<&str>,
    private: Option<&PrivateState>,
    warnings: &mut Vec<Warning>,
) -> Result<(), Error> {
    Driver::new(session, namespace, name, options, Task::Delete { owner, private })?.run(warnings).await.map(drop)
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Deploy(Request<'a>),
    Delete { owner: Option<&'a str>, private: Option<&'a PrivateState> },
}

struct Driver<'a> {
    session: &'a Session,
    run: Run<'a>,
    task: Task<'a>,
    /// Whether another operation has held the release meanwhile.
    has_waited: bool,
    failures: u32,
    /// When the history was last asked for. What the cluster has told since then is recent enough.
    read_at: Instant,
    /// Knows the secrets that a message may repeat.
    redactor: Redactor,
    warnings: Vec<Warning>,
}

/// The values of the next revision, and what they were resolved against.
struct Next {
    values: Arc<Values>,
    /// Describes `live`.
    private: PrivateState,
    /// The revision whose values may be kept.
    live: Option<Record>,
    /// As [`Applied::changes`].
    changes: Vec<String>,
}

impl Next {
    /// The release, once `record` holds these values.
    fn applied(self, session: &Session, request: Request<'_>, record: Record, claimed: Vec<Entry>) -> Applied {
        let resolved = &self.values.resolved;
        let private = PrivateState { is_unverified: false, ..self.private.with_secrets(&resolved.secrets) };
        let live = Live::new(record, private, session.cloak);
        let kept = self.live.as_ref().map(|record| &record.release.config);
        let value_sources = request.desired.retention.value_sources(resolved, &live.summary.view.cloaked, kept);
        let owner = request.owner.id.clone();
        Applied { live, owner, made_revision: true, changes: self.changes, value_sources, claimed }
    }
}

impl<'a> Driver<'a> {
    fn new(
        session: &'a Session,
        namespace: &'a str,
        name: &'a str,
        options: &'a Options,
        task: Task<'a>,
    ) -> Result<Self, Error> {
        let run = Run::new(session, namespace, name, options)?;
        let (redactor, warnings) = (Redactor::default(), Vec::new());
        Ok(Self { session, run, task, has_waited: false, failures: 0, read_at: Instant::now(), redactor, warnings })
    }

    /// Gives the release if it is there afterwards, and the caller's. Boxed, since the future is large and deep.
    fn run(mut self, warnings: &'a mut Vec<Warning>) -> BoxFuture<'a, Result<Option<Applied>, Error>> {
        Box::pin(async move {
            let run = self.run.clone();
            let outcome = run.with_grace(self.attempts()).await;
            self.report(outcome, warnings)
        })
    }

    async fn attempts(&mut self) -> Result<Option<Applied>, AttemptError> {
        loop {
            match self.attempt().await {
                Err(error) if self.starts_over(&error) => {}
                outcome => return outcome,
            }
        }
    }

    fn starts_over(&mut self, error: &AttemptError) -> bool {
        self.failures += 1;
        error.may_start_over() && self.failures <= MOST_RACES
    }

    async fn attempt(&mut self) -> Result<Option<Applied>, AttemptError> {
        let run = &self.run.clone();
        let history = run.interruptible(self.read()).await?;
        let mut plan = self.decide(&history, None)?;
        let request = match self.task {
            Task::Deploy(request) => request,
            Task::Delete { private, .. } => return self.delete(plan, &history, private).await.map(|()| None),
        };
        let next = run.interruptible(self.values(request, &history, plan.action != Action::Install)).await?;
        if let (Action::None | Action::Correct, Some(last)) = (plan.action, &history.last) {
            let comparing =
                compare::difference(self.session, request.desired, &next.values, request.prior, &next.private, last);
            plan = self.decide(&history, run.interruptible(async { Ok(comparing.await?) }).await?)?;
        }
        let applied = match (plan.action, &history.last) {
            (Action::None | Action::Correct, Some(last)) => {
                let kept = next.applied(self.session, request, last.clone(), history.entries.clone());
                if !last.is_labelled(&run.options.labels) {
                    let manifest::ReleaseRef { namespace, name } = run.release;
                    run.store.relabel(namespace, name, last.release.revision, &run.options.labels).await?;
                }
                if plan.action == Action::Correct {
                    let run = &run.following(last);
                    run.interruptible(correct::correct(self.session, run, request.desired, &kept.live)).await?;
                }
                let inherited = history.owner().filter(|_| request.prior.is_none());
                let owner = inherited.unwrap_or_else(|| request.owner.id.clone());
                Applied { owner, made_revision: false, ..kept }
            }
            _ => self.revise(request, plan, history, next).await?,
        };
        Ok(Some(applied))
    }

    /// The history, from a moment when there was nothing to wait for.
    async fn read(&mut self) -> Result<History, AttemptError> {
        let deadline = Instant::now() + self.run.timeout();
        loop {
            self.read_at = Instant::now();
            let loading = History::load(self.run.store, self.run.release.namespace, self.run.release.name);
            let history = match self.task {
                Task::Deploy(request) if !request.expected.no_revision => self.run.cluster.discovering(loading).await?,
                _ => loading.await?,
            };
            match (self.plan(&history, None).action, &history.last) {
                (Action::WaitForLock, Some(last)) => lock::wait_for_lock(&self.run, last, deadline).await?,
                _ => return Ok(history),
            }
            self.has_waited = true;
        }
    }

    fn state(&self, history: &History, difference: Option<Reason>) -> State {
        let goal = match self.task {
            Task::Delete { owner, .. } => Goal::Absent { owner },
            Task::Deploy(Request { desired, owner, prior, .. }) => {
                // An install that we saw succeed is alive, and is about to finish by itself.
                let is_contended = self.has_waited && history.status() == Some(Status::Deployed);
                let claim = if is_contended { None } else { owner.claim.as_deref() };
                Goal::Deployed { prior, claim, chart: &desired.chart.metadata().name, difference }
            }
        };
        classify(history, goal)
    }

    fn plan(&self, history: &History, difference: Option<Reason>) -> Plan {
        let operation = match self.task {
            Task::Deploy(request) if request.expected.no_revision => Operation::Keep,
            Task::Deploy(_) => Operation::Deploy,
            Task::Delete { .. } => Operation::Delete,
        };
        let state = self.state(history, difference);
        let plan = plan(state, operation, self.run.options);
        tracing::debug!("{}/{} is {state:?}: {:?}", self.run.release.namespace, self.run.release.name, plan.action);
        plan
    }

    /// The plan, unless it is a refusal.
    fn decide(&self, history: &History, difference: Option<Reason>) -> Result<Plan, AttemptError> {
        let plan = self.plan(history, difference);
        match (plan.action, history.last.as_ref().map(|last| &last.release)) {
            (Action::RefusePlan(change), _) => Err(change.refusal(self.run.release.name).into()),
            (Action::RefuseName, Some(last)) => Err(Error::NameInUse {
                namespace: last.namespace.clone(),
                name: last.name.clone(),
                chart: last.chart.label().name,
                revision: last.revision,
                status: last.info.status,
            }
            .into()),
            _ => Ok(plan),
        }
    }

    async fn values(
        &mut self,
        request: Request<'_>,
        history: &History,
        is_upgrade: bool,
    ) -> Result<Next, AttemptError> {
        let Request { desired, prior, .. } = request;
        // A resumed install takes the failed attempt's key, so that its random passwords still open its volumes.
        let private = PrivateState::of(prior.and_then(|prior| prior.private.as_ref()), history);
        let keeps_values = prior.is_some() || (is_upgrade && request.options.upgrade_install);
        let live = if keeps_values { history.deployed.as_ref().or(history.last.as_ref()) } else { None };
        let options = desired.value_options(self.session, desired.next_release(history, is_upgrade)).await?;
        let values = desired.values(self.session, options, &private, live).await?;
        self.redactor = values.redactor.clone();
        let merged = || values.view(None).merged_values;
        if !request.expected.no_revision && request.expected.merged_values.is_some_and(|planned| planned != merged()) {
            return Err(Change::Diverged.refusal(&desired.spec.name).into());
        }
        Ok(Next { values, private, live: live.cloned(), changes: Vec::new() })
    }

    async fn revise(
        &mut self,
        request: Request<'_>,
        plan: Plan,
        history: History,
        next: Next,
    ) -> Result<Applied, AttemptError> {
        let run = &self.run.clone();
        let (rollout, mut next) = run.interruptible(Box::pin(self.render(request, plan, &history, next))).await?;
        let record = match Box::pin(rollout.perform(run)).await {
            Ok(record) => record,
            Err(failure) => return Err(Box::pin(rollback::remediate(run, plan.remediation, failure)).await),
        };
        let mut claimed = history.entries;
        claimed.push(record.entry());
        next.private.key_is_new = false;
        Ok(next.applied(self.session, request, record, claimed))
    }

    /// Installs `crds/`, renders the revision, and makes every check that can be made before it is recorded.
    async fn render<'h>(
        &mut self,
        request: Request<'_>,
        plan: Plan,
        history: &'h History,
        mut next: Next,
    ) -> Result<(Rollout<'h>, Next), AttemptError> {
        let Request { desired, owner, options, .. } = request;
        desired.ensure_chart()?;
        let is_upgrade = plan.action == Action::Upgrade;
        let agreed = history.deployed.as_ref().and_then(|record| record.metadata.as_ref()?.crds.as_deref());
        let release = desired.next_release(history, is_upgrade);
        let helm_version = release.helm_version;
        let run = self.run.as_helm(helm_version, options.is_server_side(history, helm_version, is_upgrade));
        let crds = crds::sync(&run, &desired.chart, &next.values.resolved.values, is_upgrade, agreed).await?;
        if !crds.created.is_empty() && desired.spec.inputs.interpret != Interpret::Off {
            // Expressions see the new kinds, as templates do.
            next = self.values(request, history, is_upgrade).await?;
        }
        let render_options =
            desired.live_options(self.session, release, crds.synced_at.unwrap_or(self.read_at)).await?;
        next.values = desired.probed(self.session, &next.values, &next.private, next.live.as_ref()).await;
        let rendered =
            render::render(&desired.chart, &next.values, render_options.clone(), &desired.spec.transforms).await?;
        next.values = desired.widened(&next.values, &rendered).unwrap_or(next.values);
        self.redactor = next.values.redactor.clone();
        self.redactor.add_manifests(rendered.manifests());
        if let Some(error) = awaited::unmatched(&options.wait_for, &rendered, &desired.spec.namespace).await? {
            return Err(error.into());
        }
        let mut content = desired.content(&next.values, &rendered, &next.private.key, crds.digest)?;
        let inherited = history.last.as_ref().filter(|_| is_upgrade).and_then(|last| last.labels().application);
        content.labels = Labels {
            owner: Some(owner.id.clone()),
            revision: None,
            // After the render, so that a file which the post-renderer writes is not taken for an edit.
            inputs: Some(desired.inputs_label(&next.private.key)),
            helm_version: (helm_version != HelmVersion::V3).then(|| helm_version.to_string()),
            application: owner.application.clone().or(inherited),
            claim: if plan.is_resumable { owner.claim.clone() } else { None },
        };
        let phase = if is_upgrade { Phase::Upgrade } else { Phase::Install };
        let rollout = Rollout::prepare(&self.run, phase, history, content, crds.created).await?;
        let review = Review {
            session: self.session,
            request,
            history,
            private: &next.private,
            live: next.live.as_ref(),
            values: &next.values,
            options: &render_options,
            rendered: &rendered,
        };
        next.changes = Box::pin(review.changes(&self.run, &rollout)).await?;
        next.private.capabilities = Some(StoredCapabilities::of(&render_options.capabilities));
        Ok((rollout, next))
    }

    async fn delete(
        &mut self,
        plan: Plan,
        history: &History,
        private: Option<&PrivateState>,
    ) -> Result<(), AttemptError> {
        if let Some(last) = &history.last {
            // A hook's logs may repeat a secret.
            let secrets = PrivateState::of(private, history).secrets;
            self.redactor = Redactor::new(&last.release.config, &secrets, self.session.cloak);
            self.redactor.add_manifests(last.manifests());
        }
        match plan.action {
            Action::Uninstall => remove_release(&self.run, history).await,
            Action::Purge => self.run.interruptible(purge(&self.run, history)).await,
            Action::Leave => {
                let manifest::ReleaseRef { namespace, name } = self.run.release;
                let detail = format!(
                    "Another resource, such as this one's replacement, wrote its last revision and so owns it. Only if \
                     no resource is to keep it, run `helm uninstall {name} -n {namespace}`."
                );
                self.warnings.push(Warning::new(format!("The release {namespace}/{name} was not uninstalled"), detail));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Hands over the warnings, whatever the outcome, and takes the secrets out of both.
    fn report<T>(self, outcome: Result<T, AttemptError>, warnings: &mut Vec<Warning>) -> Result<T, Error> {
        let manifest::ReleaseRef { namespace, name } = self.run.release;
        let summary = format!("About the release {namespace}/{name}");
        let notices = self.run.warnings();
        if !notices.is_empty() {
            warnings.push(Warning::new(summary, self.redactor.redact(&notices.join("\n\n"))));
        }
        warnings.extend(self.warnings);
        let verb = match self.task {
            Task::Deploy(Request { prior: None, .. }) => "install",
            Task::Deploy(request) if request.expected.no_revision => "update",
            Task::Deploy(_) => "upgrade",
            Task::Delete { .. } => "uninstall",
        };
        outcome.map_err(|error| error.during(format!("{verb} {name}"), &self.redactor))
    }
}

impl Applied {
    /// Takes the claim off the release's records, so that no later create resumes it.
    ///
    /// This is a write of its own because the one that marks a revision deployed may land while its answer is lost. The
    /// create then fails, and the next must be able to finish it.
    pub async fn finish(&self, session: &Session, owner: &Owner, warnings: &mut Vec<Warning>) {
        let Ok(store) = session.store() else { return };
        let (namespace, name) = (&self.live.summary.namespace, &self.live.summary.name);
        let release = async |entry: &Entry| {
            let application = owner.application.clone().or(entry.labels.application.clone());
            store
                .relabel(namespace, name, entry.revision, &Labels { application, claim: None, ..entry.labels.clone() })
                .await
        };
        let releasing: Vec<_> = self.claimed.iter().filter(|entry| entry.labels.claim.is_some()).map(release).collect();
        let outcomes = session.briefly(join_all(releasing)).await;
        let cause = match outcomes.map(|outcomes| outcomes.into_iter().find_map(Result::err)) {
            Some(None) => return,
            Some(Some(error)) => error.to_string(),
            None => AttemptError::Cancelled.to_string(),
        };
        let detail = format!("Until the next apply that changes it, a new resource could take it over: {cause}");
        warnings.push(Warning::new(format!("The release {namespace}/{name} is still marked as unfinished"), detail));
    }
}
