//! Several releases that are deployed in order and removed in reverse, each by the release driver.

mod deploy;
mod membership;

use std::collections::BTreeMap;

use sources::Request;

use crate::release::{self, Live, Options, PriorState};
use crate::{Error, Session, Warning};
pub use deploy::Component;
pub use membership::{Found, import};

/// An application, and the releases that it is known to have.
pub struct Application<'a> {
    /// The provider's cluster and chart sources.
    pub session: &'a Session,
    /// The namespace of every release.
    pub namespace: String,
    /// The name of its template, unless it has only been imported.
    pub name: Option<String>,
    /// Its owner id.
    pub id: String,
    /// Its releases by name. Every operation keeps them true, even one that fails.
    pub members: BTreeMap<String, Member>,
}

/// One release of an application.
pub struct Member {
    /// What is known of it.
    pub prior: PriorState,
    /// Where its chart came from.
    pub source: Request,
    /// Whether an import named it, so that it belongs whatever its records say.
    pub is_imported: bool,
    /// Its last revision, if this operation has read or written it.
    pub live: Option<Live>,
    /// What this operation did to its objects, where the plan did not tell.
    pub changes: Vec<String>,
}

/// An error, with the release that it is about.
#[derive(Debug)]
pub struct Failure {
    /// The release's name.
    pub release: String,
    /// What went wrong.
    pub error: Error,
}

impl Failure {
    fn of(release: &str) -> impl FnOnce(Error) -> Self {
        move |error| Self { release: release.to_owned(), error }
    }
}

impl Member {
    fn new(live: Live, chart_digest: Option<String>, source: Request, is_imported: bool) -> Self {
        let prior = PriorState {
            revision: live.summary.revision,
            status: live.summary.status,
            chart_digest,
            transforms: Vec::new(),
            private: Some(live.private().clone()),
        };
        Self { prior, source, is_imported, live: Some(live), changes: Vec::new() }
    }
}

impl Application<'_> {
    /// Uninstalls these releases one after another, and stops at the first that fails.
    pub async fn remove(
        &mut self,
        names: &[String],
        options: &Options,
        warnings: &mut Vec<Warning>,
    ) -> Result<(), Failure> {
        for name in names {
            let private = self.members.get(name).and_then(|member| member.prior.private.as_ref());
            let removing =
                release::uninstall(self.session, (&self.namespace, name), options, Some(&self.id), private, warnings);
            removing.await.map_err(Failure::of(name))?;
            self.members.remove(name);
        }
        Ok(())
    }
}
