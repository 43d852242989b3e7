use sources::{Access, Request};
use testbed::publishing::{Login, Mishap, Registry, Repository, Transport, package};

use crate::{Home, login, request};

#[test]
fn an_index_may_point_to_a_registry() {
    let (home, repository, registry) = (Home::new(), Repository::start(), Registry::start());
    let url = registry.publish("app", &["1.0.0", "1.1.0+b", "2.0.0"]).url();
    repository.list("app", "1.0.0", &format!("{url}/app"), b"any digest");
    repository.list("app", "1.1.0+b", &format!("{url}/app:1.1.0_b"), b"any digest");
    for (version, expected) in [("", "1.1.0+b"), ("1.0.0", "1.0.0"), ("~1.0", "1.0.0")] {
        let loaded = home.resolve(&request(&repository.url(), "app", version));
        assert_eq!((&*loaded.chart.metadata().version, loaded.warnings.len()), (expected, 0));
    }
}

#[test]
fn that_registry_gets_the_password_only_with_pass_credentials() {
    let (home, repository, registry) = (Home::new(), Repository::start(), Registry::start());
    let gate = registry.publish("app", &["1.0.0"]).gate(Transport::Plain, Login::Basic);
    repository.list("app", "1.0.0", &format!("{}/app:1.0.0", gate.url()), b"");
    let with = |pass_credentials| Request {
        access: Access { pass_credentials, ..login(Registry::USERNAME, Registry::PASSWORD) },
        ..request(&repository.url(), "app", "")
    };
    home.refuses(&with(false), "repository_username", "401");
    assert_eq!(home.version(&with(true)), "1.0.0");
}

#[test]
fn a_stale_digest_costs_one_more_download_and_a_warning() {
    let (home, repository) = (Home::new(), Repository::start());
    repository.publish("app", &["1.0.0"]).put("app-1.0.0.tgz", package("app", "1.0.0", &[]));
    for _ in 0..2 {
        let warnings = home.resolve(&request(&repository.url(), "app", "")).warnings;
        assert!(warnings.len() == 1 && warnings[0].contains("index says sha256:"), "{warnings:?}");
    }
    assert_eq!(repository.statuses(".tgz"), [200, 200, 304]);
}

#[test]
fn a_download_that_was_wrong_only_once_needs_no_warning() {
    let (home, repository) = (Home::new(), Repository::start());
    repository.publish("app", &["1.0.0"]).put("old.tgz", package("app", "0.1.0", &[]));
    repository.spoil("app-1.0.0.tgz", &[Mishap::Redirect("old.tgz".into())]);
    let loaded = home.resolve(&request(&repository.url(), "app", ""));
    assert_eq!((&*loaded.chart.metadata().version, loaded.warnings.len()), ("1.0.0", 0));
}
