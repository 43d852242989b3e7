//! The storage drivers: where the objects that hold records are put.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;

use super::record::object_name;
use super::{Error, Record};
use crate::kube::{Cluster, Query, Reason, Verb, WriteOptions};
use crate::objects::ObjectId;
use crate::unpoisoned;

/// A chart may install a webhook that sees its own record, and is not up when the record is written again.
const WEBHOOK_PATIENCE: Duration = Duration::from_secs(60);

/// Where records are kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Driver {
    /// In Secrets.
    #[default]
    Secret,
    /// In ConfigMaps.
    ConfigMap,
    /// In this process only.
    Memory,
}

impl FromStr for Driver {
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

impl Driver {
    pub(super) fn kind(self) -> &'static str {
        if self == Self::ConfigMap { "ConfigMap" } else { "Secret" }
    }
}

pub(super) struct Shelf {
    pub(super) cluster: Cluster,
    pub(super) driver: Driver,
    memory: Mutex<BTreeMap<ObjectId, Value>>,
}

impl Shelf {
    pub(super) fn new(cluster: Cluster, driver: Driver) -> Self {
        Self { cluster, driver, memory: Mutex::default() }
    }

    pub(super) fn id(&self, namespace: &str, name: &str, revision: u32) -> ObjectId {
        ObjectId::new("v1", self.driver.kind(), namespace, &object_name(name, revision))
    }

    fn query(&self, namespace: &str, name: &str) -> Query {
        Query::new("v1", self.driver.kind(), namespace).labels(format!("owner=helm,name={name}"))
    }

    /// The metadata of each record of a release.
    pub(super) async fn list(&self, namespace: &str, name: &str) -> Result<Vec<Value>, Error> {
        if self.driver != Driver::Memory {
            return Ok(self.cluster.list(&self.query(namespace, name).metadata_only()).await?);
        }
        let memory = unpoisoned(&self.memory);
        let in_namespace = memory.iter().filter(|(id, _)| id.namespace == namespace).map(|(_, object)| object);
        Ok(in_namespace.filter(|object| object["metadata"]["labels"]["name"] == name).cloned().collect())
    }

    /// The whole records that are not superseded, if there are at most `limit`.
    pub(super) async fn unsuperseded(&self, namespace: &str, name: &str, limit: usize) -> Result<Vec<Value>, Error> {
        if self.driver == Driver::Memory {
            return Ok(Vec::new());
        }
        let page = self.cluster.page(&self.query(namespace, name).labels("status!=superseded"), limit, "").await?;
        Ok(if page.metadata.next.is_empty() { page.items } else { Vec::new() })
    }

    pub(super) async fn get(&self, id: &ObjectId, urgent: bool) -> Result<Option<Value>, Error> {
        Ok(match self.driver {
            Driver::Memory => unpoisoned(&self.memory).get(id).cloned(),
            _ if urgent => self.cluster.get_urgently(id).await?,
            _ => self.cluster.get(id).await?,
        })
    }

    /// Creates a record, or replaces the version that was read. `None` if another write came first.
    pub(super) async fn put(&self, verb: Verb, record: &Record) -> Result<Option<Record>, Error> {
        let release = &record.release;
        let id = self.id(&release.namespace, &release.name, release.revision);
        if self.driver == Driver::Memory {
            return Ok(self.remember(verb, id, record));
        }
        // Others judge a held record by its heartbeat, so its writes do not queue behind those of objects.
        let options = WriteOptions {
            urgent: verb == Verb::Replace,
            webhook_timeout: WEBHOOK_PATIENCE,
            ..WriteOptions::default()
        };
        match self.cluster.write(verb, &id, &record.object, options).await {
            Ok(written) => Ok(Some(record.clone().stored_as(&written.metadata))),
            Err(error) if error.is(Reason::AlreadyExists) || error.is(Reason::Conflict) => Ok(None),
            Err(error) if error.is(Reason::NotFound) && verb == Verb::Replace => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    fn remember(&self, verb: Verb, id: ObjectId, record: &Record) -> Option<Record> {
        let mut memory = unpoisoned(&self.memory);
        let version = memory.get(&id).and_then(|stored| stored["metadata"]["resourceVersion"].as_u64());
        let expected = record.object["metadata"]["resourceVersion"].as_u64().filter(|_| verb == Verb::Replace);
        (version == expected).then(|| {
            let stored = record.clone().stored_as(&serde_json::json!({"resourceVersion": version.unwrap_or(0) + 1}));
            memory.insert(id, Value::clone(&stored.object));
            stored
        })
    }

    pub(super) async fn delete(&self, id: &ObjectId) -> Result<(), Error> {
        match self.driver {
            Driver::Memory => drop(unpoisoned(&self.memory).remove(id)),
            _ => drop(self.cluster.delete(id, None).await?),
        }
        Ok(())
    }
}
