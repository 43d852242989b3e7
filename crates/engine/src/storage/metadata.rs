//! What this provider keeps in a record's data, beside what Helm reads. Helm drops it when it rewrites the record.

use chart::values::Secrets;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::labels::label_of;

/// It is stored, so fields may only be added, with defaults.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProviderMetadata {
    format: u32,
    /// The release's random key, as text.
    pub key: String,
    /// The digest of the chart's files, subcharts included.
    pub(crate) chart_digest: String,
    extra: Extra,
    /// The digest of `crds/`, if the cluster was found to agree with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) crds: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Extra {
    secrets: Secrets,
}

impl ProviderMetadata {
    pub(crate) fn new(key: String, chart_digest: String, secrets: Secrets, crds: Option<String>) -> Self {
        Self { format: 1, key, chart_digest, extra: Extra { secrets }, crds }
    }

    /// The paths of the revision's secrets.
    pub(crate) fn secrets(&self) -> &Secrets {
        &self.extra.secrets
    }
}

/// A release that was stored without an owner id belongs to the state that holds its key.
pub(crate) fn owner_of_key(key: &str) -> String {
    label_of(Sha256::new().chain_update("owner").chain_update(key))
}
