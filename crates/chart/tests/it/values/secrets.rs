use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chart::values::{CLOAKED, Cloak, Redactor, Secrecy, Secrets, View};
use sha2::{Digest, Sha256};

use super::*;

fn secret(secrecy: Secrecy, yaml: &str) -> Layer {
    Layer { label: "secret".into(), secrecy, body: Body::Yaml(yaml.into()) }
}

fn view(layers: Vec<Layer>, cloak: Cloak, key: Option<&[u8]>) -> View {
    let resolved = run_layers(layers, None).unwrap();
    View::of(&resolved.values, &resolved.secrets, cloak, key)
}

/// As [`json_of`], with `X` for the cloak.
fn cloaked(yaml: &str) -> String {
    json_of(&yaml.replace('X', CLOAKED))
}

#[test]
fn each_secrecy_is_shown_only_where_it_may_be() {
    let layers = vec![
        secret(Secrecy::Sensitive, "a: {s: 1, overridden: 1}\nl: [1]"),
        secret(Secrecy::FromSecret, "a: {f: 2}"),
        secret(Secrecy::WriteOnly, "a: {w: 3}"),
        Layer::plain("plain", Body::Yaml("a: {overridden: 4}\nenv: [{k: 5}]".into())),
        Layer { secrecy: Secrecy::Sensitive, ..set_layer(r"env[0].x\.y", "6", SetKind::Auto) },
    ];
    let view = view(layers, Cloak::Declared, None);
    assert_eq!(view.json, cloaked("{a: {s: X, f: X, w: X, overridden: 4}, l: X, env: [{k: 5, x.y: X}]}"));
    assert_eq!(view.merged_values, cloaked("{a: {s: 1, f: X, w: X, overridden: 4}, l: [1], env: [{k: 5, x.y: 6}]}"));
}

#[test]
fn secrecy_follows_values_through_directives() {
    let layers = vec![
        secret(Secrecy::WriteOnly, "{base: {w: 1}, l: [1]}"),
        Layer::plain("plain", Body::Yaml("{heir: {(templates): [base]}, (append)l: [2], base: {p: {q: 1}}}".into())),
    ];
    let resolved = run(&Inputs { layers, sensitive_paths: vec![path("base.p")], ..Inputs::default() }, None).unwrap();
    let view = View::of(&resolved.values, &resolved.secrets, Cloak::Declared, None);
    assert_eq!(view.json, cloaked("{base: {w: X, p: X}, heir: {w: X, p: X}, l: [X, 2]}"));
}

#[test]
fn subcharts_copies_of_secret_globals_are_secret() {
    let chart = TestChart::new(&[("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0")]).load();
    let resolved = run_layers(vec![secret(Secrecy::Sensitive, "global: {a: 1}")], Some(&chart)).unwrap();
    let Resolved { values, secrets, .. } = resolved.with_defaults(&chart).unwrap();
    assert_eq!(
        View::of(&values, &secrets, Cloak::Declared, None).json,
        cloaked("{global: {a: X}, sub: {global: {a: X}}}")
    );
}

#[test]
fn the_cloak_decides_what_is_hidden_besides_the_declared() {
    let shown = |cloak| view(yaml_layers(&["{a: [1, {b: no}], c: {}, token: t}"]), cloak, None).json;
    assert_eq!(shown(Cloak::Declared), json_of("{a: [1, {b: no}], c: {}, token: t}"));
    assert_eq!(shown(Cloak::Credentials), cloaked("{a: [1, {b: no}], c: {}, token: X}"));
    assert_eq!(shown(Cloak::All), cloaked("{a: [X, {b: X}], c: {}, token: X}"));
}

#[test]
fn the_hash_follows_a_cloaked_part_and_merged_values_keeps_it() {
    let view =
        |password: &str, key| view(yaml_layers(&[&format!("url: redis://:{password}@cache")]), Cloak::Credentials, key);
    assert_ne!(view("one", Some(b"k")).hash, view("two", Some(b"k")).hash);
    assert_eq!(view("one", None).hash, hex::encode(Sha256::digest(cloaked("url: redis://X@cache"))));
    assert_eq!(view("one", None).merged_values, json_of("url: redis://:one@cache"));
}

