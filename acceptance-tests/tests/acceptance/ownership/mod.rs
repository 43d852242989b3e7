//! A release has one owner, and a create takes nothing by guess.

mod applications;
mod creates;
mod moves;
mod objects;
mod workspaces;

use serde_json::Value;
use testbed::{Run, Workspace};

use crate::support::{installed, web};
use crate::verbatim::claim;

/// In the error of a create that finds a release.
pub(crate) const REFUSED: &str = "cannot re-use a name";
/// In the warning of a destroy that is not the owner's.
pub(crate) const LEFT: &str = "was not uninstalled";

/// A workspace with the release `web`, which has a claim.
fn with_data(arguments: &str) -> Workspace {
    let t = Workspace::new();
    t.echo_chart("app", "");
    t.write("app/templates/claim.yaml", claim("data").to_string());
    t.configure(&web(arguments));
    t.apply();
    t
}

#[track_caller]
fn data(t: &Workspace) -> Value {
    t.uid("PersistentVolumeClaim", "data")
}

fn replace(t: &Workspace, address: &str) -> Run {
    t.terraform(&["apply", "-auto-approve", &format!("-replace={address}")])
}

/// A second workspace that has taken `web` from the first, which is returned before it.
fn taken_over() -> (Workspace, Workspace) {
    let first = installed("", "values = [\"by: first\"]");
    let second = first.fork();
    second.configure(&web("values = [\"by: second\"]\nupgrade_install = true"));
    second.apply();
    (first, second)
}
