//! The release's namespace.

use serde_json::json;

use crate::actions::Error;
use crate::actions::run::Run;
use crate::kube::{self, Reason, Verb};
use crate::objects::ObjectId;

/// Creates the namespace. A refusal is handed back and not raised: it only matters if the namespace is missing.
pub(in crate::actions) async fn create(run: &Run<'_>) -> Result<Option<kube::Error>, Error> {
    let name = run.target.namespace;
    let body = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"name": name}}});
    match run.write(Verb::Create, &ObjectId::new("v1", "Namespace", "", name), &body).await {
        Err(error) if error.is(Reason::Forbidden) => Ok(Some(error)),
        Err(error) if !error.is(Reason::AlreadyExists) => Err(error.into()),
        _ => Ok(None),
    }
}

/// The real cause of a failure to create the first record, if that is the namespace.
pub(in crate::actions) fn explain(run: &Run<'_>, error: Error, denied: Option<kube::Error>) -> Error {
    match error {
        Error::Cluster(error) if error.is(Reason::NotFound) => {
            denied.map_or_else(|| Error::NoNamespace(run.target.namespace.to_owned()), Error::Cluster)
        }
        other => other,
    }
}
