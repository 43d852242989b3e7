//! A synchronous Kubernetes client, far cheaper than starting `kubectl`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::Method;
use serde_json::Value;

use crate::{eventually, runtime};

pub(super) const MERGE_PATCH: &str = "application/merge-patch+json";
pub(super) const JSON: &str = "application/json";
const DISCOVERY: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/// Requests by path, such as `/api/v1/namespaces/default/configmaps/web`. An unexpected status panics.
#[derive(Clone)]
pub struct Api {
    pub(crate) client: reqwest::Client,
    server: String,
    token: String,
    kinds: Arc<Mutex<HashMap<String, Resource>>>,
}

#[derive(Clone)]
struct Resource {
    prefix: String,
    plural: String,
    namespaced: bool,
}

impl Api {
    pub(super) fn new(server: &str, ca_file: &Path, token: &str) -> Self {
        let _runtime = runtime().enter();
        let pem = std::fs::read(ca_file).expect("the server's certificate");
        let roots = reqwest::Certificate::from_pem_bundle(&pem).expect("the server's certificate is PEM");
        let client = reqwest::Client::builder().no_proxy().tls_certs_only(roots).build().expect("an HTTP client");
        Self { client, server: server.into(), token: token.into(), kinds: Arc::default() }
    }

    /// The object or list at `path`, or `None` for a 404.
    #[track_caller]
    pub fn get(&self, path: &str) -> Option<Value> {
        self.send(self.request(Method::GET, path))
    }

    /// Posts `body` to the collection or subresource at `path`.
    #[track_caller]
    pub fn create(&self, path: &str, body: &Value) -> Value {
        self.write(Method::POST, path, JSON, body)
    }

    /// Applies a JSON merge patch, in which null removes a key.
    #[track_caller]
    pub fn patch(&self, path: &str, patch: &Value) -> Value {
        self.write(Method::PATCH, path, MERGE_PATCH, patch)
    }

    /// Deletes the object, which must exist, and in the background what it owns.
    #[track_caller]
    pub fn delete(&self, path: &str) {
        self.write(Method::DELETE, path, JSON, &serde_json::json!({"propagationPolicy": "Background"}));
    }

    /// The path of a kind's collection. Write `Widget.example.test` where several groups have that kind.
    #[track_caller]
    pub fn collection(&self, kind: &str, namespace: &str) -> String {
        let known = || self.kinds.lock().expect("no panic under the lock").get(kind).cloned();
        let Resource { prefix, plural, namespaced } = eventually(&format!("the kind {kind} to be served"), || {
            known().or_else(|| {
                self.discover();
                known()
            })
        });
        if namespaced { format!("{prefix}/namespaces/{namespace}/{plural}") } else { format!("{prefix}/{plural}") }
    }

    /// Whether a GET succeeds; a server that is not up yet is no failure.
    pub(super) fn answers(&self, path: &str) -> bool {
        let request = self.request(Method::GET, path);
        runtime().block_on(async { request.send().await }).is_ok_and(|response| response.status().is_success())
    }

    /// Hands each event of a collection to `handle`, for ever.
    pub(super) async fn watch<F: Future<Output = reqwest::Result<()>>>(&self, path: &str, handle: impl Fn(Value) -> F) {
        loop {
            // Each new watch starts with the objects that exist, so a broken one misses none of them.
            if self.watch_once(path, &handle).await.is_err() {
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        }
    }

    async fn watch_once<F: Future<Output = reqwest::Result<()>>>(
        &self,
        path: &str,
        handle: impl Fn(Value) -> F,
    ) -> anyhow::Result<()> {
        let mut response = self.request(Method::GET, &format!("{path}?watch=1")).send().await?.error_for_status()?;
        let mut buffer = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            buffer.extend_from_slice(&chunk);
            while let Some(end) = buffer.iter().position(|&byte| byte == b'\n') {
                let event = serde_json::from_slice(buffer.drain(..=end).as_slice())?;
                handle(event).await?;
            }
        }
        Ok(())
    }

    pub(super) fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.client.request(method, format!("{}{path}", self.server)).bearer_auth(&self.token)
    }

    #[track_caller]
    fn write(&self, method: Method, path: &str, content_type: &str, body: &Value) -> Value {
        let request = self.request(method, path).header("content-type", content_type).body(body.to_string());
        self.send(request).unwrap_or_else(|| panic!("{path} does not exist"))
    }

    #[track_caller]
    fn send(&self, request: reqwest::RequestBuilder) -> Option<Value> {
        let exchange = runtime().block_on(async {
            let response = request.send().await?;
            reqwest::Result::Ok((response.url().clone(), response.status(), response.text().await?))
        });
        let (url, status, body) = exchange.expect("the API server answers");
        assert!(status.is_success() || status == 404, "{url}: {status}: {body}");
        status.is_success().then(|| serde_json::from_str(&body).expect("the API server speaks JSON"))
    }

    /// Learns each kind's preferred version. The core group and built-in groups come first, and keep a bare name.
    fn discover(&self) {
        let items = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let lists =
            ["/api", "/apis"].map(|root| self.send(self.request(Method::GET, root).header("accept", DISCOVERY)));
        let mut kinds = self.kinds.lock().expect("no panic under the lock");
        for group in lists.iter().flatten().flat_map(|list| items(&list["items"])) {
            let name = text(&group["metadata"]["name"]);
            let root = if name.is_empty() { "/api".to_owned() } else { format!("/apis/{name}") };
            for version in items(&group["versions"]) {
                for resource in items(&version["resources"]) {
                    let kind = text(&resource["responseKind"]["kind"]);
                    let found = Resource {
                        prefix: format!("{root}/{}", text(&version["version"])),
                        plural: text(&resource["resource"]),
                        namespaced: resource["scope"] == "Namespaced",
                    };
                    kinds.entry(format!("{kind}.{name}")).or_insert_with(|| found.clone());
                    kinds.entry(kind).or_insert(found);
                }
            }
        }
    }
}
