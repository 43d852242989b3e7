//! The cluster as a template's `lookup` sees it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use chart::render::{Lookup, LookupError};
use serde_json::{Value, json};
use tokio::runtime::Handle;

use super::{Cluster, Error, Query};
use crate::blocking::without_core;
use crate::manifest::ObjectId;
use crate::unpoisoned;

struct Blocking {
    cluster: Cluster,
    runtime: Handle,
    /// Charts look one Secret up for each of its keys.
    answers: Mutex<HashMap<ObjectId, Option<Value>>>,
}

impl Cluster {
    /// Serves `lookup` from this cluster, and asks for nothing twice. Make it within a Tokio runtime, and render off that runtime's threads.
    pub fn lookup(&self) -> Arc<dyn Lookup> {
        Arc::new(Blocking { cluster: self.clone(), runtime: Handle::current(), answers: Mutex::default() })
    }

    async fn look_up(&self, id: &ObjectId) -> Result<Option<Value>, Error> {
        // As in Helm, an API version that is not served is an error, but a kind that it lacks is merely not found.
        let namespaced = match self.is_namespaced(&id.api_version, &id.kind).await {
            Err(Error::UnknownKind { .. }) if self.lists_version(&id.api_version).await? => return Ok(None),
            outcome => outcome?,
        };
        if id.name.is_empty() {
            let all = self.all_pages(&Query::new(&id.api_version, &id.kind, &id.namespace)).await?;
            let metadata = json!({"resourceVersion": all.metadata.resource_version});
            let kind = format!("{}List", id.kind);
            return Ok(Some(
                json!({"apiVersion": id.api_version, "kind": kind, "metadata": metadata, "items": all.items}),
            ));
        }
        if namespaced && id.namespace.is_empty() { Ok(None) } else { self.get(id).await }
    }
}

impl Lookup for Blocking {
    fn lookup(&self, api_version: &str, kind: &str, namespace: &str, name: &str) -> Result<Option<Value>, LookupError> {
        let id = ObjectId::new(api_version, kind, namespace, name);
        if let Some(answer) = unpoisoned(&self.answers).get(&id) {
            return Ok(answer.clone());
        }
        let answer = self.runtime.block_on(without_core(self.cluster.look_up(&id)))?;
        unpoisoned(&self.answers).insert(id, answer.clone());
        Ok(answer)
    }
}
