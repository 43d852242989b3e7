//! Whether a release needs a new revision, and why. Nothing here touches a cluster.

use chart::json;
use chart::values::{Path, Resolved, Step};
use serde_json::Value;

use super::{Baseline, Desired, PostRendered};
use crate::records::Record;

/// What calls for a revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Health,
    Values,
    Chart,
    PostRenderer,
}

pub(super) fn reason(desired: &Desired, resolved: &Resolved, baseline: &Baseline, live: &Record) -> Option<Reason> {
    let mut excused = desired.retention.kept_paths(&resolved.secrets);
    excused.extend(resolved.volatile.iter().cloned());
    if !baseline.deployed {
        Some(Reason::Health)
    } else if canonical(&resolved.values, &excused) != canonical(&live.release.config, &excused) {
        Some(Reason::Values)
    } else if !has_chart(desired, baseline, live) {
        Some(Reason::Chart)
    } else if matches!(&baseline.postrendered, PostRendered::By(used) if *used != desired.spec.postrender) {
        Some(Reason::PostRenderer)
    } else {
        None
    }
}

fn has_chart(desired: &Desired, baseline: &Baseline, live: &Record) -> bool {
    let digest = desired.chart.digest();
    match (&live.mark, &baseline.chart_digest) {
        (Some(mark), _) => mark.chart_digest == digest,
        (None, Some(known)) if baseline.revision == live.release.revision => known == digest,
        (None, known) => known.as_ref().is_none_or(|known| known == digest) && live.holds(&desired.chart),
    }
}

impl Record {
    /// Whether this is a record of `chart`, as far as one without subcharts can show.
    pub(super) fn holds(&self, chart: &chart::model::Chart) -> bool {
        serde_json::from_str(self.release.chart.json())
            .is_ok_and(|stored| chart.matches_record(&stored, &self.release.config))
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
    use serde_json::json;

    use super::*;

    fn same(one: Value, other: Value, excused: &[&str]) -> bool {
        let excused: Vec<Path> = excused.iter().map(|path| path.parse().unwrap()).collect();
        canonical(&one, &excused) == canonical(&other, &excused)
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
