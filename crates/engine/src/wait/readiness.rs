//! What makes an object ready, and how statuses are read.

use chart::HelmVersion;
use serde_json::Value;

use super::kstatus::Kstatus;
use super::legacy::Legacy;
use super::verdict::Verdict;
use crate::json::items;
use crate::manifest::ObjectId;

/// A set of rules for readiness.
pub(super) trait Readiness: Sync {
    /// Whether there is anything to wait for. Any other object is ready once it exists.
    fn applies_to(&self, id: &ObjectId) -> bool;

    fn judge(&self, id: &ObjectId, live: &Value) -> Verdict;

    /// Whether only the object's ReplicaSets can tell if it is ready.
    fn needs_replica_sets(&self, _id: &ObjectId, _live: &Value) -> bool {
        false
    }

    /// Whether a failed wait quotes the object's conditions.
    fn reads_conditions(&self) -> bool {
        true
    }
}

/// The rules of a version of Helm. Jobs must complete only with `wait_for_jobs`.
pub(super) fn of_helm(version: HelmVersion, wait_for_jobs: bool) -> Box<dyn Readiness + Send> {
    if version.behavior().waits_by_kstatus {
        Box::new(Kstatus { wait_for_jobs })
    } else {
        Box::new(Legacy { wait_for_jobs })
    }
}

pub(super) fn conditions(live: &Value) -> impl Iterator<Item = &Value> {
    items(&live["status"]["conditions"])
}

/// The object's condition of this type, if it has this status.
pub(super) fn condition<'a>(live: &'a Value, kind: &str, status: &str) -> Option<&'a Value> {
    conditions(live).find(|condition| condition["type"] == kind && condition["status"] == status)
}

/// A counter, which the server leaves out when it is zero.
pub(super) fn count(value: &Value) -> i64 {
    value.as_i64().unwrap_or(0)
}

/// Why an object with a status of an earlier spec is not ready.
pub(super) fn unseen() -> Verdict {
    Verdict::Pending("its controller has not seen the change yet".into())
}
