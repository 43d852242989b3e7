use sources::Request;
use testbed::publishing::{Mishap, Registry, Repository};

use crate::{Home, request};

#[track_caller]
fn comes_from_the_cache(home: &Home, request: &Request, cause: &str) {
    let loaded = home.resolve(request);
    assert_eq!(loaded.chart.metadata().version, "1.0.0");
    assert!(loaded.warnings.len() == 1 && loaded.warnings[0].contains(cause), "{:?}", loaded.warnings);
}

#[test]
fn an_exact_version_outlives_its_withdrawal_and_its_repository() {
    let (home, repository) = (Home::new(), Repository::start());
    let url = repository.publish("app", &["1.0.0"]).url();
    let (range, exact) = (request(&url, "app", "^1"), request(&url, "app", "1.0.0"));
    home.version(&range);
    repository.put("index.yaml", "apiVersion: v1\nentries: {app: [{version: 2.0.0, urls: [a.tgz]}]}");
    comes_from_the_cache(&home, &exact, "no version that matches");
    assert!(home.refuses(&range, "version", "no version that matches").is_not_found());

    // A refusal is an answer, and the cache does not overrule it.
    repository.spoil("", &[Mishap::Status(401)]);
    home.refuses(&exact, "repository_username", "401");
    drop(repository);
    comes_from_the_cache(&home, &exact, "cannot download");
    assert!(home.refuses(&request(&url, "app", "1.0.1"), "repository", "cannot download").is_outage());
}

#[test]
fn an_exact_version_outlives_its_registry() {
    let (home, registry) = (Home::new(), Registry::start());
    let url = registry.publish("app", &["1.0.0"]).url();
    home.version(&request(&url, "app", ""));
    drop(registry);
    comes_from_the_cache(&home, &request(&url, "app", "1.0.0"), "cannot download");
}
