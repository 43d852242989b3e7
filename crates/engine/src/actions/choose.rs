//! How a release stands, and what a deploy does about it. Both are pure.

use super::Options;
use crate::records::{OWNER_LABEL, Record, Status};

/// What the caller believes about the release.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    /// It is not the caller's yet: a release in use under this name is adopted or refused.
    Create,
    /// It is the caller's: make a new revision.
    Update,
}

/// How a release stands, by its last record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    /// There is no record, or only the history of an uninstalled release.
    Absent,
    /// An operation has begun and not ended; it may be running or dead.
    Locked,
    /// The last operation did not succeed.
    Failed,
    /// An uninstall has begun and not ended.
    Uninstalling,
    /// The last revision is deployed.
    Deployed,
}

impl Health {
    /// Classifies a release by its last record.
    pub fn of(last: Option<&Record>) -> Self {
        match last.map(|record| record.release.info.status) {
            None | Some(Status::Uninstalled) => Self::Absent,
            Some(Status::PendingInstall | Status::PendingUpgrade | Status::PendingRollback) => Self::Locked,
            Some(Status::Failed | Status::Superseded | Status::Unknown) => Self::Failed,
            Some(Status::Uninstalling) => Self::Uninstalling,
            Some(Status::Deployed) => Self::Deployed,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    Install,
    Upgrade,
    Refuse,
}

/// What to do once nobody holds the release, given its `last` status and whether a revision of it runs.
pub(super) fn choose(intent: Intent, last: Option<Status>, runs: bool, options: &Options) -> Choice {
    let is_ours = intent == Intent::Update || options.upgrade_install;
    match last {
        Some(Status::Uninstalled) if !is_ours && !options.replace => Choice::Refuse,
        // This covers a first install that failed or died: it is resumed over the objects that it made.
        _ if !runs => Choice::Install,
        _ if is_ours => Choice::Upgrade,
        Some(Status::Failed | Status::PendingInstall) if options.replace => Choice::Install,
        _ => Choice::Refuse,
    }
}

/// Whether the release was made as a part of something that the caller is not.
pub(super) fn is_part_of_another(last: &Record, options: &Options) -> bool {
    let ours = options.labels.get(OWNER_LABEL).map(String::as_str);
    let is_live = Health::of(Some(last)) != Health::Absent;
    is_live && !options.upgrade_install && last.label(OWNER_LABEL).is_some_and(|owner| Some(owner) != ours)
}

#[cfg(test)]
mod tests {
    use super::Choice::{Install, Refuse, Upgrade};
    use super::*;

    #[test]
    fn each_standing_has_one_answer_per_caller() {
        let plain = Options::default();
        let replace = Options { replace: true, ..Options::default() };
        let upgrade_install = Options { upgrade_install: true, ..Options::default() };
        let callers = [
            (Intent::Create, &plain),
            (Intent::Create, &replace),
            (Intent::Create, &upgrade_install),
            (Intent::Update, &plain),
        ];
        for (last, runs, expected) in [
            (None, false, [Install, Install, Install, Install]),
            (Some(Status::Failed), false, [Install, Install, Install, Install]),
            (Some(Status::Uninstalling), false, [Install, Install, Install, Install]),
            (Some(Status::Uninstalled), false, [Refuse, Install, Install, Install]),
            (Some(Status::Failed), true, [Refuse, Install, Upgrade, Upgrade]),
            (Some(Status::PendingUpgrade), true, [Refuse, Refuse, Upgrade, Upgrade]),
            (Some(Status::Deployed), true, [Refuse, Refuse, Upgrade, Upgrade]),
        ] {
            assert_eq!(callers.map(|(intent, options)| choose(intent, last, runs, options)), expected, "{last:?}");
        }
    }
}
