//! Installing and upgrading an application's releases in order.

use std::collections::BTreeSet;

use super::{Application, Failure, Found, Member};
use crate::release::{self, Desired, Expected, Options, Owner, Request};
use crate::storage::History;
use crate::{Error, Warning};

/// One release as it should be.
pub struct Component {
    /// Its chart and values.
    pub desired: Desired,
    /// Where that chart comes from.
    pub source: sources::Request,
    /// How to deploy it.
    pub options: Options,
    /// What the plan showed.
    pub expected: Expected<'static>,
}

impl Component {
    fn name(&self) -> &str {
        &self.desired.spec.name
    }
}

impl Application<'_> {
    /// Brings each component to what is desired, in order. Nothing changes until every name has passed its check.
    ///
    /// The first failure is that of the deploy; any other is of undoing it.
    pub async fn deploy(
        &mut self,
        components: &[Component],
        is_new: bool,
        warnings: &mut Vec<Warning>,
    ) -> Result<(), Vec<Failure>> {
        let mut absent = BTreeSet::new();
        for component in components {
            let name = component.name();
            let checked = self.session.unless_stopped(self.check(component, is_new, warnings)).await;
            if checked.map_err(|error| vec![Failure::of(name)(error)])?.entries.is_empty() {
                absent.insert(name);
            }
        }
        let owner = self.owner(is_new);
        let (mut applied, mut failures) = (Vec::new(), Vec::new());
        for component in components {
            match release::apply(self.session, self.request(component, &owner), warnings).await {
                Ok(done) => applied.push((component, done)),
                Err(error) => {
                    failures.push(Failure::of(component.name())(error));
                    break;
                }
            }
        }
        let reached = &components[..applied.len() + failures.len()];
        if failures.is_empty() {
            for (_, done) in &applied {
                done.finish(self.session, &owner, warnings).await;
            }
        }
        for (component, done) in applied {
            let is_imported =
                !done.made_revision && self.members.get(component.name()).is_some_and(|member| member.is_imported);
            let digest = Some(component.desired.chart.digest().into());
            let member = Member::new(done.live, digest, component.source.clone(), is_imported);
            self.members.insert(component.name().into(), Member { changes: done.changes, ..member });
        }
        let (false, Some(failed)) = (failures.is_empty(), reached.last()) else { return Ok(()) };
        // If this fails too, the next apply finds the release by its labels.
        if let Some(Ok(Found::Member(member))) = self.session.briefly(self.observe(failed.name(), &failed.source)).await
        {
            self.members.insert(failed.name().into(), *member);
        }
        if failed.options.atomic {
            let installed = reached.iter().rev().map(Component::name).filter(|name| absent.contains(name));
            let installed: Vec<_> =
                installed.filter(|name| self.members.contains_key(*name)).map(String::from).collect();
            failures.extend(self.remove(&installed, &failed.options, warnings).await.err());
        }
        Err(failures)
    }

    /// A first deploy may be resumed by any new application of the same template, since the cure may be another input.
    /// A chart that is added later may be resumed only by this one.
    fn owner(&self, is_new: bool) -> Owner {
        let claim = if is_new { self.label() } else { Some(self.id.clone()) };
        Owner { id: self.id.clone(), application: self.label(), claim }
    }

    fn request<'r>(&'r self, component: &'r Component, owner: &'r Owner) -> Request<'r> {
        Request {
            desired: &component.desired,
            options: &component.options,
            owner,
            prior: self.members.get(component.name()).map(|member| &member.prior),
            expected: component.expected,
        }
    }

    async fn check(
        &mut self,
        component: &Component,
        is_new: bool,
        warnings: &mut Vec<Warning>,
    ) -> Result<History, Error> {
        let (name, owner) = (component.name(), self.owner(is_new));
        match release::check(self.session, self.request(component, &owner), warnings).await {
            Ok(history) => {
                if is_new && let Some(id) = history.owner() {
                    // It goes on with an earlier first deploy, whose releases may need no revision.
                    self.id = id;
                }
                Ok(history)
            }
            // The state may lack a release of the application's: an apply was killed, or the state was restored.
            Err(Error::NameInUse { .. }) if !is_new && self.is_written_by_us(name).await? => {
                if let Found::Member(member) = self.observe(name, &component.source).await? {
                    self.members.insert(name.into(), *member);
                }
                release::check(self.session, self.request(component, &owner), warnings).await
            }
            Err(error) => Err(error),
        }
    }

    /// Whether the release's owner is this application, or the owner of one of its members.
    async fn is_written_by_us(&self, name: &str) -> Result<bool, Error> {
        let owner = release::owner(self.session, (&self.namespace, name)).await?;
        for member in self.members.keys() {
            if owner == release::owner(self.session, (&self.namespace, member)).await? {
                return Ok(true);
            }
        }
        Ok(owner == self.id)
    }
}
