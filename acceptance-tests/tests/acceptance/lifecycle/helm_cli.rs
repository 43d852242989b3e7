//! Releases that pass between the provider, Helm 3 and Helm 4.

use serde_json::{Value, json};
use testbed::Workspace;

use crate::verbatim::{config_map, config_maps, hook, release, values, workspace};

/// Each owner's turn has a field and an object of its own, which the next must remove.
fn turn(owner: &str) -> [Value; 2] {
    [config_map("web", &format!("{owner}: x")), config_map(&format!("of-{owner}"), "")]
}

#[track_caller]
fn assert_turn(t: &Workspace, owner: &str) {
    assert_eq!(t.object("ConfigMap", "web")["data"], json!({owner: "x"}));
    assert_eq!(config_maps(t), [format!("of-{owner}"), "web".to_owned()]);
    assert_eq!(t.history("web").iter().filter(|status| *status == "deployed").count(), 1);
}

#[test]
fn helm_reads_our_release_as_one_of_its_own() {
    let t = workspace();
    t.write("chart/templates/NOTES.txt", "Hello from {{ .Release.Name }}");
    let objects = [&turn("us")[..], &[hook(config_map("check", ""), "test")]].concat();
    t.configure(&release(&t, "web", &objects, ""));
    t.apply();
    let listed = t.helm(&["list", "-o", "json"]).json();
    assert_eq!([&listed[0]["name"], &listed[0]["status"], &listed[0]["chart"]], ["web", "deployed", "chart-1.0.0"]);
    assert_eq!(t.helm4(&["history", "web", "-o", "json"]).json()[0]["description"], "Install complete");
    let read = || ["values", "manifest", "hooks", "notes"].map(|what| t.helm(&["get", what, "web"]).stdout);
    let (ours, record) = (read(), t.records("web").remove(0));

    t.helm(&["uninstall", "web"]);
    assert!(config_maps(&t).is_empty());
    t.helm(&["install", "web", "./chart", "-f", "web.yaml"]);
    assert_eq!(ours, read());
    let theirs = t.records("web").remove(0);
    for part in ["metadata", "templates", "values"] {
        assert_eq!(record["chart"][part], theirs["chart"][part]);
    }
}

#[test]
fn a_release_passes_between_us_and_both_helms_with_nothing_lost_or_left() {
    let t = workspace();
    for owner in ["three", "four"] {
        values(&t, owner, &turn(owner));
    }
    t.helm4(&["install", "web", "./chart", "-f", "four.yaml", "--labels", "team=blue"]);
    let installed = t.records("web").remove(0);
    t.configure(&release(&t, "web", &turn("us"), "upgrade_install = true"));
    let apply = || {
        t.apply();
        assert_turn(&t, "us");
    };

    apply();
    let (mut superseded, ours) = (t.records("web").remove(0), t.records("web").remove(1));
    assert_eq!(ours["apply_method"], "ssa");
    superseded["info"]["status"] = "deployed".into();
    assert_eq!(in_utc(superseded), in_utc(installed));

    t.helm4(&["upgrade", "web", "./chart", "-f", "four.yaml"]);
    assert_turn(&t, "four");
    t.helm4(&["rollback", "web", "2"]);
    assert_turn(&t, "us");
    t.helm(&["upgrade", "web", "./chart", "-f", "three.yaml"]);
    assert_turn(&t, "three");
    apply();
    t.helm(&["rollback", "web", "5"]);
    assert_turn(&t, "three");
    apply();
    t.helm4(&["upgrade", "web", "./chart", "-f", "four.yaml"]);
    assert_turn(&t, "four");
    apply();

    assert_eq!(t.list("Secret", "team=blue").len(), 10);
    t.helm4(&["uninstall", "web"]);
    assert!(config_maps(&t).is_empty() && t.history("web").is_empty());
}

/// A rewritten record gives the same instants in UTC.
fn in_utc(mut record: Value) -> Value {
    for field in ["first_deployed", "last_deployed"] {
        let time: jiff::Timestamp = record["info"][field].as_str().unwrap().parse().unwrap();
        record["info"][field] = time.to_string().into();
    }
    record
}
