//! How a release stands, for the resource that asks. Pure.

use super::PriorState;
use super::compare::Reason;
use super::desired::RELEASE_CLAIM;
use crate::storage::{Heartbeat, History, Labels, Record, Status};

/// What a resource wants of a release.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    Deployed {
        /// Absent for a create.
        prior: Option<&'a PriorState>,
        /// The claim of the installs that it may resume.
        claim: Option<&'a str>,
        /// The name of its chart.
        chart: &'a str,
        /// How the last revision differs from what is desired.
        difference: Option<Reason>,
    },
    Absent {
        owner: Option<&'a str>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// There is no record.
    Absent,
    /// Only the history of an uninstalled release is left.
    Uninstalled,
    /// An operation has begun and not ended; it may be running or dead.
    Locked,
    /// It is no longer what the plan was made from.
    Stale(Change),
    /// A create found a release that it did not begin.
    Foreign {
        status: Status,
        is_locked: bool,
        is_running: bool,
    },
    /// An install of the caller's never succeeded, or an uninstall was cut short.
    Incomplete,
    /// The last revision did not succeed.
    Failed {
        is_running: bool,
    },
    OutOfSync(Reason),
    InSync,
    /// It exists, and the caller may uninstall it.
    Owned,
    /// Another resource wrote its last revision.
    OwnedByOther,
}

/// What happened to a release after a plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Uninstalled,
    Reinstalled,
    Upgraded,
    /// Its values or its health now call for a revision that the plan does not have.
    Diverged,
}

pub(super) fn classify(history: &History, goal: Goal<'_>) -> State {
    let last = history.last.as_ref().zip(history.entries.last());
    let Some((record, entry)) = last.filter(|(_, entry)| entry.status != Status::Uninstalled) else {
        return match goal {
            Goal::Deployed { prior: Some(_), .. } => State::Stale(Change::Uninstalled),
            _ if last.is_some() => State::Uninstalled,
            _ => State::Absent,
        };
    };
    let (status, is_locked, is_running) = (entry.status, entry.is_locked(), history.deployed.is_some());
    match goal {
        Goal::Absent { owner } => match history.owner() {
            // Helm leaves this status behind when its uninstall fails, and if that still runs it wants the same.
            _ if is_locked && (status, &entry.heartbeat) != (Status::Uninstalling, &Heartbeat::Absent) => State::Locked,
            Some(other) if Some(other.as_str()) != owner => State::OwnedByOther,
            _ => State::Owned,
        },
        Goal::Deployed { prior, claim, chart, difference } => {
            let is_resumable = claim.is_some()
                && claim_of(record, is_running).as_deref() == claim
                && record.release.chart.label().name == chart;
            if prior.is_none() && !is_resumable {
                State::Foreign { status, is_locked, is_running }
            } else if is_locked {
                State::Locked
            } else if let Some(change) = prior.and_then(|prior| change_since(prior, history, record)) {
                State::Stale(change)
            } else if status == Status::Deployed {
                difference.map_or(State::InSync, State::OutOfSync)
            } else if status == Status::Uninstalling || (is_resumable && !is_running) {
                State::Incomplete
            } else {
                State::Failed { is_running }
            }
        }
    }
}

/// The claim of the create that wrote this record and has not finished.
fn claim_of(record: &Record, is_running: bool) -> Option<String> {
    // Helm copies labels into its own revisions, but not our metadata.
    record.metadata.as_ref()?;
    match record.labels() {
        // Format 1 labelled only the records of applications.
        none if none == Labels::default() && !is_running => Some(RELEASE_CLAIM.into()),
        labels => labels.claim,
    }
}

/// A later revision that failed changes nothing that a plan rests on.
fn change_since(prior: &PriorState, history: &History, last: &Record) -> Option<Change> {
    let (revision, status) = (last.release.revision, last.release.info.status);
    let is_another =
        prior.private.as_ref().is_some_and(|private| private.revision == revision && !private.has_seen(last));
    if status == Status::Uninstalling && prior.status != status {
        Some(Change::Uninstalled)
    } else if revision < prior.revision || is_another {
        Some(Change::Reinstalled)
    } else {
        history.deployed.as_ref().is_some_and(|it| it.release.revision > prior.revision).then_some(Change::Upgraded)
    }
}

#[cfg(test)]
mod tests {
    use Status::{Deployed, Failed, PendingInstall, PendingUpgrade, Superseded, Uninstalled, Uninstalling};

    use super::*;

    type Revision = (Status, Labels, bool);

    fn helms(status: Status) -> Revision {
        (status, Labels::default(), false)
    }

