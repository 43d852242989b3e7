//! `examples/catalogue`.

use testbed::Workspace;

#[test]
fn one_application_follows_the_default_revision_and_one_is_pinned() {
    let mut t = Workspace::new();
    let namespace = t.namespace().to_owned();
    t.set_env("TF_VAR_namespace", namespace).copy_example("catalogue");
    t.apply().never_says("only-for-this-example");
    let replicas = |name| t.object("Deployment", name)["spec"]["replicas"].clone();
    assert_eq!([replicas("shop-web"), replicas("blog-web")], [2, 1]);
    assert_eq!(t.output("forms")["cached-site"][1]["options"][1], "large");

    t.edit("templates/cached-site.yaml", "CACHE_HOST", "CACHE_ADDRESS");
    t.apply();
    assert_eq!(["shop-cache", "shop-web", "blog-cache", "blog-web"].map(|name| t.history(name).len()), [1, 2, 1, 1]);
    t.plan_is_empty();
}
