//! Charts, values and a repository in the sizes that platforms use.

use std::fmt::Write;

use testbed::publishing::{Repository, package};

/// The name of the chart that [`platform`] packs.
pub const CHART: &str = "platform";

const TEMPLATES: [(&str, &str); 4] = [
    ("templates/_helpers.tpl", include_str!("../chart/_helpers.tpl")),
    ("templates/access.yaml", include_str!("../chart/access.yaml")),
    ("templates/migration.yaml", include_str!("../chart/migration.yaml")),
    ("templates/workloads.yaml", include_str!("../chart/workloads.yaml")),
];
const COMPONENT: &str = include_str!("../chart/component-values.yaml");
const SETTINGS_PER_COMPONENT: usize = 40;

/// A packed chart with six objects for each component, and one hook.
pub fn platform(components: usize) -> Vec<u8> {
    let values = format!("domain: example.test\nlabels: {{}}\n{}", layer(components, "default"));
    package(CHART, "1.0.0", &[&TEMPLATES[..], &[("values.yaml", &values)]].concat())
}

/// Values that set everything about each component. Half of the settings are templates.
pub fn layer(components: usize, word: &str) -> String {
    let mut text = "components:\n".to_owned();
    for component in 0..components {
        _ = writeln!(text, "  part{component}:");
        COMPONENT.lines().for_each(|line| _ = writeln!(text, "    {line}"));
        for setting in 0..SETTINGS_PER_COMPONENT / 2 {
            _ = writeln!(text, "      plain{setting}: {word}-{component}-{setting}");
            _ = writeln!(text, "      url{setting}: 'https://{word}.{{{{ .Values.domain }}}}/{component}/{setting}'");
        }
    }
    text
}

/// A repository that holds `archive` among 15,000 versions of other charts.
pub fn large_repository(archive: Vec<u8>) -> Repository {
    let mut index = "apiVersion: v1\nentries:\n".to_owned();
    let entry = |name: &str, version: &str| {
        include_str!("../chart/index-entry.yaml").replace("NAME", name).replace("VERSION", version)
    };
    for name in (0..150).map(|number| format!("other{number}")) {
        _ = writeln!(index, "  {name}:");
        index.extend((0..100).map(|major| entry(&name, &format!("{major}.0.0"))));
    }
    _ = write!(index, "  {CHART}:\n{}", entry(CHART, "1.0.0"));
    let repository = Repository::start();
    repository.put("index.yaml", index);
    repository.put(&format!("{CHART}-1.0.0.tgz"), archive);
    repository
}

/// `count` releases, each with two layers. `source` names the chart, and a new `tag` rolls every pod.
pub fn releases(count: usize, source: &str, tag: &str) -> String {
    format!(
        r#"resource "helm_release" "each" {{
             count            = {count}
             name             = "r${{count.index}}"
             namespace        = "${{local.namespace}}-${{count.index}}"
             create_namespace = true
             {source}
             values = ["domain: r${{count.index}}.example.test", "labels: {{tag: {tag}}}"]
           }}"#
    )
}
