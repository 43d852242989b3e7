//! How a deployed revision differs from what is desired.

use std::collections::HashMap;
use std::sync::Arc;

use chart::json;
use chart::render::{self as template, Draw, Influences, Options, Rendered};
use chart::values::{Path, Step};
use serde_json::Value;
use tokio::time::Instant;

use super::last_applied::{LastApplied, Objects};
use super::live::{objects_of, parse};
use super::retention::copy_paths;
use super::{Desired, PriorState, PrivateState};
use crate::manifest::{Object, ReleaseRef};
use crate::render::{self, Values};
use crate::storage::Record;
use crate::{Error, Session, blocking};

/// What calls for a revision of a release that is deployed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Values,
    Chart,
    /// The transforms, or a subchart.
    Manifest,
    /// The other version of Helm renders other objects.
    HelmVersion,
    Redeploy,
}

/// `private` describes `live`.
pub(super) async fn difference(
    session: &Session,
    desired: &Desired,
    values: &Arc<Values>,
    prior: Option<&PriorState>,
    private: &PrivateState,
    live: &Record,
) -> Result<Option<Reason>, Error> {
    if desired.redeploy {
        return Ok(Some(Reason::Redeploy));
    }
    let reason = difference_in_inputs(session, desired, values, prior, private, live).await?;
    if reason.is_some() || values.resolved.helm_version == live.helm_version() || desired.unavailable.is_some() {
        return Ok(reason);
    }
    Ok(versions_disagree(session, desired, values, private, live).await?.then_some(Reason::HelmVersion))
}

async fn difference_in_inputs(
    session: &Session,
    desired: &Desired,
    values: &Arc<Values>,
    prior: Option<&PriorState>,
    private: &PrivateState,
    live: &Record,
) -> Result<Option<Reason>, Error> {
    let mut excused = desired.retention.kept_paths(&values.resolved.secrets);
    excused.extend(values.resolved.volatile.iter().cloned());
    if canonical(&values.resolved.values, &excused) != canonical(&live.release.config, &excused) {
        return Ok(Some(Reason::Values));
    }
    if let Some(inputs) = live.inputs_label() {
        return Ok((inputs != desired.inputs_label(&private.key)).then_some(Reason::Manifest));
    }
    if !has_chart(desired, prior, live) {
        return Ok(Some(Reason::Chart));
    }
    let differs = match prior {
        Some(prior) if !prior.private.as_ref().is_some_and(|private| private.is_unverified) => {
            prior.transforms != desired.spec.transforms
        }
        // A chart without its subcharts cannot be rendered to find out.
        _ if desired.unavailable.is_some() => false,
        // The record says nothing of its subcharts or transforms, so only its manifest can tell.
        _ => {
            let mut resolved = values.resolved.clone();
            copy_paths(&live.release.config, &excused, &mut resolved.values);
            renders_otherwise(session, desired, &Arc::new(Values::new(resolved, session.cloak)), live).await?
        }
    };
    Ok(differs.then_some(Reason::Manifest))
}

fn has_chart(desired: &Desired, prior: Option<&PriorState>, live: &Record) -> bool {
    let digest = desired.chart.digest();
    let known = prior.and_then(|prior| prior.chart_digest.as_deref());
    match &live.metadata {
        Some(metadata) => metadata.chart_digest == digest,
        None => known.map_or_else(|| live.holds(&desired.chart), |known| known == digest),
    }
}

