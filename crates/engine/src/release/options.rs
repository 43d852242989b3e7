//! The switches of an install, upgrade or uninstall.

use std::time::Duration;

use chart::HelmVersion;

use crate::WaitFor;
use crate::drift::IgnoredField;
use crate::manifest::RecreatedKind;
use crate::storage::{History, LabelChanges};

/// How to carry out an action. The default is that of `helm_release`.
#[derive(Debug, Clone)]
pub struct Options {
    /// Wait until the objects are ready, or gone.
    pub wait: bool,
    /// Also wait until Jobs have completed.
    pub wait_for_jobs: bool,
    /// What else to wait for, even without `wait`.
    pub wait_for: Vec<WaitFor>,
    /// Run the test hooks at the end of an install or upgrade.
    pub run_tests: bool,
    /// The longest wait for a lock, for one hook, or for readiness. Zero means no limit.
    pub timeout: Duration,
    /// The longest that the whole action may take.
    pub overall_timeout: Option<Duration>,
    /// Undo a failed install or upgrade. Implies `wait`.
    pub atomic: bool,
    /// Delete what a failed upgrade added.
    pub cleanup_on_fail: bool,
    /// Replace objects whole instead of patching them.
    pub force_update: bool,
    /// The kinds whose objects are deleted and created again when an immutable field changes.
    pub recreate_on_immutable: Vec<RecreatedKind>,
    /// Delete the pods of the release's workloads after an upgrade.
    pub recreate_pods: bool,
    /// Let a create reuse the name of a release that failed or was uninstalled with its history kept.
    pub replace: bool,
    /// Let a create upgrade a release that exists.
    pub upgrade_install: bool,
    /// Take over objects that exist and belong to something else.
    pub take_ownership: bool,
    /// Create the release's namespace if it is missing.
    pub create_namespace: bool,
    /// Run no hooks.
    pub disable_hooks: bool,
    /// Let the server drop unknown fields instead of refusing them.
    pub disable_openapi_validation: bool,
    /// Leave `crds/` alone.
    pub skip_crds: bool,
    /// Apply a changed `crds/` over the live definitions.
    pub upgrade_crds: bool,
    /// Apply server-side. `None` follows the last record, and for an install the version of Helm.
    pub server_side_apply: Option<bool>,
    /// The most revisions to keep; 0 keeps all.
    pub max_history: usize,
    /// The age at which a pending record without a heartbeat is taken over.
    pub stale_after: Duration,
    /// The new revision's line in `helm history`.
    pub description: Option<String>,
    /// The user's labels of the last record.
    pub labels: LabelChanges,
    /// Restore drifted objects, but for these fields, where no revision is made.
    pub correct_drift: Option<Vec<IgnoredField>>,
}

impl Options {
    /// Whether the revision after `history` is applied server-side.
    pub(super) fn is_server_side(&self, history: &History, version: HelmVersion, is_upgrade: bool) -> bool {
        let followed = history.last.as_ref().is_some_and(|last| last.release.is_server_side());
        let by_default = followed || (!is_upgrade && version.behavior().applies_server_side);
        self.server_side_apply.unwrap_or(by_default) && !self.force_update
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            wait: true,
            wait_for_jobs: false,
            wait_for: Vec::new(),
            run_tests: false,
            timeout: Duration::from_secs(300),
            overall_timeout: None,
            atomic: false,
            cleanup_on_fail: false,
            force_update: false,
            recreate_on_immutable: Vec::new(),
            recreate_pods: false,
            replace: false,
            upgrade_install: false,
            take_ownership: false,
            create_namespace: false,
            disable_hooks: false,
            disable_openapi_validation: false,
            skip_crds: false,
            upgrade_crds: false,
            server_side_apply: None,
            max_history: 0,
            stale_after: Duration::from_secs(3600),
            description: None,
            labels: LabelChanges::new(),
            correct_drift: None,
        }
    }
}
