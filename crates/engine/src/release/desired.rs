//! A release as it should be, and who asks for it.

use std::sync::Arc;

use chart::model::Chart;
use chart::render::{Options, ReleaseInfo, Rendered};
use chart::values::{Interpret, Path, Resolved};
use tokio::time::Instant;

use super::{PrivateState, Retention, discover};
use crate::render::{self, Seed, Spec, Values};
use crate::storage::{History, Labels, Record};
use crate::{Error, Session};

/// The claim of a create that is part of nothing larger.
pub(super) const RELEASE_CLAIM: &str = "release";

/// A release as it should be.
#[derive(Clone)]
pub struct Desired {
    /// Its name and values.
    pub spec: Spec,
    /// Its chart.
    pub chart: Arc<Chart>,
    /// Why that is only the copy from the release's record, as in [`ChosenChart`](super::ChosenChart).
    pub unavailable: Option<sources::Error>,
    /// What it keeps of the live values.
    pub retention: Retention,
    /// Whether it needs a revision even if nothing else differs.
    pub redeploy: bool,
    /// Whether a preview fails on what `helm lint` finds.
    pub lint: bool,
}

/// The resource that writes a revision.
#[derive(Clone)]
pub struct Owner {
    /// Its random id.
    pub(crate) id: String,
    /// The label of the application that it is.
    pub(crate) application: Option<String>,
    /// Marks its installs until they have finished, and lets it resume one that is marked so.
    pub(crate) claim: Option<String>,
}

impl Owner {
    /// A new id.
    pub fn random_id() -> String {
        hex::encode(rand::random::<[u8; 20]>())
    }

    /// A resource that is being created.
    pub fn creating() -> Self {
        Self { id: Self::random_id(), application: None, claim: Some(RELEASE_CLAIM.into()) }
    }

    /// A resource that exists.
    pub fn existing(id: String) -> Self {
        Self { id, application: None, claim: None }
    }
}

impl Desired {
    /// Fails unless a revision can be rendered from its chart.
    pub(super) fn ensure_chart(&self) -> Result<(), Error> {
        self.unavailable.clone().map_or(Ok(()), |cause| Err(Error::ChartUnavailable { cause, is_needed: true }))
    }

    /// Unless it names a version of Helm, an upgrade follows that of the `last` record.
    pub(super) fn release(&self, revision: u32, is_upgrade: bool, last: Option<&Record>) -> ReleaseInfo {
        let followed = if is_upgrade { last.map(Record::helm_version) } else { None };
        let helm_version = self.spec.helm_version.or(followed).unwrap_or_default();
        ReleaseInfo {
            revision,
            is_upgrade,
            helm_version,
            ..ReleaseInfo::install(&self.spec.name, &self.spec.namespace)
        }
    }

    /// The revision that follows `history`.
    pub(super) fn next_release(&self, history: &History, is_upgrade: bool) -> ReleaseInfo {
        self.release(history.next_revision(), is_upgrade, history.last.as_ref())
    }

    /// The cluster's APIs may be as it told them at `since`.
    pub(super) async fn live_options(
        &self,
        session: &Session,
        release: ReleaseInfo,
        since: Instant,
    ) -> Result<Options, Error> {
        Ok(self.spec.options(session.live_options_since(release, since).await?))
    }

    /// Only interpreted values can see the cluster, so others spare it the discovery.
    pub(super) async fn value_options(&self, session: &Session, release: ReleaseInfo) -> Result<Options, Error> {
        match self.spec.inputs.interpret {
            Interpret::Off => Ok(Options::offline(release)),
            _ => self.live_options(session, release, Instant::now()).await,
        }
    }

    /// The effective values: the configured ones, and those that are kept from `live`, which `private` describes.
    pub(super) async fn values(
        &self,
        session: &Session,
        options: Options,
        private: &PrivateState,
        live: Option<&Record>,
    ) -> Result<Arc<Values>, Error> {
        let inputs = self.spec.gather(session).await?;
        let seed = Seed::Key(private.key.clone());
        let mut resolved = render::resolve(inputs, Some(self.chart.clone()), options, seed).await?;
        if let Some(live) = live {
            self.retention.keep(&mut resolved, &live.release.config, &private.secrets);
        }
        discover::refuse_placeholders(&resolved.values)?;
        Ok(with_redactor(session, resolved, private, live))
    }

    /// The same values, with the findings that a revision of them is stored with.
    pub(super) async fn probed(
        &self,
        session: &Session,
        values: &Arc<Values>,
        private: &PrivateState,
        live: Option<&Record>,
    ) -> Arc<Values> {
        let probed = values.probed(&self.chart, &self.spec.name, &self.spec.namespace).await;
        let Some(record) = live else { return probed };
        let mut resolved = probed.resolved.clone();
        if let (Some(findings), Some(earlier)) = (&mut resolved.secrets.findings, &private.secrets.findings) {
            let text = |path: &Path, values| path.get(values).map(chart::json::to_string);
            findings.inherit(earlier, |path| text(path, &resolved.values) == text(path, &record.release.config));
        }
        with_redactor(session, resolved, private, live)
    }

    /// The same values, if `rendered` puts more of them into Secrets than the probes did.
    pub(super) fn widened(&self, values: &Values, rendered: &Rendered) -> Option<Arc<Values>> {
        values.widened_by(rendered, &self.chart, &self.spec.name, &self.spec.namespace)
    }

    /// The label that stands for the chart and the transforms. `key` is the release's.
    pub(super) fn inputs_label(&self, key: &str) -> String {
        let transforms: Vec<_> = self.spec.transforms.iter().map(|transform| transform.fingerprint(key)).collect();
        Labels::digest(&serde_json::json!([self.chart.digest(), transforms]).to_string())
    }
}

fn with_redactor(session: &Session, resolved: Resolved, private: &PrivateState, live: Option<&Record>) -> Arc<Values> {
    let mut values = Values::new(resolved, session.cloak);
    if let Some(live) = live {
        // A complaint about an upgrade may quote what is being replaced.
        values.redactor.add_values(&live.release.config, &private.secrets, session.cloak);
    }
    Arc::new(values)
}
