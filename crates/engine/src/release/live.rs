//! A release as it is: its last record, seen with its private state.

use std::collections::BTreeMap;

use chart::HelmVersion;
use chart::render::{Options, ReleaseInfo};
use chart::values::{CLOAKED, Cloak, Inputs, Interpret, Path, Redactor, Resolved, View};
use serde_json::Value;
use sources::Request;

use super::value_sources::{LIVE, ValueSources, value_sources};
use super::{PrivateState, ValueDrift, chart_without_templates, export};
use crate::drift::{Drift, IgnoredField};
use crate::manifest::{self, Object};
use crate::render::{self, Seed};
use crate::storage::{Record, Status};
use crate::{Error, Session, blocking};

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
    private: PrivateState,
    redactor: Redactor,
}

impl Live {
    pub(super) fn new(record: Record, private: PrivateState, cloak: Cloak) -> Self {
        let release = &record.release;
        let (view, redactor) =
            View::with_redactor(&release.config, &private.secrets, cloak, Some(private.key.as_bytes()));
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
            notes: redactor.redact_output(&release.info.notes),
            view,
        };
        Self {
            private: PrivateState { revision: release.revision, uid: record.uid().map(Into::into), ..private },
            summary,
            record,
            redactor,
        }
    }

    /// What to keep for the next time.
    pub fn private(&self) -> &PrivateState {
        &self.private
    }

    /// Whether a value that `shown` holds in the clear is now cloaked though nobody declared it secret.
    pub fn newly_cloaks(&self, shown: &Value) -> bool {
        Path::leaves(shown).iter().any(|leaf| {
            let is_cloaked =
                |values| leaf.get(values).and_then(Value::as_str).is_some_and(|text| text.contains(CLOAKED));
            let is_declared = self.private.secrets.iter().any(|(secret, _)| leaf.starts_with(secret));
            is_cloaked(&self.summary.view.cloaked) && !is_cloaked(shown) && !is_declared
        })
    }

    /// Whether a declared secret stands in the clear in these `values`, which are JSON, or in these `notes`.
    pub fn is_exposed_by(&self, values: &str, notes: &str) -> bool {
        let shown: Value = serde_json::from_str(values).unwrap_or_default();
        self.private.secrets.iter().any(|(path, _)| {
            // A shorter text turns up by chance.
            let text = path.get(&self.record.release.config).and_then(Value::as_str).filter(|text| text.len() >= 6);
            path.get(&shown).is_some_and(|value| value != CLOAKED)
                || text.is_some_and(|text| values.contains(text) || notes.contains(text))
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
        if let Some(metadata) = &self.record.metadata {
            return Some(metadata.chart_digest.clone());
        }
        if seen_before && known.is_some() {
            return known;
        }
        let chart = match request.chart.as_str() {
            "" => chart_without_templates(),
            _ => session.sources.load(&request.pinned(&self.summary.version)).await.ok()?.chart,
        };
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

    /// Where its values are not what `inputs` give. Expressions are not evaluated, so their paths are among those.
    pub async fn value_drift(&self, inputs: Inputs) -> Vec<ValueDrift> {
        let resolved = self.merge(inputs).await;
        resolved
            .map(|resolved| ValueDrift::find(&resolved, &self.record.release.config, &self.private.secrets))
            .unwrap_or_default()
    }

    /// Which of `inputs` sets each of its values, for a state that was stored without that.
    pub async fn value_sources(&self, inputs: Inputs) -> ValueSources {
        let resolved = self.merge(inputs).await;
        value_sources(&self.summary.view.cloaked, |leaf| match &resolved {
            Some(resolved) if leaf.get(&resolved.values).is_some() => resolved.source_of(leaf).layer,
            _ => LIVE.into(),
        })
    }

    async fn merge(&self, inputs: Inputs) -> Option<Resolved> {
        let inputs = Inputs { interpret: Interpret::Off, ..inputs };
        let resolve = async |version| {
            let release = ReleaseInfo::install(&self.summary.name, &self.summary.namespace).following(version);
            render::resolve(inputs.clone(), None, Options::offline(release), Seed::Optional(None)).await.ok()
        };
        match resolve(self.record.helm_version()).await {
            // An older Helm may have made the revision since the layers were applied.
            None => resolve(HelmVersion::LATEST).await,
            resolved => resolved,
        }
    }

    /// The manifest as JSON, without secrets. Text that the `planned` one of this revision marks as unknown stays so.
    pub async fn manifest_json(&self, planned: Option<&str>) -> Result<String, Error> {
        let real = export::manifest_json(&self.objects().await?, &self.redactor);
        Ok(export::with_unknown_of(real, planned.unwrap_or_default()))
    }

    /// Each live object as JSON, without secrets.
    pub async fn resources_json(&self, session: &Session) -> Result<BTreeMap<String, String>, Error> {
        Ok(export::resources_json(session.store()?.cluster(), &self.objects().await?, &self.redactor).await?)
    }

    pub(super) async fn objects(&self) -> Result<Vec<Object>, Error> {
        objects_of(&self.record).await
    }

    pub(crate) fn record(&self) -> &Record {
        &self.record
    }
}

pub(super) async fn objects_of(record: &Record) -> Result<Vec<Object>, Error> {
    parse(record.release.manifest.clone(), &record.release.namespace).await
}

pub(super) async fn parse(manifest: String, namespace: &str) -> Result<Vec<Object>, Error> {
    let namespace = namespace.to_owned();
    Ok(blocking(move || manifest::parse(&manifest, &namespace)).await?)
}
