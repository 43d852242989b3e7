//! Checking a manifest against a cluster without changing anything.

use chart::values::Redactor;

use super::inventory::{Inventory, Purpose};
use super::run::{Run, together};
use super::steps::apply::Applier;
use super::steps::dry_run;
use super::steps::preflight::Manifest;
use super::{AttemptError, Options};
use crate::kube::{Reason, Verb};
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
    together(new.map(|object| try_create(run, object))).await.map(drop)
}

async fn try_create(run: &Run<'_>, object: &Object) -> Result<(), AttemptError> {
    match run.dry_run(Verb::Create, &object.id, &object.body).await {
        Ok(written) => written.warnings.iter().for_each(|warning| run.warn(format!("{}: {warning}", object.id))),
        Err(error) if error.is(Reason::Invalid) || (error.is_transient() && !error.is(Reason::WebhookDown)) => {
            return Err(error.into());
        }
        // A namespace, right or definition that is missing now may be there by the time of the install.
        Err(_) => {}
    }
    Ok(())
}

/// What the server would refuse of an upgrade to these objects, a line each. A check that cannot be made finds nothing.
pub(super) async fn upgrade(
    session: &Session,
    spec: &Spec,
    options: &Options,
    history: &History,
    objects: Vec<Object>,
) -> Option<String> {
    let run = Run::new(session, &spec.namespace, &spec.name, options).ok()?;
    match run.interruptible(Box::pin(try_upgrade(&run, history, objects))).await {
        Err(AttemptError::DryRun(refusals)) => Some(refusals.join("\n")),
        Err(conflict @ AttemptError::NotOurs(_)) => Some(conflict.to_string()),
        _ => None,
    }
}

async fn try_upgrade(run: &Run<'_>, history: &History, objects: Vec<Object>) -> Result<(), AttemptError> {
    let inventory = Inventory::gather(run, history, Purpose::Upgrade).await?;
    // Another resource of the same apply may define a kind.
    let asking: Vec<_> =
        objects.iter().map(|object| run.cluster.is_namespaced(&object.id.api_version, &object.id.kind)).collect();
    let scopes = futures::future::join_all(asking).await;
    let served = objects.into_iter().zip(scopes).filter(|(_, scope)| scope.is_ok()).map(|(object, _)| object).collect();
    let manifest = Manifest::check(run, served, &[], &inventory, history).await?;
    let is_server_side = run.options.is_server_side(history, run.helm_version, true);
    dry_run::check(Applier::new(run, &manifest, &inventory, is_server_side)).await
}
