//! All that a revision holds.

use chart::render::Rendered;
use serde_json::Value;

use super::{AttemptError, Desired};
use crate::Error;
use crate::render::Values;
use crate::storage::{DriverKind, Hook, HookRun, Info, Labels, ProviderMetadata, Record, Release, StoredChart};

#[derive(Clone)]
pub(super) struct Content {
    pub(super) chart: StoredChart,
    /// The user's merged values.
    pub(super) values: Value,
    /// The rendered objects in install order, after the transforms.
    pub(super) manifest: String,
    pub(super) hooks: Vec<Hook>,
    pub(super) notes: String,
    pub(super) metadata: Option<ProviderMetadata>,
    pub(super) labels: Labels,
}

impl Desired {
    /// `crds` is the digest of `crds/`, if the cluster agrees with it.
    pub(super) fn content(
        &self,
        values: &Values,
        rendered: &Rendered,
        key: &str,
        crds: Option<String>,
    ) -> Result<Content, Error> {
        let resolved = &values.resolved;
        Ok(Content {
            chart: StoredChart::new(&self.chart.to_record(&resolved.values, resolved.helm_version)?),
            values: resolved.values.clone(),
            manifest: rendered.manifest.clone(),
            hooks: rendered.hooks.iter().map(Into::into).collect(),
            notes: rendered.notes.clone(),
            metadata: Some(ProviderMetadata::new(
                key.into(),
                self.chart.digest().into(),
                resolved.secrets.clone(),
                crds,
            )),
            labels: Labels::default(),
        })
    }
}

impl Content {
    /// The content of `target`, for a rollback by the writer of `failed`.
    pub(super) fn of_rollback(target: &Record, failed: &Record) -> Self {
        let release = &target.release;
        Self {
            chart: release.chart.clone(),
            values: release.config.clone(),
            manifest: release.manifest.clone(),
            hooks: release.hooks.iter().map(|hook| Hook { last_run: HookRun::default(), ..hook.clone() }).collect(),
            notes: release.info.notes.clone(),
            metadata: target.metadata.clone(),
            labels: Labels {
                inputs: target.inputs_label(),
                helm_version: Some(target.helm_version().to_string()),
                ..failed.labels()
            },
        }
    }

    /// Fails if the record would be too large to store. An apply checks this too, but only after `crds/`.
    pub(super) fn check_size(self) -> Result<(), AttemptError> {
        let metadata = self.metadata.clone();
        Record::draft(DriverKind::Secret, self.into_release("", "", 1), metadata, &Labels::default(), None)?;
        Ok(())
    }

    pub(super) fn into_release(self, namespace: &str, name: &str, revision: u32) -> Release {
        Release {
            name: name.to_owned(),
            namespace: namespace.to_owned(),
            revision,
            info: Info { notes: self.notes, ..Info::default() },
            chart: self.chart,
            config: self.values,
            manifest: self.manifest,
            hooks: self.hooks,
            apply_method: None,
            other: Default::default(),
        }
    }
}
