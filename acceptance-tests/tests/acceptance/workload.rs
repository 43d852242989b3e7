//! The release `web` of `charts/workload`, which the tests of waiting, drift and faults share.

use testbed::Workspace;

pub(crate) const RELEASE: &str = "helm_release.web";

/// A workspace that holds the chart and is configured as by [`configure`].
pub(crate) fn workspace(values: &str, arguments: &str) -> Workspace {
    let t = Workspace::new();
    t.copy("acceptance-tests/charts/workload", "chart");
    configure(&t, values, arguments);
    t
}

/// `values` are the entries of a YAML flow map, and `arguments` are more lines of HCL.
pub(crate) fn configure(t: &Workspace, values: &str, arguments: &str) {
    t.configure(&format!(
        r#"resource "helm_release" "web" {{
             name   = "web"
             chart  = "./chart"
             values = ["{{{values}}}"]
             {arguments}
           }}"#
    ));
}

/// A pod that waits for `Workspace::start_pods`, once there is one.
pub(crate) fn held_pod(t: &Workspace) -> Option<serde_json::Value> {
    t.list("Pod", "").into_iter().find(|pod| pod["status"]["containerStatuses"].is_null())
}
