use futures::future::join_all;
use testbed::publishing::{Mishap, Repository};

use crate::{Home, request};

#[test]
fn errors_and_cut_downloads_are_retried() {
    let (home, repository) = (Home::new(), Repository::start());
    repository.publish("app", &["1.0.0"]).spoil("index.yaml", &[Mishap::Status(500), Mishap::Cut, Mishap::Status(429)]);
    repository.spoil(".tgz", &[Mishap::Cut, Mishap::Status(503)]);
    assert_eq!(home.version(&request(&repository.url(), "app", "")), "1.0.0");
    assert_eq!(repository.statuses(""), [500, 200, 429, 200, 200, 503, 200]);
}

#[test]
fn releases_share_seven_attempts_at_a_broken_repository() {
    let (home, repository) = (Home::new(), Repository::start());
    repository.spoil("", &vec![Mishap::Status(500); 20]);
    let (sources, requests) = (home.sources(), ["a", "b", "c"].map(|name| request(&repository.url(), name, "")));
    for outcome in testbed::runtime().block_on(join_all(requests.iter().map(|request| sources.load(request)))) {
        assert!(outcome.is_err_and(|error| error.to_string().contains("500") && !error.is_not_found()));
    }
    assert_eq!(repository.statuses(""), [500; 7]);
}

#[test]
fn oversized_files_and_endless_redirects_are_refused() {
    let (home, repository) = (Home::new(), Repository::start());
    let request = request(&repository.publish("app", &["1.0.0"]).url(), "app", "");
    repository.spoil("index.yaml", &[Mishap::Announce((256 << 20) + 1)]);
    home.refuses(&request, "repository", "limit of 256 MiB");
    repository.spoil(".tgz", &[Mishap::Announce((100 << 20) + 1)]);
    home.refuses(&request, "repository", "limit of 100 MiB");
    repository.spoil("index.yaml", &vec![Mishap::Redirect("index.yaml".into()); 11]);
    home.refuses(&request, "repository", "redirects in a loop");
}