/// Whether the version of Helm that `values` follow gives other objects than that of `live` does.
///
/// Both render as a plan does, with the same chance and the same cluster, so that nothing else can differ.
async fn versions_disagree(
    session: &Session,
    desired: &Desired,
    values: &Arc<Values>,
    private: &PrivateState,
    live: &Record,
) -> Result<bool, Error> {
    let spec = &desired.spec;
    let mut options =
        desired.live_options(session, desired.release(live.release.revision, true, None), Instant::now()).await?;
    options.capabilities = private.capabilities().map_or(options.capabilities, Arc::new);
    let last = LastApplied::of(live).await?;
    options.lookup = Some(last.lookup(ReleaseRef { namespace: &spec.namespace, name: &spec.name }));
    let render = async |version| {
        let options = Options { release: options.release.clone().following(version), ..options.clone() };
        let (release, chart, shared) = (options.release.clone(), desired.chart.clone(), values.clone());
        let draw = Draw { seed: 1, now: last.time().unwrap_or_default() };
        let preview =
            blocking(move || template::preview(&chart, &shared.resolved.values, &options, draw)).await.ok()?;
        let rendered = render::transform(preview.rendered, &desired.chart, values, &release, &spec.transforms).await;
        let Objects { manifest, hooks, .. } = Objects::of(&rendered.ok()?, &spec.namespace).await.ok()?;
        let objects = manifest.into_iter().chain(hooks.into_iter().map(|(_, object)| object));
        let mut bodies: Vec<_> = objects.map(|object| object.body.to_string()).collect();
        bodies.sort();
        Some((bodies, preview.failed, preview.has_faults))
    };
    Ok(render(live.helm_version()).await != render(values.resolved.helm_version).await)
}

/// Renders both as an install and as an upgrade, so that neither that choice nor chance is taken for a difference.
async fn renders_otherwise(
    session: &Session,
    desired: &Desired,
    values: &Arc<Values>,
    live: &Record,
) -> Result<bool, Error> {
    let mut renders = Vec::new();
    for is_upgrade in [true, false] {
        let options = desired
            .live_options(
                session,
                desired.release(live.release.revision, is_upgrade, Some(live)).following(values.resolved.helm_version),
                Instant::now(),
            )
            .await?;
        let options = Options { preview: true, ..options };
        match render::render(&desired.chart, values, options, &desired.spec.transforms).await {
            Ok(rendered) => renders.push((parse(rendered.manifest.clone(), &desired.spec.namespace).await?, rendered)),
            Err(Error::Render { .. }) => return Ok(false),
            Err(error) => return Err(error),
        }
    }
    Ok(contradicts(&objects_of(live).await?, &renders))
}

/// Whether all `renders` agree on an object that nothing but their inputs decides, and `stored` has it otherwise.
fn contradicts(stored: &[Object], renders: &[(Vec<Object>, Rendered)]) -> bool {
    fn by_key(objects: &[Object]) -> HashMap<(&str, &str, &str, &str), &Value> {
        objects.iter().map(|object| (object.id.key(), &object.body)).collect()
    }
    let is_pure = |influences| influences == Influences::default();
    let documents = || renders.iter().flat_map(|(_, rendered)| &rendered.documents);
    let influenced: Vec<_> = documents().filter(|document| !is_pure(document.influences)).collect();
    // A template that consults the cluster may give an object at one time and none at another.
    let is_complete = renders.iter().all(|(_, rendered)| is_pure(rendered.influences));
    let stored = by_key(stored);
    let renders: Vec<_> = renders.iter().map(|(objects, _)| by_key(objects)).collect();
    let Some(first) = renders.first() else { return false };
    let is_influenced = |kind: &str, name: &str| {
        influenced
            .iter()
            .any(|document| document.kind.ends_with("List") || (document.kind == kind && document.name == name))
    };
    first.keys().chain(stored.keys().filter(|_| is_complete)).any(|key| {
        let is_agreed = renders.iter().all(|render| render.get(key) == first.get(key));
        is_agreed && first.get(key) != stored.get(key) && !is_influenced(key.1, key.3)
    })
}

impl Record {
    /// The label for the chart and transforms that its manifest came from, if it has one that was written for it.
    pub(super) fn inputs_label(&self) -> Option<String> {
        self.own_labels()?.inputs
    }

    /// Whether this is a record of `chart`, as far as one without subcharts can show.
    pub(super) fn holds(&self, chart: &chart::model::Chart) -> bool {
        serde_json::from_str(self.release.chart.json())
            .is_ok_and(|stored| chart.matches_record(&stored, &self.release.config, self.helm_version()))
    }
}

