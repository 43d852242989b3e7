//! Which extra manifests must wait for a webhook of their own release. Pure.

use chart::HelmVersion;
use chart::render::install_order;
use serde_json::Value;

use crate::json::{items, text};
use crate::manifest::{Definition, Object, ObjectId};

/// A manifest's objects in two turns.
pub(in crate::release) struct Admission {
    pub(in crate::release) early: Vec<Object>,
    /// The workloads among those that serve the webhooks.
    pub(in crate::release) servers: Vec<Object>,
    pub(in crate::release) late: Vec<Object>,
}

impl Admission {
    /// `None` where no object has to wait. `extra` are the objects of `extra_manifests`.
    pub(in crate::release) fn of(objects: &[Object], extra: &[Object], new_kinds: &[&Definition]) -> Option<Self> {
        let clients_of = |object: &Object| -> Vec<&Value> {
            let id = &object.id;
            let is_extra = extra.iter().any(|extra| (&extra.id.kind, &extra.id.name) == (&id.kind, &id.name));
            // The webhook's own pods may need whatever Helm installs before workloads.
            if !is_extra || install_order(&id.kind, "StatefulSet", HelmVersion::V3).is_le() {
                return Vec::new();
            }
            let is_new = new_kinds.iter().any(|definition| definition.defines(id));
            objects.iter().flat_map(|source| webhooks_for(source, id, is_new)).collect()
        };
        let clients: Vec<_> = objects.iter().flat_map(clients_of).collect();
        if clients.is_empty() {
            return None;
        }
        let (early, late): (Vec<_>, Vec<_>) = objects.iter().cloned().partition(|object| clients_of(object).is_empty());
        let workloads = || early.iter().filter(|object| object.id.group() == "apps");
        let is_called = |service: &&Object| {
            service.id.kind == "Service" && clients.iter().any(|client| client["service"]["name"] == service.id.name)
        };
        let services: Vec<_> = early.iter().filter(is_called).collect();
        let mut servers: Vec<_> =
            workloads().filter(|workload| services.iter().any(|service| selects(service, workload))).cloned().collect();
        if servers.is_empty() {
            servers = workloads().cloned().collect();
        }
        Some(Self { early, servers, late })
    }
}

/// The `clientConfig` of each webhook in `source` that a write of `id` calls.
fn webhooks_for<'a>(source: &'a Object, id: &ObjectId, is_new_kind: bool) -> Vec<&'a Value> {
    if Definition::of(source).is_some_and(|definition| definition.defines(id)) {
        let client = &source.body["spec"]["conversion"]["webhook"]["clientConfig"];
        return if client.is_null() { Vec::new() } else { vec![client] };
    }
    if !source.id.is_webhook_configuration() {
        return Vec::new();
    }
    // A rule for every group also covers what its own server needs, such as a Certificate.
    let names_group = |group: &Value| group == id.group() || (group == "*" && is_new_kind);
    let kind = id.kind.to_lowercase();
    let names_kind = |resource: &Value| {
        text(resource).starts_with('*') || text(resource).starts_with(kind.trim_end_matches('y')) || is_new_kind
    };
    let covers = |rule: &Value| items(&rule["apiGroups"]).any(names_group) && items(&rule["resources"]).any(names_kind);
    let webhooks = items(&source.body["webhooks"]).filter(|webhook| items(&webhook["rules"]).any(covers));
    webhooks.map(|webhook| &webhook["clientConfig"]).collect()
}

fn selects(service: &Object, workload: &Object) -> bool {
    let labels = &workload.body["spec"]["template"]["metadata"]["labels"];
    let selector = service.body["spec"]["selector"].as_object().filter(|selector| !selector.is_empty());
    selector.is_some_and(|selector| selector.iter().all(|(name, value)| labels[name] == *value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::objects;

    fn release(group: &str, resource: &str, extra: &str) -> Option<[Vec<String>; 2]> {
        let workload = |name| {
            format!(
                "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}}}, spec: {{template: {{metadata: {{labels: {{app: {name}}}}}}}}}}}"
            )
        };
        let service = "{apiVersion: v1, kind: Service, metadata: {name: gate}, spec: {selector: {app: gate}}}";
        let webhook = format!(
            "{{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {{name: gate}}, \
             webhooks: [{{clientConfig: {{service: {{name: gate}}}}, rules: [{{apiGroups: ['{group}'], resources: ['{resource}']}}]}}]}}"
        );
        let extra = format!("{{{extra}, metadata: {{name: extra}}}}");
        let all = objects(&[service, &workload("gate"), &workload("other"), &extra, &webhook].join("\n---\n"));
        let Admission { servers, late, .. } = Admission::of(&all, &objects(&extra), &[])?;
        Some([servers, late].map(|objects| objects.iter().map(|object| object.id.to_string()).collect()))
    }

    #[test]
    fn only_what_a_webhook_names_waits_and_only_for_its_server() {
        let policy = "apiVersion: a.test/v1, kind: Policy";
        let waits = Some([vec!["Deployment/gate".to_owned()], vec!["Policy/extra".to_owned()]]);
        assert_eq!(release("a.test", "policies", policy), waits);
        assert_eq!(release("a.test", "*/*", policy), waits);
        assert_eq!(release("a.test", "widgets", policy), None);
        assert_eq!(release("b.test", "*", policy), None);
        assert_eq!(release("*", "*", policy), None);
        assert_eq!(release("", "secrets", "apiVersion: v1, kind: Secret"), None);
    }
}