    fn ours(status: Status) -> Revision {
        (status, Labels { owner: Some("us".into()), ..Labels::default() }, true)
    }

    fn claimed(status: Status, claim: &str) -> Revision {
        (status, Labels { claim: Some(claim.into()), ..ours(status).1 }, true)
    }

    fn foreign(status: Status, is_running: bool) -> State {
        State::Foreign { status, is_locked: status.is_pending(), is_running }
    }

    #[test]
    fn a_create_resumes_only_its_own_unfinished_install() {
        let unfinished = |status| claimed(status, RELEASE_CLAIM);
        let repaired_by_hand = (Deployed, unfinished(Deployed).1, false);
        for (revisions, chart, expected) in [
            (vec![], "web", State::Absent),
            (vec![ours(Uninstalled)], "web", State::Uninstalled),
            (vec![unfinished(Failed)], "web", State::Incomplete),
            (vec![unfinished(Uninstalling)], "web", State::Locked),
            (vec![unfinished(PendingInstall)], "web", State::Locked),
            (vec![unfinished(Deployed)], "web", State::InSync),
            (vec![unfinished(Deployed), unfinished(Failed)], "web", State::Failed { is_running: true }),
            (vec![(Failed, Labels::default(), true)], "web", State::Incomplete),
            (vec![(Deployed, Labels::default(), true)], "web", foreign(Deployed, true)),
            (vec![unfinished(Failed)], "another", foreign(Failed, false)),
            (vec![unfinished(Failed), repaired_by_hand], "web", foreign(Deployed, true)),
            (vec![claimed(Failed, "an-application")], "web", foreign(Failed, false)),
            (vec![ours(Deployed)], "web", foreign(Deployed, true)),
            (vec![helms(Failed), ours(Failed)], "web", foreign(Failed, false)),
            (vec![helms(Failed)], "web", foreign(Failed, false)),
            (vec![helms(Deployed), helms(PendingUpgrade)], "web", foreign(PendingUpgrade, true)),
        ] {
            let goal = Goal::Deployed { prior: None, claim: Some(RELEASE_CLAIM), chart, difference: None };
            assert_eq!(classify(&History::of(&revisions), goal), expected, "{revisions:?}");
        }
    }

    #[test]
    fn an_update_goes_on_only_from_what_its_plan_saw() {
        for (seen, revisions, difference, expected) in [
            (1, vec![helms(Deployed)], None, State::InSync),
            (1, vec![ours(Deployed)], Some(Reason::Values), State::OutOfSync(Reason::Values)),
            (1, vec![helms(Failed)], None, State::Failed { is_running: false }),
            (1, vec![claimed(Failed, RELEASE_CLAIM)], None, State::Failed { is_running: false }),
            (1, vec![ours(Deployed), helms(Failed)], None, State::Failed { is_running: true }),
            (1, vec![ours(Deployed), helms(PendingUpgrade)], None, State::Locked),
            (1, vec![ours(Superseded), helms(Deployed)], None, State::Stale(Change::Upgraded)),
            (1, vec![ours(Superseded), helms(Deployed), helms(Failed)], None, State::Stale(Change::Upgraded)),
            (2, vec![helms(Deployed)], None, State::Stale(Change::Reinstalled)),
            (1, vec![ours(Uninstalled)], None, State::Stale(Change::Uninstalled)),
            (1, vec![], None, State::Stale(Change::Uninstalled)),
        ] {
            let prior =
                PriorState { revision: seen, status: Deployed, chart_digest: None, transforms: vec![], private: None };
            let goal = Goal::Deployed { prior: Some(&prior), claim: None, chart: "web", difference };
            assert_eq!(classify(&History::of(&revisions), goal), expected, "{revisions:?}");
        }
    }

    #[test]
    fn only_the_owner_may_uninstall() {
        for (revisions, owner, expected) in [
            (vec![], Some("us"), State::Absent),
            (vec![ours(Deployed)], Some("us"), State::Owned),
            (vec![ours(Superseded), helms(Deployed)], Some("us"), State::Owned),
            (vec![ours(Superseded), helms(Deployed)], Some("them"), State::OwnedByOther),
            (vec![ours(Deployed)], None, State::OwnedByOther),
            (vec![helms(Deployed)], Some("them"), State::Owned),
            (vec![ours(Uninstalling)], Some("us"), State::Owned),
            (vec![ours(Deployed), ours(PendingUpgrade)], Some("them"), State::Locked),
        ] {
            assert_eq!(classify(&History::of(&revisions), Goal::Absent { owner }), expected, "{revisions:?}");
        }
    }
}
