//! Putting drifted objects back, with no new revision.

use super::footprint::Footprint;
use super::run::Run;
use super::steps::apply::{Applier, Progress};
use super::steps::preflight::Manifest;
use super::{Error, Health, Target};
use crate::objects::Object;
use crate::wait;

/// Puts live objects back to `objects`, which come from the deployed manifest, with no new revision.
pub(crate) async fn restore(target: Target<'_>, objects: &[Object]) -> Result<(), Error> {
    // A correction sets what the chart sets and leaves all else, whatever an upgrade would do.
    let options = super::Options { force_update: false, ..target.options.clone() };
    let run = Run::new(Target { options: &options, ..target });
    run.interruptible(Box::pin(put_back(&run, objects))).await
}

async fn put_back(run: &Run<'_>, objects: &[Object]) -> Result<(), Error> {
    let last = run.target.store.last(run.target.namespace, run.target.name).await?;
    let Some(last) = last.filter(|last| Health::of(Some(last)) == Health::Deployed) else {
        return Err(Error::Locked(
            "its last revision is no longer deployed, so no object was restored; apply again".into(),
        ));
    };
    let footprint = Footprint::of_deployed(run, objects.to_vec()).await?;
    let manifest = Manifest::check(run, objects.to_vec(), &[], &footprint).await?;
    let progress = &Progress::default();
    let applier = Applier { run, footprint: &footprint, server_side: last.release.is_server_side(), progress };
    applier.apply_all(&manifest, &[]).await?;
    if run.options.wait {
        wait::ready(run.cluster, &manifest.objects, false, run.patience()).await?;
    }
    Ok(())
}
