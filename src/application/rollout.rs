//! Installs, upgrades and removes an application's releases one by one, keeping a true account of them.

use std::collections::BTreeMap;
use std::time::Duration;

use engine::actions::Options;
use engine::prepare::{Error, Session, Warning};
use engine::reconcile::{self, Desired};
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::blueprint::{Blueprint, Part};
use super::model::{Arguments, Entry, Model};
use super::ownership::{Claims, Holder, Owner};
use super::private::{Member, Private};
use super::{failure, read};
use crate::arguments::warn_all;
use crate::plugin::{Problem, Report};

/// How long the bookkeeping after a failure may go on once Ctrl-C has been pressed.
const GRACE: Duration = Duration::from_millis(400);

pub(super) struct Rollout<'a> {
    owner: Owner<'a>,
    options: Options,
    releases: BTreeMap<String, Entry>,
    private: Private,
}

/// One release that is ready to be deployed.
struct Step<'a> {
    part: &'a Part,
    desired: Desired,
    promised: Entry,
    holder: Holder,
}

impl<'a> Rollout<'a> {
    /// Acts by the arguments of `application`, starting from `releases`.
    pub(super) fn new(
        session: &'a Session,
        application: &Model,
        releases: BTreeMap<String, Entry>,
        private: Private,
    ) -> Result<Self, Problem> {
        Ok(Self {
            owner: Owner::new(session, application)?,
            options: application.arguments.options()?,
            releases,
            private,
        })
    }

    pub(super) fn into_state(self, arguments: Arguments) -> (Model, Private) {
        (Model { arguments, id: Value::Value(self.owner.id), releases: Value::Value(self.releases) }, self.private)
    }

    /// Brings each part to what was planned, in order. Nothing changes until every one has passed its checks.
    pub(super) async fn deploy(
        &mut self,
        diags: &mut Diagnostics,
        blueprint: &Blueprint,
        planned: &Model,
        is_new: bool,
    ) -> Option<()> {
        let (claim, mut steps) = (&blueprint.claims.same_arguments, Vec::new());
        self.options.labels = self.owner.labels(claim);
        for part in &blueprint.parts {
            let check = self.check(part, planned, is_new.then_some(&blueprint.claims));
            steps.push(self.unless_stopped(check).await.report(diags)?);
        }
        for (position, step) in steps.iter().enumerate() {
            match self.take(step, claim).await {
                Ok(warnings) => warn_all(diags, warnings),
                Err(problem) => {
                    Err::<(), _>(problem).report(diags);
                    self.after_failure(diags, &steps[..=position]).await;
                    return None;
                }
            }
        }
        Some(())
    }

    /// Uninstalls the other releases, in the reverse of the order in which `applied` installed them.
    pub(super) async fn remove_all_but(
        &mut self,
        diags: &mut Diagnostics,
        kept: &[Part],
        applied: &Arguments,
    ) -> Result<(), Problem> {
        let order = applied.blueprint().map(|blueprint| blueprint.parts).unwrap_or_default();
        let mut names: Vec<_> = self.releases.keys().cloned().collect();
        // Any others are from an update that failed since, and so the newest.
        names.sort_by_key(|name| order.iter().position(|part| part.name() == name).unwrap_or(order.len()));
        for name in names.iter().rev().filter(|name| kept.iter().all(|part| part.name() != *name)) {
            self.remove(diags, name).await?;
        }
        Ok(())
    }

    /// Lets the next attempt at a new application take what this one leaves, and gives the names of that.
    pub(super) async fn leave_unfinished(&self, diags: &mut Diagnostics, blueprint: &Blueprint) -> Vec<String> {
        let names = blueprint.parts.iter().map(|part| part.name().to_owned());
        let names: Vec<_> = names.filter(|name| self.releases.contains_key(name)).collect();
        let relabel = async {
            for name in &names {
                self.owner.label(name, &blueprint.claims.unfinished).await?;
            }
            Ok::<_, Error>(())
        };
        if let Some(Err(error)) = self.briefly(relabel).await {
            Problem::new("Only an apply with the same inputs can go on from here", error).warn(diags);
        }
        names
    }

