//! Releases whose manifest a test writes out, object by object.

use serde_json::{Value, json};
use testbed::Workspace;

/// A workspace with a chart, in `./chart`, that renders its value `manifest` as it is.
pub(crate) fn workspace() -> Workspace {
    let t = Workspace::new();
    t.chart("chart", "", &[("manifest.yaml", "{{ .Values.manifest }}")]);
    t
}

/// Writes the values file `NAME.yaml`, for which the chart renders these objects.
pub(crate) fn values(t: &Workspace, name: &str, objects: &[Value]) {
    let manifest: String = objects.iter().map(|object| format!("---\n{object}\n")).collect();
    t.write(&format!("{name}.yaml"), json!({"manifest": manifest}).to_string());
}

/// The HCL of a release of these objects. `arguments` are more lines of it.
pub(crate) fn release(t: &Workspace, name: &str, objects: &[Value], arguments: &str) -> String {
    values(t, name, objects);
    format!(
        "resource \"helm_release\" \"{name}\" {{\nname = \"{name}\"\nchart = \"./chart\"\nvalues = [file(\"{name}.yaml\")]\n{arguments}\n}}\n"
    )
}

/// An object with a name, and the other `fields` given as YAML.
pub(crate) fn object(api_version: &str, kind: &str, name: &str, fields: &str) -> Value {
    let mut object: Value = serde_yaml::from_str(fields).expect("the fields are YAML");
    (object["apiVersion"], object["kind"], object["metadata"]["name"]) = (api_version.into(), kind.into(), name.into());
    object
}

pub(crate) fn config_map(name: &str, data: &str) -> Value {
    object("v1", "ConfigMap", name, &format!("data: {{{data}}}"))
}

pub(crate) fn deployment(name: &str, image: &str) -> Value {
    let pod =
        format!("{{metadata: {{labels: {{app: {name}}}}}, spec: {{containers: [{{name: main, image: {image}}}]}}}}");
    object(
        "apps/v1",
        "Deployment",
        name,
        &format!("spec: {{selector: {{matchLabels: {{app: {name}}}}}, template: {pod}}}"),
    )
}

/// A pod that runs to its end, which is a failure if its image is `broken`.
pub(crate) fn task(name: &str, image: &str) -> Value {
    object("v1", "Pod", name, &format!("spec: {{restartPolicy: Never, containers: [{{name: main, image: {image}}}]}}"))
}

/// A Job of one [`task`], which is not tried again.
pub(crate) fn job(name: &str, image: &str) -> Value {
    let mut job = object("batch/v1", "Job", name, "spec: {backoffLimit: 0}");
    job["spec"]["template"]["spec"] = task(name, image)["spec"].take();
    job
}

/// A claim that is bound at once.
pub(crate) fn claim(name: &str) -> Value {
    let spec = "spec: {storageClassName: instant, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}";
    object("v1", "PersistentVolumeClaim", name, spec)
}

pub(crate) fn listed(item: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": [item]})
}

/// An object that is applied after ConfigMaps, and is refused only then: its namespace is missing.
pub(crate) fn refused() -> Value {
    object("v1", "Service", "refused", "{metadata: {namespace: missing}, spec: {ports: [{port: 80}]}}")
}

pub(crate) fn annotated(mut object: Value, name: &str, value: &str) -> Value {
    object["metadata"]["annotations"][name] = value.into();
    object
}

pub(crate) fn hook(object: Value, events: &str) -> Value {
    annotated(object, "helm.sh/hook", events)
}

/// The names of the live ConfigMaps, without the one that Kubernetes adds.
pub(crate) fn config_maps(t: &Workspace) -> Vec<String> {
    let all = t.list("ConfigMap", "");
    let names = all.iter().filter_map(|object| object["metadata"]["name"].as_str());
    names.filter(|name| *name != "kube-root-ca.crt").map(str::to_owned).collect()
}

/// A definition of the namespaced `kind` in the workspace's own group, whose `spec` has these YAML `properties`.
pub(crate) fn definition(t: &Workspace, kind: &str, properties: &str) -> Value {
    let (group, plural) = (group(t), format!("{}s", kind.to_lowercase()));
    let schema = format!("{{type: object, properties: {{spec: {{type: object, properties: {{{properties}}}}}}}}}");
    let versions = format!(
        "[{{name: v1, served: true, storage: true, deprecated: false, schema: {{openAPIV3Schema: {schema}}}}}]"
    );
    let spec = format!(
        "spec: {{group: {group}, scope: Namespaced, names: {{kind: {kind}, plural: {plural}}}, versions: {versions}}}"
    );
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &format!("{plural}.{group}"), &spec)
}

pub(crate) fn custom(t: &Workspace, kind: &str, name: &str, spec: &str) -> Value {
    object(&format!("{}/v1", group(t)), kind, name, &format!("spec: {{{spec}}}"))
}

/// An API group that no other test uses.
pub(crate) fn group(t: &Workspace) -> String {
    format!("{}.example.test", t.namespace())
}
