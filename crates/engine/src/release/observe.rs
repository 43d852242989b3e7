//! Reads a release, and works out which of its values may be shown.

use chart::json;
use chart::render::{Options, ReleaseInfo};
use chart::values::{CLOAKED, Inputs, Path, Secrecy, Secrets};
use serde_json::Value;

use super::{Live, Owner, PriorState, PrivateState};
use crate::render::{self, Seed};
use crate::storage::History;
use crate::{Error, Session};

/// What explains the values of a release that was imported or taken over. Any other value may be write-only.
pub struct Accounted {
    /// The layers that the state says were applied.
    pub inputs: Inputs,
    /// The values that the state already shows.
    pub shown: Value,
}

/// The release's last revision; `None` only where the cluster says that there is none.
pub async fn observe(
    session: &Session,
    (namespace, name): (&str, &str),
    prior: Option<&PriorState>,
    accounted: Option<&Accounted>,
) -> Result<Option<Live>, Error> {
    let store = session.store()?;
    let (record, capabilities) =
        tokio::try_join!(store.last(namespace, name), async { Ok(session.stored_capabilities().await) })?;
    let Some(record) = record else { return Ok(None) };
    let stored = prior.and_then(|prior| prior.private.as_ref());
    let metadata = match &record.metadata {
        None if !stored.is_some_and(|stored| stored.has_seen(&record)) => store.last_metadata(namespace, name).await?,
        metadata => metadata.clone(),
    };
    let mut private = PrivateState::recall(stored, Some(&record), metadata.as_ref());
    private.capabilities = capabilities.or(private.capabilities);
    private.is_unverified |= prior.is_none_or(|prior| prior.revision != record.release.revision)
        || stored.is_some_and(|stored| !stored.has_seen(&record));
    if let Some(accounted) = accounted {
        let options = Options::offline(ReleaseInfo::install(name, namespace).following(record.helm_version()));
        let applied = render::resolve(accounted.inputs.clone(), None, options, Seed::Optional(None)).await.ok();
        let explained = applied.as_ref().map_or(&Value::Null, |applied| &applied.values);
        private.hide(&unexplained(&record.release.config, [explained, &accounted.shown]));
        private.hide(&applied.map(|applied| applied.secrets).unwrap_or_default());
    }
    Ok(Some(Live::new(record, private, session.cloak)))
}

/// The id that an import takes on: that of the release's owner, or a new one if it has none.
pub async fn owner(session: &Session, (namespace, name): (&str, &str)) -> Result<String, Error> {
    Ok(History::load(session.store()?, namespace, name).await?.owner().unwrap_or_else(Owner::random_id))
}

/// The leaves of `live` that none of `explanations` holds, as write-only.
fn unexplained(live: &Value, explanations: [&Value; 2]) -> Secrets {
    let mut hidden = Secrets::default();
    for leaf in Path::leaves(live).into_iter().filter(|leaf| !leaf.steps().is_empty()) {
        let text = |values| leaf.get(values).filter(|value| *value != CLOAKED).map(json::to_string);
        if explanations.into_iter().all(|explanation| text(explanation) != text(live)) {
            hidden.insert(leaf, Secrecy::WriteOnly);
        }
    }
    hidden
}
