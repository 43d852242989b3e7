//! How values reach a release: `set`, merge directives and environments.

use serde_json::json;
use testbed::Workspace;

use crate::support::{config_map, installed, web};

#[test]
fn a_set_value_with_a_comma_is_refused() {
    let t = installed("", r#"set = [{ name = "base", value = "dc=example\\,dc=com" }]"#);
    assert_eq!(t.seen_values("web"), json!({"base": "dc=example,dc=com"}));
    t.write("secret", "dc=MARKone,MARKtwo=com");
    for argument in ["set", "set_sensitive"] {
        t.configure(&web(&format!(r#"{argument} = [{{ name = "base", value = file("secret") }}]"#)));
        t.plan_fails().says(&format!("{argument}[0]")).says("verbatim").never_says("MARK");
    }
}

#[test]
fn a_set_list_has_the_items_that_were_written() {
    let lists = r#"set_list = [{ name = "none", value = [] }, { name = "some", value = ["a,b", "c\\,d", "1"] }]"#;
    let t = installed("none: [default]", lists);
    assert_eq!(t.seen_values("web"), json!({"none": [], "some": ["a,b", "c,d", 1]}));
}

#[test]
fn a_null_in_set_is_the_empty_text_with_a_warning() {
    let t = Workspace::new();
    t.echo_chart("app", "user: 1000");
    t.configure(&web(r#"set = [{ name = "user", value = null }]"#));
    t.apply().says("set[0]: the value is null").says("To delete the key");
    assert_eq!(t.seen_values("web"), json!({"user": ""}));
}

#[test]
fn a_number_that_is_printed_with_an_exponent_is_warned_of() {
    let t = Workspace::new();
    t.chart("app", "", &[("map.yaml", &config_map("web", "bytes: {{ .Values.bytes | quote }}"))]);
    t.configure(&web(r#"values = ["bytes: 52428800"]"#));
    t.apply().says("values[0], line 1: the chart prints the number at bytes").says("Quote it");
    assert_eq!(t.object("ConfigMap", "web")["data"]["bytes"], "5.24288e+07");
    t.edit("main.tf", "52428800", "'52428800'");
    t.apply().never_says("exponent");
    assert_eq!(t.object("ConfigMap", "web")["data"]["bytes"], "52428800");
}

#[test]
fn directives_act_on_the_defaults_and_leave_plain_values_in_the_record() {
    let t = Workspace::new();
    t.copy_example("directives");
    t.apply();

    let (orders, mail) = (t.object("ConfigMap", "workers-orders"), t.object("ConfigMap", "workers-mail"));
    let args = "--port=8080 --log-format=json";
    assert_eq!(orders["data"], json!({"ARGS": args, "THREADS": "4", "TOPICS": "control,orders"}));
    assert_eq!(mail["data"], json!({"ARGS": args, "THREADS": "1", "TOPICS": "control"}));
    assert_eq!(mail["metadata"]["labels"], json!({"team": "shop", "app.kubernetes.io/managed-by": "Helm"}));

    let stored = t.helm(&["get", "values", "workers", "--output=json"]);
    assert_eq!(stored.json(), t.output("values"));
    t.write("stored.json", &stored.never_says("(").stdout);
    let rendered = t.helm(&["template", "workers", "./chart", "--values=stored.json"]);
    assert_eq!(rendered.stdout.trim(), t.helm(&["get", "manifest", "workers"]).stdout.trim());
    t.plan_is_empty();

    t.edit("project.yaml", "(templates): [kinds.queue]\n    threads", "(templates): [kinds.cron]\n    threads");
    t.plan_fails().says("values[0], line 15: (templates) at workers.mail names kinds.cron, which does not exist");
}

#[test]
fn one_configuration_serves_every_environment() {
    let mut t = Workspace::new();
    t.copy_example("environments");
    let data = |t: &Workspace| t.object("ConfigMap", "greeter")["data"].clone();
    t.apply();
    let footer = "Served by greeter";
    assert_eq!(data(&t), json!({"CONTENT": "This is the default environment", "CACHE": "16M", "FOOTER": footer}));

    let awkward = "say \"hi\" # twice\nevil: true";
    t.set_env("TF_VAR_environment", "prod").set_env("TF_VAR_prod_greeting", awkward).apply();
    assert_eq!(data(&t), json!({"CONTENT": awkward, "CACHE": "512M", "FOOTER": footer}));
    let stored = t.helm(&["get", "values", "greeter", "--output=json"]).json();
    assert_eq!(stored, json!({"content": awkward, "cacheMegabytes": 512, "footer": "Served by {{ .Release.Name }}"}));

    t.set_env("TF_VAR_environment", "env2").plan().says("This is environment 2");
    t.edit("environments.yaml", "default\n        value: 16", "test\n        value: 16");
    t.plan_fails().says(r#"values[0], line 2: the value "cache-size" has no entry for the environment "env2""#);
}
