//! Which version of a chart is installed, and when that moves.

use serde_json::json;
use testbed::Workspace;
use testbed::publishing::{Repository, package};

const WEB: &str = "helm_release.web";

fn configure(t: &Workspace, repository: &Repository, arguments: &str) {
    let url = repository.url();
    t.configure(&format!(
        "resource \"helm_release\" \"web\" {{\nname = \"web\"\nchart = \"app\"\nrepository = {url:?}\n{arguments}\n}}\n"
    ));
}

#[track_caller]
fn assert_versions(t: &Workspace, written: &str, resolved: &str) {
    let state = t.state(WEB);
    assert_eq!([&state["version"], &state["metadata"]["version"]], [written, resolved]);
    assert_eq!(t.seen_values("web")["from"], resolved);
}

#[test]
fn an_installed_version_stays_until_it_no_longer_satisfies() {
    let (t, repository) = (Workspace::new(), Repository::start());
    repository.publish("app", &["1.0.0", "1.1.0", "2.0.0"]);
    configure(&t, &repository, "version = \"^1.0.0\"");
    t.apply();
    assert_versions(&t, "^1.0.0", "1.1.0");
    assert_eq!((repository.statuses("index.yaml"), repository.statuses(".tgz")), (vec![200, 304], vec![200]));

    repository.publish("app", &["1.2.0"]);
    t.plan_is_empty();
    configure(&t, &repository, "values = [\"unrelated: edit\"]");
    t.apply();
    assert_versions(&t, "1.1.0", "1.1.0");

    configure(&t, &repository, "version = \"1.3.0\"");
    t.plan_fails().says("Nearest versions: 2.0.0, 1.2.0, 1.1.0");
    configure(&t, &repository, "version = \">=1.2.0 <2\"");
    let plan = t.plan();
    plan.says("\"1.1.0\" -> \"1.2.0\"");
    plan.apply();
    assert_versions(&t, ">=1.2.0 <2", "1.2.0");
}

#[test]
fn apply_installs_what_the_plan_showed_or_nothing() {
    let (t, repository) = (Workspace::new(), Repository::start());
    repository.publish("app", &["1.0.0"]);
    configure(&t, &repository, "version = \"^1.0.0\"");
    let plan = t.plan();
    repository.publish("app", &["1.1.0"]);
    plan.try_apply().fails();
    assert!(t.history("web").is_empty());

    configure(&t, &repository, "version = \"1.1.0\"");
    let plan = t.plan();
    repository.publish_package("app", "1.1.0", package("app", "1.1.0", &[("values.yaml", "republished: true")]));
    plan.try_apply().fails();
    assert!(t.history("web").is_empty());
}

#[test]
fn a_version_may_be_unknown_until_apply() {
    let (t, repository) = (Workspace::new(), Repository::start());
    repository.publish("app", &["1.0.0", "1.1.0", "2.0.0"]);
    configure(&t, &repository, "version = terraform_data.version.output");
    for (written, resolved) in [("~1.0", "1.0.0"), ("^1.0.0", "1.0.0"), ("2.0.0", "2.0.0")] {
        t.write("version.tf", format!("resource \"terraform_data\" \"version\" {{ input = {written:?} }}"));
        t.apply();
        assert_versions(&t, written, resolved);
    }
    assert_eq!(t.history("web"), ["superseded", "deployed"]);
}

#[test]
fn a_new_password_or_a_mirror_makes_no_revision() {
    let (t, origin, mirror) = (Workspace::new(), Repository::start(), Repository::start());
    origin.publish("app", &["1.0.0"]);
    mirror.publish("app", &["1.0.0", "1.1.0"]);
    for (repository, password) in [(&origin, "first"), (&origin, "second"), (&mirror, "third")] {
        repository.require_login("me", password);
        configure(&t, repository, &format!("repository_username = \"me\"\nrepository_password = {password:?}"));
        t.apply();
        assert_eq!(t.state(WEB)["repository_password"], json!(password));
        assert_eq!(t.history("web"), ["deployed"]);
    }
    t.plan_is_empty();
}
