//! An upgrade asks the server before it writes, and `recreate_on_immutable` is the way through.

use serde_json::{Value, json};
use testbed::{Workspace, eventually};

use crate::support::WEB;
use crate::verbatim::{config_map, deployment, hook, object, release, task, workspace};

fn stateful_set(service: &str, label: &str) -> Value {
    let mut set = deployment("db", "db");
    set["kind"] = "StatefulSet".into();
    set["spec"]["serviceName"] = service.into();
    set["spec"]["selector"]["matchLabels"]["app"] = label.into();
    set["spec"]["template"]["metadata"]["labels"]["app"] = label.into();
    set["spec"]["persistentVolumeClaimRetentionPolicy"] = json!({"whenDeleted": "Delete"});
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    set["spec"]["volumeClaimTemplates"] = json!([{"metadata": {"name": "data"}, "spec": claim}]);
    set
}

fn configure(t: &Workspace, version: &str, objects: &[Value], arguments: &str) {
    t.configure(&release(
        t,
        "web",
        &[&[config_map("web", &format!("version: {version}"))], objects].concat(),
        arguments,
    ));
}

#[test]
fn what_the_server_would_refuse_is_a_warning_and_then_changes_nothing() {
    let t = workspace();
    configure(&t, "first", &[stateful_set("first", "db")], "wait = false");
    t.apply();
    let mut greedy = deployment("api", "api");
    greedy["spec"]["template"]["spec"]["containers"][0]["resources"] = json!({"limits": {"memory": "3 gigs"}});
    configure(&t, "second", &[stateful_set("second", "db"), greedy], "wait = false");
    let plan = t.plan();
    plan.says(&format!("The cluster would refuse the upgrade of {}/web", t.namespace()));
    plan.says("add \"StatefulSet\" to recreate_on_immutable").says("cannot create Deployment/api");
    plan.try_apply().fails().says("none of its objects was changed");
    assert_eq!((t.history("web").len(), &t.object("ConfigMap", "web")["data"]["version"]), (1, &json!("first")));
}

#[test]
fn a_bad_label_is_refused_before_any_write_though_only_labels_change() {
    let t = workspace();
    let configure = |version: &str, last: &str| {
        let mut objects = ["a", "b", "c"].map(|name| config_map(name, ""));
        objects.iter_mut().for_each(|object| object["metadata"]["labels"] = json!({"version": version, "tier": "web"}));
        objects[2]["metadata"]["labels"]["tier"] = last.into();
        t.configure(&release(&t, "web", &objects, ""));
    };
    configure("one", "web");
    t.apply();
    configure("two", "two words");
    let plan = t.plan();
    plan.says("The cluster would refuse").says("ConfigMap/c");
    plan.try_apply().fails().says("none of its objects was changed");
    assert_eq!(t.object("ConfigMap", "a")["metadata"]["labels"]["version"], "one");
}

#[test]
fn the_apply_asks_after_the_pre_upgrade_hooks() {
    let t = workspace();
    configure(&t, "first", &[stateful_set("first", "db")], "wait = false");
    t.apply();
    configure(&t, "second", &[stateful_set("second", "db"), hook(task("quick", "db"), "pre-upgrade")], "wait = false");
    t.apply_fails().says("none of its objects was changed");
    assert_eq!(t.object("ConfigMap", "web")["data"]["version"], "first");

    // Some charts have a hook that deletes what cannot be changed.
    configure(
        &t,
        "second",
        &[stateful_set("second", "db"), hook(task("slow", "manual"), "pre-upgrade")],
        "wait = false",
    );
    let plan = t.plan();
    plan.says("data.version: first -> second");
    let mut apply = t.spawn(&["apply", plan.file()]);
    apply.until("the hook", || t.get("Pod", "slow"));
    t.delete("StatefulSet", "db");
    t.start_pods();
    apply.wait().succeeds();
}

