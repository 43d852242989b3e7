//! Each way to name a cluster and to prove who we are.

use serde_json::json;
use testbed::{Cluster, Fault, Proxy, Workspace};

use super::configure_each;
use super::relays::{Front, Tunnel, socks_proxy};
use crate::verbatim::{config_map, config_maps, release, workspace};

/// A workspace whose provider finds no cluster by itself.
fn bare() -> Workspace {
    let mut t = workspace();
    t.unset_env("KUBE_CONFIG_PATH");
    t.write("ca.pem", std::fs::read(&Cluster::shared().ca_file).unwrap());
    t
}

fn kubernetes(lines: &[&str]) -> String {
    format!("kubernetes = {{\n{}\n}}", lines.join("\n"))
}

fn host() -> String {
    format!("host = {:?}", Cluster::shared().server)
}

fn token() -> String {
    format!("token = {:?}", Cluster::shared().token)
}

const CA: &str = "cluster_ca_certificate = file(\"ca.pem\")";

#[test]
fn no_cluster_is_assumed_and_each_mistake_says_what_to_change() {
    let t = bare();
    // Neither this file nor the KUBECONFIG of the workspace may be used.
    std::fs::create_dir(t.home().join(".kube")).unwrap();
    std::fs::copy(t.kubeconfig(), t.home().join(".kube/config")).unwrap();
    t.write_executable("fails", "#!/bin/sh\necho printed-token; echo please sign in >&2; exit 3");
    let plugin = "exec = { api_version = \"client.authentication.k8s.io/v1\", command = \"./fails\" }";
    configure_each(
        &t,
        &[
            ("none", String::new()),
            ("file", kubernetes(&["config_path = \"missing.yaml\""])),
            ("context", kubernetes(&["config_path = \"~/.kube/config\"", "config_context = \"other\""])),
            ("name", kubernetes(&[&host(), &token(), CA, "tls_server_name = \"wrong.test\""])),
            ("pem", kubernetes(&[&host(), &token(), "cluster_ca_certificate = filebase64(\"ca.pem\")"])),
            ("plugin", kubernetes(&[&host(), CA, plugin])),
        ],
    );
    let run = t.apply_fails();
    run.says("no Kubernetes cluster is configured").says("cannot read the kubeconfig missing.yaml");
    run.says("no context \"other\"")
        .says("check `cluster_ca_certificate` and `tls_server_name`")
        .says("base64decode()");
    run.says("please sign in").never_says("printed-token");
    assert!(config_maps(&t).is_empty());
}

#[test]
fn kubeconfig_files_are_merged_and_their_entries_chosen_by_settings_or_variables() {
    let mut t = bare();
    let cluster = Cluster::shared();
    t.write("token", format!("{}\n", cluster.token));
    let context = |name, cluster, user| json!({"name": name, "context": {"cluster": cluster, "user": user}});
    let contexts = [context("wrong", "untrusted", "stranger"), context("right", "real", "admin")];
    t.write("contexts.yaml", json!({"current-context": "wrong", "contexts": contexts}).to_string());
    let entries = json!({
        "clusters": [
            {"name": "untrusted", "cluster": {"server": cluster.server}},
            {"name": "real", "cluster": {"server": cluster.server, "certificate-authority": "../ca.pem"}},
        ],
        "users": [{"name": "stranger", "user": {"token": "wrong"}}, {"name": "admin", "user": {"tokenFile": "../token"}}],
    });
    t.write("more/entries.yaml", entries.to_string());
    let paths = "config_paths = [\"contexts.yaml\", \"missing.yaml\", \"more/entries.yaml\"]";
    configure_each(
        &t,
        &[
            ("context", kubernetes(&[paths, "config_context = \"right\""])),
            (
                "entries",
                kubernetes(&[paths, "config_context_cluster = \"real\"", "config_context_auth_info = \"admin\""]),
            ),
            ("overrides", kubernetes(&[paths, &token(), "insecure = true"])),
        ],
    );
    t.apply();
    assert_eq!(config_maps(&t), ["context", "entries", "overrides"]);

    configure_each(&t, &["context", "entries", "overrides"].map(|name| (name, String::new())));
    t.set_env("KUBE_CONFIG_PATHS", "contexts.yaml:more/entries.yaml").set_env("KUBE_CTX", "right");
    t.plan_is_empty();
    t.unset_env("KUBE_CTX").set_env("KUBE_CTX_CLUSTER", "real").set_env("KUBE_CTX_AUTH_INFO", "admin");
    t.plan_is_empty();
}

