//! What to do about a release in a given state. Pure.

use super::Options;
use super::state::{Change, State};
use crate::storage::Status;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    None,
    /// Restore objects or `crds/`, with no revision.
    Correct,
    /// Then decide again.
    WaitForLock,
    Install,
    Upgrade,
    Uninstall,
    /// Delete the records of a release that is already uninstalled.
    Purge,
    /// Leave another owner's release where it is.
    Leave,
    RefuseName,
    RefusePlan(Change),
}

/// What undoes a revision that fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Remediation {
    None,
    Rollback,
    Uninstall,
}

/// What the caller is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Deploy,
    /// A deploy whose plan showed no revision.
    Keep,
    Delete,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Plan {
    pub(super) action: Action,
    pub(super) remediation: Remediation,
    /// Whether a later create may resume the revision. Never for a release that was there before this one.
    pub(super) is_resumable: bool,
}

pub(super) fn plan(state: State, operation: Operation, options: &Options) -> Plan {
    let action = match (action(state, operation, options), operation) {
        (Action::Install | Action::Upgrade, Operation::Keep) => Action::RefusePlan(Change::Diverged),
        (action, _) => action,
    };
    let is_running = match state {
        State::Foreign { is_running, .. } | State::Failed { is_running } => is_running,
        _ => matches!(state, State::OutOfSync(_)),
    };
    let remediation = match action {
        Action::Install | Action::Upgrade if options.atomic && is_running => Remediation::Rollback,
        // What goes on from a failed install has nothing to go back to, and did not make what is there.
        Action::Install if options.atomic && state != State::Incomplete => Remediation::Uninstall,
        _ => Remediation::None,
    };
    Plan { action, remediation, is_resumable: !matches!(state, State::Foreign { .. }) }
}

fn action(state: State, operation: Operation, options: &Options) -> Action {
    let may_reuse_name = options.replace || options.upgrade_install;
    match state {
        State::Absent if operation == Operation::Delete => Action::None,
        State::Uninstalled if operation == Operation::Delete => Action::Purge,
        State::Owned => Action::Uninstall,
        State::OwnedByOther => Action::Leave,
        State::Locked => Action::WaitForLock,
        State::Stale(change) => Action::RefusePlan(change),
        State::Absent | State::Incomplete => Action::Install,
        State::Uninstalled if may_reuse_name => Action::Install,
        State::Uninstalled => Action::RefuseName,
        State::Foreign { status, is_locked, .. } => match status {
            _ if is_locked && (may_reuse_name || status == Status::Uninstalling) => Action::WaitForLock,
            Status::Uninstalling if may_reuse_name => Action::Install,
            _ if options.upgrade_install => Action::Upgrade,
            Status::Failed if options.replace => Action::Install,
            _ => Action::RefuseName,
        },
        State::Failed { .. } | State::OutOfSync(_) => Action::Upgrade,
        State::InSync if options.correct_drift.is_some() || options.upgrade_crds => Action::Correct,
        State::InSync => Action::None,
    }
}

#[cfg(test)]
mod tests {
    use Action::{Install, RefuseName, Upgrade, WaitForLock};

    use super::*;
    use crate::release::compare::Reason;

    fn foreign(status: Status, is_locked: bool) -> State {
        State::Foreign { status, is_locked, is_running: false }
    }

    #[test]
    fn only_replace_and_upgrade_install_let_a_create_take_a_name() {
        let plain = Options::default();
        let callers =
            [&plain, &Options { replace: true, ..plain.clone() }, &Options { upgrade_install: true, ..plain.clone() }];
        for (state, expected) in [
            (State::Absent, [Install; 3]),
            (State::Incomplete, [Install; 3]),
            (State::Uninstalled, [RefuseName, Install, Install]),
            (foreign(Status::Deployed, false), [RefuseName, RefuseName, Upgrade]),
            (foreign(Status::Failed, false), [RefuseName, Install, Upgrade]),
            (foreign(Status::PendingUpgrade, true), [RefuseName, WaitForLock, WaitForLock]),
            (foreign(Status::Uninstalling, true), [WaitForLock; 3]),
            (foreign(Status::Uninstalling, false), [RefuseName, Install, Install]),
        ] {
            assert_eq!(callers.map(|options| plan(state, Operation::Deploy, options).action), expected, "{state:?}");
        }
    }

    #[test]
    fn a_revision_is_made_only_where_the_state_and_the_plan_call_for_one() {
        let diverged = Action::RefusePlan(Change::Diverged);
        for (state, deploy, keep) in [
            (State::InSync, Action::None, Action::None),
            (State::OutOfSync(Reason::Chart), Upgrade, diverged),
            (State::Failed { is_running: false }, Upgrade, diverged),
            (State::Locked, WaitForLock, WaitForLock),
        ] {
            let action = |operation| plan(state, operation, &Options::default()).action;
            assert_eq!([action(Operation::Deploy), action(Operation::Keep)], [deploy, keep], "{state:?}");
        }
        let crds = Options { upgrade_crds: true, ..Options::default() };
        assert_eq!(plan(State::InSync, Operation::Keep, &crds).action, Action::Correct);
    }

    #[test]
    fn a_delete_removes_only_what_is_the_callers() {
        for (state, expected) in [
            (State::Absent, Action::None),
            (State::Uninstalled, Action::Purge),
            (State::Owned, Action::Uninstall),
            (State::OwnedByOther, Action::Leave),
        ] {
            assert_eq!(plan(state, Operation::Delete, &Options::default()).action, expected, "{state:?}");
        }
    }

    #[test]
    fn atomic_uninstalls_only_after_an_install() {
        let options = Options { atomic: true, upgrade_install: true, ..Options::default() };
        for (state, remediation, is_resumable) in [
            (State::Absent, Remediation::Uninstall, true),
            (State::Incomplete, Remediation::None, true),
            (State::OutOfSync(Reason::Values), Remediation::Rollback, true),
            (State::Failed { is_running: true }, Remediation::Rollback, true),
            (State::Failed { is_running: false }, Remediation::None, true),
            (foreign(Status::Failed, false), Remediation::None, false),
        ] {
            let plan = plan(state, Operation::Deploy, &options);
            assert_eq!((plan.remediation, plan.is_resumable), (remediation, is_resumable), "{state:?}");
        }
    }
}
