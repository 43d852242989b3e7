//! Definitions in `crds/` and in templates, and API versions that come and go.

use serde_json::json;
use testbed::{Workspace, eventually};

use crate::verbatim::{config_map, config_maps, custom, definition, group, release, workspace};

fn live_definition(t: &Workspace, plural: &str) -> Option<serde_json::Value> {
    t.api().get(&definition_path(t, plural))
}

fn definition_path(t: &Workspace, plural: &str) -> String {
    format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{plural}.{}", group(t))
}

#[test]
fn crds_are_installed_before_the_render_and_upgraded_only_on_request() {
    let t = workspace();
    let sees = format!("{{{{ .Capabilities.APIVersions.Has \"{}/v1/Widget\" }}}}", group(&t));
    t.write(
        "chart/templates/sees.yaml",
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: sees-{sees}}}}}"),
    );
    let ship = |properties| t.write("chart/crds/widget.yaml", definition(&t, "Widget", properties).to_string());
    let configure = |size: u32, arguments| {
        t.configure(&release(&t, "web", &[custom(&t, "Widget", "w", &format!("size: {size}"))], arguments))
    };
    let has_colour = || live_definition(&t, "widgets").unwrap()["spec"].to_string().contains("colour");

    ship("size: {type: integer}");
    configure(1, "skip_crds = true");
    t.apply_fails().says("does not serve the kind Widget");
    assert!(live_definition(&t, "widgets").is_none() && t.history("web").is_empty());

    configure(1, "");
    t.apply();
    assert_eq!(config_maps(&t), ["sees-true"]);

    // The same definition in other words is no difference.
    t.write("chart/crds/widget.yaml", t.read("chart/crds/widget.yaml") + "\n# a comment\n");
    t.apply().never_says("upgrade_crds = true");

    ship("size: {type: integer}, colour: {type: string}");
    t.apply().says("crds/ differ").says("`upgrade_crds = true`");
    assert!(!has_colour());

    configure(2, "upgrade_crds = true");
    t.apply().never_says("crds/ differ");
    assert!(has_colour());

    t.destroy();
    t.api().delete(&definition_path(&t, "widgets"));
}

#[test]
fn a_template_may_define_a_kind_that_another_uses() {
    let t = workspace();
    let objects = [definition(&t, "Gadget", "size: {type: integer}"), custom(&t, "Gadget", "g", "size: 1")];
    t.configure(&release(&t, "web", &objects, ""));
    t.apply();
    assert_eq!(t.object(&format!("Gadget.{}", group(&t)), "g")["spec"]["size"], 1);
    t.destroy();
    assert!(live_definition(&t, "gadgets").is_none());
}

#[test]
fn an_old_manifest_may_use_an_api_version_or_a_kind_that_is_gone() {
    let t = workspace();
    let group = group(&t);
    let is_served = |path: &str| t.api().get(&format!("/apis/{group}/{path}")).is_some();
    let sized = "size: {type: integer}, old: {type: string}";
    for kind in ["Widget", "Relic"] {
        t.create(&definition(&t, kind, sized).to_string());
    }
    eventually("both kinds", || (is_served("v1/widgets") && is_served("v1/relics")).then_some(()));
    let objects =
        [custom(&t, "Widget", "moves", "old: x"), custom(&t, "Widget", "dropped", ""), custom(&t, "Relic", "r", "")];
    t.configure(&release(&t, "web", &objects, "object_drift = \"off\""));
    t.apply();

    let v1 = definition(&t, "Widget", sized)["spec"]["versions"][0].take();
    let (mut retired, mut v2) = (v1.clone(), v1);
    (retired["served"], v2["name"], v2["storage"]) = (false.into(), "v2".into(), false.into());
    t.api().patch(&definition_path(&t, "widgets"), &json!({"spec": {"versions": [retired, v2]}}));
    t.api().delete(&definition_path(&t, "relics"));
    eventually("the new version alone", || (is_served("v2/widgets") && !is_served("v1")).then_some(()));
    let widgets =
        || t.api().get(&format!("/apis/{group}/v2/namespaces/{}/widgets", t.namespace())).unwrap()["items"].take();
    let uid = widgets()[1]["metadata"]["uid"].take();

    let mut moved = custom(&t, "Widget", "moves", "size: 2");
    moved["apiVersion"] = format!("{group}/v2").into();
    t.configure(&release(&t, "web", &[moved, config_map("web", "")], "object_drift = \"off\""));
    t.apply();
    let after = widgets();
    assert_eq!((&after[0]["metadata"]["uid"], &after[0]["spec"], after.get(1)), (&uid, &json!({"size": 2}), None));
    t.api().delete(&definition_path(&t, "widgets"));
}
