//! Users with few rights, and clusters with a part that is broken.

use serde_json::json;
use testbed::eventually;

use crate::verbatim::{
    config_map, config_maps, custom, definition, deployment, group, hook, object, release, task, workspace,
};

#[test]
fn rights_in_one_namespace_are_enough_for_the_whole_life_of_a_release() {
    let t = workspace();
    let widget = definition(&t, "Widget", "size: {type: integer}");
    t.create(&widget.to_string());
    eventually("the kind", || t.api().get(&format!("/apis/{}/v1/widgets", group(&t))));
    t.write("chart/crds/widget.yaml", widget.to_string());
    t.limit_rights(json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]));
    let configure = |name| {
        let check = hook(task("check", "web"), "post-install,pre-upgrade,pre-delete");
        let objects = [config_map(name, ""), deployment("web", name), custom(&t, "Widget", "w", "size: 1"), check];
        t.configure(&release(&t, "web", &objects, "create_namespace = true"));
    };
    for name in ["first", "second"] {
        configure(name);
        t.apply().never_says("Forbidden");
        assert_eq!(config_maps(&t), [name]);
    }
    t.destroy();
    assert!(config_maps(&t).is_empty() && t.history("web").is_empty());
    t.api().delete(&format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.{}", group(&t)));
}

#[test]
fn records_need_no_right_to_patch() {
    let t = workspace();
    t.limit_rights(json!([
        {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get", "list", "create", "update", "delete"]},
        {"apiGroups": ["apps"], "resources": ["*"], "verbs": ["*"]},
    ]));
    t.configure(&release(&t, "web", &[deployment("web", "manual")], ""));
    let metadata = || t.get("Secret", "sh.helm.release.v1.web.v1").map(|record| record["metadata"].clone());
    let mut apply = t.spawn_apply();
    let first = apply.until("the record", metadata);
    apply.until("a heartbeat", || metadata().filter(|now| now["annotations"] != first["annotations"]));
    apply.until("the pod", || (t.start_pods() > 0).then_some(()));
    apply.wait().succeeds().never_says("forbidden");
    assert!(metadata().unwrap()["labels"]["terraform-provider-helm/claim"].is_null());
}

#[test]
fn a_broken_aggregated_api_does_not_stop_a_release_that_does_not_use_it() {
    let t = workspace();
    let (group, namespace) = (group(&t), t.namespace());
    // Its Service does not exist, so the API server has nothing to dial.
    let spec = format!(
        "spec: {{group: {group}, version: v1, groupPriorityMinimum: 100, versionPriority: 100, \
         insecureSkipTLSVerify: true, service: {{namespace: {namespace}, name: missing}}}}"
    );
    let sees = |version: &str| format!("{{{{ .Capabilities.APIVersions.Has \"{version}\" }}}}");
    let name = format!("{}-{}", sees("apps/v1/Deployment"), sees(&format!("{group}/v1")));
    t.write("chart/templates/sees.yaml", format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}"));
    t.configure(&release(&t, "web", &[], ""));

    t.create(&object("apiregistration.k8s.io/v1", "APIService", &format!("v1.{group}"), &spec).to_string());
    eventually("the broken group", || t.api().get("/apis").filter(|groups| groups.to_string().contains(&group)));
    let run = t.terraform(&["apply", "-auto-approve"]);
    // While it exists no namespace can be deleted, so it goes before anything can fail.
    t.api().delete(&format!("/apis/apiregistration.k8s.io/v1/apiservices/v1.{group}"));
    run.succeeds();
    assert_eq!(config_maps(&t), ["true-false"]);
}
