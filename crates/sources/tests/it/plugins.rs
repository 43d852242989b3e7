#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use sources::Request;
use testbed::publishing::{echo_package, helm_in};

use crate::{Home, login, request};

const FETCH: &str = r#"#!/bin/sh
echo "$1 $5" >> "$HELM_PLUGIN_DIR/calls"
[ "$HELM_PLUGIN_PASSWORD" = right ] || { echo "denied: $HELM_PLUGIN_PASSWORD" >&2; exit 3; }
cat "$HELM_PLUGIN_DIR/bucket/${5##*/}"
"#;

#[test]
fn a_downloader_plugin_serves_its_scheme() {
    let home = Home::new();
    let with = |password| Request { access: login("me", password), ..request("s3://bucket/charts", "app", "") };
    home.refuses(&with("right"), "repository", "downloads s3:// URLs");

    home.write("plugins/other/plugin.yaml", "name: other\ncommand: run\n");
    home.write("plugins/s3/plugin.yaml", "name: s3\ndownloaders:\n- command: fetch download\n  protocols: [s3]\n");
    std::fs::set_permissions(home.write("plugins/s3/fetch", FETCH), PermissionsExt::from_mode(0o755)).unwrap();
    home.write("plugins/s3/bucket/app-1.0.0.tgz", echo_package("app", "1.0.0"));
    helm_in(&home.path("plugins/s3"), &["repo", "index", "bucket"]);
    assert_eq!([home.version(&with("right")), home.version(&with("right"))], ["1.0.0"; 2]);
    let calls =
        ["index.yaml", "app-1.0.0.tgz", "index.yaml"].map(|file| format!("download s3://bucket/charts/{file}\n"));
    assert_eq!(std::fs::read_to_string(home.path("plugins/s3/calls")).unwrap(), calls.concat());

    home.refuses(&with("wrong"), "repository", "exit status: 3: denied: (sensitive value)");
}

#[tokio::test(start_paused = true)]
async fn a_plugin_that_never_ends_is_given_up() {
    let home = Home::new();
    home.write("plugins/s3/plugin.yaml", "name: s3\ndownloaders:\n- command: fetch\n  protocols: [s3]\n");
    let program = home.write("plugins/s3/fetch", "#!/bin/sh\nexec sleep 3600\n");
    std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
    let outcome = home.sources().load(&request("s3://bucket/charts", "app", "")).await;
    assert!(outcome.is_err_and(|error| error.to_string().contains("did not finish within 600 seconds")));
}

#[test]
fn a_getter_plugin_of_helm_4_is_called_as_helm_4_calls_it() {
    let home = Home::new();
    let manifest = "{apiVersion: v1, name: s3, version: 1.0.0, type: getter/v1, runtime: subprocess, config: {protocols: [s3]}, \
                    runtimeConfig: {protocolCommands: [{protocols: [s3], platformCommand: [{command: fetch, args: [get]}]}]}}";
    home.write("plugins/s3/plugin.yaml", manifest);
    std::fs::set_permissions(home.write("plugins/s3/fetch", FETCH), PermissionsExt::from_mode(0o755)).unwrap();
    home.write("plugins/s3/bucket/app-1.0.0.tgz", echo_package("app", "1.0.0"));
    let url = "s3://bucket/app-1.0.0.tgz";
    assert_eq!(home.version(&Request { access: login("me", "right"), ..request("", url, "") }), "1.0.0");

    let mut helm = std::process::Command::new(std::env::var_os("HELM4").expect("scripts/test sets HELM4"));
    helm.args(["pull", url, "--username=me", "--password=right"]).current_dir(home.path("plugins/s3"));
    helm.env("HELM_PLUGINS", home.path("plugins")).env("HELM_CACHE_HOME", home.path("helm-cache"));
    assert!(helm.status().unwrap().success());
    assert_eq!(std::fs::read_to_string(home.path("plugins/s3/calls")).unwrap(), format!("get {url}\n").repeat(2));
}
