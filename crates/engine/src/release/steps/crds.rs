//! A chart's `crds/`: created on install, compared on upgrade, and changed only with `upgrade_crds`.

use std::time::Duration;

use chart::model::{Chart, Crd};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::time::{Instant, sleep};

use crate::json::items;
use crate::kube::{self, Reason, Verb};
use crate::manifest::{self, Definition, Object, Versions};
use crate::release::AttemptError;
use crate::release::run::{Run, together};
use crate::wait;

/// Discovery follows a definition's `Established` condition after a moment.
const DISCOVERY_PAUSE: Duration = Duration::from_millis(50);
const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(30);
const NAMED: usize = 5;

#[derive(Default)]
pub(in crate::release) struct Synced {
    /// The digest of the files, if the cluster agrees with them.
    pub(in crate::release) digest: Option<String>,
    /// The definitions that were made, or are not established yet.
    pub(in crate::release) created: Vec<Definition>,
    /// When the definitions were in place, if the cluster was asked for any.
    pub(in crate::release) synced_at: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Agrees,
    Written,
    Differs,
    /// The user may not look.
    Hidden,
}

/// `agreed` is the digest that the cluster was last found to agree with.
pub(in crate::release) async fn sync(
    run: &Run<'_>,
    chart: &Chart,
    values: &Value,
    is_upgrade: bool,
    agreed: Option<&str>,
) -> Result<Synced, AttemptError> {
    if run.options.skip_crds {
        return Ok(Synced::default());
    }
    let crds = chart.crds(values, run.helm_version).map_err(crate::Error::from)?;
    let digest = Some(digest(&crds));
    // Definitions run to megabytes, so they are not read again for an upgrade that cannot have changed them.
    if is_upgrade && !run.options.upgrade_crds && agreed == digest.as_deref() {
        return Ok(Synced { digest, ..Synced::default() });
    }
    let mut objects = Vec::new();
    for file in &crds {
        objects.extend(manifest::parse_file(
            "a file in crds/",
            &String::from_utf8_lossy(&file.data),
            run.release.namespace,
        )?);
    }
    let may_create = !is_upgrade || run.options.upgrade_crds;
    let syncing: Vec<_> = objects.iter_mut().map(|object| sync_one(run, object, may_create)).collect();
    let states = together(syncing).await?;
    let having =
        |wanted| objects.iter().zip(&states).filter(move |(_, state)| **state == wanted).map(|(object, _)| object);

    let created: Vec<_> = having(State::Written).filter_map(Definition::of).collect();
    let differing: Vec<_> = having(State::Differs).map(|object| object.id.name.as_str()).collect();
    if !differing.is_empty() {
        let more = if differing.len() > NAMED { ", …" } else { "" };
        run.warn(format!(
            "the chart's crds/ differ from the cluster's, which were left as they are ({}{more}); set \
             `upgrade_crds = true` to apply them",
            differing[..differing.len().min(NAMED)].join(", "),
        ));
    }
    let agrees = states.iter().all(|state| matches!(state, State::Agrees | State::Written));
    let synced_at = (!objects.is_empty()).then(Instant::now);
    await_served(run, &created).await?;
    Ok(Synced { digest: digest.filter(|_| agrees), created, synced_at })
}

pub(in crate::release) fn digest(files: &[Crd]) -> String {
    let all = files.iter().fold(Sha256::new(), |hash, file| hash.chain_update(Sha256::digest(&file.data)));
    hex::encode(all.finalize())
}

async fn sync_one(run: &Run<'_>, object: &mut Object, may_create: bool) -> Result<State, AttemptError> {
    object.place(run.cluster.is_namespaced(&object.id.api_version, &object.id.kind).await?);
    crate::json::as_map(&mut object.body).remove("status");
    let live = match run.cluster.get(&object.id).await {
        // Someone with rights in one namespace can use kinds that an administrator has defined.
        Err(error) if error.is(Reason::Forbidden) && !run.options.upgrade_crds => {
            let served = is_served(run, Definition::of(object).as_slice()).await?;
            return if served || !may_create { Ok(State::Hidden) } else { Err(error.into()) };
        }
        live => live?,
    };
    let Some(mut live) = live else {
        if !may_create {
            return Ok(State::Differs);
        }
        return match run.write(run.create_verb, &object.id, &object.body).await {
            Err(error) if !error.is(Reason::AlreadyExists) => Err(error.into()),
            _ => Ok(State::Written),
        };
    };
    if run.options.upgrade_crds
        && let Some(mut patch) = Versions::default().patch(object, &live)
    {
        // Its list of versions is replaced whole, so a controller's write to its status need not stop this one.
        crate::json::map_at(crate::json::as_map(&mut patch), "metadata").remove("resourceVersion");
        run.write(Verb::Patch, &object.id, &patch).await?;
        return Ok(State::Written);
    }
    let is_established = |condition: &Value| condition["type"] == "Established" && condition["status"] == "True";
    if may_create && Definition::of(object).is_some() && !items(&live["status"]["conditions"]).any(is_established) {
        return Ok(State::Written);
    }
    let mut wanted = object.clone();
    drop_zero_values(&mut wanted.body);
    drop_zero_values(&mut live);
    Ok(if Versions::default().patch(&wanted, &live).is_some() { State::Differs } else { State::Agrees })
}

/// The server stores none of these, so they would make every definition seem to differ.
fn drop_zero_values(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(drop_zero_values),
        Value::Object(map) => {
            map.values_mut().for_each(drop_zero_values);
            map.retain(|_, value| match value {
                Value::Null | Value::Bool(false) => false,
                Value::String(text) => !text.is_empty(),
                Value::Array(list) => !list.is_empty(),
                Value::Object(map) => !map.is_empty(),
                _ => true,
            });
        }
        _ => {}
    }
}

/// Waits until the kinds can be used, and show in `.Capabilities`.
pub(super) async fn await_served(run: &Run<'_>, definitions: &[Definition]) -> Result<(), AttemptError> {
    if definitions.is_empty() {
        return Ok(());
    }
    let ids: Vec<_> = definitions.iter().map(|definition| definition.id.clone()).collect();
    wait::established(run.cluster, &ids, run.timeout()).await?;
    // Past this time the first use of a kind says that it is missing.
    let deadline = Instant::now() + DISCOVERY_TIMEOUT;
    while !is_served(run, definitions).await? && Instant::now() < deadline {
        sleep(DISCOVERY_PAUSE).await;
    }
    Ok(())
}

async fn is_served(run: &Run<'_>, definitions: &[Definition]) -> Result<bool, kube::Error> {
    let served = run.cluster.capabilities().await?.api_versions;
    let has = |definition: &Definition, version| served.contains(&format!("{version}/{}", definition.kind));
    Ok(definitions.iter().all(|definition| definition.api_versions.iter().all(|version| has(definition, version))))
}
