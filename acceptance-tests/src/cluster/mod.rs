//! A real Kubernetes control plane on loopback, and access to it.

mod api;
mod control_plane;
pub(crate) mod node;
mod volumes;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};

pub use api::Api;
pub use control_plane::ControlPlane;

/// Where a running control plane is, and the administrator's credentials.
pub struct Cluster {
    /// `https://127.0.0.1:PORT`.
    pub server: String,
    /// The PEM file that verifies the server.
    pub ca_file: PathBuf,
    /// The administrator's bearer token.
    pub token: String,
    /// A client with that token.
    pub api: Api,
}

impl Cluster {
    /// The one control plane of this process: that of `TESTBED_CLUSTER`, else one started on first use.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<(Cluster, Option<ControlPlane>)> = LazyLock::new(|| {
            if let Some(folder) = std::env::var_os("TESTBED_CLUSTER") {
                return (Cluster::open(Path::new(&folder)), None);
            }
            let own = ControlPlane::start();
            (Cluster::open(own.folder()), Some(own))
        });
        &SHARED.0
    }

    /// Connects to the control plane that keeps its files in `folder`.
    pub fn open(folder: &Path) -> Self {
        let file = folder.join("kubeconfig");
        let text = fs::read(&file).unwrap_or_else(|error| panic!("no control plane at {}: {error}", file.display()));
        let config: Value = serde_json::from_slice(&text).expect("the kubeconfig is JSON");
        let field = |pointer| config.pointer(pointer).and_then(Value::as_str).expect("a full kubeconfig").to_owned();
        let (server, token) = (field("/clusters/0/cluster/server"), field("/users/0/user/token"));
        let ca_file = PathBuf::from(field("/clusters/0/cluster/certificate-authority"));
        Self { api: Api::new(&server, &ca_file, &token), server, ca_file, token }
    }
}

/// The text of a kubeconfig with one context, named `testbed`.
pub(crate) fn kubeconfig(server: &str, ca_file: &Path, token: &str) -> String {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "testbed",
        "clusters": [{"name": "testbed", "cluster": {"server": server, "certificate-authority": ca_file}}],
        "users": [{"name": "testbed", "user": {"token": token}}],
        "contexts": [{"name": "testbed", "context": {"cluster": "testbed", "user": "testbed"}}],
    })
    .to_string()
}
