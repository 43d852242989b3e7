//! The live values that an upgrade keeps, and that are not drift.

use chart::json;
use chart::values::{Path, Resolved, Secrecy, Secrets, Step};
use serde_json::Value;

use super::compare::canonical;
use crate::storage::Record;

/// Which live values an upgrade keeps.
#[derive(Clone, Default)]
pub struct Retention {
    /// Those at these paths.
    pub ignored: Vec<Path>,
    /// Those that were changed by hand, and the absence of those that were removed.
    pub drifted: Vec<ValueDrift>,
    /// All that the layers do not set.
    pub reuse: bool,
    /// The write-only ones.
    pub write_only: bool,
}

/// A path at which the live values are not what the layers give.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueDrift {
    /// The layer that sets it, such as `set[0]`, or how the labels of a list of layers start, such as `values[`.
    pub layer: Option<String>,
    /// Where it is.
    pub path: Path,
}

impl Retention {
    /// The paths whose live value is kept, and whose absence is no drift.
    pub(super) fn kept_paths(&self, secrets: &Secrets) -> Vec<Path> {
        let mut kept = self.ignored.clone();
        if self.write_only {
            kept.extend(write_only_paths(secrets).cloned());
        }
        kept
    }

    /// The paths of the write-only values that a revision takes from the configuration, and not from `live`.
    pub(super) fn sent_paths(&self, secrets: &Secrets, live: Option<&Record>) -> Vec<Path> {
        let is_kept =
            |path: &Path| self.write_only && live.is_some_and(|live| path.get(&live.release.config).is_some());
        write_only_paths(secrets).filter(|path| !is_kept(path)).cloned().collect()
    }

    /// The paths of the drift that stays.
    pub(super) fn left_alone(&self, resolved: &Resolved) -> Vec<&Path> {
        self.drifted.iter().filter(|drift| drift.is_left_alone(resolved)).map(|drift| &drift.path).collect()
    }

    pub(super) fn keep(&self, resolved: &mut Resolved, live: &Value, live_secrets: &Secrets) {
        let write_only: Vec<_> = write_only_paths(&resolved.secrets).cloned().collect();
        let drifted = self.left_alone(resolved);
        let mut sources: Vec<_> = self.ignored.iter().chain(drifted.clone()).map(|path| (path, path.clone())).collect();
        // A kept value stays as secret as it was.
        for (path, secrecy) in live_secrets.iter() {
            // A configured map is merged with the live one, so part of that may be reused too.
            let is_reused = self.reuse && path.get(&resolved.values).is_none_or(Value::is_object);
            if is_reused || sources.iter().any(|(kept, _)| path.starts_with(kept)) {
                resolved.secrets.insert(path.clone(), secrecy);
            } else {
                let inside = sources.iter().filter(|(kept, _)| kept.starts_with(path));
                resolved.secrets.extend(inside.map(|(_, kept)| (kept.clone(), secrecy)));
            }
        }
        if self.write_only {
            let search = Search { configured: &resolved.values, write_only: &write_only, live, live_secrets };
            sources.extend(write_only.iter().filter_map(|path| Some((path, search.find(path)?))));
        }
        if self.reuse {
            let configured = std::mem::replace(&mut resolved.values, as_helm_reads(live));
            chart::merge(&mut resolved.values, configured);
        }
        for (path, source) in sources {
            copy(source.get(live), path, &mut resolved.values);
        }
        for path in drifted {
            remove_as_in(live, path.clone(), &mut resolved.values);
        }
    }
}

impl ValueDrift {
    /// Where `live` differs from `resolved`. No path goes into one of `secrets`, whose keys are secret too.
    pub(super) fn find(resolved: &Resolved, live: &Value, secrets: &Secrets) -> Vec<Self> {
        let mut paths = Vec::new();
        collect_differences(Some(&resolved.values), Some(live), &mut Path::default(), &mut paths);
        let around = |path: Path| {
            let secret = secrets.iter().map(|(secret, _)| secret).find(|secret| path.starts_with(secret));
            secret.cloned().unwrap_or(path)
        };
        let mut paths: Vec<_> = paths.into_iter().map(around).collect();
        paths.dedup();
        paths.into_iter().map(|path| Self { layer: layer_of(resolved, &path), path }).collect()
    }

