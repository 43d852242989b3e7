use sources::{Access, Request};
use testbed::publishing::{Repository, Transport, echo_package, helm_in};

use crate::{Home, request};

#[test]
fn the_index_that_helm_writes_gives_the_versions_that_helm_picks() {
    let (home, repository) = (Home::new(), Repository::start());
    for version in ["1.0.0", "1.10.0+build.5", "1.9.0", "2.0.0-rc.1"] {
        let (file, archive) = (format!("app-{version}.tgz"), echo_package("app", version));
        home.write(&format!("site/{file}"), &archive);
        repository.put(&file, archive);
    }
    for format in ["--json=false", "--json"] {
        helm_in(&home.path(""), &["repo", "index", "site", format]);
        repository.put("index.yaml", std::fs::read(home.path("site/index.yaml")).unwrap());
        for version in ["", "~1.9", ">0.0.0-0"] {
            let shown =
                helm_in(&home.path(""), &["show", "chart", "app", "--repo", &repository.url(), "--version", version]);
            let ours = home.version(&request(&repository.url(), "app", version));
            assert!(shown.contains(&format!("version: {ours}\n")), "{version:?} gave {ours}, but Helm:\n{shown}");
        }
    }
}

#[test]
fn a_wrong_name_version_or_url_says_what_there_is() {
    let (home, repository) = (Home::new(), Repository::start());
    repository.publish("ingress", &["1.0.0", "1.2.0"]).publish("cache", &["1.0.0"]);
    let url = repository.url();
    assert!(home.refuses(&request(&url, "ingres", ""), "chart", "Nearest names: ingress, cache").is_not_found());
    assert!(home.refuses(&request(&url, "ingress", "1.1.0"), "version", "1.2.0, 1.0.0").is_not_found());
    assert!(
        !home.refuses(&request(&repository.origin(), "ingress", ""), "repository", "holds index.yaml").is_not_found()
    );
    repository.put("index.yaml", "<html>Sign in</html>");
    home.refuses(&request(&url, "ingress", ""), "repository", "is not a chart repository");
}

#[test]
fn a_version_published_while_the_process_runs_is_found() {
    let (home, repository) = (Home::new(), Repository::start());
    let sources = home.sources();
    for version in ["1.0.0", "1.1.0"] {
        repository.publish("app", &[version]);
        testbed::runtime().block_on(sources.load(&request(&repository.url(), "app", version))).unwrap();
    }
}

#[test]
fn tls_needs_the_authority_and_the_client_certificate() {
    let (home, repository) = (Home::new(), Repository::on(Transport::MutualTls));
    repository.publish("app", &["1.0.0"]);
    let files = repository.certificates();
    let with = |access: &Access| Request { access: access.clone(), ..request(&repository.url(), "app", "") };
    let mut access = Access::default();
    home.refuses(&with(&access), "repository_ca_file", "not trusted");
    access.ca_file = Some(home.write("empty.pem", ""));
    home.refuses(&with(&access), "repository_ca_file", "holds no PEM certificate");
    access.ca_file = Some(files.ca_file.clone());
    home.refuses(&with(&access), "repository_cert_file", "client certificate");
    (access.cert_file, access.key_file) = (Some(files.cert_file.clone()), Some(files.key_file.clone()));
    assert_eq!(home.version(&with(&access)), "1.0.0");
}

#[test]
fn an_alias_that_helm_added_brings_its_login_and_tls_settings() {
    let (home, repository) = (Home::new(), Repository::on(Transport::Tls));
    repository.require_login("me", "12345").publish("app", &["1.0.0"]);
    let ca_file = format!("--ca-file={}", repository.certificates().ca_file.display());
    for trust in [&ca_file, "--insecure-skip-tls-verify"] {
        let flags = ["--username=me", "--password=12345", "--repository-config=repositories.yaml", "--force-update"];
        helm_in(&home.path(""), &[&["repo", "add", "team", &repository.url(), trust], &flags[..]].concat());
        let archive = format!("{}/app-1.0.0.tgz", repository.url());
        for request in [request("", "team/app", ""), request("team", "app", ""), request("", &archive, "")] {
            assert_eq!(home.version(&request), "1.0.0");
        }
    }
    home.refuses(&request("", "taem/app", ""), "chart", "no repository \"taem\", only team");
}
