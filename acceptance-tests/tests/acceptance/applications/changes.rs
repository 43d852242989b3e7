//! Deploy, update, change of template, drift and terminate.

use serde_json::json;
use testbed::Proxy;

use super::{APPLICATION, Shop, writes};

#[test]
fn a_whole_life_touches_only_what_changes_and_in_order() {
    let t = Shop::new();
    let proxy = Proxy::start(&t);
    t.apply().says("values = (known after apply)");
    assert_eq!(t.recorded(), ["api 1 deployed", "db 1 deployed", "web 1 deployed"]);
    assert_eq!(t.state(APPLICATION)["releases"]["db"]["values"], r#"{"user":"guest"}"#);
    t.publish("1.1.0");
    t.plan_is_empty();

    let arguments = "inputs = { user = \"ada\" }\nvalues = { web = [\"a: {b: 1, c: 1}\", \"a: {c: 2}\"] }";
    t.set(arguments);
    let plan = t.plan();
    plan.says("user = \"guest\" -> \"ada\"").says("c = 2");
    let changes = plan.change(APPLICATION)["after"]["changes"].take();
    assert_eq!(changes["db"], json!([r#"~ ConfigMap/db: data.values: {"user":"guest"} -> {"user":"ada"}"#]));
    assert_eq!(changes["api"], json!([]));
    plan.apply();
    assert_eq!(t.revisions(), [2, 1, 2]);
    assert_eq!(t.seen_values("web"), json!({"a": {"b": 1, "c": 2}}));
    assert_eq!(t.state(APPLICATION)["releases"]["web"]["version"], "1.0.0");

    t.edit("template.yaml", "name: db", "name: store");
    t.edit("template.yaml", "^1.0.0", "^1.1.0");
    t.apply();
    assert_eq!(t.recorded(), ["api 2 deployed", "store 1 deployed", "web 2 deployed"]);
    assert_eq!(t.state(APPLICATION)["releases"]["api"]["version"], "1.1.0");

    t.destroy();
    assert_eq!(writes(&proxy), ["+db", "+api", "+web", "~db", "~web", "+store", "-db", "-web", "-api", "-store"]);
    assert!(t.list("Secret", "owner=helm").is_empty());
}

#[test]
fn drift_in_any_release_is_corrected() {
    let t = Shop::new();
    t.apply();
    t.helm(&["upgrade", "db", "part", "--repo", &t.repository.url(), "--set", "user=intruder"]);
    t.helm(&["uninstall", "api"]);
    t.patch("ConfigMap", "web", json!({"data": {"values": "edited"}}));
    let plan = t.plan();
    plan.says("\"intruder\" -> \"guest\"").says("ConfigMap/web");
    plan.apply();
    assert_eq!(t.revisions(), [3, 1, 1]);
    assert_eq!([t.seen_values("db"), t.seen_values("web")], [json!({"user": "guest"}), json!({})]);
    t.plan_is_empty();
}

#[test]
fn another_namespace_replaces_the_application() {
    let t = Shop::new();
    t.apply();
    t.set("namespace = \"${local.namespace}-next\"\ncreate_namespace = true");
    t.apply().says("must be replaced");
    assert_eq!(t.revisions(), [0; 3]);
    assert_eq!(t.helm(&["list", "-q", "-n", &format!("{}-next", t.namespace())]).stdout, "api\ndb\nweb\n");
}

#[test]
fn an_application_stays_on_a_disabled_revision_but_none_goes_there() {
    let t = Shop::new();
    let configure = |disabled: &str, revision: u32, user: &str| {
        let template = format!(
            "resource \"helm_application_template\" \"t\" {{\ntemplate = file(\"template.yaml\")\ndisabled_revisions = [{disabled}]\n}}\n"
        );
        let arguments = format!(
            "template_revision = helm_application_template.t.revisions[{revision}]\ninputs = {{ user = {user:?} }}"
        );
        t.configure(&(template + &t.application("shop", &arguments)));
    };
    configure("", 1, "ada");
    t.apply();
    t.edit("template.yaml", "name: shop", "name: shop # revised");
    configure("1", 1, "bob");
    t.apply();
    assert_eq!(t.seen_values("db")["user"], "bob");

    t.write("second.tf", t.application("second", "template_revision = helm_application_template.t.revisions[1]"));
    t.plan_fails().says("Revision 1 of the template is disabled").says("helm_application.second");
    t.remove("second.tf");
    configure("2", 2, "bob");
    t.plan_fails().says("Revision 2 of the template is disabled");
}
