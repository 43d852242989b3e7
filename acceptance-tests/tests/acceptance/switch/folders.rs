//! What a switch writes, and what it must leave alone.

use std::fs;

use testbed::{Workspace, tools};

use super::{LOCK, init, package, runs_us, switch, with_module};
use crate::support::web;

const HOST: &str = "registry.terraform.io";

fn initialised(t: Workspace) -> Workspace {
    with_module(t, "3.1.2", "module \"app\" { source = \"./module\" }", &web(""))
}

fn remove_folder(t: &Workspace, name: &str) {
    fs::remove_dir_all(t.path(name)).unwrap();
}

#[test]
fn a_colleague_without_the_program_gets_an_error_and_can_switch() {
    for t in [Workspace::offline(), Workspace::offline().with_tofu()] {
        let t = initialised(t);
        switch(&t, &[]);
        let lock = t.read(LOCK);
        for args in [&["init", "--quiet"][..], &["add", "terraform.d"], &["clean", "-fdX", "terraform.d"]] {
            t.spawn_program(&tools::find("git"), args).wait().succeeds();
        }
        remove_folder(&t, ".terraform");
        t.terraform(&["init"]).fails().says("checksums");
        fs::remove_dir_all(t.home().join(".terraform.d/plugins")).unwrap();
        t.terraform(&["init", "-upgrade"]).fails().says("current platform");

        switch(&t, &[]);
        assert!(runs_us(&t));
        assert_eq!(t.read(LOCK), lock);
    }
}

#[test]
fn a_shared_plugin_cache_keeps_hashicorp_helm() {
    for mut t in [Workspace::offline(), Workspace::offline().with_tofu()] {
        let cache = t.home().join("cache");
        fs::create_dir(&cache).unwrap();
        t.set_env("TF_PLUGIN_CACHE_DIR", &cache);
        let t = initialised(t);
        let host = fs::read_dir(&cache).unwrap().next().unwrap().unwrap().file_name().into_string().unwrap();
        let cached =
            || cache.join(package(&host, "3.1.2")).join("terraform-provider-helm_v3.1.2").canonicalize().unwrap();
        let before = cached();
        t.command(&["switch"]).succeeds().says("plugin cache");
        init(&t);
        assert!(runs_us(&t));
        assert_eq!(cached(), before);
    }
}

#[test]
fn a_vendored_hashicorp_helm_is_put_back() {
    let t = initialised(Workspace::offline());
    let vendored = format!("terraform.d/plugins/{}/terraform-provider-helm_v3.1.2", package(HOST, "3.1.2").display());
    t.write(&vendored, "vendored");
    switch(&t, &[]);
    t.command(&["switch"]).succeeds();
    t.command(&["switch", "--back"]).succeeds();
    assert_eq!(t.read(&vendored), "vendored");
    t.command(&["switch", "--back"]).fails().says("has not been switched");
}

#[test]
fn going_back_leaves_no_folder_from_which_the_program_was_deleted() {
    let t = initialised(Workspace::offline());
    switch(&t, &[]);
    let program = format!("terraform.d/plugins/{}/terraform-provider-helm_v3.1.2", package(HOST, "3.1.2").display());
    std::fs::remove_file(t.path(&program)).unwrap();
    t.command(&["switch"]).succeeds();
    t.command(&["switch", "--back"]).succeeds();
    assert!(!t.path("terraform.d").exists());
}

#[test]
fn the_printed_settings_make_init_find_each_mirror() {
    for args in [&["switch"][..], &["switch", "--mirror", "../team"]] {
        let mut t = initialised(Workspace::offline());
        t.write("settings.tfrc", "provider_installation {\n  direct {}\n}\n");
        let settings = t.path("settings.tfrc");
        t.set_env("TF_CLI_CONFIG_FILE", settings);
        let printed = t.command(args).succeeds().stdout;
        let block = &printed[printed.find("provider_installation {").unwrap()..];
        t.write("settings.tfrc", &block[..block.find("\n}").unwrap() + 2]);
        remove_folder(&t, ".terraform");
        t.terraform(&["init", "-lockfile=readonly"]).succeeds();
        assert!(runs_us(&t));
        assert_eq!(t.path("terraform.d").exists(), args.len() == 1);
        t.command(args).succeeds().never_says("Warning");
    }
}

#[test]
fn what_would_reach_other_projects_or_has_no_version_is_refused() {
    let t = Workspace::offline();
    t.command(&["switch", "--version", "3.1.2"]).fails().says("root module");
    t.write("main.tf", web(""));
    t.command(&["switch"]).fails().says("--version");
    t.command(&["switch", "--version", "../1.3.2"]).fails().says("2.x or 3.x");
    t.write(&format!("team/{}/terraform-provider-helm_v3.1.2", package(HOST, "3.1.2").display()), "theirs");
    t.command(&["switch", "--version", "3.1.2", "--mirror", "team"]).fails().says("other projects");
    std::os::unix::fs::symlink(t.home(), t.path("terraform.d")).unwrap();
    t.command(&["switch", "--version", "3.1.2"]).fails().says("terraform.d is a link");
    assert!(!t.path(LOCK).exists());
}

#[test]
fn a_folder_without_a_lock_file_takes_the_given_version() {
    for mut t in [Workspace::offline(), Workspace::offline().with_tofu()] {
        t.unset_env("TF_CLI_CONFIG_FILE");
        t.write("main.tf", web("postrender {\n binary_path = \"cat\"\n}"));
        t.command(&["switch", "--version", "2.17.0"]).succeeds();
        init(&t);
        t.terraform(&["validate"]).succeeds();
        assert!(runs_us(&t));
    }
}
