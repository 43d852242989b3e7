//! What the caller's state holds about a release.

use chart::values::Secrets;
use serde::{Deserialize, Serialize};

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

/// A release's key and the paths of its secrets. It is stored, so fields may only be added, with defaults.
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
        });
        if let Some(metadata) = metadata {
            private.key.clone_from(&metadata.key);
            private.key_is_new = false;
            if !record.is_some_and(|record| private.has_seen(record)) {
                private.hide(metadata.secrets());
            }
        }
        private
    }

    pub(super) fn of(stored: Option<&Self>, history: &History) -> Self {
        Self::recall(stored, history.last.as_ref(), history.metadata.as_ref())
    }

    pub(super) fn has_seen(&self, record: &Record) -> bool {
        self.revision == record.release.revision && self.uid.as_deref().is_none_or(|uid| Some(uid) == record.uid())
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
