//! A release as it is: its last record, seen through what is remembered about it.

use std::collections::BTreeMap;

use chart::values::{CLOAKED, Cloak, Path, Redactor, View};
use serde_json::Value;
use sources::Request;

use super::Memory;
use super::converge::action_error;
use crate::actions::{self, Options, Target};
use crate::diff::{self, Drift, IgnoredField};
use crate::objects::{self, Object};
use crate::prepare::{Error, Session, blocking};
use crate::records::{Record, Status};

/// What state holds of a revision. Secrets are cloaked, except in `view.merged_values`.
pub struct Summary {
    /// The release's name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// The revision's number.
    pub revision: u32,
    /// Its status.
    pub status: Status,
    /// The chart's name.
    pub chart: String,
    /// The chart's version.
    pub version: String,
    /// The version of the application in it.
    pub app_version: String,
    /// When the release was installed, in Unix seconds.
    pub first_deployed: i64,
    /// When this revision was made, in Unix seconds.
    pub last_deployed: i64,
    /// The rendered notes.
    pub notes: String,
    /// The values.
    pub view: View,
}

/// One revision of a release that exists.
pub struct Live {
    /// What state holds of it.
    pub summary: Summary,
    record: Record,
    memory: Memory,
    redactor: Redactor,
}

impl Live {
    pub(super) fn new(record: Record, memory: Memory, cloak: Cloak) -> Self {
        let release = &record.release;
        let redactor = Redactor::new(&release.config, &memory.secrets, cloak);
        let chart = release.chart.label();
        let seconds = |time: Option<jiff::Timestamp>| time.unwrap_or_default().as_second();
        let summary = Summary {
            name: release.name.clone(),
            namespace: release.namespace.clone(),
            revision: release.revision,
            status: release.info.status,
            chart: chart.name,
            version: chart.version,
            app_version: chart.app_version,
            first_deployed: seconds(release.info.first_deployed),
            last_deployed: seconds(release.info.last_deployed),
            notes: redactor.redact(&release.info.notes),
            view: View::of(&release.config, &memory.secrets, cloak, Some(memory.key.as_bytes())),
        };
        Self { memory: Memory { revision: release.revision, ..memory }, summary, record, redactor }
    }

    /// What to keep for the next time.
    pub fn into_memory(self) -> Memory {
        self.memory
    }

    /// Whether a value that `shown` holds in the clear is now cloaked though nobody declared it secret.
    pub fn newly_cloaks(&self, shown: &Value) -> bool {
        Path::leaves(shown).iter().any(|leaf| {
            let is_cloaked = |values| leaf.get(values).is_some_and(|value| value == CLOAKED);
            let is_declared = self.memory.secrets.iter().any(|(secret, _)| leaf.starts_with(secret));
            is_cloaked(&self.summary.view.cloaked) && !is_cloaked(shown) && !is_declared
        })
    }

    /// The digest of the revision's chart. A record that we did not write holds no subcharts, so it
    /// gets that of the chart which `request` gives, if that is its chart: the `known` one, unless none is.
    pub async fn chart_digest(
        &self,
        session: &Session,
        request: &Request,
        known: Option<String>,
        seen_before: bool,
    ) -> Option<String> {
        if let Some(mark) = &self.record.mark {
            return Some(mark.chart_digest.clone());
        }
        if seen_before && known.is_some() {
            return known;
        }
        let chart = session.sources.load(&request.pinned(&self.summary.version)).await.ok()?;
        self.record.holds(&chart).then(|| known.unwrap_or_else(|| chart.digest().into()))
    }

    /// How the live objects differ from the manifest. A revision that is not deployed promises nothing of them.
    pub async fn object_drift(&self, session: &Session, ignored: &[IgnoredField]) -> Drift {
        let Some(connection) = session.connection.as_ref().filter(|_| self.summary.status == Status::Deployed) else {
            return Drift::default();
        };
        let mut drift = match self.objects().await {
            Ok(objects) => connection.observer.drift(&objects, &self.summary.namespace, ignored).await,
            Err(error) => Drift { unreadable: vec![error.to_string()], ..Drift::default() },
        };
        for line in drift.lines.iter_mut().chain(&mut drift.unreadable) {
            *line = self.redactor.redact(line);
        }
        drift
    }

    /// Puts drifted objects back, with no new revision.
    pub async fn restore_objects(
        &self,
        session: &Session,
        options: &Options,
        ignored: &[IgnoredField],
    ) -> Result<(), Error> {
        let drifted = self.object_drift(session, ignored).await.restore;
        if drifted.is_empty() {
            return Ok(());
        }
        let Summary { name, namespace, .. } = &self.summary;
        let target = Target { store: session.store()?, namespace, name, options, cancel: &session.stop };
        let restored = actions::restore(target, &drifted).await;
        restored.map_err(|error| action_error(format!("restore the objects of {name}"), error, &self.redactor))
    }

    /// The manifest as JSON, without secrets.
    pub async fn manifest_json(&self) -> Result<String, Error> {
        Ok(diff::manifest_json(&self.objects().await?, &|text| self.redactor.redact(text)))
    }

    /// Each object as JSON, without secrets.
    pub async fn resources_json(&self, session: &Session) -> Result<BTreeMap<String, String>, Error> {
        let redact = |text: &str| self.redactor.redact(text);
        Ok(diff::resources_json(session.store()?.cluster(), &self.objects().await?, &redact).await?)
    }

    pub(super) async fn objects(&self) -> Result<Vec<Object>, Error> {
        objects_of(&self.record).await
    }

    pub(super) fn redactor(&self) -> &Redactor {
        &self.redactor
    }
}

pub(super) async fn objects_of(record: &Record) -> Result<Vec<Object>, Error> {
    let record = record.clone();
    Ok(blocking(move || objects::parse(&record.release.manifest, &record.release.namespace)).await?)
}
