//! An API server that refuses, stalls or answers oddly.

use std::time::{Duration, Instant};

use serde_json::json;
use testbed::{Cluster, Fault, Proxy, Treatment};

use super::is_record;
use crate::workload::{RELEASE, configure, held_pod, workspace};

#[test]
fn a_failed_refresh_or_destroy_names_the_cause_and_leaves_the_state() {
    let t = workspace("", "wait = false");
    t.apply();
    let before = t.state(RELEASE);
    let refused = |cause: &str| {
        t.terraform(&["apply", "-refresh-only", "-auto-approve"]).fails().says(cause);
        t.terraform(&["destroy", "-refresh=false", "-auto-approve"]).fails().says(cause);
        assert_eq!(t.state(RELEASE), before);
    };
    let cluster = Cluster::shared();
    t.connect(&cluster.server, &cluster.ca_file, "expired");
    refused("401 Unauthorized");
    t.limit_rights(json!([]));
    refused("403 Forbidden");
    let proxy = Proxy::start(&t);
    proxy.fail(Fault::Reply(404, "<html>no such route</html>".into()), |_| true);
    refused("404");
    proxy.fail(Fault::Status(503), is_record);
    t.terraform(&["apply", "-refresh-only", "-auto-approve"]).fails().says("503");
    drop(proxy);
    t.terraform(&["destroy", "-auto-approve"]).fails().says("unreachable");
    assert_eq!(t.state(RELEASE), before);
    assert_eq!(t.history("web"), ["deployed"]);
}

#[test]
fn a_failed_first_install_is_resumed_with_its_volumes() {
    let t = workspace("claim: data", "wait = false");
    let proxy = Proxy::start(&t);
    proxy.fail(Fault::Status(403), |call| call.is_write() && call.path.contains("/deployments"));
    t.apply_fails().says("destroy");
    assert!(t.try_state(RELEASE).is_none());
    let claim = t.object("PersistentVolumeClaim", "data");

    proxy.heal();
    t.apply();
    assert_eq!(t.object("PersistentVolumeClaim", "data")["metadata"]["uid"], claim["metadata"]["uid"]);
    assert_eq!(t.state(RELEASE)["status"], "deployed");
    t.plan_is_empty();
}

#[test]
fn a_lost_last_write_is_never_a_success() {
    let t = workspace("", "wait = false");
    let proxy = Proxy::start(&t);
    proxy.fail(Fault::Status(500), |call| is_record(call) && call.is_write() && call.body.contains("\"deployed\""));
    t.apply_fails().says("500");
    assert!(proxy.faults() > 1, "the write is retried");
    proxy.heal();
    t.apply();
    assert_eq!(t.history("web").last().unwrap(), "deployed");
}

#[test]
fn retry_after_is_honoured() {
    let t = workspace("", "wait = false");
    let proxy = Proxy::start(&t);
    let (sender, times) = std::sync::mpsc::channel();
    let mut first = true;
    proxy.fail(Fault::Status(429), move |call| {
        call.is_write()
            && call.path.ends_with("/services")
            && sender.send(Instant::now()).is_ok()
            && std::mem::take(&mut first)
    });
    t.apply();
    let times: Vec<_> = times.try_iter().collect();
    assert!(times[1] - times[0] >= Duration::from_secs(1), "{times:?}");
}

#[test]
fn an_admission_webhook_that_is_not_ready_is_waited_for() {
    let t = workspace("", "wait = false");
    let message = "Internal error occurred: failed calling webhook \"check.example.test\": connect: connection refused";
    let status = json!({"kind": "Status", "code": 500, "reason": "InternalError", "message": message});
    let proxy = Proxy::start(&t);
    // More failures in a row than any other fault is allowed.
    let mut failures = 0..10;
    proxy.fail(Fault::Reply(500, status.to_string()), move |call| {
        call.is_write() && call.path.ends_with("/services") && failures.next().is_some()
    });
    t.apply();
    assert_eq!(proxy.faults(), 10);
}

