//! The release's namespace.

use serde_json::json;

use crate::kube::{self, Reason, Verb};
use crate::manifest::{CREATED_FOR, ObjectId};
use crate::release::AttemptError;
use crate::release::run::Run;

/// Creates the namespace. A refusal is handed back and not raised: it only matters if the namespace is missing.
pub(in crate::release) async fn create(run: &Run<'_>) -> Result<Option<kube::Error>, AttemptError> {
    let name = run.release.namespace;
    let metadata = json!({"name": name, "labels": {"name": name}, "annotations": {CREATED_FOR: run.release.name}});
    let body = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
    match run.write(Verb::Create, &ObjectId::new("v1", "Namespace", "", name), &body).await {
        Err(error) if error.is(Reason::Forbidden) => Ok(Some(error)),
        Err(error) if !error.is(Reason::AlreadyExists) => Err(error.into()),
        _ => Ok(None),
    }
}

/// The real cause of a failure to create the first record, if that is the namespace.
pub(in crate::release) fn explain(run: &Run<'_>, error: AttemptError, denied: Option<kube::Error>) -> AttemptError {
    match error {
        AttemptError::Cluster(error) if error.is(Reason::NotFound) => {
            denied.map_or_else(|| AttemptError::NoNamespace(run.release.namespace.to_owned()), AttemptError::Cluster)
        }
        other => other,
    }
}
