//! The storage drivers: where the objects that hold records are put.

use std::str::FromStr;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;

use super::Error;
use crate::json::as_map;
use crate::kube::{Cluster, Query, Reason, Verb, WriteOptions};
use crate::manifest::ObjectId;

/// A chart may install a webhook that sees its own record, and is not up when the record is written again.
const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(60);

/// Where records are kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DriverKind {
    /// In Secrets.
    #[default]
    Secret,
    /// In ConfigMaps.
    ConfigMap,
    /// In this process only.
    Memory,
}

impl FromStr for DriverKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "" | "secret" | "secrets" => Ok(Self::Secret),
            "configmap" | "configmaps" => Ok(Self::ConfigMap),
            "memory" => Ok(Self::Memory),
            _ => Err(Error::Driver(name.to_owned())),
        }
    }
}

impl DriverKind {
    /// The kind of the objects that hold records.
    pub(super) fn object_kind(self) -> &'static str {
        if self == Self::ConfigMap { "ConfigMap" } else { "Secret" }
    }
}

/// A label's name and value.
pub(super) type Label<'a> = (&'a str, &'a str);

/// Keeps the objects that hold records.
#[async_trait]
pub(super) trait Driver: Send + Sync {
    /// At least the metadata of each record that has the label.
    async fn list(&self, namespace: &str, label: Label<'_>) -> Result<Vec<Value>, Error>;

    /// The whole records of a release that are not superseded; none if there are more than `limit`.
    async fn unsuperseded(&self, namespace: &str, name: &str, limit: usize) -> Result<Vec<Value>, Error>;

    async fn get(&self, id: &ObjectId) -> Result<Option<Value>, Error>;

    /// At least the metadata of one record.
    async fn get_metadata(&self, id: &ObjectId) -> Result<Option<Value>, Error>;

    /// Creates or replaces a record, or patches its metadata, provided that it has the `resourceVersion` that `body`
    /// names. Returns the stored metadata; `None` if another write came first.
    async fn write(&self, verb: Verb, id: &ObjectId, body: &Value) -> Result<Option<Value>, Error>;

    async fn delete(&self, id: &ObjectId) -> Result<(), Error>;
}

/// Keeps records in the cluster, as Secrets or ConfigMaps.
pub(super) struct ClusterDriver {
    pub(super) cluster: Cluster,
    pub(super) kind: &'static str,
}

impl ClusterDriver {
    fn query(&self, namespace: &str, (name, value): Label<'_>) -> Query {
        Query::new("v1", self.kind, namespace).labels(format!("owner=helm,{name}={value}"))
    }
}

#[async_trait]
impl Driver for ClusterDriver {
    async fn list(&self, namespace: &str, label: Label<'_>) -> Result<Vec<Value>, Error> {
        Ok(self.cluster.list(&self.query(namespace, label).metadata_only()).await?)
    }

    async fn unsuperseded(&self, namespace: &str, name: &str, limit: usize) -> Result<Vec<Value>, Error> {
        let query = self.query(namespace, ("name", name)).labels("status!=superseded");
        let page = self.cluster.page(&query, limit, "").await?;
        Ok(if page.metadata.next.is_empty() { page.items } else { Vec::new() })
    }

    async fn get(&self, id: &ObjectId) -> Result<Option<Value>, Error> {
        Ok(self.cluster.get(id).await?)
    }

    async fn get_metadata(&self, id: &ObjectId) -> Result<Option<Value>, Error> {
        Ok(self.cluster.get_metadata_urgently(id).await?)
    }

    async fn write(&self, verb: Verb, id: &ObjectId, body: &Value) -> Result<Option<Value>, Error> {
        // Others judge a held record by its heartbeat, so its writes do not queue behind those of objects.
        let options =
            WriteOptions { urgent: verb != Verb::Create, webhook_timeout: WEBHOOK_TIMEOUT, ..WriteOptions::default() };
        match self.cluster.write(verb, id, body, options).await {
            Ok(written) => Ok(Some(written.metadata)),
            Err(error) if error.is(Reason::AlreadyExists) || error.is(Reason::Conflict) => Ok(None),
            Err(error) if error.is(Reason::NotFound) && verb != Verb::Create => Ok(None),
            // Helm never patches a record, so a role made for it may not allow that.
            Err(error) if error.is(Reason::Forbidden) && verb == Verb::Patch => {
                let Some(mut record) = self.get(id).await? else { return Ok(None) };
                merge_patch(&mut record, body);
                self.write(Verb::Replace, id, &record).await
            }
            Err(error) => Err(error.into()),
        }
    }

    async fn delete(&self, id: &ObjectId) -> Result<(), Error> {
        Ok(self.cluster.delete(id, None).await.map(drop)?)
    }
}

/// Applies a JSON merge patch.
pub(super) fn merge_patch(target: &mut Value, patch: &Value) {
    let Some(entries) = patch.as_object() else { return target.clone_from(patch) };
    for (key, value) in entries {
        if value.is_null() {
            as_map(target).remove(key);
        } else {
            merge_patch(as_map(target).entry(key).or_insert(Value::Null), value);
        }
    }
}
