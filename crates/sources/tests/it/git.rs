#![cfg(unix)]

use std::os::unix::fs::symlink;

use sources::{Access, Loaded, Request};
use testbed::publishing::{GitRepository, Transport};

use crate::{Home, login, request};

fn at(repository: &GitRepository, reference: &str, chart: &str) -> Request {
    request(&format!("{}?ref={reference}", repository.url()), chart, "")
}

#[test]
fn a_ref_resolves_to_a_commit_and_a_given_commit_beats_it() {
    let (home, repository) = (Home::new(), GitRepository::init());
    let first = repository.commit_chart("charts/app", "first");
    repository.git(&["tag", "--annotate", "--message=one", "v1.0.0+b"]);
    let second = repository.commit_chart("charts/app", "second");
    let on_disk = home.try_load(&crate::at_path(&repository.path("charts/app"))).unwrap();
    for (request, expected) in [
        (request(&repository.url(), "charts/app", ""), &second),
        (at(&repository, "main", "./charts/app/"), &second),
        (at(&repository, "v1.0.0+b", "charts/app"), &first),
        (at(&repository, &first, "charts/app"), &first),
        (Request { commit: first.clone(), ..at(&repository, "main", "charts/app") }, &first),
    ] {
        let Loaded { chart, commit, .. } = Home::new().resolve(&request);
        assert_eq!(commit.as_ref(), Some(expected), "{}", request.repository);
        assert_eq!(chart.digest() == on_disk.digest(), *expected == second);
    }
    assert!(home.refuses(&at(&repository, "mian", "charts/app"), "repository", "no ref \"mian\"").is_not_found());
    home.refuses(&at(&repository, &"0".repeat(40), "charts/app"), "repository", "has no commit");
    home.refuses(&at(&repository, "main", "app"), "chart", "Charts are in: charts/app");
    home.refuses(&Request { verify: true, ..at(&repository, "main", "charts/app") }, "verify", "no provenance");
}

#[test]
fn a_fetched_commit_needs_no_server_and_the_cache_is_only_a_help() {
    let (home, repository) = (Home::new(), GitRepository::init());
    let commit = repository.commit_chart(".", "root");
    let (pinned, by_branch) = (at(&repository, &commit, "."), at(&repository, "main", "."));
    home.version(&pinned);
    for file in home.cached().iter().filter(|file| file.to_string_lossy().contains("/objects/")) {
        std::fs::remove_file(file).unwrap();
    }
    assert_eq!([home.version(&pinned), home.version(&by_branch)], ["1.0.0"; 2]);
    let without_cache = Home::new();
    without_cache.write("cache", "a file in its place");
    assert_eq!(without_cache.version(&by_branch), "1.0.0");

    drop(repository);
    assert_eq!(home.version(&pinned), "1.0.0");
    assert!(home.refuses(&by_branch, "repository", "cannot fetch file://").is_outage());
}

#[test]
fn links_and_dependencies_may_lead_elsewhere_in_the_repository_but_not_out_of_it() {
    let (home, repository) = (Home::new(), GitRepository::init());
    repository.commit_chart("app", "app");
    let parent = "apiVersion: v2\nname: parent\nversion: 2.0.0\n\
                  dependencies: [{name: app, version: ^1, repository: 'file://../app'}]";
    repository.commit(&[("parent/Chart.yaml", parent), ("shared/notes.txt", "shared")]);
    symlink("../shared", repository.path("app/files")).unwrap();
    repository.commit(&[]);
    let with_update = Request { dependency_update: true, ..at(&repository, "main", "parent") };
    assert_eq!(home.resolve(&with_update).chart.digest(), home.resolve(&with_update).chart.digest());
    let on_disk = home.try_load(&crate::at_path(&repository.path("app"))).unwrap();
    assert_eq!(home.resolve(&at(&repository, "main", "app")).chart.digest(), on_disk.digest());

    let private = home.write("private.txt", "not the repository's");
    symlink(&private, repository.path("shared/leak.txt")).unwrap();
    repository.commit(&[]);
    assert_eq!(home.resolve(&at(&repository, "main", "app")).chart.digest(), on_disk.digest());
    symlink(&private, repository.path("app/leak.txt")).unwrap();
    repository.commit(&[]);
    home.refuses(&at(&repository, "main", "app"), "chart", "is a link that leaves the repository");
}

#[test]
fn a_chart_that_needs_a_submodule_is_refused() {
    let (home, repository) = (Home::new(), GitRepository::init());
    let commit = repository.commit_chart("app", "app");
    repository.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{commit},app/charts/db")]);
    repository.git(&["commit", "--message=submodule"]);
    home.refuses(&at(&repository, "main", "app"), "chart", "is a submodule");
}

#[test]
fn https_takes_the_resources_login_and_authority() {
    let repository = GitRepository::init();
    repository.commit_chart("app", "app");
    let web = repository.serve(Transport::Tls, "me", "p$(ss) 'right");
    let ca_file = Some(web.certificates().ca_file.clone());
    let with = |access| Request { access, ..request(&format!("git+{}/.git?ref=main", web.origin()), "app", "") };
    let right = login("me", "p$(ss) 'right");
    Home::new().refuses(&with(right.clone()), "repository", "certificate");
    for access in [Access { ca_file: ca_file.clone(), ..right.clone() }, Access { insecure: true, ..right }] {
        let home = Home::new();
        assert_eq!(home.version(&with(access)), "1.0.0");
        let text = |file: &std::path::PathBuf| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
        assert!(!home.cached().iter().any(|file| text(file).contains("'right")));
    }
    let wrong = request(&format!("git+https://me:hunter2@{}/.git", web.host()), "app", "");
    let wrong = Request { access: Access { ca_file, ..Access::default() }, ..wrong };
    assert!(!Home::new().refuses(&wrong, "repository", "cannot fetch").to_string().contains("hunter2"));
}
