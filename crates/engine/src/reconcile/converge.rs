//! Brings a release to what is desired, with a revision where one is called for.

use std::sync::Arc;

use chart::values::Redactor;

use super::forecast::{in_sync, reason};
use super::live::objects_of;
use super::observe::recall;
use super::promise::change_lines;
use super::revision::Revision;
use super::{Baseline, Desired, Live, Memory};
use crate::actions::{self, Health, Intent, Options, Target};
use crate::diff;
use crate::prepare::{Error, Prepared, Session, Warning};
use crate::records::Record;

/// A release that is as desired.
pub struct Converged {
    /// Its deployed revision.
    pub live: Live,
    /// Whether that revision is new to the caller.
    pub made_revision: bool,
    /// What the user should hear of.
    pub warnings: Vec<Warning>,
    replaced: Option<Record>,
}

impl Converged {
    fn unchanged(live: Live) -> Self {
        Self { live, made_revision: false, warnings: Vec::new(), replaced: None }
    }

    /// The objects that an upgrade added, changed and removed; none for an install.
    pub async fn changes(&self) -> Vec<String> {
        let Some(replaced) = &self.replaced else { return Vec::new() };
        let (Ok(before), Ok(after)) = (objects_of(replaced).await, self.live.objects().await) else {
            return Vec::new();
        };
        change_lines(&diff::changes(&before, &after, &self.live.summary.namespace), self.live.redactor())
    }
}

/// Keeps the revision that a forecast found in sync.
pub async fn stay(session: &Session, desired: &Desired, baseline: &Baseline) -> Result<Converged, Error> {
    let spec = &desired.spec;
    let record =
        session.store()?.get(&spec.namespace, &spec.name, baseline.revision).await?.ok_or_else(|| Error::Action {
            action: format!("update {}", spec.name),
            message: format!("its revision {} was removed after the plan; plan again", baseline.revision),
            left_a_revision: false,
        })?;
    let (memory, prepared) = against(session, desired, baseline, &record).await?;
    Ok(Converged::unchanged(in_sync(session, record, memory, &prepared)))
}

/// Installs the release if there is no `baseline`; else upgrades it, unless it turns out to be in sync.
pub async fn converge(
    session: &Session,
    desired: &Desired,
    options: &Options,
    baseline: Option<&Baseline>,
) -> Result<Converged, Error> {
    let (store, spec) = (session.store()?, &desired.spec);
    if let Some(baseline) = baseline
        && let Some(live) = session.unless_stopped(still_in_sync(session, desired, baseline)).await?
    {
        return Ok(Converged::unchanged(live));
    }
    let (intent, verb) = if baseline.is_some() { (Intent::Update, "upgrade") } else { (Intent::Create, "install") };
    let revision = Revision::new(session, desired, baseline.and_then(|baseline| baseline.memory.as_ref()));
    let target = Target { store, namespace: &spec.namespace, name: &spec.name, options, cancel: &session.stop };
    let deployed = actions::deploy(target, intent, &revision).await;

    let made = revision.into_made();
    let nothing_to_hide = Redactor::default();
    let redactor = made.as_ref().map_or(&nothing_to_hide, |made| &made.prepared.redactor);
    let deployed = deployed.map_err(|error| action_error(format!("{verb} {}", spec.name), error, redactor))?;
    let warnings = notices(&spec.name, deployed.warnings, redactor);
    let (memory, replaced) = match made {
        Some(made) => (made.memory, made.replaced),
        None => (Memory::recovered(deployed.record.mark.as_ref()), None),
    };
    Ok(Converged { live: Live::new(deployed.record, memory, session.cloak), made_revision: true, warnings, replaced })
}

/// Removes a release. One that is already gone is a success.
pub async fn uninstall(
    session: &Session,
    namespace: &str,
    name: &str,
    options: &Options,
    memory: Option<&Memory>,
) -> Result<Vec<Warning>, Error> {
    let store = session.store()?;
    // A hook's logs may repeat a secret. A record that cannot be read is for the action to judge.
    let secrets = async {
        let last = store.last(namespace, name).await.ok()??;
        let memory = recall(session, memory, &last).await.ok()?;
        Some(Redactor::new(&last.release.config, &memory.secrets, session.cloak))
    };
    let redactor = session.stop.run_until_cancelled(secrets).await.flatten().unwrap_or_default();
    let removed = actions::uninstall(Target { store, namespace, name, options, cancel: &session.stop }).await;
    let warnings = removed.map_err(|error| action_error(format!("uninstall {name}"), error, &redactor))?;
    Ok(notices(name, warnings, &redactor))
}

async fn still_in_sync(session: &Session, desired: &Desired, baseline: &Baseline) -> Result<Option<Live>, Error> {
    let last = session.store()?.last(&desired.spec.namespace, &desired.spec.name).await?;
    let Some(last) = last.filter(|last| Health::of(Some(last)) == Health::Deployed) else { return Ok(None) };
    let (memory, prepared) = against(session, desired, baseline, &last).await?;
    let reason = reason(session, desired, &prepared, &Baseline { deployed: true, ..baseline.clone() }, &last).await?;
    Ok(reason.is_none().then(|| in_sync(session, last, memory, &prepared)))
}

/// The values of an upgrade from `live`.
async fn against(
    session: &Session,
    desired: &Desired,
    baseline: &Baseline,
    live: &Record,
) -> Result<(Memory, Arc<Prepared>), Error> {
    let memory = recall(session, baseline.memory.as_ref(), live).await?;
    let options = desired.value_options(session, desired.release(live.release.revision + 1, true)).await?;
    let prepared = desired.effective(session, options, &memory, Some(live)).await?;
    Ok((memory, prepared))
}

pub(super) fn action_error(action: String, error: actions::Error, redactor: &Redactor) -> Error {
    let left_a_revision = error.left_a_revision();
    let message = match error {
        actions::Error::Source(ours) => match ours.downcast::<Error>() {
            Ok(ours) => return *ours,
            Err(other) => other.to_string(),
        },
        error => error.to_string(),
    };
    Error::Action { action, message: redactor.redact(&message), left_a_revision }
}

fn notices(name: &str, notices: Vec<String>, redactor: &Redactor) -> Vec<Warning> {
    notices.iter().map(|notice| Warning::new(format!("About the release {name}"), redactor.redact(notice))).collect()
}