    async fn check<'p>(&self, part: &'p Part, planned: &Model, claims: Option<&Claims>) -> Result<Step<'p>, Problem> {
        let (session, name) = (self.owner.session, part.name());
        let promised = planned.entry(name).cloned().unwrap_or_else(|| Entry::pending(None));
        let request = promised
            .version
            .as_ref_option()
            .map_or_else(|| part.request.clone(), |version| part.request.pinned(version));
        let chart = reconcile::choose_chart(session, &request, None).await.map_err(|error| failure(name, error))?;
        if promised.chart_digest.as_ref_option().is_some_and(|digest| digest != chart.digest()) {
            let detail = "Its files are no longer those that the plan showed. Nothing was changed; plan again.";
            return Err(Problem::new(format!("The chart of {name} changed after the plan"), detail));
        }
        match self.owner.holder(name, claims).await.map_err(|error| failure(name, error))? {
            Holder::Other => Err(self.name_in_use(name)),
            holder => Ok(Step { part, desired: part.desired(chart), promised, holder }),
        }
    }

    async fn take(&mut self, step: &Step<'_>, claim: &str) -> Result<Vec<Warning>, Problem> {
        let (session, name) = (self.owner.session, step.part.name());
        if step.holder != Holder::Nobody {
            let adoption = async { self.adopt(step, claim).await.map_err(|error| failure(name, error)) };
            let adopted = self.unless_stopped(adoption).await?;
            self.record(name, adopted);
        }
        let prior = self.releases.get(name).zip(self.private.members.get(name));
        let had_drift = prior.is_some_and(|(entry, _)| entry.has_drift());
        let converge = async {
            let converged = match prior.map(|(entry, member)| member.baseline(entry)) {
                Some(baseline) if step.promised.revision.is_value() => {
                    reconcile::stay(session, &step.desired, &baseline).await?
                }
                baseline => {
                    let baseline = baseline.filter(|_| step.holder != Holder::Nobody);
                    reconcile::converge(session, &step.desired, &self.options, baseline.as_ref()).await?
                }
            };
            if had_drift && !converged.made_revision {
                converged.live.restore_objects(session, &self.options, &[]).await?;
            }
            Ok::<_, Error>(converged)
        };
        let converged = converge.await.map_err(|error| failure(name, error))?;
        let actual = Entry::of(&converged.live.summary, Some(step.desired.chart.digest().into()));
        self.record(
            name,
            Some((step.promised.clone().completed_by(actual), Member::new(converged.live, &step.part.request))),
        );
        Ok(converged.warnings)
    }

    /// Labels a release that exists. If the state lacks it, as after a failed create or a kill, also reads it.
    async fn adopt(&self, step: &Step<'_>, claim: &str) -> Result<Option<(Entry, Member)>, Error> {
        self.owner.label(step.part.name(), claim).await?;
        if self.private.members.contains_key(step.part.name()) { Ok(None) } else { self.observe(step.part).await }
    }

    /// The release as it is now, if it is there and ours.
    async fn observe(&self, part: &Part) -> Result<Option<(Entry, Member)>, Error> {
        let (Owner { session, namespace, .. }, name) = (&self.owner, part.name());
        if self.owner.holder(name, None).await? != Holder::Us {
            return Ok(None);
        }
        let memory = self.private.members.get(name).map(|member| &member.memory);
        let Some(live) = reconcile::observe(session, namespace, name, memory, None).await? else { return Ok(None) };
        let entry = read::entry_of(session, &live, &part.request, self.releases.get(name)).await;
        Ok(Some((entry, Member::new(live, &part.request))))
    }

    /// `steps` ends with the one that failed.
    async fn after_failure(&mut self, diags: &mut Diagnostics, steps: &[Step<'_>]) {
        // If this fails too, the next refresh or apply finds the release by its labels.
        if let Some(failed) = steps.last()
            && let Some(Ok(found)) = self.briefly(self.observe(failed.part)).await
        {
            self.record(failed.part.name(), found);
        }
        if !self.options.atomic {
            return;
        }
        for step in steps.iter().rev().filter(|step| step.holder == Holder::Nobody) {
            let name = step.part.name();
            if self.releases.contains_key(name) && self.remove(diags, name).await.report(diags).is_none() {
                return;
            }
        }
    }

    async fn remove(&mut self, diags: &mut Diagnostics, name: &str) -> Result<(), Problem> {
        let Owner { session, namespace, .. } = &self.owner;
        let holder = async { self.owner.holder(name, None).await.map_err(|error| failure(name, error)) };
        let holder = self.unless_stopped(holder).await?;
        if holder == Holder::Other {
            let detail = "It belongs to something else now.";
            Problem::new(format!("The release {name} was not uninstalled"), detail).warn(diags);
        } else if holder == Holder::Us {
            let memory = self.private.members.get(name).map(|member| &member.memory);
            let removed = reconcile::uninstall(session, namespace, name, &self.options, memory).await;
            warn_all(diags, removed.map_err(|error| failure(name, error))?);
        }
        self.releases.remove(name);
        self.private.members.remove(name);
        Ok(())
    }

    fn record(&mut self, name: &str, release: Option<(Entry, Member)>) {
        if let Some((entry, member)) = release {
            self.releases.insert(name.to_owned(), entry);
            self.private.members.insert(name.to_owned(), member);
        }
    }

    fn name_in_use(&self, name: &str) -> Problem {
        let namespace = &self.owner.namespace;
        let detail = format!(
            "The namespace {namespace} already has a release named {name}, which belongs to something else. Nothing \
             was changed. Use another name or namespace, or remove it with `helm uninstall {name} -n {namespace}`."
        );
        Problem::new(format!("The release name {name} is in use"), detail)
    }

    /// For work that is safe to drop half done.
    async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T, Problem>>) -> Result<T, Problem> {
        let interrupted = || Err(Problem::new("Interrupted", "Terraform asked the provider to stop."));
        self.owner.session.stop.run_until_cancelled(work).await.unwrap_or_else(interrupted)
    }

    /// For work that is worth a moment even after Ctrl-C.
    async fn briefly<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let grace = async {
            self.owner.session.stop.cancelled().await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            done = work => Some(done),
            () = grace => None,
        }
    }
}
