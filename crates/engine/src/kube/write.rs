//! Creating, changing and deleting objects.

use std::time::{Duration, Instant};

use base64::prelude::*;
use http::Method;
use serde_json::{Value, json};

use super::read::METADATA;
use super::transport::Request;
use super::{Cluster, Error, Reason};
use crate::manifest::{FIELD_MANAGER, ObjectId};

const WEBHOOK_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_ECHOED_SECRET: usize = 16 << 10;

/// What a write does with the body that it carries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Create,
    Replace,
    /// A JSON merge patch.
    Patch,
    /// A server-side apply that wins its conflicts.
    Apply,
}

/// How a write is sent.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct WriteOptions {
    /// Let the server drop unknown fields without a warning.
    pub(crate) ignore_unknown_fields: bool,
    pub(crate) dry_run: bool,
    /// Skip the queue that `qps` makes, as a lock's heartbeat must.
    pub(crate) urgent: bool,
    /// How long to wait for an admission webhook that is not up yet.
    pub(crate) webhook_timeout: Duration,
}

/// The answer to a write.
pub(crate) struct Written {
    /// The object's `metadata` as stored.
    pub(crate) metadata: Value,
    pub(crate) warnings: Vec<String>,
}

/// How far a deletion got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Deletion {
    Done,
    /// Finalizers or a grace period still hold the object.
    Begun,
}

impl Cluster {
    pub(crate) async fn write(
        &self,
        verb: Verb,
        id: &ObjectId,
        body: &Value,
        options: WriteOptions,
    ) -> Result<Written, Error> {
        let mut request = write_request(verb, id, body, options).accepting(METADATA);
        let name = if verb == Verb::Create { String::new() } else { id.name.clone() };
        let address = ObjectId { name, ..id.clone() };
        let began = Instant::now();
        let reply = loop {
            match self.send_to(&address, &mut request).await {
                Err(error)
                    if error.is(Reason::WebhookDown) && began.elapsed() + WEBHOOK_PAUSE < options.webhook_timeout =>
                {
                    tracing::info!("waiting for an admission webhook to accept {id}");
                    tokio::time::sleep(WEBHOOK_PAUSE).await;
                }
                outcome => break outcome?,
            }
        };
        let mut stored: serde_json::Map<String, Value> = reply.json(&request)?;
        Ok(Written { metadata: stored.remove("metadata").unwrap_or_default(), warnings: reply.warnings(&request) })
    }

    /// The object as a JSON merge patch would leave it, by a dry run.
    pub(crate) async fn preview(&self, id: &ObjectId, patch: &Value) -> Result<Value, Error> {
        let mut request = write_request(
            Verb::Patch,
            id,
            patch,
            WriteOptions { dry_run: true, ignore_unknown_fields: true, ..WriteOptions::default() },
        );
        self.send_to(id, &mut request).await?.json(&request)
    }

    /// As [`get_metadata`](Self::get_metadata), ahead of the queue that `qps` makes.
    pub(crate) async fn get_metadata_urgently(&self, id: &ObjectId) -> Result<Option<Value>, Error> {
        let mut request = Request::new(Method::GET, format!("read {id}")).accepting(METADATA);
        request.urgent = true;
        self.read(id, request).await
    }

    /// Deletes an object, leaving its dependents to the garbage collector. Given a `uid`, a successor is spared.
    pub(crate) async fn delete(&self, id: &ObjectId, uid: Option<&str>) -> Result<Deletion, Error> {
        self.delete_with("Background", id, uid).await
    }

    /// The same, but its dependents stay.
    pub(crate) async fn orphan(&self, id: &ObjectId, uid: Option<&str>) -> Result<Deletion, Error> {
        self.delete_with("Orphan", id, uid).await
    }

    async fn delete_with(&self, propagation: &str, id: &ObjectId, uid: Option<&str>) -> Result<Deletion, Error> {
        if id.name.is_empty() {
            // Without a name the request would delete the whole collection.
            return Ok(Deletion::Done);
        }
        let options = json!({"propagationPolicy": propagation, "preconditions": {"uid": uid}});
        let mut request = Request::new(Method::DELETE, format!("delete {id}")).body("application/json", &options);
        match self.send_to(id, &mut request).await {
            Ok(reply) if reply.json::<Value>(&request)?["metadata"]["deletionTimestamp"].is_string() => {
                Ok(Deletion::Begun)
            }
            Ok(_) => Ok(Deletion::Done),
            Err(error) if error.is_absent() => Ok(Deletion::Done),
            Err(error) if error.is(Reason::Conflict) && uid.is_some() => match self.get_metadata(id).await? {
                Some(live) if live["metadata"]["uid"].as_str() == uid => Err(error),
                _ => Ok(Deletion::Done),
            },
            Err(error) => Err(error),
        }
    }
}

fn write_request(verb: Verb, id: &ObjectId, body: &Value, options: WriteOptions) -> Request {
    let (method, word, content_type) = match verb {
        Verb::Create => (Method::POST, "create", "application/json"),
        Verb::Replace => (Method::PUT, "replace", "application/json"),
        Verb::Patch => (Method::PATCH, "update", "application/merge-patch+json"),
        Verb::Apply => (Method::PATCH, "apply", "application/apply-patch+yaml"),
    };
    let mut request = Request::new(method, format!("{word} {id}"))
        .body(content_type, body)
        .with("fieldManager", FIELD_MANAGER)
        .with("fieldValidation", if options.ignore_unknown_fields { "Ignore" } else { "" })
        .with("dryRun", if options.dry_run { "All" } else { "" })
        .with("force", if verb == Verb::Apply { "true" } else { "" });
    request.urgent = options.urgent;
    if id.kind == "Secret" {
        request.secrets = secret_texts(body);
    }
    request
}

/// Each value of a Secret, encoded and plain, as a server or webhook might repeat it.
fn secret_texts(secret: &Value) -> Vec<String> {
    let values = |field: &str| secret[field].as_object().into_iter().flatten().map(|(_, value)| value);
    let mut texts = Vec::new();
    for value in values("data").chain(values("stringData")) {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        // This spares decoding a release record at each heartbeat.
        if text.len() <= LONGEST_ECHOED_SECRET && !value.is_null() {
            texts.extend(BASE64_STANDARD.decode(&text).ok().and_then(|plain| String::from_utf8(plain).ok()));
            texts.extend([BASE64_STANDARD.encode(&text), text]);
        }
    }
    texts
}
