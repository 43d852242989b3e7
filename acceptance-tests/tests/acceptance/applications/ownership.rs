//! Releases of the same name that belong to something else.

use super::Shop;

#[test]
fn a_strangers_release_is_neither_overwritten_nor_removed() {
    let t = Shop::new();
    let install = || t.helm(&["install", "api", "part", "--repo", &t.repository.url(), "--set", "owner=stranger"]);
    install();
    t.apply_fails().says("The release name api is in use");
    assert_eq!(t.revisions(), [0, 1, 0]);

    t.helm(&["uninstall", "api"]);
    t.apply();
    t.helm(&["uninstall", "api"]);
    install();
    t.apply_fails().says("The release name api is in use");
    t.destroy();
    assert_eq!(t.revisions(), [0, 1, 0]);
    assert_eq!(t.seen_values("api")["owner"], "stranger");
}

#[test]
fn only_an_import_takes_an_applications_releases() {
    let t = Shop::new();
    t.apply();
    // Its `web` is the same as the first application's in every way.
    t.write("other.yaml", t.read("template.yaml").replace("name: db", "name: db2").replace("name: api", "name: api2"));
    let release = format!(
        "resource \"helm_release\" \"web\" {{\nname = \"web\"\nchart = \"part\"\nrepository = {:?}\n}}\n",
        t.repository.url()
    );
    t.write("others.tf", t.application("other", "template = file(\"other.yaml\")") + &release);
    t.apply_fails().says("The release name web is in use");
    assert!(t.try_state("helm_release.web").is_none() && t.history("db2").is_empty());

    t.remove("others.tf");
    t.remove("terraform.tfstate");
    t.apply_fails().says("to = helm_application.");
    t.terraform(&["import", "helm_application.shop", &format!("{}/db", t.namespace())]).succeeds();
    t.apply();
    assert_eq!(t.recorded(), ["api 1 deployed", "db 1 deployed", "web 1 deployed"]);
    t.destroy();
    assert_eq!(t.revisions(), [0; 3]);
}

#[test]
fn a_replacement_that_is_created_first_is_refused_and_keeps_the_releases() {
    let t = Shop::new();
    t.set("lifecycle { create_before_destroy = true }");
    t.apply();
    t.terraform(&["apply", "-auto-approve", "-replace=helm_application.shop"]).fails().says("cannot re-use a name");
    assert_eq!(t.revisions(), [1; 3]);
    t.plan_is_empty();
}

#[test]
fn an_import_that_ignores_all_changes_leaves_the_releases_alone() {
    let t = super::suite::installed("");
    t.remove("terraform.tfstate");
    super::suite::configure(&t, "lifecycle {\nignore_changes = all\n}");
    t.terraform(&["import", "helm_application.suite", &format!("{}/db", t.namespace())]).succeeds();
    t.apply();
    assert_eq!(super::suite::revisions(&t), [1, 1]);
    t.destroy();
    assert_eq!(super::suite::revisions(&t), [0, 0]);
}
