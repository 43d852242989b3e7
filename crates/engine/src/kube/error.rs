//! What can go wrong between us and an API server.

/// A failed request, or settings that allow none. Its text never holds a Secret's data.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The provider names no cluster, and does not run inside one.
    #[error(
        "no Kubernetes cluster is configured: set `kubernetes = {{ config_path = \"~/.kube/config\" }}` or \
         `kubernetes = {{ host = … }}` in the provider, or KUBE_CONFIG_PATH (KUBECONFIG is not read)"
    )]
    NotConfigured,
    /// The settings, or a file that they name, cannot be used.
    #[error("the Kubernetes settings cannot be used: {0}")]
    Settings(String),
    /// A credential plugin or token file gave no credentials.
    #[error("no credentials for the Kubernetes cluster: {0}")]
    Credentials(String),
    /// The API server gave no answer that can be trusted, retries included.
    #[error("cannot {action}: the Kubernetes cluster at {server} is unreachable: {cause}")]
    Unreachable {
        /// What was asked, such as `create Deployment/web`.
        action: String,
        /// The API server's address.
        server: String,
        /// Why the last try failed.
        cause: String,
    },
    /// The API server answered with a failure.
    #[error("cannot {action}: {message}")]
    Refused {
        /// What was asked, such as `create Deployment/web`.
        action: String,
        /// The class of the failure.
        reason: Reason,
        /// The server's explanation.
        message: String,
    },
    /// The cluster does not serve this kind in this API version.
    #[error("the cluster does not serve the kind {kind} in {api_version}; is its CustomResourceDefinition installed?")]
    UnknownKind {
        /// The group and version.
        api_version: String,
        /// The kind.
        kind: String,
    },
}

/// Why the API server refused a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// 401: the credentials are wrong or have expired.
    Unauthorized,
    /// 403: the user lacks the right, or a policy forbids it.
    Forbidden,
    /// 404, from Kubernetes itself and not from a proxy on the way.
    NotFound,
    /// 409 on a create.
    AlreadyExists,
    /// 409 on a conditional write.
    Conflict,
    /// 410: the resource version or continuation token is too old.
    Expired,
    /// 400, 413 or 422: the object is not acceptable.
    Invalid,
    /// 405 or 415: the kind does not take this verb or patch type.
    Unsupported,
    /// 500: an admission webhook could not be called, perhaps because it is still starting.
    WebhookDown,
    /// 429 or 5xx, retries included.
    Unavailable,
    /// Any other status, or an answer that is not Kubernetes'.
    Other,
}

impl Error {
    /// The server's reason, if the server answered.
    pub fn reason(&self) -> Option<Reason> {
        match self {
            Self::Refused { reason, .. } => Some(*reason),
            _ => None,
        }
    }

    /// Whether the server refused for this reason.
    pub fn is(&self, reason: Reason) -> bool {
        self.reason() == Some(reason)
    }

    /// Whether the same request may well succeed later, with nothing changed but time or credentials.
    pub(crate) fn is_transient(&self) -> bool {
        self.is_outage() || matches!(self, Self::Credentials(_)) || self.is(Reason::Unauthorized)
    }

    /// Whether the server, or a webhook that it calls, is down.
    pub(crate) fn is_outage(&self) -> bool {
        matches!(self, Self::Unreachable { .. }) || self.is(Reason::Unavailable) || self.is(Reason::WebhookDown)
    }

    /// Whether the object definitely does not exist, or cannot because its kind is not served.
    pub(crate) fn is_absent(&self) -> bool {
        self.is(Reason::NotFound) || matches!(self, Self::UnknownKind { .. })
    }
}
