//! The values that a revision would have: the configured ones, and what is kept of the live ones.

use std::sync::Arc;

use chart::json;
use chart::render::{Options, ReleaseInfo};
use chart::values::{self, Interpret, Path, Resolved, Secrecy, Secrets};
use serde_json::Value;

use super::{Desired, Memory, Retention};
use crate::prepare::{self, Error, Prepared, Seed, Session};
use crate::records::Record;

impl Desired {
    pub(super) fn release(&self, revision: u32, is_upgrade: bool) -> ReleaseInfo {
        ReleaseInfo { name: self.spec.name.clone(), namespace: self.spec.namespace.clone(), revision, is_upgrade }
    }

    pub(super) async fn live_options(&self, session: &Session, release: ReleaseInfo) -> Result<Options, Error> {
        Ok(Options { subchart_notes: self.spec.subchart_notes, ..session.live_options(release).await? })
    }

    /// Only interpreted values can see the cluster, so others spare it the discovery.
    pub(super) async fn value_options(&self, session: &Session, release: ReleaseInfo) -> Result<Options, Error> {
        match self.spec.inputs.interpret {
            Interpret::Off => Ok(Options::offline(release)),
            _ => self.live_options(session, release).await,
        }
    }

    /// `live` is the revision that values are kept from, and that `memory` describes.
    pub(super) async fn effective(
        &self,
        session: &Session,
        options: Options,
        memory: &Memory,
        live: Option<&Record>,
    ) -> Result<Arc<Prepared>, Error> {
        let inputs = self.spec.gather(session).await?;
        let mut resolved =
            prepare::resolve(inputs, Some(self.chart.clone()), options, Seed::Key(memory.key.clone())).await?;
        let live = live.map(|live| &live.release.config);
        if let Some(live) = live {
            self.retention.keep(&mut resolved, live, &memory.secrets);
        }
        let mut prepared = Prepared::new(resolved, session.cloak);
        if let Some(live) = live {
            // A complaint about an upgrade may quote what is being replaced.
            prepared.redactor.add_values(live, &memory.secrets, session.cloak);
        }
        Ok(Arc::new(prepared))
    }
}

impl Retention {
    /// The paths whose live value is kept.
    pub(super) fn kept_paths(&self, secrets: &Secrets) -> Vec<Path> {
        let write_only = write_only_paths(secrets).filter(|_| self.write_only);
        self.ignored.iter().chain(write_only).cloned().collect()
    }

    fn keep(&self, resolved: &mut Resolved, live: &Value, live_secrets: &Secrets) {
        let kept = self.kept_paths(&resolved.secrets);
        // A kept value stays as secret as it was.
        for (path, secrecy) in live_secrets.iter() {
            // A configured map is merged with the live one, so part of that may be reused too.
            let is_reused = self.reuse && path.get(&resolved.values).is_none_or(Value::is_object);
            let is_ignored = self.ignored.iter().any(|ignored| path.starts_with(ignored));
            if is_reused || is_ignored {
                resolved.secrets.insert(path.clone(), secrecy);
            } else {
                let inside = self.ignored.iter().filter(|ignored| ignored.starts_with(path));
                resolved.secrets.extend(inside.map(|ignored| (ignored.clone(), secrecy)));
            }
        }
        if self.reuse {
            let configured = std::mem::replace(&mut resolved.values, as_helm_reads(live));
            values::merge(&mut resolved.values, configured);
        }
        for path in kept {
            let Some(value) = path.get(live) else { continue };
            // An equal configured value stays, since it knows whether its numbers are integers.
            if path.get(&resolved.values).map(json::to_string) != Some(json::to_string(value)) {
                path.set(&mut resolved.values, as_helm_reads(value));
            }
        }
    }
}

pub(super) fn write_only_paths(secrets: &Secrets) -> impl Iterator<Item = &Path> {
    secrets.iter().filter(|(_, secrecy)| *secrecy == Secrecy::WriteOnly).map(|(path, _)| path)
}

/// Helm reads every number of a record as a float, and templates print the two kinds differently.
fn as_helm_reads(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().map_or_else(|| value.clone(), Value::from),
        Value::Array(items) => items.iter().map(as_helm_reads).collect(),
        Value::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), as_helm_reads(value))).collect(),
        _ => value.clone(),
    }
}