/// The values as text, without what is at the `excused` paths. As text, `1` equals `1.0`.
pub(super) fn canonical(values: &Value, excused: &[Path]) -> String {
    if excused.is_empty() {
        return json::to_string(values);
    }
    let (mut values, mut excused) = (values.clone(), excused.to_vec());
    // From the end, so that removing a list's last item uncovers the one before.
    excused.sort();
    for path in excused.into_iter().rev() {
        leave_out(path, &mut values);
    }
    json::to_string(&values)
}

/// Removes a value and then each container that is left empty, since the other side may lack all of them.
fn leave_out(mut path: Path, values: &mut Value) {
    while let Some(step) = path.pop() {
        let is_empty = match (path.get_mut(values), step) {
            (Some(Value::Object(entries)), Step::Key(key)) => {
                entries.remove(&key);
                entries.is_empty()
            }
            (Some(Value::Array(items)), Step::Index(index)) => {
                if let Some(item) = items.get_mut(index) {
                    *item = Value::Null;
                }
                while items.pop_if(|item| item.is_null()).is_some() {}
                items.is_empty()
            }
            (found, _) => found.is_none(),
        };
        if !is_empty {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use chart::render::Document;
    use serde_json::json;

    use super::*;
    use crate::manifest::objects;

    fn same(one: Value, other: Value, excused: &[&str]) -> bool {
        let excused: Vec<Path> = excused.iter().map(|path| path.parse().unwrap()).collect();
        canonical(&one, &excused) == canonical(&other, &excused)
    }

    #[test]
    fn only_a_difference_that_the_inputs_alone_explain_counts() {
        let map = |name: &str, data: &str| {
            format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {data}}}\n")
        };
        let (old, new, more) = (map("a", "old"), map("a", "new"), map("a", "old") + &map("b", "x"));
        let (pure, lookup) = (Influences::default(), Influences { lookup: true, ..Influences::default() });
        for (stored, upgrade, install, influences, expected) in [
            (&old, &old, &old, pure, false),
            (&old, &new, &new, pure, true),
            (&old, &new, &old, pure, false),
            (&old, &new, &new, lookup, false),
            (&old, &more, &more, lookup, true),
            (&more, &old, &old, pure, true),
            (&more, &old, &old, lookup, false),
        ] {
            let render = |manifest: &String| {
                let document =
                    Document { kind: "ConfigMap".into(), name: "a".into(), influences, ..Document::default() };
                (objects(manifest), Rendered { documents: vec![document], influences, ..Rendered::default() })
            };
            assert_eq!(
                contradicts(&objects(stored), &[render(upgrade), render(install)]),
                expected,
                "{stored} {upgrade}"
            );
        }
    }

    #[test]
    fn numbers_compare_by_value() {
        assert!(same(json!({"a": 1.0}), json!({"a": 1}), &[]));
        assert!(!same(json!({"a": "1"}), json!({"a": 1}), &[]));
    }

    #[test]
    fn an_excused_path_may_differ_or_be_absent_with_its_containers() {
        assert!(same(json!({"a": {"b": {"c": 1}}}), json!({}), &["a.b.c"]));
        assert!(same(json!({"a": {"b": {"c": 1}}}), json!({"a": {}}), &["a.b.c"]));
        assert!(same(json!({"env": [{"value": 1}, {"value": 2}]}), json!({}), &["env[0].value", "env[1].value"]));
        assert!(same(json!({"l": [1, 2]}), json!({"l": [9, 2]}), &["l[0]"]));
    }

    #[test]
    fn what_lies_beside_an_excused_path_still_counts() {
        assert!(!same(json!({"a": {"b": 1, "c": 1}}), json!({"a": {"b": 2}}), &["a.b"]));
        assert!(!same(json!({"a": {"b": 1}}), json!({"a": 5}), &["a.b"]));
        assert!(!same(json!({"l": [1, 2]}), json!({"l": [2]}), &["l[0]"]));
    }
}
