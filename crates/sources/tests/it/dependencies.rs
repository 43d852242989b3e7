use serde_json::{Value, json};
use sources::Request;
use testbed::publishing::{Registry, Repository, helm_in, package};

use crate::{Home, at_path};

fn metadata(dependencies: Value) -> String {
    json!({"apiVersion": "v2", "name": "parent", "version": "1.0.0", "dependencies": dependencies}).to_string()
}

fn parent(home: &Home, dependencies: Value) -> Request {
    home.write("parent/Chart.yaml", metadata(dependencies));
    Request { dependency_update: true, ..at_path(&home.path("parent")) }
}

#[track_caller]
fn subcharts(home: &Home, request: &Request) -> Vec<String> {
    let chart = home.try_load(request).unwrap();
    let mut names: Vec<_> =
        chart.subcharts().iter().map(|sub| format!("{} {}", sub.metadata().name, sub.metadata().version)).collect();
    names.sort();
    names
}

#[test]
fn missing_dependencies_are_refused_or_fetched_from_every_kind_of_repository() {
    let (home, repository, registry) = (Home::new(), Repository::start(), Registry::start());
    repository.require_login("me", "secret").publish("web", &["1.0.0", "2.0.0"]).publish("cache", &["1.0.0"]);
    let entry = json!({"name": "team", "url": repository.url(), "username": "me", "password": "secret"});
    home.write("repositories.yaml", json!({"repositories": [entry]}).to_string());
    home.write("common/Chart.yaml", "apiVersion: v2\nname: common\nversion: 0.1.0\n");
    home.write("parent/charts/held.tgz", package("held", "3.0.0", &[]));
    let request = parent(
        &home,
        json!([
            {"name": "web", "version": "1.0.0", "repository": repository.url()},
            {"name": "web", "version": "1.0.0", "repository": repository.url(), "alias": "twin"},
            {"name": "web", "version": "2.0.0", "repository": repository.url(), "alias": "next"},
            {"name": "cache", "version": "1.0.0", "repository": "@team"},
            {"name": "db", "version": "4.0.0", "repository": registry.publish("db", &["4.0.0"]).url()},
            {"name": "common", "version": "0.x", "repository": "file://../common"},
            {"name": "held", "version": "3.0.0"},
        ]),
    );
    home.refuses(
        &Request { dependency_update: false, ..request.clone() },
        "chart",
        "missing in charts/ directory: web,",
    );
    assert_eq!(
        subcharts(&home, &request),
        ["cache 1.0.0", "common 0.1.0", "db 4.0.0", "held 3.0.0", "web 1.0.0", "web 2.0.0"]
    );
    assert!(!home.path("parent/Chart.lock").exists(), "nothing can move, so there is nothing to lock");
}

#[test]
fn a_range_is_locked_in_a_file_that_helm_accepts() {
    let (home, repository) = (Home::new(), Repository::start());
    let url = repository.publish("web", &["1.0.0"]).url();
    let with_range =
        |range| parent(&home, json!([{"name": "web", "version": range, "repository": url, "tags": ["a"]}]));
    let request = with_range(">=1.0.0 <2");
    let digest = || home.try_load(&request).unwrap().digest().to_owned();
    let first = digest();
    std::fs::remove_file(home.path("parent/Chart.lock")).unwrap();
    assert_eq!(digest(), first, "a fresh checkout is the same chart");
    repository.publish("web", &["1.1.0", "2.0.0"]);
    assert_eq!(digest(), first, "a new version is not dragged in");

    helm_in(&home.path(""), &["repo", "add", "team", &url]);
    helm_in(&home.path(""), &["dependency", "build", "parent"]);
    assert_eq!(digest(), first, "Helm fetches the same");
    std::fs::remove_dir_all(home.path("parent/charts")).unwrap();
    assert_eq!(subcharts(&home, &with_range("^2")), ["web 2.0.0"]);
}

#[test]
fn what_cannot_be_fetched_names_the_dependency() {
    let home = Home::new();
    home.write("common/Chart.yaml", "apiVersion: v2\nname: common\nversion: 0.1.0\n");
    let from = |repository| json!([{"name": "common", "version": "1.x", "repository": repository}]);
    home.refuses(&parent(&home, from("")), "dependency_update", "\"common\": it has no repository");
    home.refuses(&parent(&home, from("file://../common")), "dependency_update", "holds common 0.1.0");
    let packed =
        home.write("parent.tgz", package("parent", "1.0.0", &[("Chart.yaml", &metadata(from("file://../common")))]));
    home.refuses(
        &Request { dependency_update: true, ..at_path(&packed) },
        "dependency_update",
        "cannot refer to a folder",
    );
}
