//! What must be remembered about a release besides its record.

use chart::values::Secrets;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::records::Mark;

/// A release's key and the paths of its secrets. It is stored, so fields may only be added, with defaults.
#[derive(Clone, Serialize, Deserialize)]
pub struct Memory {
    /// Keys the hash of secrets, and seeds the random values.
    pub(super) key: String,
    /// The key was made up for a release that existed before it.
    pub(super) key_is_new: bool,
    pub(super) secrets: Secrets,
    /// The revision that `secrets` accounts for.
    pub(super) revision: u32,
}

impl Memory {
    /// With the key of `mark`, or a fresh one.
    pub(super) fn recovered(mark: Option<&Mark>) -> Self {
        Self {
            key: mark.map_or_else(|| hex::encode(rand::random::<[u8; 32]>()), |mark| mark.key.clone()),
            key_is_new: mark.is_none(),
            secrets: mark.map(secrets_of).unwrap_or_default(),
            revision: 0,
        }
    }

    /// The copy that goes into a record, where an import or a resumed install finds it.
    pub(super) fn mark(&self, inputs: String, chart_digest: String) -> Mark {
        Mark { key: self.key.clone(), inputs, chart_digest, extra: json!({ "secrets": self.secrets }) }
    }

    /// Also hides what `more` names.
    pub(super) fn hide(&mut self, more: &Secrets) {
        self.secrets.extend(more.iter().map(|(path, secrecy)| (path.clone(), secrecy)));
    }
}

pub(super) fn secrets_of(mark: &Mark) -> Secrets {
    Secrets::deserialize(&mark.extra["secrets"]).unwrap_or_default()
}
