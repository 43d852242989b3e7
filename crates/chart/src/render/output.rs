//! What a render gives.

use std::ops::BitOrAssign;

use serde::{Deserialize, Serialize};

use crate::model::Crd;

/// The result of a render.
#[derive(Clone, Debug, Default)]
pub struct Rendered {
    /// The manifest of the release record: each document after `---` and a `# Source:` line.
    pub manifest: String,
    /// The documents of the manifest, in install order. Some hold only comments.
    pub documents: Vec<Document>,
    /// The hooks, in the order of their kinds.
    pub hooks: Vec<Hook>,
    /// The `crds/` files of the chart and its enabled subcharts.
    pub crds: Vec<Crd>,
    /// The rendered `NOTES.txt`.
    pub notes: String,
    /// What the notes depend on.
    pub notes_influences: Influences,
    /// What any template depends on, including those that gave no document.
    pub influences: Influences,
}

impl Rendered {
    /// The manifest, and that of each hook.
    pub fn manifests(&self) -> impl Iterator<Item = &str> {
        [self.manifest.as_str()].into_iter().chain(self.hooks.iter().map(|hook| hook.document.text.as_str()))
    }
}

/// One YAML document that a template gave.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    /// The template, such as `web/templates/service.yaml`.
    pub path: String,
    /// Its `apiVersion`; empty if it has none.
    pub api_version: String,
    /// Its `kind`; empty if it has none.
    pub kind: String,
    /// Its `metadata.name`; empty if it has none.
    pub name: String,
    /// The YAML, without the blanks before it. Helm 3 also drops those after it.
    pub text: String,
    /// What the template depends on.
    pub influences: Influences,
}

/// A document with a `helm.sh/hook` annotation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hook {
    /// The object to create.
    pub document: Document,
    /// When it runs.
    pub events: Vec<HookEvent>,
    /// Lower weights run first.
    pub weight: i64,
    /// The entries of `helm.sh/hook-delete-policy`, in lower case.
    pub delete_policies: Vec<String>,
    /// The entries of `helm.sh/hook-output-log-policy`, in lower case.
    pub output_log_policies: Vec<String>,
}

/// When a hook runs. The serde form is that of a release record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HookEvent {
    /// Before the objects of an install are created.
    PreInstall,
    /// After an install.
    PostInstall,
    /// Before an uninstall.
    PreDelete,
    /// After an uninstall.
    PostDelete,
    /// Before an upgrade.
    PreUpgrade,
    /// After an upgrade.
    PostUpgrade,
    /// Before a rollback.
    PreRollback,
    /// After a rollback.
    PostRollback,
    /// On `helm test`.
    #[serde(alias = "test-success")]
    Test,
}

/// What rendered text depends on besides the chart and the values, and so why another render may differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Influences {
    /// Randomness or the clock.
    pub volatile: bool,
    /// `lookup`, even where it found nothing.
    pub lookup: bool,
    /// `.Capabilities`.
    pub capabilities: bool,
    /// `.Release.Revision`.
    pub revision: bool,
}

impl Influences {
    /// Whether the state of the cluster had a say.
    pub fn cluster(self) -> bool {
        self.lookup || self.capabilities
    }
}

impl BitOrAssign for Influences {
    fn bitor_assign(&mut self, other: Self) {
        self.volatile |= other.volatile;
        self.lookup |= other.lookup;
        self.capabilities |= other.capabilities;
        self.revision |= other.revision;
    }
}
