//! Why a request failed, and whether trying again may help.

use std::time::Duration;

use http::StatusCode;
use url::Url;

use crate::Error;
use crate::digest::Digest;
use crate::urls::shown;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("the server answered {status}")]
    Busy { status: StatusCode, retry_after: Option<Duration> },
    #[error(transparent)]
    Network(#[from] net::Error),
    #[error("{} does not speak TLS", shown(.0))]
    NotTls(Box<Url>),
    #[error("its digest is {actual}, but the registry promises {expected}")]
    WrongDigest { expected: Digest, actual: Digest },
}

impl Failure {
    pub(super) fn is_transient(&self) -> bool {
        self.is_outage() || matches!(self, Self::WrongDigest { .. })
    }

    fn is_outage(&self) -> bool {
        match self {
            Self::Network(cause) => cause.is_transient(),
            other => matches!(other, Self::Busy { .. }),
        }
    }

    pub(crate) fn at(self, url: &Url) -> Error {
        let (argument, advice) = match self {
            Self::Network(net::Error::Untrusted(_)) => {
                ("repository_ca_file", ". If a private authority signed it, set repository_ca_file")
            }
            Self::Network(net::Error::Handshake(_)) => (
                "repository_cert_file",
                ". If the server wants a client certificate, set both repository_cert_file and repository_key_file",
            ),
            _ => ("repository", ""),
        };
        let message = format!("cannot download {}: {self}{advice}", shown(url));
        match self {
            _ if self.is_outage() => Error::outage(message),
            Self::WrongDigest { .. } | Self::Network(net::Error::TooLarge(_)) => Error::new(argument, message),
            _ => Error::denied(argument, message),
        }
    }
}