#[test]
fn paths_stored_as_a_bare_list_are_read() {
    let secrets: Secrets = serde_json::from_str(r#"[[["a", 0], "write_only"]]"#).unwrap();
    assert_eq!(secrets.iter().collect::<Vec<_>>(), [(&path("a[0]"), Secrecy::WriteOnly)]);
    assert_eq!(secrets.findings, None);
}

#[test]
fn the_hash_follows_secrets_under_the_key_and_leaves_out_write_only_values() {
    let hash = |secrecy, yaml: &str, key: Option<&[u8]>| {
        view([yaml_layers(&["a: <1>"]), vec![secret(secrecy, yaml)]].concat(), Cloak::Credentials, key).hash
    };
    let plain = view(yaml_layers(&["a: <1>"]), Cloak::Credentials, Some(b"k"));
    assert_eq!((&plain.hash, plain.depends_on_key), (&hex::encode(Sha256::digest(&plain.json)), false));
    assert_eq!(hash(Secrecy::WriteOnly, "b: {c: {d: 1}}", Some(b"k")), plain.hash);
    for secrecy in [Secrecy::Plain, Secrecy::Sensitive, Secrecy::FromSecret] {
        assert_ne!(hash(secrecy, "token: 1", Some(b"k")), hash(secrecy, "token: 2", Some(b"k")));
        assert_ne!(hash(secrecy, "token: 1", Some(b"k")), hash(secrecy, "token: 1", Some(b"other")));
        assert_eq!(hash(secrecy, "token: 1", None), hex::encode(Sha256::digest(cloaked("{a: <1>, token: X}"))));
    }
}

#[test]
fn a_view_is_the_same_after_a_trip_through_a_record() {
    let numbers = "[1, 1.0, 1e6, 1e20, 1e21, 12345678901234567890, -0.0, 1e-7]";
    let layers =
        vec![secret(Secrecy::Plain, &format!("a: {numbers}")), secret(Secrecy::Sensitive, &format!("b: {numbers}"))];
    let Resolved { values, secrets, .. } = run_layers(layers, None).unwrap();
    let stored_values = serde_json::from_str(&chart::json::to_string(&values)).unwrap();
    let stored_secrets = serde_json::from_value(serde_json::to_value(&secrets).unwrap()).unwrap();
    let [before, after] = [(&values, &secrets), (&stored_values, &stored_secrets)]
        .map(|(values, secrets)| View::of(values, secrets, Cloak::Credentials, Some(b"k")));
    assert_eq!((before.json, before.merged_values, before.hash), (after.json, after.merged_values, after.hash));
}

#[test]
fn secrets_are_removed_from_text_in_every_spelling() {
    let secret = "it's <a> \"hunter2\"\n  second line";
    let values = serde_json::json!({"password": secret, "token": 1234567.0, "dsn": "x", "url": "a://u:in-a-url@h"});
    let redactor = Redactor::new(&values, &Secrets::default(), Cloak::Credentials);
    let quoted = [chart::json::to_string(&secret.into()), format!("{secret:?}"), chart::yaml::write(&values)];
    for text in quoted.into_iter().chain([secret.replace('\'', "''"), "in-a-url 1.234567e+06".into()]) {
        let redacted = redactor.redact(&text);
        assert!(["hunter2", "second", "234567", "in-a-url"].iter().all(|part| !redacted.contains(part)), "{redacted}");
    }
    assert_eq!(redactor.redact(&format!("a {} b", STANDARD.encode(secret))), format!("a {CLOAKED} b"));
    for user in ["u:", "us:", "use:"] {
        assert!(redactor.redact(&STANDARD.encode(format!("{user}{secret}"))).len() < CLOAKED.len() + 12);
    }
    assert_eq!(redactor.redact("x is next"), format!("{CLOAKED} is next"));
}
