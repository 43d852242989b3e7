//! What the cache asks of a server, whichever protocol reaches it.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Error;
use crate::digest::Digest;

const MIB: usize = 1 << 20;

/// A kind of file to download.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub(crate) accept: &'static str,
    pub(crate) max_bytes: usize,
    /// Whether it may be compressed on the way. An archive must not be: it has to arrive byte for byte.
    pub(crate) compressible: bool,
}

impl Kind {
    pub(crate) const INDEX: Self = Self { accept: "*/*", max_bytes: 256 * MIB, compressible: true };
    pub(crate) const ARCHIVE: Self =
        Self { accept: "application/gzip,application/octet-stream", max_bytes: 100 * MIB, compressible: false };
    pub(crate) const MANIFEST: Self = Self {
        accept: "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json",
        ..Self::SMALL
    };
    /// A provenance file, a schema, a page of tags or a token.
    pub(crate) const SMALL: Self = Self { accept: "*/*", max_bytes: 4 * MIB, compressible: false };
}

/// One file to download.
#[derive(Clone)]
pub(crate) struct FileRequest {
    pub(crate) url: Url,
    pub(crate) kind: Kind,
    /// What the content must hash to.
    pub(crate) digest: Option<Digest>,
    /// Identifies the copy that we hold.
    pub(crate) unless: Validators,
}

impl FileRequest {
    pub(crate) fn new(url: Url, kind: Kind) -> Self {
        Self { url, kind, digest: None, unless: Validators::default() }
    }
}

/// What lets a server say that a file has not changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Validators {
    pub(crate) etag: Option<String>,
    pub(crate) last_modified: Option<String>,
    /// The file was sent within the second of `last_modified`, so a second change may have the same date.
    pub(crate) just_modified: bool,
}

impl Validators {
    pub(crate) fn is_empty(&self) -> bool {
        self.etag.is_none() && self.last_modified.is_none()
    }
}

/// A server's answer to a [`FileRequest`].
pub(crate) enum FileResponse {
    Content(Bytes, Validators),
    Unchanged,
}

/// A server, with the credentials for it.
pub(crate) trait Origin: Sync {
    fn get(&self, ask: &FileRequest) -> impl Future<Output = Result<FileResponse, Error>> + Send;
}
