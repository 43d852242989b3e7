//! A Kubernetes API server: finding it, its kinds, and requests that survive passing faults.
#![allow(unused)]

mod error;
mod settings;

use futures::stream::BoxStream;
use serde_json::Value;

use crate::objects::ObjectId;
pub use error::{Error, Reason};
pub use settings::{Exec, Settings};

/// A cluster, connected at first use. Clones share the connection and what was discovered.
#[derive(Clone)]
pub struct Cluster {}

/// A set of objects of one kind.
#[derive(Debug, Clone)]
pub struct Query {}

impl Query {
    /// All objects of a kind in `namespace`. An empty one means every namespace; a cluster-wide kind ignores it.
    pub fn new(api_version: &str, kind: &str, namespace: &str) -> Self {
        todo!()
    }
    /// Only the object with this identity.
    pub fn object(id: &ObjectId) -> Self {
        todo!()
    }
    /// Narrows the set by a label selector.
    pub fn labels(self, selector: impl Into<String>) -> Self {
        todo!()
    }
    /// Narrows the set by a field selector.
    pub fn fields(self, selector: impl Into<String>) -> Self {
        todo!()
    }
}

/// News about a watched set of objects.
#[derive(Debug)]
pub enum Event {
    /// The whole set as it is now. Comes first, and again whenever the watch had to start over.
    Listed(Vec<Value>),
    /// An object was added or changed.
    Changed(Value),
    /// An object was deleted, or left the set.
    Deleted(Value),
}

impl Cluster {
    /// Reads no file and opens no connection yet.
    pub fn new(settings: Settings) -> Self {
        todo!()
    }
    /// Whether objects of this kind live in a namespace.
    pub async fn is_namespaced(&self, api_version: &str, kind: &str) -> Result<bool, Error> {
        todo!()
    }
    /// The live object, or `None` if it or its kind definitely does not exist.
    pub async fn get(&self, id: &ObjectId) -> Result<Option<Value>, Error> {
        todo!()
    }
    /// Every page of a set of objects, each with its `apiVersion` and `kind`.
    pub async fn list(&self, query: &Query) -> Result<Vec<Value>, Error> {
        todo!()
    }
    /// Follows a set of objects until the stream is dropped. Only an error that retries did not cure ends it.
    pub fn watch(&self, query: Query) -> BoxStream<'static, Result<Event, Error>> {
        todo!()
    }
    /// The last lines that a pod's container logged.
    pub async fn logs(&self, namespace: &str, pod: &str, container: &str, lines: u32) -> Result<String, Error> {
        todo!()
    }
}
