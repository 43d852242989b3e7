//! What a wait is for, and how far one object has come.

use serde_json::Value;

use super::legacy;
use super::readiness::Readiness;
use crate::json::{items, text};
use crate::manifest::ObjectId;

#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    Ready(&'a dyn Readiness),
    /// A hook has run to its end. One that `expires` is deleted by Kubernetes some time after that.
    Finished {
        expires: bool,
    },
    Gone,
}

/// A reason reads on from the object's name: `Deployment/web: 0 of 2 pods are ready`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Verdict {
    Met,
    Pending(String),
    /// It has failed, but may recover while other objects are awaited.
    Stalled(String),
    Failed(String),
}

impl Verdict {
    pub(super) fn met_if(met: bool, reason: impl Into<String>) -> Self {
        if met { Self::Met } else { Self::Pending(reason.into()) }
    }

    pub(super) fn reason(&self) -> &str {
        match self {
            Self::Met => "done",
            Self::Pending(reason) | Self::Stalled(reason) | Self::Failed(reason) => reason,
        }
    }
}

impl Goal<'_> {
    /// Judges an object that exists.
    pub(super) fn judge(self, id: &ObjectId, live: &Value) -> Verdict {
        match self {
            Self::Ready(rules) => rules.judge(id, live),
            Self::Finished { .. } => legacy::finished(&id.kind, live),
            Self::Gone => Verdict::Pending(holding_up(live)),
        }
    }

    /// Judges an object that does not exist. `last` is its final state, where a watch delivered that.
    pub(super) fn judge_absent(self, id: &ObjectId, last: Option<&Value>) -> Verdict {
        match (self, last.map(|last| self.judge(id, last))) {
            (Self::Gone, _) => Verdict::Met,
            (_, Some(failed @ Verdict::Failed(_))) => failed,
            // A Job with `ttlSecondsAfterFinished` can be gone before we look.
            (Self::Finished { .. }, Some(Verdict::Met)) | (Self::Finished { expires: true }, None) => Verdict::Met,
            (Self::Finished { .. }, _) => Verdict::Failed("was deleted before it was seen to finish".into()),
            (Self::Ready(_), None | Some(Verdict::Met)) if id.kind == "Job" => Verdict::Met,
            (Self::Ready(_), _) => Verdict::Failed("was deleted during the wait".into()),
        }
    }

    /// Whether an object that has met the goal can miss it again, so that it must be watched to the end.
    pub(super) fn can_relapse(self, kind: &str) -> bool {
        matches!(self, Self::Ready(_))
            && !matches!(kind, "Service" | "PersistentVolumeClaim" | "Job" | "CustomResourceDefinition")
    }

    pub(super) fn infinitive(self) -> &'static str {
        match self {
            Self::Ready(_) => "to be ready",
            Self::Finished { .. } => "to finish",
            Self::Gone => "to be deleted",
        }
    }
}

fn holding_up(live: &Value) -> String {
    match items(&live["metadata"]["finalizers"]).map(text).collect::<Vec<_>>().as_slice() {
        [] => "still exists".into(),
        finalizers => format!("is held by the finalizers {}", finalizers.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn id(kind: &str) -> ObjectId {
        ObjectId::new("v1", kind, "apps", "web")
    }

    #[test]
    fn a_deleted_object_is_judged_by_its_last_state() {
        let failed =
            json!({"status": {"conditions": [{"type": "Failed", "status": "True", "reason": "DeadlineExceeded"}]}});
        let succeeded = json!({"status": {"phase": "Succeeded"}});
        for (expires, kind, last, met) in [
            (true, "Job", Some(&failed), false),
            (true, "Job", Some(&json!({})), false),
            (true, "Job", None, true),
            (false, "Job", None, false),
            (false, "Pod", None, false),
            (false, "Pod", Some(&json!({})), false),
            (false, "Pod", Some(&succeeded), true),
        ] {
            assert_eq!(
                Goal::Finished { expires }.judge_absent(&id(kind), last) == Verdict::Met,
                met,
                "{kind} {last:?}"
            );
        }
        let ready = Goal::Ready(&legacy::Legacy { wait_for_jobs: true });
        assert_eq!(Goal::Gone.judge_absent(&id("Job"), Some(&failed)), Verdict::Met);
        assert_eq!(ready.judge_absent(&id("Job"), None), Verdict::Met);
        let running = json!({"spec": {"completions": 1}});
        assert!(matches!(ready.judge_absent(&id("Job"), Some(&running)), Verdict::Failed(_)));
        assert!(matches!(ready.judge_absent(&id("Deployment"), None), Verdict::Failed(_)));
    }

    #[test]
    fn a_stuck_deletion_names_its_finalizers() {
        let live = json!({"metadata": {"finalizers": ["example.test/hold"]}});
        assert_eq!(Goal::Gone.judge(&id("ConfigMap"), &live).reason(), "is held by the finalizers example.test/hold");
    }
}
