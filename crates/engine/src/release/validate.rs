//! Checking a manifest against a cluster without changing anything.

use chart::values::Redactor;

use super::inventory::Inventory;
use super::run::{Run, together};
use super::steps::preflight::Manifest;
use super::{AttemptError, Options};
use crate::kube::{Reason, Verb, WriteOptions};
use crate::manifest::{self, Object};
use crate::render::Spec;
use crate::storage::History;
use crate::{Error, Session};

/// Checks that the cluster knows each object's kind, that none belongs to something else, and by a dry run that
/// it would accept the new ones. Returns the server's warnings, such as of unknown fields.
pub async fn validate(
    session: &Session,
    spec: &Spec,
    options: &Options,
    manifest: &str,
    redactor: &Redactor,
) -> Result<Vec<String>, Error> {
    let run = Run::new(session, &spec.namespace, &spec.name, options)?;
    let checked = run.interruptible(Box::pin(check(&run, manifest))).await;
    checked.map_err(|error| error.during("validate the manifest".into(), redactor))?;
    Ok(run.warnings().iter().map(|warning| redactor.redact(warning)).collect())
}

async fn check(run: &Run<'_>, manifest: &str) -> Result<(), AttemptError> {
    let objects = manifest::parse(manifest, run.release.namespace)?;
    let manifest = Manifest::check(run, objects, &[], &Inventory::default(), &History::default()).await?;
    let new = manifest.objects.iter().filter(|object| manifest.absent.contains(&object.id));
    together(new.map(|object| dry_run(run, object))).await.map(drop)
}

async fn dry_run(run: &Run<'_>, object: &Object) -> Result<(), AttemptError> {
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
