//! An HTTP chart repository.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http::{Request, Response, header};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::web::{basic, lock, reply, text};
use super::{Transport, Web, echo_package};

/// How a repository lets a client confirm its copy of a file.
#[derive(Clone, Copy, Default)]
pub enum Revalidation {
    /// By the file's digest.
    #[default]
    ETag,
    /// By a date that never changes, even when the file does.
    Date,
}

/// A repository at `/charts` of its own [`Web`]. It also answers as a proxy for any host.
pub struct Repository {
    web: Web,
    content: Arc<Mutex<Content>>,
}

#[derive(Default)]
struct Content {
    files: BTreeMap<String, Bytes>,
    entries: BTreeMap<String, Vec<Value>>,
    authorization: Option<String>,
    revalidation: Revalidation,
}

impl Repository {
    /// An empty repository on plain HTTP.
    pub fn start() -> Self {
        Self::on(Transport::Plain)
    }

    /// An empty repository.
    pub fn on(transport: Transport) -> Self {
        let content = Arc::<Mutex<Content>>::default();
        let served = content.clone();
        Self { web: Web::start(transport, Box::new(move |request| lock(&served).answer(request))), content }
    }

    /// The value for `repository`.
    pub fn url(&self) -> String {
        format!("{}/charts", self.origin())
    }

    /// Publishes these versions of an [`echo_package`].
    pub fn publish(&self, name: &str, versions: &[&str]) -> &Self {
        for version in versions {
            self.publish_package(name, version, echo_package(name, version));
        }
        self
    }

    /// Publishes an archive as `NAME-VERSION.tgz`.
    pub fn publish_package(&self, name: &str, version: &str, archive: Vec<u8>) {
        let file = format!("{name}-{version}.tgz");
        self.list(name, version, &file, &archive);
        self.put(&file, archive);
    }

    /// Adds or replaces a version in the index, which says that `archive` is at `url`.
    pub fn list(&self, name: &str, version: &str, url: &str, archive: &[u8]) {
        let digest = hex::encode(Sha256::digest(archive));
        let mut content = lock(&self.content);
        let versions = content.entries.entry(name.into()).or_default();
        versions.retain(|entry| entry["version"] != version);
        versions.push(json!({"apiVersion": "v2", "name": name, "version": version, "urls": [url], "digest": digest}));
        let index = serde_yaml::to_string(&json!({"apiVersion": "v1", "entries": content.entries})).expect("YAML");
        content.files.insert("index.yaml".into(), index.into());
    }

    /// Serves a file, and leaves the index alone.
    pub fn put(&self, file: &str, content: impl Into<Bytes>) {
        lock(&self.content).files.insert(file.into(), content.into());
    }

    /// From now on, refuses any other login.
    pub fn require_login(&self, username: &str, password: &str) -> &Self {
        lock(&self.content).authorization = Some(basic(username, password));
        self
    }

    /// Chooses the header that files are sent with.
    pub fn revalidate_by(&self, revalidation: Revalidation) -> &Self {
        lock(&self.content).revalidation = revalidation;
        self
    }
}

impl Deref for Repository {
    type Target = Web;

    fn deref(&self) -> &Web {
        &self.web
    }
}

impl Content {
    fn answer(&self, request: &Request<Bytes>) -> Response<Bytes> {
        if self.authorization.is_some() && self.authorization.as_deref() != text(request, header::AUTHORIZATION) {
            return reply(401, &[("www-authenticate", "Basic realm=\"charts\"")], "");
        }
        let Some(file) = request.uri().path().strip_prefix("/charts/").and_then(|name| self.files.get(name)) else {
            return reply(404, &[], "");
        };
        let (name, condition, validator) = match self.revalidation {
            Revalidation::ETag => ("etag", header::IF_NONE_MATCH, format!("\"{:x}\"", Sha256::digest(file))),
            Revalidation::Date => ("last-modified", header::IF_MODIFIED_SINCE, "Wed, 01 Jan 2025 00:00:00 GMT".into()),
        };
        if text(request, condition) == Some(&validator) {
            return reply(304, &[], "");
        }
        if text(request, header::ACCEPT_ENCODING) != Some("gzip") {
            return reply(200, &[(name, &validator)], file.clone());
        }
        let mut packed = Vec::new();
        flate2::read::GzEncoder::new(&file[..], flate2::Compression::fast()).read_to_end(&mut packed).expect("gzip");
        reply(200, &[(name, &validator), ("content-encoding", "gzip")], packed)
    }
}
