//! The cache's files: `content/` by digest, `notes/` by URL or by version, and `locks/`.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;

use crate::digest::Digest;

/// After this long, a process stops waiting for another's download and makes its own.
const LOCK_PATIENCE: Duration = Duration::from_secs(20);
const LOCK_POLL: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(super) struct Store(Arc<Path>);

impl Store {
    pub(super) fn new(root: PathBuf) -> Self {
        Self(root.into())
    }

    pub(super) fn root(&self) -> &Path {
        &self.0
    }

    /// `None` for a damaged file too, which the next [`Self::put_content`] replaces.
    pub(super) fn content(&self, digest: Digest) -> Option<Bytes> {
        let content = fs::read(self.path("content", digest)).ok()?;
        (Digest::of(&content) == digest).then(|| content.into())
    }

    pub(super) fn put_content(&self, digest: Digest, content: &[u8]) {
        if fs::read(self.path("content", digest)).ok().as_deref() != Some(content) {
            self.put("content", digest, content);
        }
    }

    pub(super) fn remove_content(&self, digest: Digest) {
        let _ = fs::remove_file(self.path("content", digest));
    }

    pub(super) fn note(&self, key: Digest) -> Option<Vec<u8>> {
        fs::read(self.path("notes", key)).ok()
    }

    pub(super) fn put_note(&self, key: Digest, note: &[u8]) {
        self.put("notes", key, note);
    }

    /// Keeps parallel runs from downloading the same file. Correctness does not depend on getting it.
    pub(super) async fn lock(&self, key: Digest) -> Option<File> {
        fs::create_dir_all(self.0.join("locks")).ok()?;
        let file = File::create(self.path("locks", key)).ok()?;
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Some(file),
                Err(TryLockError::WouldBlock) if start.elapsed() < LOCK_PATIENCE => tokio::time::sleep(LOCK_POLL).await,
                Err(_) => return None,
            }
        }
    }

    fn path(&self, folder: &str, name: Digest) -> PathBuf {
        self.0.join(folder).join(name.hex())
    }

    fn put(&self, folder: &str, name: Digest, content: &[u8]) {
        let write = || -> io::Result<()> {
            let parent = self.0.join(folder);
            fs::create_dir_all(&parent)?;
            let mut file = tempfile::NamedTempFile::new_in(parent)?;
            file.write_all(content)?;
            file.persist(self.path(folder, name))?;
            Ok(())
        };
        if let Err(cause) = write() {
            tracing::warn!("going on without the chart cache in {}: {cause}", self.0.display());
        }
    }
}
