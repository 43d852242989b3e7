//! Which archive a source last gave for an exact version, for when it is down or has withdrawn that version.

use serde::{Deserialize, Serialize};

use super::Cache;
use crate::digest::Digest;
use crate::provenance::Package;
use crate::tasks::blocking;

/// A [`Package`], with digests in place of its files.
#[derive(Serialize, Deserialize)]
struct Receipt {
    file_name: String,
    archive: String,
    provenance: Option<String>,
}

impl Cache {
    pub(crate) async fn put_package(&self, key: Digest, package: &Package) {
        let (store, package) = (self.0.clone(), package.clone());
        blocking(move || {
            let put = |content: &[u8]| {
                let digest = Digest::of(content);
                store.put_content(digest, content);
                digest.hex()
            };
            let archive = put(&package.archive);
            let provenance = package.provenance.as_deref().map(put);
            let note = serde_json::to_vec(&Receipt { file_name: package.file_name, archive, provenance }).ok();
            if let Some(text) = &note
                && store.note(key) != note
            {
                store.put_note(key, text);
            }
        })
        .await;
    }

    pub(crate) async fn package(&self, key: Digest) -> Option<Package> {
        let store = self.0.clone();
        blocking(move || {
            let receipt: Receipt = serde_json::from_slice(&store.note(key)?).ok()?;
            let content = |digest: &str| store.content(Digest::parse(digest)?);
            let provenance = receipt.provenance.as_deref().and_then(content);
            Some(Package { file_name: receipt.file_name, archive: content(&receipt.archive)?, provenance })
        })
        .await
    }
}
