//! The next revision as a plan sees it.
//!
//! Terraform plans twice and refuses a difference, so a draft is a pure function of the arguments, the chart, the
//! release's records and the given capabilities. It is rendered twice, with other chance, another time and other
//! write-only text; what differs between the two is marked as unknown.

use std::sync::Arc;

use chart::render::{self as template, Draw, Options, Rendered};
use chart::values::Path;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Desired;
use super::last_applied::{LastApplied, Objects};
use crate::blocking;
use crate::changes::{self, Changes, UNKNOWN};
use crate::manifest::ReleaseRef;
use crate::render::{self, Values};

/// Changes every part of a date and of a time of day.
const LATER: SignedDuration = SignedDuration::from_secs(((400 * 24 + 1) * 60 + 1) * 60 + 1);
/// Stands for a write-only text. It is valid base64, since charts decode some.
const PLACEHOLDER: &str = "cGxhY2Vob2xkZXIu";

pub(super) struct Draft {
    /// The first draw. Its random text is made up, and must never be shown.
    pub(super) rendered: Rendered,
    /// Its objects, with the unknown text marked. A template that failed has those that it last gave.
    pub(super) objects: Objects,
    /// Whether the real render would fail if the cluster were as the draft assumes.
    pub(super) has_faults: bool,
    /// Whether both draws gave the same notes.
    pub(super) has_fixed_notes: bool,
    /// The templates that failed.
    failed: Vec<String>,
    has_write_only: bool,
}

impl Draft {
    /// `write_only` are the paths whose values may be others at the apply. `None` if the chart cannot be rendered at all.
    pub(super) async fn render(
        desired: &Desired,
        values: &Values,
        write_only: &[Path],
        options: &Options,
        last: &LastApplied,
    ) -> Option<Self> {
        let release = ReleaseRef { namespace: &desired.spec.namespace, name: &desired.spec.name };
        let options = Options { lookup: Some(last.lookup(release)), ..options.clone() };
        let transforms = desired.spec.pure_transforms();
        let draw = async |tree: Value, draw: Draw| {
            let (chart, shared) = (Arc::clone(&desired.chart), options.clone());
            let mut preview = blocking(move || template::preview(&chart, &tree, &shared, draw)).await.ok()?;
            let transforming =
                render::transform(preview.rendered, &desired.chart, values, &options.release, &transforms);
            preview.rendered = transforming.await.ok()?;
            let objects = Objects::of(&preview.rendered, release.namespace).await.ok()?;
            Some((preview, objects))
        };
        let now = last.time().unwrap_or(Timestamp::UNIX_EPOCH);
        let (first, mut objects) = draw(values.resolved.values.clone(), Draw { seed: 1, now }).await?;
        let mut has_fixed_notes = !first.failed.iter().any(|template| template.ends_with("NOTES.txt"));
        if first.rendered.influences.volatile || !write_only.is_empty() {
            let tree = with_placeholders(values.resolved.values.clone(), write_only);
            let (second, others) = draw(tree, Draw { seed: 2, now: now.checked_add(LATER).ok()? }).await?;
            has_fixed_notes &= first.rendered.notes == second.rendered.notes;
            objects.manifest = changes::mask(objects.manifest, &others.manifest);
            let (hooks, hook_objects): (Vec<_>, Vec<_>) = objects.hooks.into_iter().unzip();
            let others: Vec<_> = others.hooks.into_iter().map(|(_, object)| object).collect();
            objects.hooks = hooks.into_iter().zip(changes::mask(hook_objects, &others)).collect();
        }
        objects.manifest.extend(last.objects_from(&first.failed));
        let template::Preview { rendered, mut failed, has_faults } = first;
        failed.retain(|template| !template.ends_with("NOTES.txt"));
        Some(Self { rendered, objects, has_faults, has_fixed_notes, failed, has_write_only: !write_only.is_empty() })
    }

    /// The objects of a `real` render, with the text marked that this draft does not know.
    pub(super) fn mask(&self, real: Objects) -> Objects {
        let (hooks, hook_objects): (Vec<_>, Vec<_>) = real.hooks.into_iter().unzip();
        let masked: Vec<_> = self.objects.hooks.iter().map(|(_, object)| object.clone()).collect();
        Objects {
            manifest: changes::mask_like(real.manifest, &self.objects.manifest),
            hooks: hooks.into_iter().zip(changes::mask_like(hook_objects, &masked)).collect(),
            crds: real.crds,
        }
    }

    /// The lines for the changes that its own objects make.
    pub(super) fn own_lines(&self, mut changes: Changes) -> Vec<String> {
        self.failed.iter().for_each(|template| changes.cannot_predict(template));
        self.lines(changes)
    }

    /// The lines for the changes that objects make which are masked like its own.
    pub(super) fn lines(&self, changes: Changes) -> Vec<String> {
        changes.into_lines(if self.has_write_only { UNKNOWN } else { "(drawn anew)" })
    }
}

fn with_placeholders(mut values: Value, paths: &[Path]) -> Value {
    fn replace(value: &mut Value) {
        match value {
            Value::String(text) => *text = PLACEHOLDER.into(),
            Value::Array(items) => items.iter_mut().for_each(replace),
            Value::Object(entries) => entries.values_mut().for_each(replace),
            _ => {}
        }
    }
    for path in paths {
        path.get_mut(&mut values).into_iter().for_each(replace);
    }
    values
}

/// What a render with the live cluster does otherwise than `planned`, if anything.
pub(super) fn deviation(planned: &[String], real: &[String]) -> Option<String> {
    const LINES_SHOWN: usize = 50;
    let part = |heading: &str, lines: &[String], others: &[String]| {
        let others: std::collections::HashSet<_> = others.iter().collect();
        let only = lines.iter().filter(|line| !others.contains(line) && !line.starts_with('?'));
        let only = crate::abridged(only, LINES_SHOWN);
        (!only.is_empty()).then(|| format!("{heading}\n  {}", only.join("\n  ")))
    };
    let parts = [part("Not in the plan:", real, planned), part("Only in the plan:", planned, real)];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deviation_names_the_lines_that_one_side_lacks() {
        let lines = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
        for (planned, real, expected) in [
            ("a b", "b a", None),
            ("a ?c", "a", None),
            ("a", "a b", Some("Not in the plan:\n  b")),
            ("a b", "c", Some("Not in the plan:\n  c\n\nOnly in the plan:\n  a\n  b")),
        ] {
            assert_eq!(deviation(&lines(planned), &lines(real)).as_deref(), expected);
        }
    }
}
