use chart::values::{Cloak, Secrets};
use serde_json::json;

use super::*;
use crate::manifest::objects;

fn document(kind: &str, name: &str, rest: &str) -> String {
    let version = match kind {
        "Deployment" | "StatefulSet" => "apps/v1",
        "Widget" => "example.test/v1",
        _ => "v1",
    };
    format!("---\napiVersion: {version}\nkind: {kind}\nmetadata: {{name: {name}}}\n{rest}\n")
}

fn redactor() -> Redactor {
    Redactor::new(&json!({}), &Secrets::default(), Cloak::Credentials)
}

fn lines(before: &str, after: &str, recreated: &[&str]) -> Vec<String> {
    let (redactor, kinds) = (redactor(), Vec::from_iter(recreated.iter().map(|kind| kind.parse().unwrap())));
    let mut changes = Changes::new("apps", &redactor);
    changes.write(&objects(before), &objects(&after.replace('?', UNKNOWN)), &kinds);
    changes.into_lines("(drawn anew)")
}

#[test]
fn each_field_has_a_line_with_its_old_and_new_value() {
    let long = |middle| format!("a: {}{middle}{}", "word ".repeat(60), " word".repeat(60));
    for (old, new, expected) in [
        ("a: 1", "a: 2", &["a: 1 -> 2"][..]),
        ("{a: 1, b: null}", "a: 1.0", &[]),
        ("a: 1", "a: '1'", &["a: now in quotes"]),
        ("{}", "{a: {b: x, c: ''}, d: {}}", &["a.b: (none) -> x", "a.c: (none) -> \"\"", "d: (none) -> {}"]),
        ("a: {b: x}", "a: z", &["a.b: x -> (none)", "a: (none) -> z"]),
        ("l: [{name: a, v: 1}]", "l: [{name: b, v: 1}, {name: a, v: 2}]", &["l[b].v: (none) -> 1", "l[a].v: 1 -> 2"]),
        ("l: [{name: a}, {name: b}]", "l: [{name: a}]", &["l[b].name: b -> (none)"]),
        ("l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a}]", &["l, order: a, b -> b, a"]),
        ("args: [a, c, d]", "args: [a, b, c, e]", &["args[1]: (none) -> b", "args[3]: d -> e"]),
        (
            "d: {db.conf: \"a\\n  max 100\\nz\\n\"}",
            "d: {db.conf: \"new\\na\\n  max 500\\nz\\n\"}",
            &["d[db.conf], line 1: (none) -> new", "d[db.conf], line 3: max 100 -> max 500"],
        ),
        ("a: \"x\\n\"", "a: x", &["a: only the last line break changes"]),
        (
            "{a: old, b: 'at old', c: 'at old'}",
            "{a: '?', b: 'at ?', c: 'on ?', d: '?'}",
            &["a (drawn anew)", "b (drawn anew)", "c: at old -> on (drawn anew)", "d: (none) -> (drawn anew)"],
        ),
    ] {
        let wrap = |body: &str| {
            document(
                "Pod",
                "web",
                &crate::manifest::yaml(body)
                    .as_object()
                    .unwrap()
                    .iter()
                    .map(|(key, value)| format!("{key}: {value}\n"))
                    .collect::<String>(),
            )
        };
        let expected: Vec<_> = expected.iter().map(|words| format!("~ Pod/web: {words}")).collect();
        assert_eq!(lines(&wrap(old), &wrap(new), &[]), expected, "{old} to {new}");
    }
    let cut = lines(&document("Pod", "web", &long("old")), &document("Pod", "web", &long("new")), &[]).remove(0);
    assert!(cut.contains("word old word") && cut.contains("word new word") && cut.len() < 500, "{cut}");
}

#[test]
fn no_secret_is_shown() {
    for (kind, template, expected) in [
        ("Secret", "data: {password: '@'}", "data.password (sensitive)"),
        ("Pod", "env: [{name: DB_PASSWORD, value: '@'}]", "env[DB_PASSWORD].value (sensitive)"),
        ("Pod", "args: [--password, '@']", "args[1] (sensitive)"),
        ("Pod", "args: ['--token=@']", "args[0] (sensitive)"),
        ("ConfigMap", "data: {a: \"user = app\\npassword = @\\n\"}", "data.a, line 2 (sensitive)"),
    ] {
        let [old, new] = ["winter", "summer"].map(|secret| document(kind, "web", &template.replace('@', secret)));
        assert_eq!(lines(&old, &new, &[]), [format!("~ {kind}/web: {expected}")]);
    }
}

#[test]
fn the_gravest_comes_first_and_one_change_to_many_is_one_line() {
    let manifest = |version: u32, more: &str| {
        let maps = (0..8).map(|n| document("ConfigMap", &format!("c{n}"), &format!("version: v{version}")));
        maps.collect::<String>()
            + more
            + &document("Deployment", "web", &format!("spec: {{template: {{size: {version}}}}}"))
    };
    let redactor = redactor();
    let mut changes = Changes::new("apps", &redactor);
    let gone = objects(
        &[("Service", "old"), ("PersistentVolumeClaim", "data"), ("Secret", "kept")]
            .map(|(kind, name)| document(kind, name, ""))
            .concat(),
    );
    changes.run(&objects(&document("Pod", "migrate", ""))[0], "pre-upgrade", true);
    changes.write(&objects(&manifest(1, "")), &objects(&manifest(2, &document("Service", "new", ""))), &[]);
    gone.iter().for_each(|object| changes.remove(object, object.id.name != "kept"));
    let found = changes.into_lines("");
    let expected = [
        "- PersistentVolumeClaim/data (its data is deleted)",
        "- Service/old",
        "~ Deployment/web: spec.template.size: 1 -> 2 (restarts pods)",
        "+ Service/new",
        "- Secret/kept (kept in the cluster)",
        "~ 8 objects: version: v1 -> v2",
        "> Pod/migrate runs as a pre-upgrade hook",
    ];
    assert_eq!(found, expected);
}

#[test]
fn only_a_listed_kind_is_shown_as_created_again() {
    let manifest = |text| {
        document("StatefulSet", "db", &format!("spec: {{serviceName: {text}}}"))
            + &document("Widget", "w", &format!("size: {text}"))
    };
    let found = lines(&manifest("a"), &manifest("b"), &["StatefulSet", "Widget"]);
    let expected = [
        "-/+ StatefulSet/db: spec.serviceName: a -> b (its pods and claims stay)",
        "~ Widget/w: size: a -> b (created again if the field is immutable)",
    ];
    assert_eq!(found, expected);
    assert_eq!(lines(&manifest("a"), &manifest("b"), &[])[0], "~ StatefulSet/db: spec.serviceName: a -> b");
}
