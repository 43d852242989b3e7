//! Why a request failed, and whether trying again may help.

use std::error::Error as StdError;
use std::time::Duration;

use reqwest::StatusCode;
use rustls::CertificateError;
use url::Url;

use crate::Error;
use crate::digest::Digest;
use crate::location::shown;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("the server answered {status}")]
    Busy { status: StatusCode, retry_after: Option<Duration> },
    #[error("the server sent nothing for {} seconds", .0.as_secs())]
    Silent(Duration),
    #[error("{0}")]
    Connection(String),
    #[error("{} does not speak TLS", shown(.0))]
    NotTls(Box<Url>),
    #[error("the server's certificate is not trusted ({0}). If a private authority signed it, set repository_ca_file")]
    Untrusted(String),
    #[error(
        "the TLS handshake failed ({0}). If the server wants a client certificate, set both repository_cert_file and \
         repository_key_file"
    )]
    Handshake(String),
    #[error("the file is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error(
        "its digest is {actual}, but the repository promises {expected}. The file was changed after it was \
         published: publish it again, or rebuild the index"
    )]
    WrongDigest { expected: Digest, actual: Digest },
    #[error("the server redirects in a loop, or to something that is not an HTTP URL")]
    Redirects,
}

impl Failure {
    pub(super) fn is_transient(&self) -> bool {
        matches!(self, Self::Busy { .. } | Self::Silent(_) | Self::Connection(_) | Self::WrongDigest { .. })
    }

    pub(crate) fn at(self, url: &Url) -> Error {
        let argument = match self {
            Self::Untrusted(_) => "repository_ca_file",
            Self::Handshake(_) => "repository_cert_file",
            _ => "repository",
        };
        Error::new(argument, format!("cannot download {}: {self}", shown(url)))
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let url = error.url().cloned();
        let error = error.without_url();
        let root = root_cause(&error);
        match root.downcast_ref::<rustls::Error>() {
            Some(rustls::Error::InvalidMessage(rustls::InvalidMessage::InvalidContentType)) if let Some(url) = url => {
                Self::NotTls(url.into())
            }
            Some(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::Other(_))) => {
                Self::Untrusted("no known authority vouches for it".into())
            }
            Some(rustls::Error::InvalidCertificate(cause)) => Self::Untrusted(cause.to_string()),
            Some(cause) => Self::Handshake(cause.to_string()),
            // HTTP/2 keeps only the text of an alert that comes after our side of the handshake.
            None if root.to_string().starts_with("received fatal alert") => Self::Handshake(root.to_string()),
            None if error.is_body() || error.is_decode() => Self::Connection(format!("the download was cut: {root}")),
            None => Self::Connection(root.to_string()),
        }
    }
}

fn root_cause<'a>(error: &'a (dyn StdError + 'static)) -> &'a (dyn StdError + 'static) {
    // An I/O error's `source` skips the error that it wraps.
    let wrapped = error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
    match wrapped.map(|inner| inner as &dyn StdError).or_else(|| error.source()) {
        Some(cause) => root_cause(cause),
        None => error,
    }
}
