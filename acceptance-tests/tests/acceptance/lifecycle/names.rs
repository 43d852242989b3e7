//! What a first install may take: a name, a namespace and objects that exist.

use crate::verbatim::{config_map, config_maps, release, values, workspace};

#[test]
fn a_name_in_use_is_refused_unless_replace_or_upgrade_install_allows_it() {
    let t = workspace();
    for name in ["live", "gone"] {
        values(&t, name, &[config_map(&format!("{name}-old"), "")]);
        t.helm(&["install", name, "./chart", "-f", &format!("{name}.yaml")]);
    }
    t.helm(&["uninstall", "gone", "--keep-history"]);
    let configure = |live, gone| {
        t.configure(
            &(release(&t, "live", &[config_map("live", "")], live)
                + &release(&t, "gone", &[config_map("gone", "")], gone)),
        );
    };

    configure("replace = true", "");
    t.apply_fails().says("still in use").says("`upgrade_install = true`").says("`replace = true`");
    assert_eq!(config_maps(&t), ["live-old"]);

    configure("upgrade_install = true", "replace = true");
    t.apply();
    assert_eq!(config_maps(&t), ["gone", "live"]);
    for (name, description) in [("live", "Upgrade complete"), ("gone", "Install complete")] {
        assert_eq!(t.history(name), ["superseded", "deployed"]);
        assert_eq!(t.records(name)[1]["info"]["description"], description);
    }
}

#[test]
fn an_object_that_exists_is_taken_only_with_take_ownership() {
    let t = workspace();
    t.create(&config_map("shared", "theirs: kept").to_string());
    let objects = [config_map("own", ""), config_map("shared", "ours: added")];
    t.configure(&release(&t, "first", &objects, ""));
    t.apply_fails().says("ConfigMap/shared already exists").says("take_ownership");
    assert_eq!((config_maps(&t), t.history("first").len()), (vec!["shared".to_owned()], 0));

    let first = release(&t, "first", &objects, "take_ownership = true");
    t.configure(&first);
    t.apply();
    let shared = t.object("ConfigMap", "shared");
    assert_eq!(shared["data"], config_map("", "theirs: kept, ours: added")["data"]);
    assert_eq!(shared["metadata"]["labels"]["app.kubernetes.io/managed-by"], "Helm");

    // An object that has moved on to another release outlives the first.
    let second = release(&t, "second", &objects[1..], "take_ownership = true");
    t.configure(&(first + &second));
    t.apply();
    t.configure(&second);
    t.apply();
    assert_eq!(config_maps(&t), ["shared"]);
}

#[test]
fn a_missing_namespace_is_named_or_created() {
    let t = workspace();
    let namespace = format!("{}-new", t.namespace());
    let configure = |create| {
        t.configure(&release(
            &t,
            "web",
            &[config_map("web", "")],
            &format!("namespace = {namespace:?}\ncreate_namespace = {create}"),
        ));
    };
    configure(false);
    t.apply_fails().says(&namespace).says("`create_namespace = true`");

    configure(true);
    t.apply();
    assert!(t.api().get(&format!("/api/v1/namespaces/{namespace}/configmaps/web")).is_some());
    t.destroy();
    t.api().delete(&format!("/api/v1/namespaces/{namespace}"));
}
