//! The data source with a cluster.

use testbed::{Fault, Proxy, Workspace};

use super::{manifest, template};
use crate::support::config_map;

#[test]
fn validate_and_values_from_read_the_cluster() {
    let t = Workspace::new();
    t.create(&config_map("settings", "values.yaml: 'size: 7'"));
    let data = "kinds: {{ .Capabilities.APIVersions.Has `apps/v1/Deployment` | quote }}\n\
                own: {{ lookup `v1` `ConfigMap` .Release.Namespace `settings` | len | quote }}\n\
                values: {{ toJson .Values | squote }}";
    t.chart("app", "", &[("a.yaml", &config_map("new", data))]);
    let looked_up = r#"
        interpret = "layers"
        values = ["found: '{{ lookup `v1` `ConfigMap` .Release.Namespace `settings` | empty | not }}'"]"#;
    let sources = [
        template("live", &format!("validate = true{looked_up}")),
        template("offline", looked_up),
        template("referring", "values_from {\n kind = \"ConfigMap\"\n name = \"settings\"\n}"),
    ];
    t.configure(&sources.concat());
    t.apply();
    assert!(manifest(&t, "live").ends_with("kinds: \"true\"\n  own: \"0\"\n  values: '{\"found\":\"true\"}'\n"));
    assert!(manifest(&t, "offline").ends_with("kinds: \"false\"\n  own: \"0\"\n  values: '{\"found\":\"false\"}'\n"));
    assert!(manifest(&t, "referring").contains(r#"{"size":7}"#));
    assert!(t.get("ConfigMap", "new").is_none());
}

#[test]
fn validate_reports_what_an_install_would_meet() {
    let t = Workspace::new();
    t.create(&config_map("taken", "a: b"));
    t.chart("app", "", &[("a.yaml", "{{ toYaml .Values }}")]);
    let object = |label: &str, kind: &str, name: &str, field: &str, more: &str| {
        let values = format!("{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}}}, {field}: {{}}}}");
        template(label, &format!("validate = true\nvalues = [\"{values}\"]\n{more}"))
    };
    t.configure(&(object("kind", "Gizmo", "a", "data", "") + &object("owner", "ConfigMap", "taken", "data", "")));
    t.plan_fails().says("Gizmo").says("ConfigMap/taken");

    let sources = [
        object("upgrade", "ConfigMap", "taken", "data", "is_upgrade = true"),
        object("strict", "ConfigMap", "a", "reported", ""),
        object("lenient", "ConfigMap", "b", "tolerated", "disable_openapi_validation = true"),
    ];
    t.configure(&sources.concat());
    t.apply().says("unknown field \"reported\"").never_says("unknown field \"tolerated\"");

    let proxy = Proxy::start(&t);
    proxy.fail(Fault::Silence, |call| call.query.contains("dryRun"));
    t.configure(&object("slow", "ConfigMap", "a", "data", "timeout = 1"));
    t.plan_fails().says("no verdict within timeout (1s)");
}
