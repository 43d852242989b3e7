//! The content of a new revision, made when an action asks for it.

use std::sync::{Arc, Mutex, PoisonError};

use chart::render::Rendered;
use futures::FutureExt;
use futures::future::BoxFuture;
use sha2::{Digest, Sha256};

use super::effective::write_only_paths;
use super::observe::recall;
use super::{Desired, Memory, compare};
use crate::actions::{Content, Next, Source, SourceError};
use crate::prepare::{self, Error, Prepared, Session};
use crate::records::{Mark, Record, StoredChart};

impl Desired {
    /// What a record holds. `manifest` is that of `rendered` after any post-renderer.
    pub(super) fn content(
        &self,
        prepared: &Prepared,
        rendered: &Rendered,
        manifest: String,
        mark: Mark,
    ) -> Result<Content, Error> {
        let values = prepared.resolved.values.clone();
        let chart = StoredChart::new(&self.chart.to_record(&values)?);
        let hooks = rendered.hooks.iter().map(Into::into).collect();
        Ok(Content { chart, values, manifest, hooks, notes: rendered.notes.clone(), mark })
    }
}

/// Gives an action the content of the revision that it is about to make.
pub(super) struct Revision<'a> {
    session: &'a Session,
    desired: &'a Desired,
    memory: Option<&'a Memory>,
    made: Mutex<Option<Made>>,
}

/// What the last content was made from.
pub(super) struct Made {
    pub(super) memory: Memory,
    pub(super) prepared: Arc<Prepared>,
    pub(super) replaced: Option<Record>,
}

impl<'a> Revision<'a> {
    pub(super) fn new(session: &'a Session, desired: &'a Desired, memory: Option<&'a Memory>) -> Self {
        Self { session, desired, memory, made: Mutex::default() }
    }

    pub(super) fn into_made(self) -> Option<Made> {
        self.made.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    async fn values(&self, next: Next<'_>) -> Result<(Memory, Arc<Prepared>), Error> {
        // A resumed install takes the failed attempt's key, so that its random passwords still open its volumes.
        let memory = match (next.last, self.memory) {
            (Some(last), memory) => recall(self.session, memory, last).await?,
            (None, memory) => memory.cloned().unwrap_or_else(|| Memory::recovered(None)),
        };
        let kept_from = next.deployed.or(next.last.filter(|_| self.memory.is_some()));
        let options =
            self.desired.value_options(self.session, self.desired.release(next.revision, next.is_upgrade)).await?;
        let prepared = self.desired.effective(self.session, options, &memory, kept_from).await?;
        let memory = Memory { secrets: prepared.resolved.secrets.clone(), key_is_new: false, ..memory };
        let made = Made { memory: memory.clone(), prepared: prepared.clone(), replaced: next.deployed.cloned() };
        *self.made.lock().unwrap_or_else(PoisonError::into_inner) = Some(made);
        Ok((memory, prepared))
    }

    async fn content(&self, next: Next<'_>) -> Result<Content, Error> {
        let Desired { chart, spec, .. } = self.desired;
        let (memory, prepared) = self.values(next).await?;
        let options =
            self.desired.live_options(self.session, self.desired.release(next.revision, next.is_upgrade)).await?;
        let mut rendered = prepare::render(chart.clone(), prepared.clone(), options).await?;
        let manifest = match &spec.postrender {
            Some(postrender) => postrender.run(&rendered.manifest, &prepared.redactor).await?,
            None => std::mem::take(&mut rendered.manifest),
        };
        self.desired.content(
            &prepared,
            &rendered,
            manifest,
            memory.mark(self.fingerprint(&prepared), chart.digest().into()),
        )
    }

    /// Stands for everything that calls for a revision. It is stored beside the values, so it need not hide them.
    fn fingerprint(&self, prepared: &Prepared) -> String {
        let resolved = &prepared.resolved;
        let mut excused = resolved.volatile.clone();
        excused.extend(write_only_paths(&resolved.secrets).cloned());
        let postrender =
            self.desired.spec.postrender.as_ref().map(|postrender| (&postrender.program, &postrender.args));
        let inputs = serde_json::json!([
            compare::canonical(&resolved.values, &excused),
            self.desired.chart.digest(),
            postrender
        ]);
        hex::encode(Sha256::digest(inputs.to_string()))
    }
}

impl Source for Revision<'_> {
    fn matches<'a>(&'a self, record: &'a Record) -> BoxFuture<'a, Result<bool, SourceError>> {
        async move {
            let next =
                Next { revision: record.release.revision, is_upgrade: false, last: Some(record), deployed: None };
            let (_, prepared) = self.values(next).await?;
            Ok(record.mark.as_ref().is_some_and(|mark| mark.inputs == self.fingerprint(&prepared)))
        }
        .boxed()
    }

    fn crds<'a>(&'a self, next: Next<'a>) -> BoxFuture<'a, Result<Vec<String>, SourceError>> {
        async move {
            let (_, prepared) = self.values(next).await?;
            let crds = self.desired.chart.crds(&prepared.resolved.values).map_err(Error::from)?;
            Ok(crds.iter().map(|crd| String::from_utf8_lossy(&crd.data).into_owned()).collect())
        }
        .boxed()
    }

    fn render<'a>(&'a self, next: Next<'a>) -> BoxFuture<'a, Result<Content, SourceError>> {
        async move { Ok(self.content(next).await?) }.boxed()
    }
}
