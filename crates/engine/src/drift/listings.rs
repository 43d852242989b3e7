//! Lists that all releases share, so that a refresh of many releases costs one request for each kind.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::sync::OnceCell;

use crate::json::text;
use crate::kube::{Cluster, Query};
use crate::manifest::ObjectId;

/// Up to this many objects of one kind in one namespace are cheaper to read one by one.
const SINGLE_READS: usize = 4;
/// A list older than this is not trusted.
const MAX_AGE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Listings {
    by_kind: Mutex<HashMap<(String, String, String), Demand>>,
}

struct Demand {
    since: Instant,
    reads: usize,
    by_name: Arc<OnceCell<HashMap<String, Value>>>,
}

impl Default for Demand {
    fn default() -> Self {
        Self { since: Instant::now(), reads: 0, by_name: Arc::default() }
    }
}

impl Listings {
    /// The object as a recent list has it. `None` proves nothing: the caller must then read the object itself.
    pub(super) async fn find(&self, cluster: &Cluster, id: &ObjectId) -> Option<Value> {
        let by_name = self.worthwhile(id)?;
        let list = async || {
            let query =
                Query::new(&id.api_version, &id.kind, &id.namespace).labels("app.kubernetes.io/managed-by=Helm");
            // A user who may not list may still get.
            let objects = cluster.list(&query).await.unwrap_or_default();
            objects.into_iter().map(|live| (text(&live["metadata"]["name"]).to_owned(), live)).collect()
        };
        by_name.get_or_init(list).await.get(&id.name).cloned()
    }

    fn worthwhile(&self, id: &ObjectId) -> Option<Arc<OnceCell<HashMap<String, Value>>>> {
        let mut by_kind = self.by_kind.lock().unwrap_or_else(PoisonError::into_inner);
        let demand = by_kind.entry((id.api_version.clone(), id.kind.clone(), id.namespace.clone())).or_default();
        if demand.since.elapsed() > MAX_AGE {
            *demand = Demand::default();
        }
        demand.reads += 1;
        // A cluster's definitions run to many megabytes.
        (demand.reads > SINGLE_READS && id.kind != "CustomResourceDefinition").then(|| demand.by_name.clone())
    }
}
