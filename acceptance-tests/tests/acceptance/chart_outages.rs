//! Releases whose repository is down, or no longer has their version.

use serde_json::json;
use testbed::Workspace;
use testbed::publishing::{Mishap, Repository, echo_package};

const WARNING: &str = "/web cannot be fetched";

/// The release `web` of version 1.0.0, with the value `size: 1`.
fn installed(arguments: &str) -> (Workspace, Repository) {
    let (t, repository) = (Workspace::new(), Repository::start());
    let url = repository.publish("app", &["1.0.0"]).url();
    t.configure(&format!(
        "resource \"helm_release\" \"web\" {{\nname = \"web\"\nchart = \"app\"\nrepository = {url:?}\n\
         values = [\"size: 1\"]\ntimeout = 100\n{arguments}\n}}\n"
    ));
    t.apply();
    (t, repository)
}

fn withdraw(repository: &Repository) {
    repository.put("index.yaml", "apiVersion: v1\nentries: {}");
}

fn empty_the_cache(t: &Workspace) {
    std::fs::remove_dir_all(t.home().join(".cache")).unwrap();
}

#[test]
fn a_revision_takes_its_chart_from_the_cache() {
    let (t, repository) = installed("version = \"^1\"");
    drop(repository);
    t.edit("main.tf", "size: 1", "size: 2");
    t.apply().says("The cached copy of app-1.0.0.tgz is used");
    assert_eq!(t.seen_values("web")["size"], 2);
}

#[test]
fn without_the_cache_all_but_a_revision_goes_on() {
    let (t, repository) = installed("object_drift = \"correct\"");
    withdraw(&repository);
    empty_the_cache(&t);
    t.plan_is_empty().says(WARNING);

    t.patch("ConfigMap", "web", json!({"data": null}));
    t.edit("main.tf", "timeout = 100", "timeout = 200");
    t.apply().says(WARNING);
    assert_eq!((t.history("web"), &t.seen_values("web")["size"]), (vec!["deployed".into()], &json!(1)));

    t.edit("main.tf", "size: 1", "size: 2");
    t.plan_fails().says("A new revision needs the chart");
    t.edit("main.tf", "size: 2", "size: 1");
    repository.publish("app", &["1.0.0"]);
    t.plan_is_empty().never_says(WARNING);
}

#[test]
fn a_release_that_needs_a_revision_can_still_be_destroyed() {
    let (t, repository) = installed("version = \"1.0.0\"");
    t.write("app.tgz", echo_package("app", "1.0.0"));
    t.helm(&["upgrade", "web", "./app.tgz", "--set", "size=9"]);
    drop(repository);
    empty_the_cache(&t);
    t.apply_fails().says("A new revision needs the chart");
    assert_eq!(t.history("web"), ["superseded", "deployed"]);
    t.destroy();
    assert!(t.history("web").is_empty());
}

#[test]
fn a_refusal_is_a_warning_but_a_mistaken_edit_is_an_error() {
    let (t, repository) = installed("version = \"1.0.0\"");
    repository.spoil("index.yaml", &[Mishap::Status(403)]);
    t.plan_is_empty().says(WARNING).says("403");
    t.edit("main.tf", "/charts", "/chrats");
    t.plan_fails().says("holds index.yaml");
}

#[test]
fn one_chart_of_an_application_changes_while_anothers_repository_is_gone() {
    let (t, repository) = (Workspace::new(), Repository::start());
    t.echo_chart("local", "size: 1");
    let template = "name: shop\ncharts: [{name: web, chart: far/app}, {name: near, chart: ./local}]";
    t.configure(&format!(
        "resource \"helm_application\" \"shop\" {{\ntemplate = {template:?}\nrepositories = {{ far = {:?} }}\n}}\n",
        repository.publish("app", &["1.0.0"]).url()
    ));
    t.apply();
    withdraw(&repository);
    empty_the_cache(&t);
    t.plan_is_empty().says(WARNING);
    t.echo_chart("local", "size: 2");
    t.apply().says(WARNING);
    assert_eq!((t.history("web").len(), &t.seen_values("near")["size"]), (1, &json!(2)));

    t.write("app.tgz", echo_package("app", "1.0.0"));
    t.helm(&["upgrade", "web", "./app.tgz", "--set", "size=9"]);
    t.apply_fails().says("A new revision needs the chart");
    t.destroy();
}
