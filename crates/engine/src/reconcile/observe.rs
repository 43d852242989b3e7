//! Reads a release, and works out which of its values may be shown.

use chart::json;
use chart::render::{Options, ReleaseInfo};
use chart::values::{CLOAKED, Inputs, Path, Secrecy, Secrets};
use serde_json::Value;

use super::memory::secrets_of;
use super::{Live, Memory};
use crate::actions::Health;
use crate::prepare::{self, Error, Seed, Session};
use crate::records::{Mark, Record};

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
    namespace: &str,
    name: &str,
    memory: Option<&Memory>,
    accounted: Option<&Accounted>,
) -> Result<Option<Live>, Error> {
    let last = session.store()?.last(namespace, name).await?;
    let Some(record) = last.filter(|last| Health::of(Some(last)) != Health::Absent) else { return Ok(None) };
    let mut memory = recall(session, memory, &record).await?;
    if let Some(accounted) = accounted {
        let options = Options::offline(ReleaseInfo::install(name, namespace));
        let applied = prepare::resolve(accounted.inputs.clone(), None, options, Seed::Optional(None)).await.ok();
        let explained = applied.as_ref().map_or(&Value::Null, |applied| &applied.values);
        memory.hide(&unexplained(&record.release.config, [explained, &accounted.shown]));
        memory.hide(&applied.map(|applied| applied.secrets).unwrap_or_default());
    }
    Ok(Some(Live::new(record, memory, session.cloak)))
}

/// The memory that fits `record`. A revision that it has not seen may be a failed upgrade of ours
/// or a rollback to an earlier one, with secrets at other paths.
pub(super) async fn recall(session: &Session, memory: Option<&Memory>, record: &Record) -> Result<Memory, Error> {
    let Some(memory) = memory else { return Ok(Memory::recovered(newest_mark(session, record).await?.as_ref())) };
    let mut memory = memory.clone();
    if memory.revision != record.release.revision
        && let Some(mark) = newest_mark(session, record).await?
    {
        memory.hide(&secrets_of(&mark));
    }
    Ok(memory)
}

async fn newest_mark(session: &Session, record: &Record) -> Result<Option<Mark>, Error> {
    match &record.mark {
        Some(mark) => Ok(Some(mark.clone())),
        None => Ok(session.store()?.last_mark(&record.release.namespace, &record.release.name).await?),
    }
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
