use std::sync::Arc;

use futures::future::try_join_all;
use testbed::publishing::{Repository, Revalidation, package};

use crate::{Home, request};

#[test]
fn parallel_runs_with_many_releases_download_each_file_once() {
    for revalidation in [Revalidation::ETag, Revalidation::Date] {
        let (home, repository) = (Home::new(), Repository::start());
        repository.revalidate_by(revalidation).publish("app", &["1.0.0"]);
        let runs = [home.sources(), home.sources(), home.sources()];
        let requests = ["", "^1", "1.0.0", ""].map(|version| request(&repository.url(), "app", version));
        let loads = runs.iter().flat_map(|run| requests.iter().map(|request| run.load(request)));
        let charts = testbed::runtime().block_on(try_join_all(loads)).unwrap();
        assert!(Arc::ptr_eq(&charts[0].chart, &charts[2].chart));
        assert_eq!(repository.statuses("index.yaml"), [200, 304, 304]);
        assert_eq!(repository.statuses(".tgz"), [200]);
    }
}

#[test]
fn a_changed_index_or_archive_replaces_its_copy() {
    let (home, repository) = (Home::new(), Repository::start());
    let (newest, by_url) =
        (request(&repository.url(), "app", ""), request("", &format!("{}/a.tgz", repository.url()), ""));
    for version in ["1.0.0", "1.1.0"] {
        repository.publish("app", &[version]).put("a.tgz", package("app", version, &[]));
        assert_eq!([home.version(&newest), home.version(&by_url), home.version(&by_url)], [version; 3]);
    }
    assert_eq!(repository.statuses("/a.tgz"), [200, 304, 200, 304]);
    let is_index = |file: &_| std::fs::read(file).unwrap().starts_with(b"apiVersion");
    assert_eq!(home.cached().into_iter().filter(is_index).count(), 1);
}

#[test]
fn an_index_that_changed_under_the_same_date_is_downloaded_again() {
    let (home, repository) = (Home::new(), Repository::start());
    for version in ["1.0.0", "1.1.0"] {
        repository.revalidate_by(Revalidation::Date).publish("app", &[version]);
        assert_eq!(home.version(&request(&repository.url(), "app", version)), version);
    }
    assert_eq!(repository.statuses("index.yaml"), [200, 304, 200]);
}

#[test]
fn damaged_entries_heal() {
    let (home, repository) = (Home::new(), Repository::start());
    let request = request(&repository.publish("app", &["1.0.0"]).url(), "app", "");
    home.version(&request);
    for file in home.cached() {
        std::fs::write(file, "damaged").unwrap();
        assert_eq!(home.version(&request), "1.0.0");
    }
    let before = repository.served().len();
    home.version(&request);
    assert_eq!(repository.statuses("")[before..], [304]);
    assert_eq!(repository.statuses(".tgz"), [200, 200]);
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    let (home, repository) = (Home::new(), Repository::start());
    let request = request(&repository.publish("app", &["1.0.0"]).url(), "app", "");
    // Files where folders should be stop even root: first at the last step of a write, then at the first.
    home.write("cache/terraform-provider-helm/v1/content", "");
    assert_eq!([home.version(&request), home.version(&request)], ["1.0.0"; 2]);
    std::fs::remove_dir_all(home.path("cache")).unwrap();
    home.write("cache", "");
    assert_eq!(home.version(&request), "1.0.0");
    assert_eq!(repository.statuses(".tgz"), [200; 3]);
}
