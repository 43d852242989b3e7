//! Interpreted values.

use std::sync::Arc;

use chart::render::{Lookup, LookupError, Options, ReleaseInfo};
use chart::values::{Body, Context, Inputs, Interpret, Layer, Resolved, Secrecy, resolve};
use serde_json::{Value, json};

use super::{json_of, outcome, path, run, yaml_layers};
use crate::oracle::TestChart;

fn inputs(texts: &[&str]) -> Inputs {
    Inputs { layers: yaml_layers(texts), interpret: Interpret::Layers, ..Inputs::default() }
}

fn interpreted(text: &str) -> String {
    outcome(run(&inputs(&[text]), None))
}

#[track_caller]
fn assert_gives(text: &str, expected: &str) {
    assert_eq!(interpreted(text), json_of(expected));
}

fn with_secret_layer(secret: &str, secrecy: Secrecy, text: &str) -> Inputs {
    let mut inputs = inputs(&[text]);
    inputs.layers.push(Layer { label: "secret".into(), secrecy, body: Body::Yaml(secret.into()) });
    inputs
}

fn secret_paths(resolved: &Resolved) -> String {
    resolved.secrets.iter().map(|(path, _)| path.to_string()).collect::<Vec<_>>().join(" ")
}

fn options() -> Options {
    Options::offline(ReleaseInfo::install("release", "default"))
}

#[test]
fn units_inherit_expressions_and_random_values_are_drawn_once() {
    let layer = r#"
kinds:
  job: { spec: { name: '{{ unitName . }}' } }
units:
  foo: { (templates): [kinds.job] }
  bar: { list: [a, b] }
  '{{ "b" }}az': { name: '{{ unitName }}' }
token: '{{ randAlphaNum 64 }}'
encoded: '{{ eval "token" | b64enc }}'
decoded: '{{ .Values.encoded | b64dec }}'
copy: '{{ eval "units.bar" | preserveType }}'
"#;
    let resolved = run(&inputs(&[layer]), None).unwrap();
    let values = &resolved.values;
    assert_eq!(values["kinds"]["job"]["spec"]["name"], "{{ unitName . }}");
    assert_eq!([&values["units"]["foo"]["spec"]["name"], &values["units"]["baz"]["name"]], ["foo", "baz"]);
    assert_eq!(values["token"].as_str().unwrap().len(), 64);
    assert_eq!(values["decoded"], values["token"]);
    assert_eq!(values["copy"], json!({"list": ["a", "b"]}));
    assert_eq!(secret_paths(&resolved), "decoded encoded token");
    assert!(resolved.used_seed && !resolved.used_lookup);
}

