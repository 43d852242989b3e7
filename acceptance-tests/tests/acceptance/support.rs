//! Short forms for tests of one `helm_release`, named `web`, of the chart in `./app`.

use serde_json::Value;
use testbed::Workspace;

pub(crate) const WEB: &str = "helm_release.web";

/// The release, with more arguments.
pub(crate) fn web(arguments: &str) -> String {
    format!("resource \"helm_release\" \"web\" {{\n  name = \"web\"\n  chart = \"./app\"\n{arguments}\n}}\n")
}

/// A workspace with `web` applied from a chart that echoes its values.
pub(crate) fn installed(defaults: &str, arguments: &str) -> Workspace {
    let t = Workspace::new();
    t.echo_chart("app", defaults);
    t.configure(&web(arguments));
    t.apply();
    t
}

/// A template for a ConfigMap with these lines of data.
pub(crate) fn config_map(name: &str, data: &str) -> String {
    let data = data.replace('\n', "\n  ");
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  {data}\n")
}

/// An attribute that holds JSON text.
#[track_caller]
pub(crate) fn parsed(attribute: &Value) -> Value {
    serde_json::from_str(attribute.as_str().expect("the attribute is text")).expect("the attribute is JSON")
}

/// The number of revisions that `web` has.
pub(crate) fn revisions(t: &Workspace) -> usize {
    t.history("web").len()
}

/// An `import` block.
pub(crate) fn import(address: &str, id: &str) -> String {
    format!("import {{\n  to = {address}\n  id = {id:?}\n}}\n")
}