#[test]
fn a_wait_survives_broken_watches_and_a_token_that_expires() {
    let t = workspace("image: manual", "");
    let all = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]);
    let (old, new) = (t.token_for(all.clone()), t.token_for(all));
    let credential = |token: &str| {
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": token}})
            .to_string()
    };
    t.write("credential.json", credential(&old));
    let proxy = Proxy::start(&t);
    let mut config: serde_json::Value = serde_json::from_slice(&std::fs::read(t.kubeconfig()).unwrap()).unwrap();
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "cat", "args": [t.path("credential.json")]});
    config["users"][0]["user"] = json!({"exec": exec});
    std::fs::write(t.kubeconfig(), config.to_string()).unwrap();

    let expired = json!({"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}});
    let mut breaks = [
        Fault::Reply(200, format!("{expired}\n")),
        Fault::Reply(200, "{\"type\":\"MODI".into()),
        Fault::Reset,
        Fault::Status(410),
    ]
    .into_iter();
    proxy.treat(move |call| {
        let fault = (call.is_watch() && call.path.ends_with("/deployments")).then(|| breaks.next()).flatten();
        fault.map_or(Treatment::Pass, Treatment::Before)
    });
    let mut apply = t.spawn_apply();
    apply.until("every kind of broken watch", || held_pod(&t).filter(|_| proxy.faults() == 4));

    t.write("credential.json", credential(&new));
    proxy.fail(Fault::Status(401), move |call| call.token == old);
    t.start_pods();
    apply.wait().succeeds();
    assert!(proxy.faults() > 0);
    assert_eq!(t.history("web"), ["deployed"]);
}

#[test]
fn a_server_that_never_answers_is_asked_again() {
    let t = workspace("", "wait = false");
    let proxy = Proxy::start(&t);
    let mut first = true;
    proxy.fail(Fault::Silence, move |call| is_record(call) && std::mem::take(&mut first));
    t.apply();
    assert_eq!(proxy.faults(), 1);
}

#[test]
fn paged_lists_are_read_to_the_end() {
    let t = workspace("", "wait = false");
    for greeting in ["a", "b", "c"] {
        t.helm(&["upgrade", "--install", "web", "./chart", "--set", &format!("greeting={greeting}")]);
    }
    let proxy = Proxy::start(&t);
    proxy.treat(|call| {
        let others = call.query.split('&').filter(|pair| !pair.starts_with("limit="));
        Treatment::Requery(others.chain(["limit=1"]).collect::<Vec<_>>().join("&"))
    });
    t.terraform(&["import", RELEASE, &format!("{}/web", t.namespace())]).succeeds();
    assert_eq!(t.state(RELEASE)["metadata"]["revision"], 3);
    t.destroy();
    assert!(proxy.calls().iter().any(|call| call.query.contains("continue=")));
    assert!(t.history("web").is_empty());
}

#[test]
fn a_corrupt_record_is_named_and_loses_nothing() {
    let t = workspace("", "wait = false");
    t.apply();
    let corrupt = |revision| {
        t.patch("Secret", &format!("sh.helm.release.v1.web.v{revision}"), json!({"stringData": {"release": "junk"}}))
    };
    configure(&t, "greeting: two", "wait = false");
    t.apply();
    corrupt(1);
    configure(&t, "greeting: three", "wait = false");
    t.apply();
    corrupt(3);
    t.terraform(&["apply", "-refresh-only", "-auto-approve"]).fails().says("sh.helm.release.v1.web.v3");
    assert_eq!(t.state(RELEASE)["metadata"]["revision"], 3);
}

#[test]
fn a_record_too_large_is_refused_before_anything_is_applied() {
    let t = workspace("", "wait = false");
    let noise: Vec<u8> = (0..1 << 20).map(|_| rand::random()).collect();
    t.write("chart/files/noise.bin", noise);
    t.apply_fails().says("files/noise.bin").says("1 MiB");
    assert!(t.get("ConfigMap", "web").is_none() && t.history("web").is_empty());
}
