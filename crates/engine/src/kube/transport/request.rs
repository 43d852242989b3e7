//! A request to the API server, as data that can be sent again.

use bytes::Bytes;
use http::{HeaderValue, Method, header};
use serde_json::Value;
use url::Url;

use super::protobuf;
use crate::kube::Error;

const JSON: &str = "application/json";
const USER_AGENT: &str = concat!("terraform-provider-helm/", env!("CARGO_PKG_VERSION"));

#[derive(Clone)]
pub(in crate::kube) struct Request {
    /// What it does, in words that follow "cannot".
    pub(in crate::kube) action: String,
    pub(in crate::kube) path: String,
    pub(in crate::kube) accept: &'static str,
    pub(in crate::kube) if_none_match: Option<HeaderValue>,
    /// Whether it skips the queue that `qps` makes, and that of large uploads.
    pub(in crate::kube) urgent: bool,
    /// Whether its answer only adds detail, and is not worth a second try.
    pub(in crate::kube) optional: bool,
    /// Texts that an error must not repeat.
    pub(in crate::kube) secrets: Vec<String>,
    pub(super) method: Method,
    query: Vec<(&'static str, String)>,
    body: Option<(&'static str, Bytes)>,
    /// The same body in protobuf, where that is worth trying first.
    compact_body: Option<Bytes>,
}

impl Request {
    pub(in crate::kube) fn new(method: Method, action: String) -> Self {
        Self {
            action,
            path: String::new(),
            accept: JSON,
            if_none_match: None,
            urgent: false,
            optional: false,
            secrets: Vec::new(),
            method,
            query: Vec::new(),
            body: None,
            compact_body: None,
        }
    }

    pub(in crate::kube) fn get(path: &str, action: &str) -> Self {
        Self { path: path.to_owned(), ..Self::new(Method::GET, action.to_owned()) }
    }

    /// Adds a query parameter, unless its value is empty.
    pub(in crate::kube) fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.query.extend(Some((name, value.into())).filter(|(_, value)| !value.is_empty()));
        self
    }

    pub(in crate::kube) fn accepting(mut self, media_types: &'static str) -> Self {
        self.accept = media_types;
        self
    }

    pub(in crate::kube) fn body(mut self, content_type: &'static str, body: &Value) -> Self {
        self.body = Some((content_type, serde_json::to_vec(body).unwrap_or_default().into()));
        if content_type == JSON {
            self.compact_body = protobuf::large_record(body).map(Bytes::from);
        }
        self
    }

    /// The same request with its compact body, if it has one.
    pub(super) fn compact(&self) -> Option<Self> {
        Some(Self { body: Some((protobuf::CONTENT_TYPE, self.compact_body.clone()?)), ..self.clone() })
    }

    /// The request without credentials.
    pub(super) fn to_http(&self, address: &str) -> Result<net::Request, Error> {
        let invalid = |error| Error::Settings(format!("cannot {}: {error}", self.action));
        let mut url = Url::parse(&format!("{address}{}", self.path)).map_err(invalid)?;
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        let mut message = net::Request { urgent: self.urgent, ..net::Request::new(self.method.clone(), url) };
        message.headers.insert(header::ACCEPT, HeaderValue::from_static(self.accept));
        message.headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        if let Some(tag) = &self.if_none_match {
            message.headers.insert(header::IF_NONE_MATCH, tag.clone());
        }
        if let Some((content_type, bytes)) = &self.body {
            message.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
            message.body = bytes.clone();
        }
        Ok(message)
    }
}
