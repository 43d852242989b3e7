//! What the caller's state holds about a release.

use chart::render::Capabilities;
use chart::values::{Findings, Secrets, Subject};
use serde::{Deserialize, Serialize};

use crate::kube::StoredCapabilities;
use crate::render::Transform;
use crate::storage::{History, ProviderMetadata, Record, Status, owner_of_key};

/// What the caller's state says of a release.
#[derive(Clone)]
pub struct PriorState {
    /// The revision last seen. Its content never changes, so two plans that compare against it agree.
    pub revision: u32,
    /// Its status then.
    pub status: Status,
    /// The digest of its chart, where that is known.
    pub chart_digest: Option<String>,
    /// The transforms that the caller last applied.
    pub transforms: Vec<Transform>,
    /// Absent until the release has been observed or applied.
    pub private: Option<PrivateState>,
}

/// A release's key, the paths of its secrets, and its cluster's capabilities. It is stored, so fields may only be added, with defaults.
#[derive(Clone, Serialize, Deserialize)]
pub struct PrivateState {
    /// Keys the hash of secrets, and seeds the random values.
    pub(super) key: String,
    /// The key was made up for a release that existed before it.
    pub(super) key_is_new: bool,
    pub(super) secrets: Secrets,
    /// The revision that `secrets` accounts for.
    pub(super) revision: u32,
    /// The uid of that revision's record.
    #[serde(default)]
    pub(super) uid: Option<String>,
    /// That revision was not made by the caller's last apply, nor compared by it.
    #[serde(default)]
    pub(super) is_unverified: bool,
    /// What the cluster offered at the last refresh or revision.
    #[serde(default)]
    pub(super) capabilities: Option<StoredCapabilities>,
}

impl PrivateState {
    /// The private state that fits `record`, given the newest `metadata` of its release.
    ///
    /// The record's key wins, since the live passwords were drawn from it. A revision that `stored` has not seen may
    /// have secrets at other paths.
    pub(super) fn recall(stored: Option<&Self>, record: Option<&Record>, metadata: Option<&ProviderMetadata>) -> Self {
        let mut private = stored.cloned().unwrap_or_else(|| Self {
            key: hex::encode(rand::random::<[u8; 32]>()),
            key_is_new: true,
            secrets: Secrets::default(),
            revision: 0,
            uid: None,
            is_unverified: false,
            capabilities: None,
        });
        if let Some(metadata) = metadata {
            private.key.clone_from(&metadata.key);
            private.key_is_new = false;
            if !record.is_some_and(|record| private.has_seen(record)) {
                private.hide(metadata.secrets());
            }
        }
        if let Some(record) = record.filter(|record| !private.has_seen(record) || private.secrets.findings.is_none()) {
            let earlier = [Some(&private.secrets), metadata.map(ProviderMetadata::secrets)];
            let earlier = earlier.into_iter().flatten().filter_map(|secrets| secrets.findings.as_ref());
            private.secrets.findings = Some(findings_of(record, earlier));
        }
        private
    }

    /// The same with the secrets of newly resolved values. Values that were not probed are the live ones, and keep
    /// their findings.
    pub(super) fn with_secrets(self, secrets: &Secrets) -> Self {
        let mut secrets = secrets.clone();
        secrets.findings = secrets.findings.or(self.secrets.findings);
        Self { secrets, ..self }
    }

    pub(super) fn of(stored: Option<&Self>, history: &History) -> Self {
        Self::recall(stored, history.last.as_ref(), history.metadata.as_ref())
    }

    pub(super) fn has_seen(&self, record: &Record) -> bool {
        self.revision == record.release.revision && self.uid.as_deref().is_none_or(|uid| Some(uid) == record.uid())
    }

    pub(super) fn capabilities(&self) -> Option<Capabilities> {
        self.capabilities.as_ref()?.read()
    }

    /// Also hides what `more` names.
    pub(super) fn hide(&mut self, more: &Secrets) {
        self.secrets.extend(more.iter().map(|(path, secrecy)| (path.clone(), secrecy)));
    }

    /// Whether something other than the caller's last apply made the revision that was last seen.
    pub fn is_unverified(&self) -> bool {
        self.is_unverified
    }

    /// The owner id of a state that was stored without one.
    pub fn implied_owner(&self) -> String {
        owner_of_key(&self.key)
    }
}

/// The findings that were stored with the revision. For one without, those that its record shows, and the `earlier` ones.
fn findings_of<'a>(record: &Record, earlier: impl Iterator<Item = &'a Findings>) -> Findings {
    if let Some(stored) = record.metadata.as_ref().and_then(|metadata| metadata.secrets().findings.clone()) {
        return stored;
    }
    let release = &record.release;
    let mut findings =
        Findings::of_record(&serde_json::from_str(release.chart.json()).unwrap_or_default(), &release.config);
    let subject = Subject {
        chart: None,
        values: &release.config,
        name: &release.name,
        namespace: &release.namespace,
        helm_version: record.helm_version(),
    };
    findings.add_manifests(subject, record.manifests());
    earlier.for_each(|earlier| findings.inherit(earlier, |path| path.get(&release.config).is_some()));
    findings
}

impl Record {
    /// Its manifest, and that of each hook.
    pub(super) fn manifests(&self) -> impl Iterator<Item = &str> {
        [&self.release.manifest]
            .into_iter()
            .chain(self.release.hooks.iter().map(|hook| &hook.manifest))
            .map(String::as_str)
    }
}