    /// Whether no other layer has come to set the path.
    fn is_left_alone(&self, resolved: &Resolved) -> bool {
        layer_of(resolved, &self.path).is_none_or(|now| self.layer.as_ref().is_some_and(|layer| now.starts_with(layer)))
    }
}

fn layer_of(resolved: &Resolved, path: &Path) -> Option<String> {
    path.get(&resolved.values).map(|_| resolved.source_of(path).layer)
}

fn collect_differences(configured: Option<&Value>, live: Option<&Value>, at: &mut Path, found: &mut Vec<Path>) {
    let steps: Vec<Step> = match (configured, live) {
        (Some(Value::Object(ours)), Some(Value::Object(theirs))) => {
            let added = theirs.keys().filter(|key| !ours.contains_key(*key));
            ours.keys().chain(added).map(|key| key.as_str().into()).collect()
        }
        // Its keys may come from several layers.
        (Some(Value::Object(ours)), None) if !ours.is_empty() => ours.keys().map(|key| key.as_str().into()).collect(),
        (Some(Value::Array(ours)), Some(Value::Array(theirs))) if ours.len() == theirs.len() => {
            (0..ours.len()).map(Step::Index).collect()
        }
        _ if configured.map(json::to_string) == live.map(json::to_string) => return,
        _ => return found.push(at.clone()),
    };
    for step in steps {
        let child = Path::default().child(step.clone());
        at.push(step);
        collect_differences(configured.and_then(|it| child.get(it)), live.and_then(|it| child.get(it)), at, found);
        at.pop();
    }
}

/// Makes `values` agree with `live` at these paths.
pub(super) fn copy_paths(live: &Value, paths: &[Path], values: &mut Value) {
    for path in paths {
        copy(path.get(live), path, values);
        remove_as_in(live, path.clone(), values);
    }
}

fn copy(value: Option<&Value>, path: &Path, values: &mut Value) {
    // An equal configured value stays, since it knows whether its numbers are integers.
    if let Some(value) = value.filter(|value| path.get(values).map(json::to_string) != Some(json::to_string(value))) {
        path.set(values, as_helm_reads(value));
    }
}

/// Removes `path` if `live` lacks it, and then each map around it that is left empty and that `live` lacks too.
fn remove_as_in(live: &Value, mut path: Path, values: &mut Value) {
    while path.get(live).is_none() && path.remove(values).is_some() {
        path.pop();
        if !path.get(values).and_then(Value::as_object).is_some_and(|map| map.is_empty()) {
            return;
        }
    }
}

/// Finds a write-only value among the live ones, where the items of a list may stand in another order.
struct Search<'a> {
    configured: &'a Value,
    write_only: &'a [Path],
    live: &'a Value,
    live_secrets: &'a Secrets,
}

