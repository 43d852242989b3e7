//! Checking a manifest against a cluster without changing anything.

use super::footprint::Footprint;
use super::run::{Run, together};
use super::steps::preflight::Manifest;
use super::{Error, Target};
use crate::kube::{Reason, Verb, WriteOptions};
use crate::objects::{self, Object};

/// Checks that the cluster knows each object's kind, that none belongs to something else, and by a dry run that
/// it would accept the new ones. Returns the server's warnings, such as of unknown fields.
pub async fn validate(target: Target<'_>, manifest: &str) -> Result<Vec<String>, Error> {
    let run = Run::new(target);
    run.interruptible(Box::pin(check(&run, manifest))).await?;
    Ok(run.warnings())
}

async fn check(run: &Run<'_>, manifest: &str) -> Result<(), Error> {
    let objects = objects::parse(manifest, run.target.namespace)?;
    let manifest = Manifest::check(run, objects, &[], &Footprint::default()).await?;
    let new = manifest.objects.iter().filter(|object| manifest.absent.contains(&object.id));
    together(new.map(|object| dry_run(run, object))).await.map(drop)
}

async fn dry_run(run: &Run<'_>, object: &Object) -> Result<(), Error> {
    let options = WriteOptions {
        dry_run: true,
        ignore_unknown_fields: run.options.disable_openapi_validation,
        ..WriteOptions::default()
    };
    match run.cluster.write(Verb::Create, &object.id, &object.body, options).await {
        Ok(written) => written.warnings.iter().for_each(|warning| run.warn(format!("{}: {warning}", object.id))),
        Err(error) if error.is(Reason::Invalid) || (error.is_transient() && !error.is(Reason::WebhookDown)) => {
            return Err(error.into());
        }
        // A namespace, right or definition that is missing now may be there by the time of the install.
        Err(_) => {}
    }
    Ok(())
}
