//! An application of two local charts, for tests that need no repository.

use testbed::Workspace;

use crate::verbatim::{hook, task};

pub(crate) const SUITE: &str = "helm_application.suite";

const TEMPLATE: &str = "name: suite
charts:
  - {name: db, chart: ./part, values: [{login: '{{ inputs.login }}'}]}
  - {name: web, chart: ./part, values: [{image: '{{ inputs.image }}'}]}
inputs:
  - {name: login, type: string, default: guest}
  - {name: image, type: string, default: ''}
";

/// Both charts echo their values. With an `image`, `web` runs a hook.
pub(crate) fn workspace(arguments: &str) -> Workspace {
    let t = Workspace::new();
    t.echo_chart("part", "");
    let check = hook(task("check", "'{{ . }}'"), "post-install,post-upgrade");
    t.write("part/templates/check.yaml", format!("{{{{ with .Values.image }}}}\n{check}\n{{{{ end }}}}"));
    t.write("suite.yaml", TEMPLATE);
    configure(&t, arguments);
    t
}

pub(crate) fn installed(arguments: &str) -> Workspace {
    let t = workspace(arguments);
    t.apply();
    t
}

pub(crate) fn configure(t: &Workspace, arguments: &str) {
    t.configure(&format!(
        "resource \"helm_application\" \"suite\" {{\ntemplate = file(\"suite.yaml\")\n{arguments}\n}}\n"
    ));
}

/// How many records `db` and `web` have.
pub(crate) fn revisions(t: &Workspace) -> [usize; 2] {
    ["db", "web"].map(|name| t.history(name).len())
}
