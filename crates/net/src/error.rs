//! Why a request got no answer.

use std::error::Error as StdError;
use std::time::Duration;

use http::StatusCode;
use rustls::{CertificateError, InvalidMessage};

/// Why a request got no answer. No message holds a credential.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// No connection could be made, or it broke.
    #[error("{0}")]
    Connection(String),
    /// Nothing moved for this long.
    #[error("timed out: no answer in {} seconds", .0.as_secs())]
    Timeout(Duration),
    /// The server answered a TLS greeting with something else.
    #[error("the server does not speak TLS")]
    NotTls,
    /// The server's certificate was rejected.
    #[error("the server's certificate is not trusted: {0}")]
    Untrusted(String),
    /// The two sides did not agree on TLS, or the server rejected ours.
    #[error("the TLS handshake failed: {0}")]
    Handshake(String),
    /// The fault lies between us and the proxy.
    #[error("at the proxy {address}: {cause}")]
    Proxy {
        /// Its scheme, host and port.
        address: String,
        /// What went wrong there.
        cause: Box<Error>,
    },
    /// A proxy answered `CONNECT` with this status.
    #[error("the server refused the tunnel with {0}")]
    Tunnel(StatusCode),
    /// The body has more than this many bytes.
    #[error("the file is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
    /// A redirect cannot be followed.
    #[error("the server redirects in a loop, or to something that is not an HTTP URL")]
    Redirects,
    /// HTTP cannot carry the URL.
    #[error("the URL cannot be sent: {0}")]
    Url(String),
}

impl Error {
    /// Whether the same request may well succeed later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Connection(_) | Self::Timeout(_) => true,
            Self::Proxy { cause, .. } => cause.is_transient(),
            Self::Tunnel(status) => status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS,
            _ => false,
        }
    }

    /// Classifies an error of the socket, of TLS or of HTTP by its first cause.
    pub(crate) fn of(error: &(dyn StdError + 'static)) -> Self {
        let causes: Vec<_> = std::iter::successors(Some(error), |error| source(*error)).collect();
        let root = causes[causes.len() - 1];
        match causes.iter().find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
            Some(rustls::Error::InvalidMessage(InvalidMessage::InvalidContentType)) => Self::NotTls,
            Some(rustls::Error::InvalidCertificate(CertificateError::Other(why))) => Self::Untrusted(why.to_string()),
            Some(rustls::Error::InvalidCertificate(why)) => Self::Untrusted(why.to_string()),
            Some(cause) => Self::Handshake(cause.to_string()),
            // HTTP/2 keeps only the text of an alert that comes after our side of the handshake.
            None if root.to_string().starts_with("received fatal alert") => Self::Handshake(root.to_string()),
            None => Self::Connection(root.to_string()),
        }
    }
}

/// `io::Error::source` skips the error that it wraps.
fn source<'a>(error: &'a (dyn StdError + 'static)) -> Option<&'a (dyn StdError + 'static)> {
    let wrapped = error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
    wrapped.map(|inner| inner as &dyn StdError).or_else(|| error.source())
}