impl Search<'_> {
    /// `None` where that is not certain, so that the configured value is sent.
    fn find(&self, path: &Path) -> Option<Path> {
        let (mut ours, mut theirs) = (Path::default(), Path::default());
        let mut is_anonymous = false;
        for step in path.steps() {
            let mut found = step.clone();
            if let Step::Index(index) = *step {
                let (list, live_list) = (ours.get(self.configured)?.as_array()?, theirs.get(self.live)?.as_array()?);
                let identity = self.identity(&ours.child(index));
                let wanted = identity(list.get(index)?);
                let is_alone = |items: &[Value]| items.iter().filter(|item| identity(item) == wanted).count() == 1;
                if wanted.is_some() && is_alone(list) && is_alone(live_list) {
                    found = Step::Index(live_list.iter().position(|item| identity(item) == wanted)?);
                } else if list.len() == live_list.len() && identity(&live_list[index]) == wanted {
                    is_anonymous = true;
                } else {
                    return None;
                }
            }
            ours.push(step.clone());
            theirs.push(found);
        }
        let was_write_only =
            || write_only_paths(self.live_secrets).any(|live| theirs.starts_with(live) || live.starts_with(&theirs));
        (!is_anonymous || was_write_only()).then_some(theirs)
    }

    /// What tells the item at `item` from others: its `name`, or else all of it that is not write-only.
    fn identity(&self, item: &Path) -> impl Fn(&Value) -> Option<String> + use<> {
        let inside = self.write_only.iter().filter(|path| path.starts_with(item));
        let hidden: Vec<Path> =
            inside.map(|path| path.steps()[item.steps().len()..].iter().cloned().collect()).collect();
        let name = Path::default().child("name");
        let is_named = !hidden.contains(&name) && item.get(self.configured).and_then(|item| name.get(item)).is_some();
        let is_hidden_whole = hidden.contains(&Path::default());
        move |item| {
            let rest = if is_named { json::to_string(&item["name"]) } else { canonical(item, &hidden) };
            (!is_hidden_whole && rest != "{}" && rest != "[]").then_some(rest)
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

#[cfg(test)]
mod tests {
    use chart::render::{Options, ReleaseInfo};
    use chart::values::{Body, Context, Inputs, Layer, SetKind};

    use super::*;
    use crate::manifest::yaml;

    /// `values[0]`, and a `set[0]` of the text `new` at `path`.
    fn resolved(layer: &str, path: &str, secrecy: Secrecy) -> Resolved {
        let body = Body::Set { name: path.into(), value: "new".into(), kind: SetKind::Verbatim };
        let layers =
            vec![Layer::plain("values[0]", Body::Yaml(layer.into())), Layer { label: "set[0]".into(), secrecy, body }];
        let options = Options::offline(ReleaseInfo::install("web", "apps"));
        chart::values::resolve(&Inputs { layers, ..Inputs::default() }, &Context::new(None, &options)).unwrap()
    }

    #[test]
    fn a_write_only_value_is_kept_from_its_own_item_or_not_at_all() {
        let live = "l: [{name: A, v: old}, {name: B, v: plain}]";
        for (live, was_at, layer, path, expected) in [
            ("a: {b: old}", "a.b", "{}", "a.b", "old"),
            (live, "l[0].v", "l: [{name: A, more: x}, {name: B, v: plain}]", "l[0].v", "old"),
            (live, "l[0].v", "l: [{name: B, v: plain}, {name: A}]", "l[1].v", "old"),
            (live, "l[0].v", "l: [{name: C}, {name: B, v: plain}]", "l[0].v", "new"),
            ("l: [{user: a, v: old}, {user: b, v: other}]", "l[0].v", "l: [{user: b}, {user: a}]", "l[1].v", "old"),
            ("l: [old, plain]", "l[0]", "l: [x, plain]", "l[0]", "old"),
            ("l: [old, plain]", "l[0]", "l: [plain, x]", "l[1]", "new"),
            ("l: [old, plain]", "l[0]", "l: [x, more, plain]", "l[0]", "new"),
        ] {
            let mut values = resolved(layer, path, Secrecy::WriteOnly);
            let mut live_secrets = Secrets::default();
            live_secrets.insert(was_at.parse().unwrap(), Secrecy::WriteOnly);
            Retention { write_only: true, ..Retention::default() }.keep(&mut values, &yaml(live), &live_secrets);
            assert_eq!(path.parse::<Path>().unwrap().get(&values.values).unwrap(), expected, "{live} to {layer}");
        }
    }

    #[test]
    fn keeping_all_drift_gives_the_live_values() {
        for live in ["{}", "{a: {b: 2, more: 1}, l: [1, 3], tag: x}", "{a: {}, l: [1], added: {x: 1}}", "{a: 1, l: {}}"]
        {
            let mut values = resolved("{a: {b: 1, c: {d: 1}}, l: [1, 2]}", "tag", Secrecy::Plain);
            let drifted = ValueDrift::find(&values, &yaml(live), &Secrets::default());
            Retention { drifted, ..Retention::default() }.keep(&mut values, &yaml(live), &Secrets::default());
            assert_eq!(json::to_string(&values.values), json::to_string(&yaml(live)));
        }
    }

    #[test]
    fn drift_is_not_kept_where_another_layer_now_sets_the_path() {
        let mut values = resolved("a: 1", "tag", Secrecy::Plain);
        let drift = |path: &str| ValueDrift { layer: Some("values[".into()), path: path.parse().unwrap() };
        let retention = Retention { drifted: vec![drift("a"), drift("tag")], ..Retention::default() };
        retention.keep(&mut values, &yaml("{a: x, tag: x}"), &Secrets::default());
        assert_eq!(values.values, yaml("{a: x, tag: new}"));
    }
}
