use chart::values::exponents;

use super::*;

#[test]
fn a_number_is_warned_of_only_where_it_is_printed_with_an_exponent() {
    let template = "kind: ConfigMap\ndata: {a: '{{ .Values.printed }} {{ .Values.small }} {{ .Values.set }}'}\n\
        b: {{ toYaml .Values.encoded }}\n---\nkind: Secret\ndata: {a: {{ toString .Values.hidden | b64enc }} }";
    let chart = TestChart::new(&[("templates/all.yaml", template)]).load();
    let yaml = yaml_layers(&["small: 999999\nprinted: 52428800\nencoded: 2000000\nhidden: 3000000"]);
    let resolved = run_layers([yaml, vec![set_layer("set", "52428800", SetKind::Auto)]].concat(), None).unwrap();
    let options = Options::offline(ReleaseInfo::install("a", "b"));
    let warnings = exponents(&resolved, &chart::render::render(&chart, &resolved.values, &options).unwrap());
    let starts: Vec<_> = warnings.iter().filter_map(|warning| warning.split(" with an exponent").next()).collect();
    let expected = [
        "values[0], line 4: the chart prints the number at hidden",
        "values[0], line 2: the chart prints the number at printed",
    ];
    assert_eq!(starts, expected);
}
