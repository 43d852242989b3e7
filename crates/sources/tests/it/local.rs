use std::sync::Arc;

use chart::render::{Options, ReleaseInfo, render};
use serde_json::json;
use testbed::publishing::{Repository, echo_package, package};

use crate::{Home, at_path, request};

#[test]
fn a_path_is_read_once_however_it_is_spelled() {
    let home = Home::new();
    let (sources, archive) = (home.sources(), home.write("a/app.tgz", echo_package("app", "1.0.0")));
    let load = |path| testbed::runtime().block_on(sources.load(&at_path(path))).unwrap().chart;
    assert!(Arc::ptr_eq(&load(&archive), &load(&home.path("a/../a/app.tgz"))));
}

#[test]
fn a_chart_that_appears_later_is_found() {
    let home = Home::new();
    let sources = home.sources();
    let load = || testbed::runtime().block_on(sources.load(&at_path(&home.path("app"))));
    assert!(load().is_err_and(|error| error.is_not_found()));
    home.write("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    assert_eq!(load().unwrap().chart.metadata().name, "app");
}

#[test]
fn a_missing_or_broken_chart_is_named() {
    let home = Home::new();
    home.refuses(&request("", "./no-such-chart", ""), "chart", "./no-such-chart was not found");
    home.refuses(&request("", "nginx", ""), "chart", "set repository too");
    home.refuses(&request("", "charts/nginx", ""), "chart", "charts/nginx was not found as a folder or file");
    home.refuses(&at_path(&home.write("bad.tgz", "text")), "chart", "bad.tgz");
}

#[test]
fn a_schema_may_refer_to_another_by_url() {
    let (home, server) = (Home::new(), Repository::start());
    server.put("port.json", r#"{"type": "integer"}"#);
    let schema = json!({"properties": {"port": {"$ref": format!("{}/port.json", server.url())}}}).to_string();
    let archive = home.write("app.tgz", package("app", "1.0.0", &[("values.schema.json", &schema)]));
    let (chart, options) =
        (home.try_load(&at_path(&archive)).unwrap(), Options::offline(ReleaseInfo::install("a", "b")));
    assert!(render(&chart, &json!({"port": 80}), &options).is_ok());
    assert!(render(&chart, &json!({"port": "eighty"}), &options).is_err());
    assert_eq!(server.statuses("port.json"), [200]);
}
