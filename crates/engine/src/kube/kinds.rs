//! Where the objects of a kind are served. Only the API groups in use are asked, each once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::transport::{Reply, Request};
use super::{Cluster, Error, Reason};
use crate::manifest::ObjectId;

const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');

/// Kinds that every cluster serves at the same place: version, kind, plural and whether it is namespaced.
const SETTLED: &[(&str, &str, &str, bool)] = &[
    ("v1", "ConfigMap", "configmaps", true),
    ("v1", "Event", "events", true),
    ("v1", "Namespace", "namespaces", false),
    ("v1", "PersistentVolumeClaim", "persistentvolumeclaims", true),
    ("v1", "Pod", "pods", true),
    ("v1", "Secret", "secrets", true),
    ("v1", "Service", "services", true),
    ("v1", "ServiceAccount", "serviceaccounts", true),
    ("apps/v1", "DaemonSet", "daemonsets", true),
    ("apps/v1", "Deployment", "deployments", true),
    ("apps/v1", "ReplicaSet", "replicasets", true),
    ("apps/v1", "StatefulSet", "statefulsets", true),
    ("batch/v1", "Job", "jobs", true),
];

/// One entry of a group version's discovery document.
#[derive(Clone, Deserialize)]
pub(super) struct Resource {
    /// The plural, followed by `/` and a name for a subresource.
    pub(super) name: String,
    pub(super) kind: String,
    pub(super) namespaced: bool,
    #[serde(default, deserialize_with = "crate::json::or_default")]
    pub(super) verbs: Vec<String>,
}

#[derive(Deserialize)]
struct ResourceList {
    resources: Option<Vec<Resource>>,
}

#[derive(Default)]
struct GroupVersion {
    resources: Vec<Resource>,
    asked: Option<Instant>,
}

/// What has been discovered, by group version.
#[derive(Default)]
pub(super) struct Kinds(std::sync::Mutex<HashMap<String, Arc<tokio::sync::Mutex<GroupVersion>>>>);

impl Kinds {
    /// Takes what the list of all APIs says of a group version, which saves asking for it.
    pub(super) fn learn(&self, api_version: &str, resources: Vec<Resource>) {
        let entry = crate::unpoisoned(&self.0).entry(api_version.to_owned()).or_default().clone();
        // One that is being asked for is about to get an answer that is no older.
        if let Ok(mut known) = entry.try_lock() {
            known.resources = resources;
        }
    }
}

impl GroupVersion {
    fn find(&self, kind: &str) -> Option<Resource> {
        // Of several for one kind the last counts, as in client-go, but none that cannot be read back: OpenShift's
        // `processedtemplates` takes a Template and stores nothing.
        let serving = self.resources.iter().filter(|resource| resource.kind == kind && !resource.name.contains('/'));
        serving.max_by_key(|resource| resource.verbs.iter().any(|verb| verb == "get")).cloned()
    }
}

impl Cluster {
    /// Whether objects of this kind live in a namespace.
    pub(crate) async fn is_namespaced(&self, api_version: &str, kind: &str) -> Result<bool, Error> {
        Ok(self.resource(api_version, kind, false).await?.namespaced)
    }

    /// Sends `request` to the object `id`, or to its collection if `id` has no name.
    pub(super) async fn send_to(&self, id: &ObjectId, request: &mut Request) -> Result<Reply, Error> {
        request.path = self.path(id).await?;
        let outcome = self.transport()?.send(request).await;
        if outcome.as_ref().is_err_and(|error| error.is(Reason::Other)) {
            // A kind whose definition was deleted answers with a bare 404.
            self.resource(&id.api_version, &id.kind, true).await?;
        }
        outcome
    }

    pub(super) async fn path(&self, id: &ObjectId) -> Result<String, Error> {
        let resource = self.resource(&id.api_version, &id.kind, false).await?;
        let mut path = root(&id.api_version);
        if resource.namespaced && !id.namespace.is_empty() {
            path += &format!("/namespaces/{}", segment(&id.namespace));
        }
        path += &format!("/{}", resource.name);
        if !id.name.is_empty() {
            path += &format!("/{}", segment(&id.name));
        }
        Ok(path)
    }

    /// A kind that is not known, or is `doubted`, is asked for again: it may have come or gone since.
    async fn resource(&self, api_version: &str, kind: &str, doubted: bool) -> Result<Resource, Error> {
        if let Some(&(_, _, name, namespaced)) = SETTLED.iter().find(|entry| (entry.0, entry.1) == (api_version, kind))
        {
            return Ok(Resource { name: name.to_owned(), kind: kind.to_owned(), namespaced, verbs: Vec::new() });
        }
        let wanted = Instant::now();
        let entry = crate::unpoisoned(&self.0.kinds.0).entry(api_version.to_owned()).or_default().clone();
        let mut known = entry.lock().await;
        if (doubted || known.find(kind).is_none()) && known.asked.is_none_or(|asked| asked <= wanted) {
            let asked = Some(Instant::now());
            *known = GroupVersion { resources: self.served_resources(api_version).await?, asked };
        }
        known.find(kind).ok_or_else(|| Error::UnknownKind { api_version: api_version.into(), kind: kind.into() })
    }

    async fn served_resources(&self, api_version: &str) -> Result<Vec<Resource>, Error> {
        match self.resources(api_version).await {
            Err(error) if error.is(Reason::NotFound) => Ok(Vec::new()),
            // A bare 404 may come from a proxy; the list of groups tells whether it is true.
            Err(error) if error.is(Reason::Other) && !self.lists_version(api_version).await? => Ok(Vec::new()),
            outcome => outcome,
        }
    }

    pub(super) async fn resources(&self, api_version: &str) -> Result<Vec<Resource>, Error> {
        let request = Request::get(&root(api_version), &format!("discover the kinds of {api_version}"));
        let list: ResourceList = self.transport()?.send(&request).await?.json(&request)?;
        Ok(list.resources.unwrap_or_default())
    }
}

fn root(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) if !group.is_empty() => format!("/apis/{}/{}", segment(group), segment(version)),
        _ => format!("/api/{}", segment(api_version.trim_start_matches('/'))),
    }
}

fn segment(text: &str) -> String {
    match text {
        // No object has these names. Escaped once, they would still climb the path.
        "." | ".." => text.replace('.', "%252E"),
        _ => utf8_percent_encode(text, PATH_SEGMENT).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_kind_that_is_served_twice_goes_where_it_is_stored() {
        let resource = |name, verbs: &[&str]| json!({"name": name, "kind": "T", "namespaced": true, "verbs": verbs});
        let processed = resource("processed", &["create"]);
        let stored = resource("stored", &["create", "get"]);
        let status = resource("stored/status", &["get"]);
        for resources in [json!([processed, stored, status]), json!([stored, processed])] {
            let known = GroupVersion { resources: serde_json::from_value(resources).unwrap(), asked: None };
            assert_eq!(known.find("T").unwrap().name, "stored");
        }
    }

    #[test]
    fn no_name_leaves_its_collection() {
        for name in [".", "..", "../x", "a?b", "a\\..\\.."] {
            let url = url::Url::parse(&format!("https://a.test/pods/{}", segment(name))).unwrap();
            assert_eq!(url.path(), format!("/pods/{}", segment(name)));
        }
    }
}
