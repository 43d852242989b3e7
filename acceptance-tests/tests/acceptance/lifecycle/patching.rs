//! How an upgrade changes live objects, client-side and server-side.

use serde_json::{Value, json};
use testbed::Workspace;

use crate::verbatim::{config_map, custom, definition, deployment, group, object, release, workspace};

fn managers(t: &Workspace, name: &str) -> Vec<String> {
    let entries = t.object("ConfigMap", name)["metadata"]["managedFields"].take();
    let words =
        |entry: &Value| format!("{} {}", entry["manager"].as_str().unwrap(), entry["operation"].as_str().unwrap());
    entries.as_array().unwrap().iter().map(words).filter(|entry| entry.contains("helm")).collect()
}

#[test]
fn a_client_side_upgrade_has_none_of_helms_patching_faults() {
    let t = workspace();
    let configure = |ports: &str, env: Value, strategy: Value, secret: &str| {
        let mut web = deployment("web", "web");
        (web["spec"]["template"]["spec"]["containers"][0]["env"], web["spec"]["strategy"]) = (env, strategy);
        let dns = object("v1", "Service", "dns", &format!("spec: {{ports: [{ports}]}}"));
        let secret = object("v1", "Secret", "web", &format!("stringData: {{{secret}}}"));
        let widget = [definition(&t, "Widget", "size: {type: integer}"), custom(&t, "Widget", "w", "size: 1")];
        t.configure(&release(&t, "web", &[&[web, dns, secret][..], &widget].concat(), "wait = false"));
    };
    let (first, second) = (json!({"name": "A", "value": "1"}), json!({"name": "A", "value": "2"}));
    configure("{name: tcp, port: 53}", json!([first, second]), Value::Null, "a: x, b: x");
    t.apply();
    let widget = format!("Widget.{}", group(&t));
    t.patch(&widget, "w", json!({"spec": {"size": 9}}));
    t.patch(
        "Deployment",
        "web",
        json!({"spec": {"replicas": 2, "template": {"metadata": {"annotations": {"theirs": "x"}}}}}),
    );
    let address = t.object("Service", "dns")["spec"]["clusterIP"].take();

    configure(
        "{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}",
        json!([second]),
        json!({"type": "Recreate"}),
        "a: x",
    );
    t.apply();
    let (dns, web) = (t.object("Service", "dns")["spec"].take(), t.object("Deployment", "web")["spec"].take());
    assert_eq!((&dns["ports"][1]["protocol"], &dns["clusterIP"]), (&json!("UDP"), &address));
    assert_eq!(web["template"]["spec"]["containers"][0]["env"], json!([second]));
    assert_eq!(web["strategy"], json!({"type": "Recreate"}));
    assert_eq!((&web["replicas"], &web["template"]["metadata"]["annotations"]["theirs"]), (&json!(2), &json!("x")));
    assert_eq!(t.object("Secret", "web")["data"], json!({"a": "eA==", "b": "eA=="}));
    assert_eq!(t.object(&widget, "w")["spec"]["size"], 1);
    t.destroy();
}

#[test]
fn server_side_apply_takes_over_client_side_fields_and_is_then_followed() {
    let t = workspace();
    let apply = |data, arguments| {
        t.configure(&release(&t, "web", &[config_map("web", data)], arguments));
        t.apply();
        (t.object("ConfigMap", "web")["data"].take(), t.records("web").pop().unwrap()["apply_method"].take())
    };
    assert_eq!(apply("a: x, b: x, c: x", "").1, "csa");
    assert_eq!(managers(&t, "web"), ["helm Update"]);

    t.patch("ConfigMap", "web", json!({"data": {"a": "edited", "theirs": "x"}}));
    assert_eq!(
        apply("a: x, b: x", "server_side_apply = true"),
        (json!({"a": "x", "b": "x", "theirs": "x"}), json!("ssa"))
    );
    assert_eq!(apply("a: x", ""), (json!({"a": "x", "theirs": "x"}), json!("ssa")));
    assert_eq!(managers(&t, "web"), ["helm Apply"]);
    assert_eq!(apply("d: x", "server_side_apply = false"), (json!({"d": "x", "theirs": "x"}), json!("csa")));
}
