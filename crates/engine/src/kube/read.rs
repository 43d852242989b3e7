//! Reading objects, one or many.

use http::Method;
use serde::Deserialize;
use serde_json::Value;

use super::transport::Request;
use super::{Cluster, Error, Reason};
use crate::manifest::ObjectId;

const PAGE_SIZE: usize = 500;
const MOST_RESTARTS: u32 = 3;
const LONGEST_LOG: usize = 16 << 10;
pub(super) const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// A set of objects of one kind.
#[derive(Debug, Clone)]
pub(crate) struct Query {
    /// The kind and namespace, with no name.
    pub(super) collection: ObjectId,
    labels: Vec<String>,
    fields: Vec<String>,
    metadata_only: bool,
}

impl Query {
    /// All objects of a kind in `namespace`. An empty one means every namespace; a cluster-wide kind ignores it.
    pub(crate) fn new(api_version: &str, kind: &str, namespace: &str) -> Self {
        let collection = ObjectId::new(api_version, kind, namespace, "");
        Self { collection, labels: Vec::new(), fields: Vec::new(), metadata_only: false }
    }

    /// Only the object with this identity.
    pub(crate) fn object(id: &ObjectId) -> Self {
        let name = id.name.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
        Self::new(&id.api_version, &id.kind, &id.namespace).fields(format!("metadata.name={name}"))
    }

    /// Narrows the set by a label selector.
    pub(crate) fn labels(mut self, selector: impl Into<String>) -> Self {
        self.labels.push(selector.into());
        self
    }

    /// Narrows the set by a field selector.
    pub(crate) fn fields(mut self, selector: impl Into<String>) -> Self {
        self.fields.push(selector.into());
        self
    }

    /// Asks a list for nothing but each object's `metadata`.
    pub(crate) fn metadata_only(mut self) -> Self {
        self.metadata_only = true;
        self
    }

    pub(super) fn request(&self, verb: &str) -> Request {
        let ObjectId { kind, namespace, .. } = &self.collection;
        let place = if namespace.is_empty() { String::new() } else { format!(" in namespace {namespace}") };
        Request::new(Method::GET, format!("{verb} {kind} objects{place}"))
            .with("labelSelector", self.labels.join(","))
            .with("fieldSelector", self.fields.join(","))
    }
}

/// Some objects of a set.
#[derive(Deserialize)]
pub(crate) struct Page {
    pub(crate) metadata: Position,
    /// Required, so that a stray JSON answer is never taken for an empty list.
    #[serde(deserialize_with = "crate::json::or_default")]
    pub(crate) items: Vec<Value>,
}

/// Where a page stands in its list.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Position {
    pub(crate) resource_version: String,
    /// The token of the next page; empty on the last.
    #[serde(rename = "continue")]
    pub(crate) next: String,
}

impl Cluster {
    /// The live object, or `None` if it or its kind definitely does not exist.
    pub(crate) async fn get(&self, id: &ObjectId) -> Result<Option<Value>, Error> {
        self.read(id, Request::new(Method::GET, format!("read {id}"))).await
    }

    /// As [`get`](Self::get), where only `metadata` is of interest.
    pub(crate) async fn get_metadata(&self, id: &ObjectId) -> Result<Option<Value>, Error> {
        self.read(id, Request::new(Method::GET, format!("read {id}")).accepting(METADATA)).await
    }

    pub(super) async fn read(&self, id: &ObjectId, mut request: Request) -> Result<Option<Value>, Error> {
        if id.name.is_empty() {
            return Ok(None);
        }
        match self.send_to(id, &mut request).await {
            Ok(reply) => reply.json(&request).map(|object| Some(Value::Object(object))),
            Err(error) if error.is_absent() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Every page of a set of objects, each with its `apiVersion` and `kind`.
    pub(crate) async fn list(&self, query: &Query) -> Result<Vec<Value>, Error> {
        Ok(self.all_pages(query).await?.items)
    }

    pub(super) async fn all_pages(&self, query: &Query) -> Result<Page, Error> {
        let mut restarts = 0;
        let mut all = self.page(query, PAGE_SIZE, "").await?;
        while !all.metadata.next.is_empty() {
            match self.page(query, PAGE_SIZE, &all.metadata.next).await {
                Ok(page) => {
                    all.items.extend(page.items);
                    all.metadata = page.metadata;
                }
                Err(error) if error.is(Reason::Expired) && restarts < MOST_RESTARTS => {
                    restarts += 1;
                    all = self.page(query, PAGE_SIZE, "").await?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(all)
    }

    /// At most `limit` objects, from the page that `token` names or else the first.
    pub(crate) async fn page(&self, query: &Query, limit: usize, token: &str) -> Result<Page, Error> {
        let mut request = query.request("list").with("limit", limit.to_string()).with("continue", token);
        if query.metadata_only {
            request = request.accepting(METADATA_LIST);
        }
        let mut page: Page = self.send_to(&query.collection, &mut request).await?.json(&request)?;
        for item in page.items.iter_mut().filter_map(Value::as_object_mut) {
            item.insert("apiVersion".into(), query.collection.api_version.clone().into());
            item.insert("kind".into(), query.collection.kind.clone().into());
        }
        Ok(page)
    }

    /// The last lines that a pod's container logged.
    pub(crate) async fn logs(&self, namespace: &str, pod: &str, container: &str, lines: u32) -> Result<String, Error> {
        let path = self.path(&ObjectId::new("v1", "Pod", namespace, pod)).await? + "/log";
        let mut request = Request::get(&path, &format!("read the logs of Pod/{pod}"))
            .accepting("*/*")
            .with("container", container)
            .with("tailLines", lines.to_string())
            .with("limitBytes", LONGEST_LOG.to_string());
        request.optional = true;
        Ok(String::from_utf8_lossy(&self.transport()?.send(&request).await?.body).into_owned())
    }
}
