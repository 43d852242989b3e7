//! What Helm keeps, we keep.

mod failed_revisions;
mod uninstalls;
mod upgrades;

use serde_json::Value;
use testbed::{Run, Workspace, eventually};

use crate::verbatim::{definition, group, hook, object, release, task};

const CLAIM: &str = "PersistentVolumeClaim";

/// Applies a revision of the release `web` with these objects.
#[track_caller]
fn deploy(t: &Workspace, objects: &[Value]) -> Run {
    t.configure(&release(t, "web", objects, ""));
    t.apply()
}

/// The same, for a revision that fails in a hook. `when` is `pre` or `post`.
#[track_caller]
fn fail(t: &Workspace, when: &str, objects: &[Value]) {
    let check = hook(task("check", "broken"), &format!("{when}-install,{when}-upgrade"));
    t.configure(&release(t, "web", &[objects, &[check]].concat(), ""));
    t.apply_fails().says("Pod/check");
}

fn secret(name: &str, fields: &str) -> Value {
    object("v1", "Secret", name, fields)
}

fn keys(t: &Workspace, kind: &str, name: &str) -> Vec<String> {
    t.object(kind, name)["data"].as_object().into_iter().flat_map(|data| data.keys().cloned()).collect()
}

/// Defines the custom kind `Widget`, and gives its full name.
fn define_widget(t: &Workspace) -> String {
    t.create(&definition(t, "Widget", "size: {type: integer}, volume: {type: string}").to_string());
    eventually("the kind Widget", || t.api().get(&format!("/apis/{}/v1/widgets", group(t))));
    format!("Widget.{}", group(t))
}
