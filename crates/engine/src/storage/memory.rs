//! The `memory` driver, whose records end with the process.

use std::collections::BTreeMap;
use std::sync::Mutex;

use async_trait::async_trait;
use serde_json::Value;

use super::Error;
use super::driver::{Driver, Label, merge_patch};
use crate::kube::Verb;
use crate::manifest::ObjectId;
use crate::unpoisoned;

#[derive(Default)]
pub(super) struct MemoryDriver(Mutex<BTreeMap<ObjectId, Value>>);

#[async_trait]
impl Driver for MemoryDriver {
    async fn list(&self, namespace: &str, (name, value): Label<'_>) -> Result<Vec<Value>, Error> {
        let records = unpoisoned(&self.0);
        let in_namespace =
            records.iter().filter(|(id, _)| ["", &id.namespace].contains(&namespace)).map(|(_, object)| object);
        Ok(in_namespace.filter(|object| object["metadata"]["labels"][name] == value).cloned().collect())
    }

    async fn unsuperseded(&self, namespace: &str, name: &str, limit: usize) -> Result<Vec<Value>, Error> {
        let mut records = self.list(namespace, ("name", name)).await?;
        records.retain(|object| object["metadata"]["labels"]["status"] != "superseded");
        Ok(if records.len() <= limit { records } else { Vec::new() })
    }

    async fn get(&self, id: &ObjectId) -> Result<Option<Value>, Error> {
        Ok(unpoisoned(&self.0).get(id).cloned())
    }

    async fn get_metadata(&self, id: &ObjectId) -> Result<Option<Value>, Error> {
        self.get(id).await
    }

    async fn write(&self, verb: Verb, id: &ObjectId, body: &Value) -> Result<Option<Value>, Error> {
        let mut records = unpoisoned(&self.0);
        let version = |object: &Value| object["metadata"]["resourceVersion"].as_u64();
        let stored = records.get(id).and_then(version);
        let is_current = stored.is_some() && version(body).is_none_or(|expected| Some(expected) == stored);
        if !(if verb == Verb::Create { stored.is_none() } else { is_current }) {
            return Ok(None);
        }
        let object = records.entry(id.clone()).or_default();
        if verb == Verb::Patch {
            merge_patch(object, body);
        } else {
            object.clone_from(body);
        }
        object["metadata"]["resourceVersion"] = (stored.unwrap_or(0) + 1).into();
        Ok(Some(object["metadata"].clone()))
    }

    async fn delete(&self, id: &ObjectId) -> Result<(), Error> {
        unpoisoned(&self.0).remove(id);
        Ok(())
    }
}