#[test]
fn a_host_is_reached_with_a_token_a_plugin_a_certificate_or_a_proxy() {
    let mut t = bare();
    let (front, tunnel) = (Front::start(), Tunnel::start());
    for (file, pem) in
        [("front.pem", &front.authority), ("client.pem", &front.client_certificate), ("key.pem", &front.client_key)]
    {
        t.write(file, pem);
    }
    let granted = json!({"token": Cluster::shared().token, "clientCertificateData": front.client_certificate, "clientKeyData": front.client_key});
    t.write("granted.json", json!({"kind": "ExecCredential", "status": granted}).to_string());
    t.write_executable("plugin", "#!/bin/sh\necho \"$KUBERNETES_EXEC_INFO\" > asked.json; cat \"$1.$SUFFIX\"");
    let plugin = r#"exec = { api_version = "client.authentication.k8s.io/v1beta1", command = "./plugin", args = ["granted"], env = { SUFFIX = "json" } }"#;
    let to_front = format!(
        "host = {:?}\ntls_server_name = \"front.test\"\ncluster_ca_certificate = file(\"front.pem\")",
        front.address
    );
    // The front would refuse this client, so it succeeds only through the proxy, which leads to the control plane.
    let to_socks = format!("host = {:?}\nproxy_url = \"socks5://{}\"", front.address, socks_proxy());
    let proxy = format!("http://me:p%40ss@{}", tunnel.address);
    configure_each(
        &t,
        &[
            (
                "certificate",
                kubernetes(&[
                    &to_front,
                    &token(),
                    "client_certificate = file(\"client.pem\")",
                    "client_key = file(\"key.pem\")",
                ]),
            ),
            ("plugin", kubernetes(&[&to_front, plugin])),
            ("proxy", kubernetes(&[&host(), &token(), CA, &format!("proxy_url = {proxy:?}")])),
            ("socks", kubernetes(&[&to_socks, &token(), CA])),
        ],
    );
    t.apply();
    assert_eq!(config_maps(&t), ["certificate", "plugin", "proxy", "socks"]);
    assert!(t.read("asked.json").contains("client.authentication.k8s.io/v1beta1"));
    let requests = std::mem::take(&mut *tunnel.requests.lock().unwrap());
    assert!(requests[0].contains("Basic bWU6cEBzcw=="), "{requests:?}");
    assert!(requests.len() <= 2, "one connection for the plan and one for the apply: {requests:?}");

    configure_each(&t, &["certificate", "plugin", "proxy", "socks"].map(|name| (name, String::new())));
    t.set_env("KUBE_HOST", &front.address).set_env("KUBE_TLS_SERVER_NAME", "front.test");
    t.set_env("KUBE_CLUSTER_CA_CERT_DATA", &front.authority).set_env("KUBE_TOKEN", &Cluster::shared().token);
    t.set_env("KUBE_CLIENT_CERT_DATA", &front.client_certificate).set_env("KUBE_CLIENT_KEY_DATA", &front.client_key);
    t.plan_is_empty();
}

#[test]
fn a_username_and_password_are_sent_as_basic_authentication() {
    let t = workspace();
    let proxy = Proxy::start(&t);
    proxy.fail(Fault::Status(401), |_| true);
    configure_each(&t, &[("basic", kubernetes(&["token = \"\"", "username = \"me\"", "password = \"secret\""]))]);
    let mut kubeconfig: serde_json::Value = serde_yaml::from_slice(&std::fs::read(t.kubeconfig()).unwrap()).unwrap();
    kubeconfig["users"] = json!([]);
    std::fs::write(t.kubeconfig(), kubeconfig.to_string()).unwrap();
    t.apply_fails().says("401");
    assert_eq!(proxy.calls()[0].token, "Basic bWU6c2VjcmV0");
}

#[test]
fn qps_and_burst_limit_hold_requests_back() {
    let t = workspace();
    let proxy = Proxy::start(&t);
    let resource = release(&t, "web", &[config_map("web", "")], "timeouts = { create = \"1s\" }");
    t.configure(&format!("provider \"helm\" {{\nqps = 0.0001\nburst_limit = 4\n}}\n{resource}"));
    t.apply_fails().says("timed out");
    assert!(proxy.calls().len() <= 2 * 4 && config_maps(&t).is_empty(), "{:?}", proxy.calls());
}
