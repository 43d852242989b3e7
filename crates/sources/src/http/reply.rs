//! Reading a response: within limits of time and size, and checked against its digest.

use std::time::Duration;

use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderName};
use http::{StatusCode, Version};
use net::Response;
use url::Url;

use super::Failure;
use crate::digest::Digest;
use crate::transfer::{FileRequest, FileResponse, Validators};

/// A final response.
pub(crate) struct Reply {
    /// Who gave it, after any redirects.
    pub(crate) url: Url,
    pub(crate) status: StatusCode,
    /// Empty unless the status is 200.
    pub(crate) body: Bytes,
    headers: HeaderMap,
    /// Whether the protocol would have told us of a cut.
    framed: bool,
}

impl Reply {
    pub(super) async fn read(
        url: Url,
        response: Response,
        ask: &FileRequest,
        silence: Duration,
    ) -> Result<Self, Failure> {
        let retry_after = response.retry_after();
        let Response { status, version, headers, body } = response;
        if matches!(status.as_u16(), 408 | 429 | 500 | 502..=599) {
            return Err(Failure::Busy { status, retry_after });
        }
        let framed = version >= Version::HTTP_2
            || headers.contains_key(header::CONTENT_LENGTH)
            || headers.contains_key(header::TRANSFER_ENCODING);
        let mut reply = Self { url, status, body: Bytes::new(), headers, framed };
        if status == StatusCode::OK {
            reply.body = body.collect(ask.kind.max_bytes, silence).await?.into();
            check_digest(ask, &reply.body)?;
        }
        Ok(reply)
    }

    pub(crate) fn header(&self, name: HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(crate) fn headers(&self, name: HeaderName) -> impl Iterator<Item = &str> {
        self.headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
    }

    /// The file, or the status that came in its place.
    pub(crate) fn into_file(self) -> Result<FileResponse, StatusCode> {
        match self.status {
            StatusCode::OK => {
                // What may have been cut unnoticed must not be confirmed from the cache later.
                let validators = if self.framed { self.validators() } else { Validators::default() };
                Ok(FileResponse::Content(self.body, validators))
            }
            StatusCode::NOT_MODIFIED => Ok(FileResponse::Unchanged),
            status => Err(status),
        }
    }

    fn validators(&self) -> Validators {
        let last_modified = self.header(header::LAST_MODIFIED);
        Validators {
            etag: self.header(header::ETAG).map(str::to_owned),
            last_modified: last_modified.map(str::to_owned),
            just_modified: last_modified == self.header(header::DATE),
        }
    }
}

fn check_digest(ask: &FileRequest, content: &[u8]) -> Result<(), Failure> {
    match ask.digest.map(|expected| (expected, Digest::of(content))) {
        Some((expected, actual)) if expected != actual => Err(Failure::WrongDigest { expected, actual }),
        _ => Ok(()),
    }
}
