//! `helm_template` and the `template` command.

mod command;
mod data_source;
mod ephemeral;
mod step_limit;
mod validate;

use testbed::Workspace;

use crate::support::config_map;

/// A data source of the chart in `./app`, with more arguments.
fn template(label: &str, arguments: &str) -> String {
    format!("data \"helm_template\" \"{label}\" {{\n  name = \"web\"\n  chart = \"./app\"\n{arguments}\n}}\n")
}

fn manifest(t: &Workspace, label: &str) -> String {
    t.state(&format!("data.helm_template.{label}"))["manifest"].as_str().unwrap().to_owned()
}

/// Writes `./app`: more than ten documents, hooks, a test, notes, CRDs and a subchart.
fn write_chart(t: &Workspace) {
    let facts = "release: {{ toJson .Release | quote }}\nvalues: {{ toJson .Values | quote }}\n\
                 kube: {{ .Capabilities.KubeVersion.Version }}\nextra: {{ .Capabilities.APIVersions.Has `extra/v1` | quote }}";
    let many = format!("{{{{ range until 11 }}}}\n---\n{}{{{{ end }}}}", config_map("n{{ . }}", "a: b"));
    let hook = |name: &str, event: &str| {
        format!("kind: Pod\nmetadata: {{name: {name}, annotations: {{helm.sh/hook: {event}}}}}\n")
    };
    let templates = [
        ("facts.yaml", &*config_map("facts", facts)),
        ("many.yaml", &many),
        ("hooks/migrate.yaml", &hook("migrate", "pre-install")),
        ("hooks/test.yaml", &hook("check", "test")),
        ("NOTES.txt", "Notes of {{ .Release.Name }}\n"),
    ];
    t.chart("app", "size: 1\n", &templates);
    t.write("app/crds/widgets.yaml", "---\nkind: CustomResourceDefinition\n---\nkind: Second\n");
    t.chart("app/charts/db", "", &[("service.yaml", "kind: Service\n"), ("NOTES.txt", "Notes of db\n")]);
}
