//! Everything that the cluster serves, for a chart's `.Capabilities`.

use std::collections::BTreeSet;
use std::sync::Arc;

use chart::render::{Capabilities, KubeVersion};
use futures::future::join_all;
use http::{HeaderValue, StatusCode, header};
use serde::Deserialize;
use tokio::sync::{Mutex, OnceCell};
use tokio::time::Instant;

use super::kinds::{self, Kinds};
use super::transport::Request;
use super::{Cluster, Error};
use crate::manifest::ObjectId;

/// Servers since 1.26 list all kinds in one answer; older ones fall through to a list of groups.
const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
                          application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,\
                          application/json";

#[derive(Default)]
pub(super) struct Discovery {
    version: OnceCell<ServerVersion>,
    core: Mutex<Listing>,
    groups: Mutex<Listing>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ServerVersion {
    git_version: String,
    major: String,
    minor: String,
}

/// What `/api` or `/apis` last said.
#[derive(Default)]
struct Listing {
    versions: Arc<Vec<Served>>,
    tag: Option<HeaderValue>,
    answered: Option<Instant>,
}

/// A group version, in the server's order of preference.
struct Served {
    api_version: String,
    /// Its kinds, those of subresources included; `None` if its aggregated API is broken.
    kinds: Option<Vec<String>>,
}

/// Any of the three shapes of a discovery root.
#[derive(Deserialize)]
#[serde(tag = "kind")]
enum Document {
    #[serde(rename = "APIGroupDiscoveryList")]
    Aggregated { items: Vec<Group> },
    #[serde(rename = "APIGroupList")]
    Groups { groups: Vec<Group> },
    #[serde(rename = "APIVersions")]
    Core { versions: Vec<String> },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    metadata: Named,
    versions: Vec<Version>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Version {
    version: String,
    group_version: String,
    freshness: String,
    resources: Vec<Resource>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    /// The plural.
    resource: String,
    scope: String,
    verbs: Option<Vec<String>>,
    response_kind: Option<Named>,
    subresources: Vec<Resource>,
}

impl Cluster {
    /// The server's version and APIs as they are now. A broken aggregated API is left out.
    pub async fn capabilities(&self) -> Result<Capabilities, Error> {
        self.capabilities_since(Instant::now()).await
    }

    /// Runs discovery beside `request`, so that [`capabilities_since`](Self::capabilities_since) need not wait for it.
    pub(crate) async fn discovering<T, E>(&self, request: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        // Whoever needs the capabilities asks again, and reports the failure.
        let (answer, _) = futures::try_join!(request, async { Ok(self.capabilities().await) })?;
        Ok(answer)
    }

    /// The capabilities as the server told them at `since` or later.
    pub(crate) async fn capabilities_since(&self, since: Instant) -> Result<Capabilities, Error> {
        let discovery = &self.0.discovery;
        let (version, core, groups) = futures::try_join!(
            discovery.version.get_or_try_init(|| self.server_version()),
            self.listing("/api", &discovery.core, since),
            self.listing("/apis", &discovery.groups, since),
        )?;
        let mut names = BTreeSet::new();
        for Served { api_version, kinds } in core.iter().chain(groups.iter()) {
            names.extend(kinds.as_ref().map(|_| api_version.clone()));
            names.extend(kinds.iter().flatten().map(|kind| format!("{api_version}/{kind}")));
        }
        let ServerVersion { git_version, major, minor } = version.clone();
        let kube_version = KubeVersion { version: git_version, major, minor, written: None };
        Ok(Capabilities { kube_version, api_versions: names.into_iter().collect(), has_every_api: false })
    }

    /// `id` in an API version that is still served, or `None` if its kind is gone altogether.
    pub(crate) async fn in_served_version(&self, id: &ObjectId) -> Result<Option<ObjectId>, Error> {
        match self.is_namespaced(&id.api_version, &id.kind).await {
            Err(Error::UnknownKind { .. }) => {}
            outcome => return outcome.map(|_| Some(id.clone())),
        }
        let groups = self.listing("/apis", &self.0.discovery.groups, Instant::now()).await?;
        let having_kind =
            groups.iter().filter(|served| served.kinds.as_ref().is_some_and(|all| all.contains(&id.kind)));
        let mut candidates =
            having_kind.map(|served| ObjectId { api_version: served.api_version.clone(), ..id.clone() });
        Ok(candidates.find(|candidate| candidate.key() == id.key()))
    }

    pub(super) async fn lists_version(&self, api_version: &str) -> Result<bool, Error> {
        let groups = self.listing("/apis", &self.0.discovery.groups, Instant::now()).await?;
        Ok(api_version == "v1" || groups.iter().any(|served| served.api_version == api_version))
    }

    async fn server_version(&self) -> Result<ServerVersion, Error> {
        let request = Request::get("/version", "read the cluster's version");
        self.transport()?.send(&request).await?.json(&request)
    }

    /// Revalidates an answer from before `since`, as another resource may have added a kind. One that was on its way
    /// then will do: the answer to that resource's write took as long to come.
    async fn listing(&self, path: &str, listing: &Mutex<Listing>, since: Instant) -> Result<Arc<Vec<Served>>, Error> {
        let mut listing = listing.lock().await;
        if listing.answered.is_none_or(|answered| answered <= since) {
            let mut request = Request::get(path, "list the cluster's APIs").accepting(AGGREGATED);
            request.if_none_match = listing.tag.clone();
            let reply = self.transport()?.send(&request).await?;
            let answered = Instant::now();
            if reply.status != StatusCode::NOT_MODIFIED {
                listing.versions = Arc::new(self.expand(reply.json(&request)?).await);
                listing.tag = reply.headers.get(header::ETAG).cloned();
            }
            listing.answered = Some(answered);
        }
        Ok(listing.versions.clone())
    }

    async fn expand(&self, document: Document) -> Vec<Served> {
        let api_versions = match document {
            Document::Aggregated { items } => {
                return items.into_iter().flat_map(|group| aggregated(group, &self.0.kinds)).collect();
            }
            Document::Core { versions } => versions,
            Document::Groups { groups } => {
                groups.into_iter().flat_map(|group| group.versions).map(|version| version.group_version).collect()
            }
        };
        join_all(api_versions.into_iter().map(|api_version| async move {
            let resources = self.resources(&api_version).await.ok();
            Served { api_version, kinds: resources.map(|all| all.into_iter().map(|one| one.kind).collect()) }
        }))
        .await
    }
}

fn aggregated(group: Group, known: &Kinds) -> impl Iterator<Item = Served> {
    group.versions.into_iter().map(move |version| {
        let resources = version.resources.iter().flat_map(|one| std::iter::once(one).chain(&one.subresources));
        let kinds = resources.filter_map(|one| Some(one.response_kind.as_ref()?.kind.clone()));
        let api_version = format!("{}/{}", group.metadata.name, version.version).trim_start_matches('/').to_owned();
        if version.freshness == "Stale" {
            return Served { api_version, kinds: None };
        }
        known.learn(&api_version, version.resources.iter().filter_map(Resource::place).collect());
        Served { api_version, kinds: Some(kinds.filter(|kind| !kind.is_empty()).collect()) }
    })
}

impl Resource {
    fn place(&self) -> Option<kinds::Resource> {
        Some(kinds::Resource {
            name: self.resource.clone(),
            kind: self.response_kind.as_ref()?.kind.clone(),
            namespaced: self.scope == "Namespaced",
            verbs: self.verbs.clone().unwrap_or_default(),
        })
    }
}