#[test]
fn order_does_not_matter_and_output_is_not_interpreted_again() {
    assert_gives(
        r#"{a: '{{ .Values.z | upper }}', z: '{{ eval "l[1]" }}!', l: [x, '{{ index .Values.l 0 }}y'], none: '{{ .Values.no }}'}"#,
        "{a: 'XY!', z: 'xy!', l: [x, xy], none: ''}",
    );
    assert_gives(r#"{a: '{{ "{{ b }}" }}', b: '{{ .Values.a }}'}"#, "{a: '{{ b }}', b: '{{ b }}'}");
    assert_gives(
        "{(raw)rules: {'{{ k }}': ['{{ $value }}']}, copy: '{{ .Values.rules | preserveType }}'}",
        "{rules: {'{{ k }}': ['{{ $value }}']}, copy: {'{{ k }}': ['{{ $value }}']}}",
    );
}

#[test]
fn an_expression_may_look_at_its_own_ancestors() {
    let layer = r#"
m:
  a: 1
  dug: '{{ dig "m" "a" 0 .Values }}{{ dig "no" 0 (deepCopy .Values.m) }}{{ hasKey .Values.m "dug" }}'
  names: '{{ range $k, $v := .Values.m }}{{ $k }}{{ if eq $k "a" }}={{ $v }}{{ end }} {{ end }}'
  others: '{{ omit .Values.m "others" "names" "dug" | toJson }}'
l: [a, '{{ len .Values.l }}{{ range $i, $v := .Values.l }}{{ if not $i }}{{ $v }}{{ end }}{{ end }}']
"#;
    assert_gives(layer, r#"{m: {a: 1, dug: 10true, names: 'a=1 dug names others ', others: '{"a":1}'}, l: [a, 2a]}"#);
}

#[test]
fn what_an_expression_changes_stays_with_it() {
    let layer = r#"{a: '{{ $_ := set .Values.m "k" 2 }}{{ .Values.m.k }}', b: '{{ .Values.m.k }}', m: {k: 1}}"#;
    assert_gives(layer, "{a: '2', b: '1', m: {k: 1}}");
}

#[test]
fn the_older_spellings_keep_types_and_drop_keys_and_items() {
    let layer = r#"
number: '{{ 42 | include "preserve-type" }}'
m:
  kept: |
    {{ tuple (list 1) true | include "set-only-if" }}
  gone: |
    {{ tuple 1 false | include "set-only-if" }}
  unset: '{{ .Values.no | include "set-if-defined" }}'
  set: '{{ false | include "set-if-defined" }}'
  '{{ tuple "key" false | include "set-only-if" }}': 1
l: ['{{ tuple "a" "" | include "set-only-if" }}', b]
seen: '{{ keys .Values.m }} {{ len .Values.l }} {{ eval "l[0]" }} {{ hasKey .Values.m "gone" }}'
"#;
    assert_gives(layer, "{number: 42, m: {kept: [1], set: false}, l: [b], seen: '[kept set] 1 b false'}");
}

#[test]
fn a_chart_lends_its_named_templates_and_under_all_its_defaults_are_interpreted() {
    let helpers = r#"{{ define "name" }}{{ .Release.Name }}-{{ .Chart.Name }}-{{ .Values.own }}{{ end }}
{{ define "as-bool" }}{{ dict "encapsulated-result" (eq . "true") | toJson }}{{ end }}"#;
    let defaults = "{own: '{{ 1 }}', parts: {web: {port: 80, tls: false}}}";
    let chart = TestChart::new(&[("templates/_helpers.tpl", helpers), ("values.yaml", defaults)]).load();
    let layer = r#"{name: '{{ include "name" . }}', flag: '{{ include "as-bool" "true" }}', parts: {'{{ "web" }}': {tls: true}}}"#;
    let under = |interpret| outcome(run(&Inputs { interpret, ..inputs(&[layer]) }, Some(&chart)));
    assert_eq!(
        under(Interpret::Layers),
        json_of("{name: 'release-test-{{ 1 }}', flag: true, parts: {web: {tls: true}}}")
    );
    assert_eq!(
        under(Interpret::All),
        json_of("{name: release-test-1, flag: true, own: '1', parts: {web: {tls: true}}}")
    );
    assert!(under(Interpret::Off).contains("{{ include"));
}

#[test]
fn random_values_follow_the_seed_the_path_and_the_position() {
    let drawn = |layer: &str, seed: &str| {
        let options = options();
        let context = Context { seed: Some(seed.as_bytes()), repeatable: true, ..Context::new(None, &options) };
        resolve(&inputs(&[layer]), &context).map(|resolved| resolved.values).map_err(|error| error.to_string())
    };
    let layer = "{b: '{{ randAlpha 9 }} {{ randAlpha 9 }}', c: '{{ randAlpha 9 }} {{ randAlpha 9 }}'}";
    let first = drawn(layer, "one").unwrap();
    let (left, right) = first["b"].as_str().unwrap().split_once(' ').unwrap();
    assert!(left != right && first["b"] != first["c"]);
    assert_ne!(drawn(layer, "two").unwrap()["b"], first["b"]);
    let edited = drawn("{a: '{{ uuidv4 }}{{ .Values.b }}', b: '{{ randAlpha 9 }} {{ randAlpha 9 }}'}", "one");
    assert_eq!(edited.unwrap()["b"], first["b"]);
    let refusal = drawn(r#"ca: '{{ (genCA "ca" 1).Cert }}'"#, "one").unwrap_err();
    assert!(refusal.contains("genCA") && refusal.contains("cannot give the same result"), "{refusal}");
}

#[test]
fn the_clock_and_the_revision_mark_what_follows_from_them() {
    let layer = "{at: '{{ now | unixEpoch }}', both: '{{ .Values.fixed }}/{{ .Values.revision }}', fixed: '{{ .Release.Name }}', \
                 revision: '{{ .Release.Revision }}'}";
    let options = options();
    let context = Context { now: jiff::Timestamp::from_second(99).unwrap(), ..Context::new(None, &options) };
    let resolved = resolve(&inputs(&[layer]), &context).unwrap();
    assert_eq!(resolved.values, json!({"at": "99", "both": "release/1", "fixed": "release", "revision": "1"}));
    assert_eq!(resolved.volatile, ["at", "both", "revision"].map(path));
    assert!(resolved.secrets.is_empty());
}

struct OneSecret;

impl Lookup for OneSecret {
    fn lookup(&self, _: &str, kind: &str, _: &str, _: &str) -> Result<Option<Value>, LookupError> {
        if kind == "Secret" { Ok(Some(json!({"data": {"key": "live"}}))) } else { Err("forbidden".into()) }
    }
}

#[test]
fn what_comes_from_the_cluster_is_cloaked() {
    let layer = r#"{a: '{{ lookup "v1" "Secret" "n" "s" | dig "data" "key" "none" }}{{ .Values.b }}', b: '{{ 1 }}'}"#;
    let offline = run(&inputs(&[layer]), None).unwrap();
    assert_eq!(
        (offline.values["a"].as_str(), offline.used_lookup, offline.secrets.is_empty()),
        (Some("none1"), true, true)
    );

    let options = Options { lookup: Some(Arc::new(OneSecret)), ..options() };
    let live = resolve(&inputs(&[layer]), &Context::new(None, &options)).unwrap();
    assert_eq!((live.values["a"].as_str(), secret_paths(&live).as_str()), (Some("live1"), "a"));
    let refused = resolve(&inputs(&[&layer.replace("Secret", "Pod")]), &Context::new(None, &options));
    assert!(outcome(refused).ends_with("at a (values[0]): forbidden"));
}

#[test]
fn secrecy_follows_every_kind_of_use() {
    let layer = r#"
db: {host: h}
chained: '{{ .Values.url | sha256sum }}'
condition: '{{ if eq .Values.db.word "x" }}a{{ else }}b{{ end }}'
copy: '{{ .Values.db | preserveType }}'
dumped: '{{ toYaml .Values.db }}'
host: '{{ .Values.db.host }}{{ keys .Values.db }}'
keyed: {'{{ .Values.db.word }}': 1}
listed: '{{ keys .Values.keyed }}'
made: '{{ dict .Values.db.word 1 | preserveType }}'
url: '{{ tpl "{{ .Values.db.word }}" . }}'
"#;
    for secrecy in [Secrecy::Sensitive, Secrecy::FromSecret, Secrecy::WriteOnly] {
        let resolved = run(&with_secret_layer("db: {word: marker}", secrecy, layer), None).unwrap();
        assert_eq!(secret_paths(&resolved), "chained condition copy.word db.word dumped keyed listed made url");
        assert!(resolved.secrets.iter().all(|(_, found)| found == secrecy));
    }
}

#[test]
fn an_error_is_one_line() {
    assert_eq!(
        interpreted("units: {u: {patches: [{kind: '{{ div 1 0 }}'}]}}"),
        "failed to evaluate '{{ div 1 0 }}' at units.u.patches[0].kind (values[0]): integer divide by zero"
    );
    for (layer, ending) in [
        ("{a: '{{ .Values.b }}', b: '{{ eval \"a\" }}'}", "at a (values[0]): cycle: a → b → a"),
        ("m: {a: '{{ toJson .Values.m }}'}", "cycle: m.a → m.a"),
        ("{a: '{{ .Values.b }}', b: \"{{ fail\\n  `x\\ny` }}\"}", "'{{ fail `x y` }}' at b (values[0]): x y"),
        ("a: '{{ .Values.b.c }}'", "nil pointer evaluating interface {}.c (.Values.b is not set)"),
        ("a: '{{ eval \"b.c\" }}'", "there is no value at b.c"),
        ("a: '{{ unitName . }}'", "this expression is not inside an entry of `units`"),
        ("a: '{{ $labels.x }}'", "undefined variable \"$labels\""),
        ("a: {'{{ list | preserveType }}': 1}", "a key must be text, not a list"),
        ("a: '{{ 1 | preserveType }} more'", "with no other text, and nest at most 120 deep"),
    ] {
        let message = interpreted(layer);
        assert!(message.starts_with("failed to evaluate '") && message.ends_with(ending), "{message}");
    }
}

#[test]
fn an_error_never_quotes_a_secret_in_any_form() {
    for (secret, layer, says) in [
        ("word: marker", "a: '{{ fail (upper .Values.word) }}'", "fail failed"),
        ("word: marker", "a: '{{ include (upper .Values.word) . }}'", "include failed"),
        ("word: marker", "a: '{{ tpl (printf \"{{ %sx }}\" (upper .Values.word)) . }}'", "it failed"),
        ("word: marker", "a: '{{ .Values.word }}{{ .Values.no.x }}'", "(.Values.no is not set)"),
        ("word: marker", "'{{ upper .Values.word }}': 1", "a top-level key cannot be cloaked"),
        ("word: 'x{{ marker'", "", "(sensitive value) at word (secret): it holds `{{`"),
    ] {
        let message = outcome(run(&with_secret_layer(secret, Secrecy::Sensitive, layer), None));
        assert!(message.contains(says) && !message.to_lowercase().contains("marker"), "{message}");
    }
}

#[test]
fn endless_growth_and_endless_chains_are_refused() {
    let chain = |count: usize, link: &str| {
        let links = (0..count)
            .map(|index| format!("k{index}: '{}'\n", link.replace("NEXT", &format!(".Values.k{}", index + 1))));
        interpreted(&format!("{}k{count}: x", links.collect::<String>()))
    };
    assert!(chain(2_000, "{{ NEXT }}").starts_with(r#"{"k0":"x""#));
    for (message, cause) in [
        (chain(10_001, "{{ NEXT }}"), "call each other too deeply"),
        (chain(40, "{{ NEXT }}{{ NEXT }}"), "64 MiB"),
        (chain(130, "{{ list NEXT | preserveType }}"), "nested deeper than the limit of 120"),
        (interpreted(r#"a: '{"encapsulated-result":[{{ repeat 1000001 "1," }}1]}'"#), "1000000 values"),
    ] {
        assert!(message.contains(cause) && message.len() < 2_000, "{message}");
    }
}
