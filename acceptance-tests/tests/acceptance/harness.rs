//! The harness's own promises, on which the other tests rely.

use std::net::TcpStream;

use serde_json::json;
use testbed::{Tethered, Workspace, eventually, free_port, tools};

#[test]
fn a_tethered_process_takes_its_children_with_it() {
    let t = Workspace::offline();
    let (port, peer) = (free_port(), free_port());
    let url = format!("http://127.0.0.1:{port}");
    let script = format!(
        "etcd --listen-client-urls={url} --advertise-client-urls={url} --listen-peer-urls=http://127.0.0.1:{peer} \
         2>/dev/null & wait"
    );
    let parent = Tethered::spawn("sh", |command| {
        command.args(["-c", &script]).current_dir(t.path(""));
    });
    eventually("the grandchild to listen", || TcpStream::connect(("127.0.0.1", port)).ok());
    drop(parent);
    eventually("the grandchild to die", || TcpStream::connect(("127.0.0.1", port)).err());
}

#[test]
fn hashicorp_helm_and_both_helms_see_the_workspace() {
    let t = Workspace::new();
    t.use_binary(&tools::hashicorp_helm());
    t.echo_chart("app", "size: 1\n");
    t.configure("resource \"helm_release\" \"web\" {\n name = \"web\"\n chart = \"./app\"\n values = [\"size: 2\"]\n}");
    t.plan().apply();

    assert_eq!(t.state("helm_release.web")["namespace"], t.namespace());
    assert_eq!(t.seen_values("web"), json!({"size": 2}));
    assert_eq!(t.history("web"), ["deployed"]);
    t.helm(&["list"]).says("app-1.0.0");
    t.helm4(&["list"]).says("app-1.0.0");

    t.limit_rights(json!([{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get", "list"]}]));
    t.edit("main.tf", "size: 2", "size: 3");
    t.apply_fails().says("forbidden");
}
