//! Downloads through a cache on disk that processes share.
//!
//! The cache only ever saves work: when it is damaged, read-only or full, the download goes on without it.

mod packages;
mod store;

use std::path::Path;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::digest::Digest;
use crate::tasks::blocking;
use crate::transfer::{FileRequest, FileResponse, Origin, Validators};
use crate::urls::shown;
use store::Store;

/// How long a date is believed that cannot tell two changes apart: enough for the processes of one apply.
const DOUBTFUL_DATE_LIFE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Cache(Store);

/// A file that is known to be current.
#[derive(Clone)]
pub(crate) struct Download {
    pub(crate) content: Bytes,
    /// The server said that the cached copy is current.
    confirmed: bool,
    /// Only a date vouches for it, and a file that was put back or changed twice in a second fools a date.
    pub(crate) trusted_by_date: bool,
}

/// What a URL last gave.
#[derive(Serialize, Deserialize)]
struct Note {
    digest: String,
    validators: Validators,
    written: SystemTime,
}

impl Download {
    fn certain(content: Bytes) -> Self {
        Self { content, confirmed: false, trusted_by_date: false }
    }
}

impl Note {
    fn is_usable(&self) -> bool {
        let doubtful = self.validators.etag.is_none() && self.validators.just_modified;
        !doubtful || self.written.elapsed().is_ok_and(|age| age < DOUBTFUL_DATE_LIFE)
    }
}

impl Cache {
    pub(crate) fn new(repository_cache: &Path) -> Self {
        Self(Store::new(repository_cache.join("terraform-provider-helm/v1")))
    }

    pub(crate) fn folder(&self) -> &Path {
        self.0.root()
    }

    /// The file that `ask` names. With a digest a cached copy needs no request; without, the server confirms it.
    pub(crate) async fn get(&self, origin: &impl Origin, ask: FileRequest) -> Result<Download, Error> {
        match ask.digest {
            Some(digest) => self.by_digest(origin, &ask, digest).await,
            None => self.by_url(origin, ask, true).await,
        }
    }

    /// The file that `ask` names, which should have this digest. A copy that has it needs no request. A download
    /// that has not is made once more, and then taken as it is.
    pub(crate) async fn get_expecting(
        &self,
        origin: &impl Origin,
        ask: FileRequest,
        digest: Digest,
    ) -> Result<Bytes, Error> {
        let _turn = self.0.lock(digest).await;
        let store = self.0.clone();
        if let Some(content) = blocking(move || store.content(digest)).await {
            return Ok(content);
        }
        let mut download = self.by_url(origin, ask.clone(), true).await?;
        // A copy that the server confirms by its tag has had its second download.
        if Digest::of(&download.content) != digest && (download.trusted_by_date || !download.confirmed) {
            download = self.refresh(origin, ask).await?;
        }
        let (store, saved) = (self.0.clone(), download.content.clone());
        blocking(move || store.put_content(Digest::of(&saved), &saved)).await;
        Ok(download.content)
    }

    /// Downloads the file whatever the cache holds.
    pub(crate) async fn refresh(&self, origin: &impl Origin, ask: FileRequest) -> Result<Download, Error> {
        self.by_url(origin, ask, false).await
    }

    async fn by_digest(&self, origin: &impl Origin, ask: &FileRequest, digest: Digest) -> Result<Download, Error> {
        let _turn = self.0.lock(digest).await;
        let store = self.0.clone();
        if let Some(content) = blocking(move || store.content(digest)).await {
            return Ok(Download::certain(content));
        }
        let FileResponse::Content(content, _) = origin.get(ask).await? else { return Err(unasked_confirmation(ask)) };
        let (store, saved) = (self.0.clone(), content.clone());
        blocking(move || store.put_content(digest, &saved)).await;
        Ok(Download::certain(content))
    }

    async fn by_url(&self, origin: &impl Origin, mut ask: FileRequest, reuse: bool) -> Result<Download, Error> {
        // Hashed, because a URL may hold a token.
        let key = Digest::of(ask.url.as_str());
        let _turn = self.0.lock(key).await;
        let store = self.0.clone();
        let held = if reuse { blocking(move || held_copy(&store, key)).await } else { None };
        if let Some((_, validators)) = &held {
            ask.unless = validators.clone();
        }
        match (origin.get(&ask).await?, held) {
            (FileResponse::Content(content, validators), _) => {
                let (store, saved) = (self.0.clone(), content.clone());
                blocking(move || replace_copy(&store, key, &saved, validators)).await;
                Ok(Download::certain(content))
            }
            (FileResponse::Unchanged, Some((content, validators))) => {
                Ok(Download { content, confirmed: true, trusted_by_date: validators.etag.is_none() })
            }
            (FileResponse::Unchanged, None) => Err(unasked_confirmation(&ask)),
        }
    }
}

fn note(store: &Store, key: Digest) -> Option<Note> {
    serde_json::from_slice(&store.note(key)?).ok()
}

fn held_copy(store: &Store, key: Digest) -> Option<(Bytes, Validators)> {
    let note = note(store, key).filter(Note::is_usable)?;
    Some((store.content(Digest::parse(&note.digest)?)?, note.validators))
}

fn replace_copy(store: &Store, key: Digest, content: &[u8], validators: Validators) {
    // Otherwise every edition of a busy index would stay for ever.
    if let Some(previous) = note(store, key).and_then(|note| Digest::parse(&note.digest)) {
        store.remove_content(previous);
    }
    if validators.is_empty() {
        return;
    }
    let digest = Digest::of(content);
    store.put_content(digest, content);
    if let Ok(note) = serde_json::to_vec(&Note { digest: digest.hex(), validators, written: SystemTime::now() }) {
        store.put_note(key, &note);
    }
}

fn unasked_confirmation(ask: &FileRequest) -> Error {
    Error::new("repository", format!("{} answered \"not modified\" to a request for the whole file", shown(&ask.url)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_from_the_second_of_the_download_is_not_believed_for_long() {
        let note = |just_modified, etag: Option<&str>, age| Note {
            digest: String::new(),
            validators: Validators { etag: etag.map(Into::into), last_modified: Some("date".into()), just_modified },
            written: SystemTime::now() - age,
        };
        assert!(note(true, None, Duration::ZERO).is_usable());
        assert!(!note(true, None, DOUBTFUL_DATE_LIFE).is_usable());
        assert!(note(true, Some("tag"), DOUBTFUL_DATE_LIFE).is_usable());
        assert!(note(false, None, DOUBTFUL_DATE_LIFE).is_usable());
    }
}
