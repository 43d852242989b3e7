//! What an upgrade does to objects, as lines for a reviewer: one for each changed field, the gravest first. Pure.

mod fields;
mod pairs;
#[cfg(test)]
mod tests;
mod unknown;
mod wording;

use std::collections::{BTreeMap, HashMap};

use chart::values::Redactor;

use crate::manifest::{self, Object, ObjectId, RecreatedKind};
use fields::Edit;
pub(crate) use unknown::{UNKNOWN, copy_unknown, mask, mask_like};

/// One change to this many objects is one line.
const FEWEST_GROUPED: usize = 3;
/// Such a line names the objects, up to this many.
const MOST_NAMED: usize = 6;
const RESTARTS: &str = " (restarts pods)";
const KEPT: &str = " (kept in the cluster)";
const MAY_RECREATE: &str = " (created again if the field is immutable)";

/// From the gravest to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gravity {
    LosesData,
    Recreates,
    Deletes,
    Unpredictable,
    Restarts,
    Edits,
    Adds,
    Abandons,
    EditsMany,
    Notice,
    RunsHook,
}

/// Collects the lines of one upgrade.
pub(crate) struct Changes<'a> {
    namespace: &'a str,
    redactor: &'a Redactor,
    lines: Vec<(Gravity, String)>,
    /// Each edit's words and gravity, with the objects that it is made to.
    edits: Vec<(Gravity, String, Vec<String>)>,
    edit_positions: HashMap<String, usize>,
}

impl<'a> Changes<'a> {
    pub(crate) fn new(namespace: &'a str, redactor: &'a Redactor) -> Self {
        Self { namespace, redactor, lines: Vec::new(), edits: Vec::new(), edit_positions: HashMap::new() }
    }

    /// The objects of `after` that are new or differ from those `before`.
    pub(crate) fn write(&mut self, before: &[Object], after: &[Object], recreated: &[RecreatedKind]) {
        let (old, new) = (by_identity(before), by_identity(after));
        // Of two documents for one object, the later is applied.
        for object in after.iter().filter(|object| std::ptr::eq(new[&identity(&object.id)], *object)) {
            match old.get(&identity(&object.id)) {
                None => self.push(Gravity::Adds, format!("+ {}", self.label(&object.id))),
                Some(old) => self.edit(old, object, RecreatedKind::any_is_of(recreated, &object.id)),
            }
        }
    }

    fn edit(&mut self, old: &Object, new: &Object, may_recreate: bool) {
        let label = self.label(&new.id);
        for edit in fields::edits(&old.body, &new.body) {
            let keys = edit.path.keys();
            if keys == ["metadata", "namespace"] {
                continue;
            }
            let is_secret_data = new.id.is_secret() && matches!(keys.first(), Some(&("data" | "stringData")));
            let is_immutable = if may_recreate { manifest::is_immutable(old, &keys) } else { Some(false) };
            for words in wording::describe(&edit, is_secret_data, self.redactor) {
                match is_immutable {
                    Some(true) => self.push(Gravity::Recreates, format!("-/+ {label}: {words}{}", recreation(&new.id))),
                    None => self.push(Gravity::Recreates, format!("~ {label}: {words}{MAY_RECREATE}")),
                    // Equal words do not make the data of two Secrets equal.
                    _ if is_secret_data => self.push(Gravity::Edits, format!("~ {label}: {words}")),
                    _ if restarts_pods(new, &edit) => self.push_edit(Gravity::Restarts, words + RESTARTS, &label),
                    _ => self.push_edit(Gravity::Edits, words, &label),
                }
            }
        }
    }

    /// An object that leaves the release.
    pub(crate) fn remove(&mut self, object: &Object, is_deleted: bool) {
        let label = self.label(&object.id);
        match loss(object) {
            _ if !is_deleted => self.push(Gravity::Abandons, format!("- {label}{KEPT}")),
            Some(loss) => self.push(Gravity::LosesData, format!("- {label} ({loss})")),
            None => self.push(Gravity::Deletes, format!("- {label}")),
        }
    }

    /// A hook's object, in the order in which they run. `replaces` says that one of its name is deleted first.
    pub(crate) fn run(&mut self, object: &Object, event: &str, replaces: bool) {
        let mut id = object.id.clone();
        if id.name.is_empty() {
            id.name = format!("{}*", crate::json::text(&object.body["metadata"]["generateName"]));
        }
        let line = format!("> {} runs as a {event} hook", self.label(&id));
        match loss(object).filter(|_| id.is_storage() && replaces) {
            Some(loss) => self.push(Gravity::LosesData, format!("{line} ({loss})")),
            None => self.push(Gravity::RunsHook, line),
        }
    }

