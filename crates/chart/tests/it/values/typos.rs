use chart::values::typos;

use super::*;

fn warnings(layer: &str) -> Vec<String> {
    let chart = TestChart::new(&[
        (
            "values.yaml",
            "replicaCount: 1\nimage: {tag: a}\nlabels: {app: a}\nworker1: {}\nports: []\n# port: 80\nhost: a",
        ),
        ("values.schema.json", r#"{"properties": {"schedule": {}}}"#),
        ("templates/a.yaml", "a: {{ .Values.extra.volumes }} {{ with .Values }}{{ .hosts }}{{ end }}"),
        ("charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0"),
        ("charts/db/values.yaml", "username: a\nglobal: {registry: a}"),
    ])
    .load();
    typos(&chart, &run_layers(yaml_layers(&[layer]), Some(&chart)).unwrap()).iter().map(ToString::to_string).collect()
}

#[test]
fn a_key_one_slip_from_a_known_one_is_warned_of() {
    assert_eq!(
        warnings("\nreplicaCont: 2"),
        ["values[0], line 2: the chart does not know replicaCont. Did you mean replicaCount?"]
    );
    let slips = [
        ("replicacount: 2", "replicaCount"),
        ("replica_count: 2", "replicaCount"),
        ("imagr: {}", "image"),
        ("image: {tga: b}", "image.tag"),
        ("schedules: a", "schedule"),
        ("extra: {volume: []}", "extra.volumes"),
        ("db: {usrname: a}", "db.username"),
        ("global: {regsitry: a}", "global.registry"),
    ];
    for (layer, meant) in slips {
        assert!(warnings(layer).concat().ends_with(&format!("Did you mean {meant}?")), "{layer}");
    }
}

#[test]
fn other_unknown_keys_are_not() {
    assert_eq!(warnings("{unrelated: 1, labels: {api: b}, worker2: {}, port: 80, hosts: [], replicas: 2}"), [""; 0]);
}
