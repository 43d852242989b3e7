//! Live objects and release records in a workspace's namespace, read and edited as the administrator.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::Workspace;
use crate::cluster::node;
use crate::{Api, Cluster, runtime};

impl Workspace {
    /// The administrator's client, for requests outside this namespace.
    pub fn api(&self) -> &'static Api {
        &Cluster::shared().api
    }

    /// An object, if it exists. `kind` is as in `Deployment`, or `Widget.example.test` for a custom resource.
    #[track_caller]
    pub fn get(&self, kind: &str, name: &str) -> Option<Value> {
        self.api().get(&self.object_path(kind, name))
    }

    /// An object that must exist.
    #[track_caller]
    pub fn object(&self, kind: &str, name: &str) -> Value {
        self.get(kind, name).unwrap_or_else(|| panic!("{kind}/{name} does not exist"))
    }

    /// What tells an object from a later one of its name. It must exist, and not be on its way out.
    #[track_caller]
    pub fn uid(&self, kind: &str, name: &str) -> Value {
        let mut metadata = self.object(kind, name)["metadata"].take();
        assert!(metadata["deletionTimestamp"].is_null(), "{kind}/{name} is being deleted");
        metadata["uid"].take()
    }

    /// The objects of a kind that match a label selector, which may be empty.
    #[track_caller]
    pub fn list(&self, kind: &str, selector: &str) -> Vec<Value> {
        let path = format!("{}?labelSelector={selector}", self.api().collection(kind, &self.namespace));
        self.api().get(&path).and_then(|list| list["items"].as_array().cloned()).unwrap_or_default()
    }

    /// Creates an object from YAML or JSON.
    #[track_caller]
    pub fn create(&self, yaml: &str) -> Value {
        let object: Value = serde_yaml::from_str(yaml).expect("the object is YAML");
        let group = object["apiVersion"].as_str().and_then(|version| version.split_once('/')).unwrap_or_default().0;
        let kind = format!("{}.{group}", object["kind"].as_str().expect("the object has a kind"));
        self.api().create(&self.api().collection(&kind, &self.namespace), &object)
    }

    /// Applies a JSON merge patch. `name` may end in a subresource, as in `web/status`.
    #[track_caller]
    pub fn patch(&self, kind: &str, name: &str, patch: Value) -> Value {
        self.api().patch(&self.object_path(kind, name), &patch)
    }

    /// Deletes an object that must exist.
    #[track_caller]
    pub fn delete(&self, kind: &str, name: &str) {
        self.api().delete(&self.object_path(kind, name));
    }

    /// A release's records, oldest first, decoded from Helm's Secrets.
    pub fn records(&self, release: &str) -> Vec<Value> {
        let secrets = self.list("Secret", &format!("owner=helm,name={release}"));
        let mut records: Vec<Value> = secrets.iter().map(|secret| decode(secret).expect("a release record")).collect();
        records.sort_by_key(|record| record["version"].as_u64());
        records
    }

    /// Stores a release record as Helm would.
    pub fn store_record(&self, record: &Value) {
        let (name, revision) = (record["name"].as_str().expect("the record has a name"), record["version"].to_string());
        let labels = json!({"owner": "helm", "name": name, "version": revision, "status": record["info"]["status"]});
        let secret = json!({
            "metadata": {"name": format!("sh.helm.release.v1.{name}.v{revision}"), "labels": labels},
            "type": "helm.sh/release.v1",
            "stringData": {"release": encode(record).expect("a record can be compressed")},
        });
        self.api().create(&self.api().collection("Secret", &self.namespace), &secret);
    }

    /// Gives a release that has one revision this many, all copies of the first.
    pub fn lengthen_history(&self, release: &str, revisions: u64) {
        let mut record = self.records(release).remove(0);
        self.delete("Secret", &format!("sh.helm.release.v1.{release}.v1"));
        for revision in 1..=revisions {
            record["version"] = revision.into();
            record["info"]["status"] = json!(if revision == revisions { "deployed" } else { "superseded" });
            self.store_record(&record);
        }
    }

    /// The status of each of a release's revisions, oldest first: `["superseded", "deployed"]`.
    pub fn history(&self, release: &str) -> Vec<String> {
        self.records(release).iter().map(|record| record["info"]["status"].as_str().unwrap_or("").to_owned()).collect()
    }

    /// Starts the pending pods, which the node leaves alone when their image's name holds `manual`. Gives their number.
    pub fn start_pods(&self) -> usize {
        let mut pods = self.list("Pod", "");
        pods.retain(|pod| pod["status"]["containerStatuses"].is_null());
        for pod in &pods {
            runtime().block_on(node::start(self.api(), pod)).expect("the pod's status is accepted");
        }
        pods.len()
    }

    /// The token of a new account whose only rights are these RBAC rules, in this namespace.
    pub fn token_for(&self, rules: Value) -> String {
        const RBAC: &str = "rbac.authorization.k8s.io/v1";
        let name = format!("limited-{}", rand::random::<u32>());
        let metadata = json!({"name": name});
        let role = json!({"kind": "Role", "name": name});
        let subject = json!({"kind": "ServiceAccount", "name": name, "namespace": self.namespace});
        for object in [
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}),
            json!({"apiVersion": RBAC, "kind": "Role", "metadata": metadata, "rules": rules}),
            json!({"apiVersion": RBAC, "kind": "RoleBinding", "metadata": metadata, "roleRef": role, "subjects": [subject]}),
        ] {
            self.create(&object.to_string());
        }
        let issued = self.api().create(&self.object_path("ServiceAccount", &format!("{name}/token")), &json!({}));
        issued["status"]["token"].as_str().expect("a token").to_owned()
    }

    /// Makes the provider a user whose only rights are these RBAC rules, in this namespace.
    pub fn limit_rights(&self, rules: Value) {
        let cluster = Cluster::shared();
        self.connect(&cluster.server, &cluster.ca_file, &self.token_for(rules));
    }

    #[track_caller]
    fn object_path(&self, kind: &str, name: &str) -> String {
        format!("{}/{name}", self.api().collection(kind, &self.namespace))
    }
}

/// Helm stores base64 of gzipped JSON, which the Secret encodes once more.
fn decode(secret: &Value) -> anyhow::Result<Value> {
    let stored = BASE64_STANDARD.decode(secret["data"]["release"].as_str().unwrap_or_default())?;
    let gzipped = BASE64_STANDARD.decode(stored)?;
    Ok(serde_json::from_str(&std::io::read_to_string(flate2::read::GzDecoder::new(gzipped.as_slice()))?)?)
}

fn encode(record: &Value) -> anyhow::Result<String> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    serde_json::to_writer(&mut gzip, record)?;
    Ok(BASE64_STANDARD.encode(gzip.finish()?))
}
