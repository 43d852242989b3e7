//! The storage drivers, and how little of a long history is read.

use serde_json::json;
use testbed::Proxy;

use crate::verbatim::{config_map, config_maps, release, workspace};

#[test]
fn records_go_where_helm_driver_says() {
    let mut t = workspace();
    let configure = |driver: &str, data| {
        t.configure(
            &(format!("provider \"helm\" {{ helm_driver = {driver:?} }}\n")
                + &release(&t, driver, &[config_map(driver, data)], "")),
        );
    };
    configure("sql", "");
    t.plan_fails().says("sql");

    configure("memory", "");
    t.apply();
    assert_eq!((config_maps(&t), t.list("Secret", "").len()), (vec!["memory".to_owned()], 0));

    for data in ["a: x", "b: x"] {
        configure("configmap", data);
        t.apply();
    }
    assert_eq!((t.list("ConfigMap", "owner=helm").len(), t.list("Secret", "").len()), (2, 0));
    t.set_env("HELM_DRIVER", "configmap");
    t.helm(&["rollback", "configmap", "1"]);
    assert_eq!(t.object("ConfigMap", "configmap")["data"], json!({"a": "x"}));

    t.configure(&release(&t, "configmap", &[], ""));
    t.destroy();
    assert_eq!(config_maps(&t), ["memory"]);
}

#[test]
fn an_empty_plan_reads_one_record_however_long_the_history() {
    let t = workspace();
    let proxy = Proxy::start(&t);
    for data in ["a: x", "b: x"] {
        t.configure(&release(&t, "web", &[config_map("web", data)], "object_drift = \"off\""));
        t.apply();
    }
    proxy.heal();
    t.plan_is_empty();
    let mut calls = proxy.calls();
    calls.retain(|call| !["/version", "/api", "/apis"].contains(&call.path.as_str()));
    assert!(matches!(&calls[..], [only] if only.query.contains("status%21%3Dsuperseded")), "{calls:?}");
}
