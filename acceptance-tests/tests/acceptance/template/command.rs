//! The `template` command.

use testbed::Workspace;
use testbed::publishing::Repository;

use super::write_chart;

#[test]
fn it_prints_what_helm_template_prints() {
    let repository = Repository::start();
    repository.publish("echo", &["1.0.0", "1.1.0"]);
    let t = Workspace::offline();
    write_chart(&t);
    t.write("more.yaml", "\u{FEFF}size: 2\r\nname: 名前");
    t.write_executable("rename", "#!/bin/sh\nsed \"s/name: facts/name: $1/\"\n");
    let remote = format!("web echo --repo {} --version 1.0.0", repository.url());
    let lines = [
        "./app",
        "web ./app -n space -f more.yaml --set a.b=1 --kube-version 1.29 -a extra/v1 --is-upgrade",
        "web ./app --include-crds --skip-tests --post-renderer ./rename --post-renderer-args renamed",
        "web ./app --no-hooks",
        "web ./app -s templates/hooks/* --show-only templates/facts.yaml",
        &remote,
    ];
    for line in lines {
        let arguments: Vec<&str> = ["template"].into_iter().chain(line.split(' ')).collect();
        assert_eq!(t.command(&arguments).succeeds().stdout, t.helm(&arguments).stdout, "{line}");
    }
}

#[test]
fn it_fails_with_the_cause() {
    let t = Workspace::offline();
    t.chart("app", "", &[("a.yaml", "a: {{ required `set a host` .Values.host }}")]);
    t.command(&["template", "web", "./app"]).fails().says("app/templates/a.yaml:1:7: set a host");
    t.command(&["template", "Web", "./app"]).fails().says("A release's name has 1 to 53 characters");
    t.command(&["template", "web", "./none"]).fails().says("./none");
}
