use std::sync::Arc;

use testbed::publishing::echo_package;

use crate::{Home, at_path, request};

#[test]
fn a_path_is_read_once_however_it_is_spelled() {
    let home = Home::new();
    let (sources, archive) = (home.sources(), home.write("a/app.tgz", echo_package("app", "1.0.0")));
    let load = |path| testbed::runtime().block_on(sources.load(&at_path(path))).unwrap();
    assert!(Arc::ptr_eq(&load(&archive), &load(&home.path("a/../a/app.tgz"))));
}

#[test]
fn a_chart_that_appears_later_is_found() {
    let home = Home::new();
    let sources = home.sources();
    let load = || testbed::runtime().block_on(sources.load(&at_path(&home.path("app"))));
    assert!(load().is_err_and(|error| error.is_not_found()));
    home.write("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    assert_eq!(load().unwrap().metadata().name, "app");
}

#[test]
fn a_missing_or_broken_chart_is_named() {
    let home = Home::new();
    home.refuses(&request("", "./no-such-chart", ""), "chart", "./no-such-chart was not found");
    home.refuses(&request("", "nginx", ""), "chart", "set repository too");
    home.refuses(&request("", "charts/nginx", ""), "chart", "charts/nginx was not found as a folder or file");
    home.refuses(&at_path(&home.write("bad.tgz", "text")), "chart", "bad.tgz");
}
