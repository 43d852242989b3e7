//! A front that sends each request on to the API server with a 307.

use testbed::publishing::{Transport, Web};
use testbed::{Cluster, Workspace};

use crate::verbatim::{config_map, config_maps, release, workspace};

fn behind(origin: String) -> (Workspace, Web) {
    let (t, cluster, front) = (workspace(), Cluster::shared(), Web::moved_to(Transport::Tls, origin));
    let authorities = [&front.certificates().ca_file, &cluster.ca_file].map(|file| std::fs::read(file).unwrap());
    t.write("ca.pem", authorities.concat());
    t.connect(&front.origin(), &t.path("ca.pem"), &cluster.token);
    t.configure(&release(&t, "web", &[config_map("web", "")], ""));
    (t, front)
}

#[test]
fn reads_and_writes_follow_with_their_bodies_and_credentials() {
    let (t, front) = behind(Cluster::shared().server.clone());
    t.apply();
    assert_eq!(config_maps(&t), ["web"]);
    assert!(front.served().iter().any(|served| served.path.ends_with("/secrets") && served.accepts_gzip));
}

#[test]
fn nothing_follows_to_another_host_in_plain_http() {
    let stranger = testbed::publishing::Repository::start();
    let (t, _front) = behind(stranger.origin().replace("127.0.0.1", "localhost"));
    t.apply_fails().says("the server redirects to http://localhost");
    assert!(stranger.served().is_empty());
}
