//! API servers that are unlike the one on loopback: OpenShift's, and one behind a narrow link.

use rand::distributions::{Alphanumeric, DistString};
use serde_json::json;
use testbed::{Call, Fault, Proxy};

use crate::verbatim::{config_map, custom, definition, deployment, group, release, workspace};

#[test]
fn a_kind_that_is_also_served_for_processing_is_stored() {
    let t = workspace();
    let objects = [definition(&t, "Template", "size: {type: integer}"), custom(&t, "Template", "shop", "size: 1")];
    t.configure(&release(&t, "web", &objects[..1], ""));
    t.apply();

    let resource = |name, verbs| {
        let kind = json!({"group": group(&t), "version": "v1", "kind": "Template"});
        json!({"resource": name, "responseKind": kind, "scope": "Namespaced", "verbs": verbs})
    };
    let resources =
        [resource("templates", json!(["create", "get"])), resource("processedtemplates", json!(["create"]))];
    let served = json!({"metadata": {"name": group(&t)}, "versions": [{"version": "v1", "resources": resources}]});
    let discovery = json!({"apiVersion": "apidiscovery.k8s.io/v2", "kind": "APIGroupDiscoveryList", "items": [served]});
    let proxy = Proxy::start(&t);
    proxy.fail(Fault::Reply(200, discovery.to_string()), |call| call.path == "/apis");
    t.configure(&release(&t, "web", &objects, ""));
    t.apply();
    let calls = proxy.calls();
    assert!(proxy.faults() > 0 && calls.iter().all(|call| !call.path.contains("processedtemplates")));
    assert!(calls.iter().any(|call| call.is_write() && call.path.ends_with("/templates")));
}

#[test]
fn a_heartbeat_is_a_few_hundred_bytes_each_way() {
    let t = workspace();
    t.configure(&release(&t, "web", &[deployment("web", "manual")], ""));
    let proxy = Proxy::start(&t);
    let mut apply = t.spawn_apply();
    let beat = apply.until("a heartbeat that has landed", || {
        let mut beats =
            proxy.calls().into_iter().filter(|call| call.method == "PATCH" && call.path.contains("/secrets/"));
        beats.nth(1)
    });
    // The server answers a write with the metadata alone.
    let answer = t.object("Secret", "sh.helm.release.v1.web.v1")["metadata"].to_string();
    assert!(beat.body.len() < 200 && answer.len() < 800, "{}\n{answer}", beat.body);
    apply.until("the pod", || (t.start_pods() > 0).then_some(()));
    apply.wait().succeeds();
}

#[test]
fn a_large_record_travels_as_protobuf_unless_a_gateway_refuses_that() {
    let t = workspace();
    t.write("chart/files/blob", Alphanumeric.sample_string(&mut rand::thread_rng(), 100 << 10));
    let (proxy, is_protobuf) = (Proxy::start(&t), |call: &Call| call.body.starts_with("k8s\0"));
    t.configure(&release(&t, "web", &[config_map("first", "")], ""));
    t.apply();
    let large: Vec<_> = proxy.calls().into_iter().filter(|call| call.body.len() > 100 << 10).collect();
    assert!(matches!(&large[..], [only] if is_protobuf(only)), "the chart is sent once");
    t.helm(&["get", "manifest", "web"]).says("first");

    proxy.fail(Fault::Status(415), is_protobuf);
    t.configure(&release(&t, "web", &[config_map("second", "")], ""));
    t.apply();
    assert!(proxy.faults() > 0);
    assert_eq!(t.history("web"), ["superseded", "deployed"]);
}
