//! `wait_for`: a condition or a field that some of a release's objects must come to have.

use chart::values::{Path, Step};
use serde_json::Value;

use super::readiness::{Readiness, conditions, count, unseen};
use super::verdict::Verdict;
use crate::glob::glob;
use crate::json::text;
use crate::manifest::{self, ObjectId};

/// What the objects of one kind and name must come to have.
#[derive(Clone, Debug)]
pub struct WaitFor {
    /// How messages name it, such as `wait_for[0]`.
    pub label: String,
    /// The objects' kind, in any case.
    pub kind: String,
    /// Their name, in which `*` stands for any text.
    pub name: String,
    /// The type of a condition that must be true.
    pub condition: Option<String>,
    /// A field that must be set.
    pub path: Option<Path>,
    /// The value that it must have.
    pub value: Option<String>,
}

impl WaitFor {
    fn is_about(&self, id: &ObjectId) -> bool {
        self.kind.eq_ignore_ascii_case(&id.kind) && glob(&self.name, &id.name)
    }

    /// The error for the first of `blocks` that matches none of a release's objects.
    pub(crate) fn unmatched(blocks: &[Self], objects: &[manifest::Object], namespace: &str) -> Option<String> {
        let ids = || objects.iter().map(|object| &object.id);
        let Self { label, kind, name, .. } = blocks.iter().find(|block| !ids().any(|id| block.is_about(id)))?;
        let nearest = manifest::nearest(ids(), (kind, name), namespace);
        Some(format!("{label} waits for {kind}/{name}, which is no object of the release. {nearest}"))
    }

    fn judge(&self, live: &Value) -> Verdict {
        let is_in_status = |path: &Path| path.steps().first() == Some(&Step::Key("status".into()));
        if self.condition.is_some() || self.path.as_ref().is_some_and(is_in_status) {
            if live["status"].as_object().is_none_or(|status| status.is_empty()) {
                return Verdict::Pending("has no status yet".into());
            }
            // Some controllers name the generation only in their conditions.
            let observed = generation(&live["status"]).or_else(|| conditions(live).filter_map(generation).max());
            if is_behind(observed, live) {
                return unseen();
            }
        }
        if let Some(wanted) = &self.condition {
            match conditions(live).find(|condition| text(&condition["type"]).eq_ignore_ascii_case(wanted)) {
                Some(condition) if is_behind(generation(condition), live) => return unseen(),
                Some(condition) if condition["status"] == "True" || condition["status"] == true => {}
                _ => return Verdict::Pending(format!("its condition {wanted} is not true")),
            }
        }
        let Some(path) = &self.path else { return Verdict::Met };
        let found = path.get(live).filter(|found| !found.is_null());
        let spelled = found.map(|found| found.as_str().map_or_else(|| found.to_string(), String::from));
        match (spelled, &self.value) {
            (None, _) => Verdict::Pending(format!("has no {path}")),
            (Some(found), None) => Verdict::met_if(!matches!(&*found, "" | "[]" | "{}"), format!("has no {path}")),
            (Some(found), Some(wanted)) if found == *wanted => Verdict::Met,
            (Some(found), Some(wanted)) if is_in_status(path) => {
                Verdict::Pending(format!("its {path} is {found:?}, not {wanted:?}"))
            }
            // Any other field may hold a secret.
            _ => Verdict::Pending(format!("its {path} has another value")),
        }
    }
}

/// The generation that a status or a condition describes. Some controllers write it as text.
fn generation(of: &Value) -> Option<i64> {
    let observed = &of["observedGeneration"];
    observed.as_i64().or_else(|| text(observed).parse().ok())
}

fn is_behind(observed: Option<i64>, live: &Value) -> bool {
    observed.is_some_and(|observed| observed < count(&live["metadata"]["generation"]))
}

impl Readiness for &[WaitFor] {
    fn applies_to(&self, id: &ObjectId) -> bool {
        self.iter().any(|block| block.is_about(id))
    }

    fn judge(&self, id: &ObjectId, live: &Value) -> Verdict {
        let mut verdicts = self.iter().filter(|block| block.is_about(id)).map(|block| block.judge(live));
        verdicts.find(|verdict| *verdict != Verdict::Met).unwrap_or(Verdict::Met)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::yaml;

    fn block(condition: &str, path: &str, value: &str) -> WaitFor {
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        WaitFor {
            label: "wait_for[0]".into(),
            kind: "widget".into(),
            name: "w*".into(),
            condition: given(condition),
            path: given(path).map(|path| path.parse().unwrap()),
            value: given(value),
        }
    }

    #[test]
    fn only_a_current_status_counts() {
        let (ready, phase) = (block("Ready", "", ""), block("", "status.phase", "Up"));
        for (block, status, reason) in [
            (&ready, "null", "has no status yet"),
            (&ready, "{phase: Up}", "is not true"),
            (&ready, "{conditions: [{type: Ready, status: 'False'}]}", "is not true"),
            (&ready, "{conditions: [{type: Ready, status: 'True'}]}", "done"),
            (&ready, "{observedGeneration: 1, conditions: [{type: Ready, status: 'True'}]}", "not seen"),
            (&ready, "{observedGeneration: '1', conditions: [{type: Ready, status: 'True'}]}", "not seen"),
            (
                &ready,
                "{observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}",
                "not seen",
            ),
            (&ready, "{conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}", "done"),
            (&phase, "{phase: Up}", "done"),
            (&phase, "{phase: Down}", "is \"Down\", not \"Up\""),
            (&phase, "{phase: Up, conditions: [{observedGeneration: 1}]}", "not seen"),
            (&block("", "status.count", "3"), "{count: 3}", "done"),
            (&block("", "status.hosts", ""), "{phase: Up, hosts: []}", "has no status.hosts"),
            (&block("", "status.hosts[0]", ""), "{hosts: [a]}", "done"),
            (&block("", "data.token", ""), "null", "done"),
            (&block("", "data.token", "other"), "null", "has another value"),
        ] {
            let live = yaml(&format!("{{metadata: {{generation: 2}}, data: {{token: x}}, status: {status}}}"));
            assert!(block.judge(&live).reason().contains(reason), "{block:?} {status}");
        }
    }

    #[test]
    fn a_block_must_match_an_object() {
        let blocks = [block("Ready", "", "")];
        assert_eq!(WaitFor::unmatched(&blocks, &[manifest::object("Widget", "{}")], "apps"), None);
        let error = WaitFor::unmatched(&blocks, &[manifest::object("Service", "{}")], "apps").unwrap();
        assert!(error.starts_with("wait_for[0]") && error.contains("Service/web"), "{error}");
    }
}
