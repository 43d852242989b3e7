//! The revision after one that failed.

use serde_json::{Value, json};
use testbed::Workspace;

use super::{CLAIM, define_widget, deploy, fail, keys, secret};
use crate::verbatim::{annotated, claim, config_map, config_maps, custom, hook, object, workspace};

/// Creates an object with the marks by which Helm takes it into `web`.
fn hand_over(t: &Workspace, object: Value) {
    let mut object = annotated(object, "meta.helm.sh/release-name", "web");
    object["metadata"]["labels"]["app.kubernetes.io/managed-by"] = "Helm".into();
    t.create(&annotated(object, "meta.helm.sh/release-namespace", t.namespace()).to_string());
}

#[test]
fn a_revert_keeps_the_keys_that_others_wrote() {
    for when in ["pre", "post"] {
        let t = workspace();
        let bare = [secret("shared", "{}"), object("v1", "ConfigMap", "shared", "{}")];
        deploy(&t, &bare);
        for kind in ["Secret", "ConfigMap"] {
            t.patch(kind, "shared", json!({"data": {"theirs": "eA=="}}));
        }
        fail(&t, when, &[secret("shared", "data: {ours: eA==}"), config_map("shared", "ours: x")]);
        deploy(&t, &bare);
        assert!(keys(&t, "Secret", "shared").contains(&"theirs".to_owned()), "{when}");
        assert_eq!(keys(&t, "ConfigMap", "shared"), ["theirs"], "{when}");
    }
}

#[test]
fn a_manifest_that_was_never_applied_takes_no_field_with_it() {
    let t = workspace();
    deploy(&t, &[config_map("web", "size: small")]);
    t.patch("ConfigMap", "web", json!({"data": {"mode": "fast"}}));
    fail(&t, "pre", &[config_map("web", "size: small, mode: fast")]);
    deploy(&t, &[config_map("web", "size: small")]);
    assert_eq!(keys(&t, "ConfigMap", "web"), ["mode", "size"]);
}

#[test]
fn a_revert_keeps_objects_that_are_older_than_the_attempt() {
    for when in ["pre", "post"] {
        let t = workspace();
        let older = [claim("data"), config_map("older", "")];
        deploy(&t, &[config_map("web", "")]);
        older.iter().for_each(|object| hand_over(&t, object.clone()));
        let uids = || [t.uid(CLAIM, "data"), t.uid("ConfigMap", "older")];
        let before = uids();
        fail(&t, when, &older);
        deploy(&t, &[config_map("web", "")]);
        assert_eq!(uids(), before, "{when}");
    }
}

#[test]
fn a_revert_keeps_an_object_that_someone_made_after_an_attempt_that_applied_nothing() {
    let t = workspace();
    deploy(&t, &[config_map("web", "")]);
    fail(&t, "pre", &[config_map("later", "")]);
    hand_over(&t, config_map("later", ""));
    deploy(&t, &[config_map("web", "")]);
    assert_eq!(config_maps(&t), ["later", "web"]);
}

#[test]
fn a_revert_removes_what_the_attempt_created_unless_it_holds_data() {
    let t = workspace();
    let (widget, namespace) = (define_widget(&t), format!("{}-added", t.namespace()));
    deploy(&t, &[config_map("web", "")]);
    let data = [
        claim("data"),
        secret("data", "{}"),
        custom(&t, "Widget", "data", ""),
        object("v1", "Namespace", &namespace, "{}"),
    ];
    fail(&t, "post", &[&data[..], &[config_map("web", ""), config_map("litter", "")]].concat());
    let uids =
        || [t.uid(CLAIM, "data"), t.uid("Secret", "data"), t.uid(&widget, "data"), t.uid("Namespace", &namespace)];
    let before = uids();
    deploy(&t, &[config_map("web", "")]);
    assert_eq!((uids(), config_maps(&t)), (before, vec!["web".to_owned()]));
}

#[test]
fn a_retry_keeps_what_a_hook_made_once() {
    for is_first_install in [true, false] {
        let t = workspace();
        if !is_first_install {
            deploy(&t, &[config_map("web", "")]);
        }
        let made = [secret("once", "stringData: {password: drawn}"), config_map("once", "id: drawn")];
        fail(&t, "post", &made.map(|object| hook(object, "pre-install,pre-upgrade")));
        let uids = || [t.uid("Secret", "once"), t.uid("ConfigMap", "once")];
        let before = uids();
        // A chart that finds them with `lookup` renders them no more.
        deploy(&t, &[config_map("web", "")]);
        assert_eq!(uids(), before, "first install: {is_first_install}");
    }
}