    /// A definition in `crds/` that differs from the `old` one, if that is known.
    pub(crate) fn define(&mut self, old: Option<&Object>, new: &Object, is_applied: bool) {
        let label = self.redactor.redact(&new.id.to_string());
        match old {
            Some(old) if old.body == new.body => {}
            _ if !is_applied => {
                let how = if old.is_some() { "changed in" } else { "may be new or changed in" };
                self.push(Gravity::Notice, format!("! {label} {how} crds/, and is not applied without upgrade_crds"));
            }
            Some(old) => self.edit(old, new, false),
            None => self.push(Gravity::Edits, format!("~ {label} is applied from crds/")),
        }
    }

    /// A template that cannot be rendered without the live cluster.
    pub(crate) fn cannot_predict(&mut self, template: &str) {
        self.push(Gravity::Unpredictable, format!("? {template} needs the cluster, so its changes are not listed"));
    }

    /// `unknown` says why some text is not known, such as `(drawn anew)`.
    pub(crate) fn into_lines(mut self, unknown: &str) -> Vec<String> {
        for (gravity, words, labels) in std::mem::take(&mut self.edits) {
            if labels.len() < FEWEST_GROUPED {
                labels.iter().for_each(|label| self.push(gravity, format!("~ {label}: {words}")));
                continue;
            }
            let names = if labels.len() <= MOST_NAMED { format!(" ({})", labels.join(", ")) } else { String::new() };
            let gravity = if gravity == Gravity::Edits { Gravity::EditsMany } else { gravity };
            self.push(gravity, format!("~ {} objects: {words}{names}", labels.len()));
        }
        self.lines.sort_by_key(|(gravity, _)| *gravity);
        self.lines.into_iter().map(|(_, line)| line.replace(UNKNOWN, unknown)).collect()
    }

    /// The lines so far that delete data.
    pub(crate) fn losses(&self) -> Vec<String> {
        self.lines.iter().filter(|(gravity, _)| *gravity == Gravity::LosesData).map(|(_, line)| line.clone()).collect()
    }

    /// An object's name may be made from a secret.
    fn label(&self, id: &ObjectId) -> String {
        self.redactor.redact(&if identity(id).2.is_empty() { id.to_string() } else { id.label(self.namespace) })
    }

    fn push(&mut self, gravity: Gravity, line: String) {
        self.lines.push((gravity, line));
    }

    fn push_edit(&mut self, gravity: Gravity, words: String, label: &str) {
        let position = *self.edit_positions.entry(words.clone()).or_insert(self.edits.len());
        if position == self.edits.len() {
            self.edits.push((gravity, words, Vec::new()));
        }
        self.edits[position].2.push(label.to_owned());
    }
}

/// Group, kind, namespace and name.
pub(crate) type Identity<'a> = (&'a str, &'a str, &'a str, &'a str);

pub(crate) fn by_identity(objects: &[Object]) -> BTreeMap<Identity<'_>, &Object> {
    objects.iter().map(|object| (identity(&object.id), object)).collect()
}

/// Charts often give cluster-wide objects a namespace, which the server ignores. Changing it moves nothing.
pub(crate) fn identity(id: &ObjectId) -> Identity<'_> {
    let (group, kind, namespace, name) = id.key();
    let is_cluster_wide = matches!(
        (group, kind),
        ("", "Namespace" | "PersistentVolume")
            | ("rbac.authorization.k8s.io", "ClusterRole" | "ClusterRoleBinding")
            | ("apiextensions.k8s.io" | "admissionregistration.k8s.io" | "apiregistration.k8s.io", _)
            | (_, "StorageClass" | "PriorityClass" | "IngressClass" | "CSIDriver" | "RuntimeClass")
    );
    (group, kind, if is_cluster_wide { "" } else { namespace }, name)
}

/// What goes with an object that is deleted.
fn loss(object: &Object) -> Option<&'static str> {
    match (object.id.group(), object.id.kind.as_str()) {
        ("", "Namespace") => Some("everything in it is deleted"),
        ("apiextensions.k8s.io", _) => Some("every object of its kind is deleted"),
        ("apps", "StatefulSet") if object.holds_data() => Some("its claims are deleted"),
        _ => (object.id.is_volume() || object.id.is_secret()).then_some("its data is deleted"),
    }
}

fn recreation(id: &ObjectId) -> &'static str {
    if id.kind == "StatefulSet" { " (its pods and claims stay)" } else { "" }
}

fn restarts_pods(object: &Object, edit: &Edit) -> bool {
    matches!(object.id.key(), ("apps", "Deployment" | "StatefulSet" | "DaemonSet", ..))
        && edit.path.keys().starts_with(&["spec", "template"])
        && object.body["spec"]["updateStrategy"]["type"] != "OnDelete"
}
