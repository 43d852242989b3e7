//! Bringing objects and `crds/` back in line, with no new revision.

use super::inventory::Inventory;
use super::run::Run;
use super::steps::apply::Applier;
use super::steps::crds;
use super::steps::preflight::Manifest;
use super::{AttemptError, Desired, Live};
use crate::storage::History;
use crate::{Session, wait};

pub(super) async fn correct(
    session: &Session,
    run: &Run<'_>,
    desired: &Desired,
    live: &Live,
) -> Result<(), AttemptError> {
    let release = &live.record().release;
    if run.options.upgrade_crds {
        crds::sync(run, &desired.chart, &release.config, true, None).await?;
    }
    let Some(ignored) = &run.options.correct_drift else { return Ok(()) };
    let drifted = live.object_drift(session, ignored).await.restore;
    if drifted.is_empty() {
        return Ok(());
    }
    run.ensure_last(release.revision).await?;
    let inventory = &Inventory::of_drifted(run, drifted.clone()).await?;
    let manifest = &Manifest::check(run, drifted, &[], inventory, &History::default()).await?;
    // A correction sets what the chart sets and leaves all else, whatever an upgrade would do.
    Applier { replaces: false, ..Applier::new(run, manifest, inventory, release.is_server_side()) }
        .apply_all(&manifest.objects, &[])
        .await?;
    if run.options.wait {
        wait::ready(run.cluster, &manifest.objects, run.helm_version, false, run.timeout()).await?;
    }
    Ok(wait::as_asked(run.cluster, &manifest.objects, &run.options.wait_for, run.timeout()).await?)
}
