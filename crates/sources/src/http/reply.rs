//! Reading a response: within limits of time and size, and checked against its digest.

use std::io::Read;
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{self, HeaderMap, HeaderName};
use reqwest::{Response, StatusCode, Version};
use url::Url;

use super::Failure;
use crate::digest::Digest;
use crate::tasks::blocking;
use crate::transfer::{Answer, Ask, Validators};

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
    pub(super) async fn read(mut response: Response, ask: &Ask, patience: Duration) -> Result<Self, Failure> {
        let headers = std::mem::take(response.headers_mut());
        let framed = response.version() >= Version::HTTP_2
            || headers.contains_key(header::CONTENT_LENGTH)
            || headers.contains_key(header::TRANSFER_ENCODING);
        let mut reply =
            Self { url: response.url().clone(), status: response.status(), body: Bytes::new(), headers, framed };
        if matches!(reply.status.as_u16(), 408 | 429 | 500 | 502..=504 | 520..=524) {
            let seconds = reply.header(header::RETRY_AFTER).and_then(|text| text.trim().parse().ok());
            return Err(Failure::Busy { status: reply.status, retry_after: seconds.map(Duration::from_secs) });
        }
        if reply.status == StatusCode::OK {
            let limit = ask.kind.max_bytes;
            reply.body = body(response, limit, patience).await?.into();
            if ask.kind.compressible && reply.header(header::CONTENT_ENCODING) == Some("gzip") {
                let packed = reply.body;
                reply.body = blocking(move || inflate(&packed, limit)).await?.into();
            }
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
    pub(crate) fn into_answer(self) -> Result<Answer, StatusCode> {
        match self.status {
            StatusCode::OK => {
                // What may have been cut unnoticed must not be confirmed from the cache later.
                let validators = if self.framed { self.validators() } else { Validators::default() };
                Ok(Answer::Content(self.body, validators))
            }
            StatusCode::NOT_MODIFIED => Ok(Answer::Unchanged),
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

pub(crate) fn check_digest(ask: &Ask, content: &[u8]) -> Result<(), Failure> {
    match ask.digest.map(|expected| (expected, Digest::of(content))) {
        Some((expected, actual)) if expected != actual => Err(Failure::WrongDigest { expected, actual }),
        _ => Ok(()),
    }
}

async fn body(mut response: Response, limit: usize, patience: Duration) -> Result<Vec<u8>, Failure> {
    let announced = usize::try_from(response.content_length().unwrap_or(0)).unwrap_or(usize::MAX);
    if announced > limit {
        return Err(Failure::TooLarge(limit));
    }
    let mut body = Vec::with_capacity(announced);
    while let Some(chunk) =
        tokio::time::timeout(patience, response.chunk()).await.map_err(|_| Failure::Silent(patience))??
    {
        if body.len() + chunk.len() > limit {
            return Err(Failure::TooLarge(limit));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

fn inflate(packed: &[u8], limit: usize) -> Result<Vec<u8>, Failure> {
    let mut plain = Vec::new();
    match flate2::read::MultiGzDecoder::new(packed).take(limit as u64 + 1).read_to_end(&mut plain) {
        Ok(size) if size > limit => Err(Failure::TooLarge(limit)),
        Ok(_) => Ok(plain),
        Err(cause) => Err(Failure::Connection(format!("the download is damaged: {cause}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflating_stops_at_the_limit() {
        let mut packed = Vec::new();
        flate2::read::GzEncoder::new(&[0; 100][..], flate2::Compression::fast()).read_to_end(&mut packed).unwrap();
        assert_eq!(inflate(&packed, 100).unwrap().len(), 100);
        assert!(matches!(inflate(&packed, 99), Err(Failure::TooLarge(99))));
    }
}
