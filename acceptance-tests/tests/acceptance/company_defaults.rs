//! `examples/company-defaults`, which the demo applies.

use serde_json::json;
use testbed::Workspace;

#[test]
fn a_module_layers_its_defaults_under_the_callers_values() {
    let mut t = Workspace::new();
    let namespace = t.namespace().to_owned();
    t.set_env("TF_VAR_namespace", namespace).copy_example("company-defaults");
    t.apply();

    let resources = json!({"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "512Mi"}});
    assert_eq!(t.output("values")["resources"], resources);
    assert_eq!(t.object("Deployment", "shop")["spec"]["template"]["spec"]["containers"][0]["resources"], resources);
    assert_eq!(
        t.object("ConfigMap", "shop")["data"],
        json!({"CURRENCY": "EUR", "LOG_FORMAT": "json", "LOG_LEVEL": "info"})
    );
    let secret =
        json!([{"name": "DB_PASSWORD", "valueFrom": {"secretKeyRef": {"name": "shop-database", "key": "password"}}}]);
    assert_eq!(t.object("Deployment", "shop")["spec"]["template"]["spec"]["containers"][0]["env"], secret);

    t.edit("project.yaml", "replicas: 2", "replicas: 3");
    t.plan().says("2 -> 3").says("~ Deployment/shop: spec.replicas");
}