#[test]
fn a_policys_refusal_is_seen_by_the_plan() {
    const ADMISSION: &str = "admissionregistration.k8s.io/v1";
    let t = workspace();
    let name = t.namespace();
    configure(&t, "first", &[], "");
    t.apply();
    let rules = "[{apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [configmaps]}]";
    let check = "[{expression: \"object.?data.?version.orValue('') != 'second'\", message: not that one}]";
    let policy = format!("spec: {{matchConstraints: {{resourceRules: {rules}}}, validations: {check}}}");
    t.create(&object(ADMISSION, "ValidatingAdmissionPolicy", name, &policy).to_string());
    let here = format!("{{namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {name}}}}}}}");
    let binding = format!("spec: {{policyName: {name}, validationActions: [Deny], matchResources: {here}}}");
    t.create(&object(ADMISSION, "ValidatingAdmissionPolicyBinding", name, &binding).to_string());

    configure(&t, "second", &[], "recreate_on_immutable = [\"ConfigMap\"]");
    eventually("the policy", || t.plan().text().contains("not that one").then_some(()));
    t.apply_fails().says("not that one");
}

#[test]
fn a_user_who_may_only_read_gets_a_plan_with_no_warning() {
    let t = workspace();
    configure(&t, "first", &[], "");
    t.apply();
    t.limit_rights(json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]));
    configure(&t, "second", &[deployment("api", "api")], "");
    t.plan().says("+ Deployment/api").never_warns();
}

#[test]
fn a_stateful_set_is_created_again_around_its_pods_and_claims() {
    let t = workspace();
    let arguments = "wait = false\nrecreate_on_immutable = [\"StatefulSet\"]";
    configure(&t, "first", &[stateful_set("first", "db")], arguments);
    t.apply();
    let uid = |kind: &str, name: &str| eventually(name, || t.get(kind, name))["metadata"]["uid"].take();
    let (pod, claim) = (uid("Pod", "db-0"), uid("PersistentVolumeClaim", "data-db-0"));

    configure(&t, "first", &[stateful_set("second", "db")], arguments);
    let plan = t.plan();
    plan.never_warns();
    let expected = json!(["-/+ StatefulSet/db: spec.serviceName: first -> second (its pods and claims stay)"]);
    assert_eq!(plan.change(WEB)["after"]["changes"], expected);
    plan.apply();
    assert_eq!(t.object("StatefulSet", "db")["spec"]["serviceName"], "second");
    assert_eq!(uid("Pod", "db-0"), pod);

    configure(&t, "first", &[stateful_set("second", "store")], arguments);
    t.apply();
    let set = uid("StatefulSet", "db");
    eventually("the pod's new owner", || {
        t.get("Pod", "db-0").filter(|pod| pod["metadata"]["ownerReferences"][0]["uid"] == set)
    });
    let kept = t.object("PersistentVolumeClaim", "data-db-0")["metadata"].take();
    assert_eq!((&kept["uid"], &kept["deletionTimestamp"]), (&claim, &Value::Null));
}

#[test]
fn what_cannot_be_created_is_not_deleted() {
    let t = workspace();
    configure(&t, "first", &[deployment("api", "api")], "wait = false");
    t.apply();
    let mut invalid = deployment("api", "api");
    invalid["spec"]["selector"]["matchLabels"]["app"] = "other".into();
    configure(&t, "first", &[invalid], "wait = false\nrecreate_on_immutable = [\"Deployment\"]");
    t.apply_fails().says("does not match template");
    assert_eq!(t.object("Deployment", "api")["spec"]["selector"]["matchLabels"]["app"], "api");
}

#[test]
fn a_claim_is_never_created_again() {
    let t = Workspace::offline();
    t.configure(&crate::support::web("recreate_on_immutable = [\"Job\", \"PersistentVolumeClaim\"]"));
    t.terraform(&["validate"]).fails().says("recreate_on_immutable[1]").says("deletes data");
}
