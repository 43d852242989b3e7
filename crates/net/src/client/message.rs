//! Requests and responses.

use std::io::Read;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, StatusCode, Version, header};
use http_body_util::{BodyExt, Full};
use hyper::body::{Body as _, Incoming};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::Client;
use super::pool::Lease;
use crate::Error;

/// No more is set aside on a server's word alone.
const LARGEST_RESERVATION: usize = 64 << 20;

/// A request, as data that can be sent again.
#[derive(Clone)]
pub struct Request {
    /// The method.
    pub method: Method,
    /// An `http` or `https` URL. A login in it is sent unless the headers hold one.
    pub url: Url,
    /// The headers.
    pub headers: HeaderMap,
    /// The body.
    pub body: Bytes,
    /// Asks for gzip, which [`Body::collect`] then undoes.
    pub gzip: bool,
    /// Keeps it off a connection that is busy with large bodies.
    pub urgent: bool,
}

impl Request {
    /// A request with no headers and no body.
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: Bytes::new(), gzip: false, urgent: false }
    }

    /// `absolute` puts the whole URL in the request line, as HTTP/2 and a forwarding proxy need.
    pub(super) fn to_http(&self, version: Version, absolute: bool) -> Result<http::Request<Full<Bytes>>, Error> {
        let url = &self.url;
        let authority = &url[Position::BeforeHost..Position::AfterPort];
        let target = &url[Position::BeforePath..Position::AfterQuery];
        let uri = if absolute { format!("{}://{authority}{target}", url.scheme()) } else { target.to_owned() };
        let mut builder = http::Request::builder().method(&self.method).uri(uri);
        if version < Version::HTTP_2 {
            builder = builder.header(header::HOST, authority);
        }
        if self.gzip {
            builder = builder.header(header::ACCEPT_ENCODING, "gzip");
        }
        if let Some((username, password)) = login_in(url) {
            builder = builder.header(header::AUTHORIZATION, basic_authorization(&username, &password));
        }
        let mut message = builder.body(Full::new(self.body.clone())).map_err(|cause| Error::Url(cause.to_string()))?;
        message.headers_mut().extend(self.headers.clone());
        Ok(message)
    }
}

/// The value of an `Authorization` header for this login.
pub fn basic_authorization(username: &str, password: &str) -> HeaderValue {
    let text = format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}")));
    let mut value = HeaderValue::try_from(text).expect("base64 fits a header");
    value.set_sensitive(true);
    value
}

/// The user name and password that a URL holds, decoded.
pub fn login_in(url: &Url) -> Option<(String, String)> {
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let is_given = !url.username().is_empty() || url.password().is_some();
    is_given.then(|| (decode(url.username()), decode(url.password().unwrap_or_default())))
}

/// A response whose body is still to be read.
pub struct Response {
    /// The status.
    pub status: StatusCode,
    /// The version of HTTP.
    pub version: Version,
    /// The headers.
    pub headers: HeaderMap,
    /// The body.
    pub body: Body,
}

/// The rest of a response. It occupies its stream until it is dropped.
pub struct Body {
    incoming: Incoming,
    is_gzip: bool,
    url: Url,
    client: Client,
    _lease: Lease,
}

impl Response {
    pub(super) fn new(
        request: &Request,
        head: http::response::Parts,
        incoming: Incoming,
        lease: Lease,
        client: Client,
    ) -> Self {
        let encoding = head.headers.get(header::CONTENT_ENCODING).map(HeaderValue::as_bytes);
        let is_gzip = request.gzip && encoding.is_some_and(|name| name.eq_ignore_ascii_case(b"gzip"));
        let body = Body { incoming, is_gzip, url: request.url.clone(), client, _lease: lease };
        Self { status: head.status, version: head.version, headers: head.headers, body }
    }

    /// When the server wants to be asked again.
    pub fn retry_after(&self) -> Option<Duration> {
        self.headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim().parse().ok().map(Duration::from_secs)
    }
}

impl Body {
    /// The next bytes as they came, or `None` at the end. `timeout` limits silence.
    pub async fn chunk(&mut self, timeout: Duration) -> Result<Option<Bytes>, Error> {
        let shared = &self.client.0;
        let frame = tokio::select! {
            biased;
            frame = self.incoming.frame() => frame,
            () = shared.traffic.silence(timeout) => {
                shared.pool.retire(&self.url);
                return Err(Error::Timeout(timeout));
            }
        };
        let cut = |cause: hyper::Error| Error::Connection(format!("the download was cut: {}", Error::of(&cause)));
        let chunk = frame.transpose().map_err(cut)?.and_then(|frame| frame.into_data().ok());
        shared.traffic.note_moved(chunk.as_ref().map_or(0, Bytes::len));
        Ok(chunk)
    }

    /// The whole body, of at most `limit` bytes.
    pub async fn collect(mut self, limit: usize, timeout: Duration) -> Result<Vec<u8>, Error> {
        let announced = usize::try_from(self.incoming.size_hint().lower()).unwrap_or(usize::MAX);
        if announced > limit {
            return Err(Error::TooLarge(limit));
        }
        let mut bytes = Vec::with_capacity(announced.min(LARGEST_RESERVATION));
        while let Some(chunk) = self.chunk(timeout).await? {
            if bytes.len() + chunk.len() > limit {
                return Err(Error::TooLarge(limit));
            }
            bytes.extend_from_slice(&chunk);
        }
        if !self.is_gzip || bytes.is_empty() {
            return Ok(bytes);
        }
        drop(self);
        tokio::task::spawn_blocking(move || inflate(&bytes, limit)).await.map_err(|cause| Error::of(&cause))?
    }
}

fn inflate(packed: &[u8], limit: usize) -> Result<Vec<u8>, Error> {
    let mut plain = Vec::new();
    match flate2::read::MultiGzDecoder::new(packed).take((limit as u64).saturating_add(1)).read_to_end(&mut plain) {
        Ok(size) if size > limit => Err(Error::TooLarge(limit)),
        Ok(_) => Ok(plain),
        Err(cause) => Err(Error::Connection(format!("the download is damaged: {cause}"))),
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
        assert!(matches!(inflate(&packed, 99), Err(Error::TooLarge(99))));
    }
}
