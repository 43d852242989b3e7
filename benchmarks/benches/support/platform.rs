//! A chart and its values, in the sizes that platforms use.

use std::fmt::Write;

use testbed::publishing::package;

/// The name of the chart that [`platform`] packs.
pub(crate) const CHART: &str = "platform";

const TEMPLATES: [(&str, &str); 4] = [
    ("templates/_helpers.tpl", include_str!("../../chart/_helpers.tpl")),
    ("templates/access.yaml", include_str!("../../chart/access.yaml")),
    ("templates/migration.yaml", include_str!("../../chart/migration.yaml")),
    ("templates/workloads.yaml", include_str!("../../chart/workloads.yaml")),
];
const COMPONENT: &str = include_str!("../../chart/component-values.yaml");
const SETTINGS_PER_COMPONENT: usize = 40;

/// A packed chart with six objects for each component, and one hook.
pub(crate) fn platform(components: usize) -> Vec<u8> {
    let values = format!("domain: example.test\nlabels: {{}}\n{}", layer(components, "default"));
    package(CHART, "1.0.0", &[&TEMPLATES[..], &[("values.yaml", &values)]].concat())
}

/// Values that set everything about each component. Half of the settings are templates.
pub(crate) fn layer(components: usize, word: &str) -> String {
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
