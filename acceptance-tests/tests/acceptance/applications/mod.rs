//! `helm_application`, with three charts from a real repository.

mod catalogue;
mod changes;
mod failures;
mod inputs;
mod options;
mod ownership;
pub(crate) mod suite;

use std::ops::Deref;

use serde_json::Value;
use testbed::Workspace;
use testbed::publishing::{Repository, package};

const APPLICATION: &str = "helm_application.shop";

const TEMPLATE: &str = "name: shop
charts:
  - name: db
    chart: team/part
    version: 1.0.0
    values:
      - user: {{ inputs.user }}
  - name: api
    chart: team/part
    version: ^1.0.0
    values:
      - image: {{ inputs.image }}
  - name: web
    chart: team/part
inputs:
  - {name: user, type: string, default: guest}
  - {name: image, type: string, default: ''}
";

/// Shows its values as an echo chart does. With an `image` it runs a hook, which fails if that is named `broken`.
const PART: &str = "apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  values: {{ toJson .Values | quote }}
{{- with .Values.image }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}
  annotations: {helm.sh/hook: 'post-install,post-upgrade'}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: hook, image: {{ . }}}]
{{- end }}
";

/// A workspace with [`TEMPLATE`] in `template.yaml`, and the repository of its charts.
struct Shop {
    workspace: Workspace,
    repository: Repository,
}

impl Shop {
    fn new() -> Self {
        let shop = Self { workspace: Workspace::new(), repository: Repository::start() };
        shop.publish("1.0.0");
        shop.write("template.yaml", TEMPLATE);
        shop.set("");
        shop
    }

    fn publish(&self, version: &str) {
        self.repository.publish_package("part", version, package("part", version, &[("templates/part.yaml", PART)]));
    }

    /// The application `name`, with more lines of HCL.
    fn application(&self, name: &str, arguments: &str) -> String {
        let url = self.repository.url();
        format!("resource \"helm_application\" {name:?} {{\nrepositories = {{ team = {url:?} }}\n{arguments}\n}}\n")
    }

    fn set(&self, arguments: &str) {
        self.configure(&self.application("shop", &format!("template = file(\"template.yaml\")\n{arguments}")));
    }

    /// `NAME REVISION STATUS` for each release in the state.
    fn recorded(&self) -> Vec<String> {
        let line = |(name, release): (&String, &Value)| {
            format!("{name} {} {}", release["revision"], release["status"].as_str().unwrap())
        };
        self.state(APPLICATION)["releases"].as_object().unwrap().iter().map(line).collect()
    }

    /// How many revisions `db`, `api` and `web` have in the cluster.
    fn revisions(&self) -> [usize; 3] {
        ["db", "api", "web"].map(|name| self.history(name).len())
    }
}

impl Deref for Shop {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}

/// The writes to the charts' ConfigMaps so far, as `+name`, `~name` and `-name`.
fn writes(proxy: &testbed::Proxy) -> Vec<String> {
    let line = |call: testbed::Call| {
        let (_, name) = call.path.split_once("/configmaps")?;
        Some(match call.method.as_str() {
            "POST" => format!("+{}", serde_json::from_str::<Value>(&call.body).ok()?["metadata"]["name"].as_str()?),
            "DELETE" => name.replace('/', "-"),
            _ => name.replace('/', "~"),
        })
    };
    proxy.calls().into_iter().filter(testbed::Call::is_write).filter_map(line).collect()
}
