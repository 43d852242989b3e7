//! The state of a `helm_application_template`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tf_provider::value::Value;
use tfplugin::Number;

use super::format::Input;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Model {
    pub(super) template: Value<String>,
    pub(super) description: Value<String>,
    pub(super) default_revision: Value<Number>,
    pub(super) disabled_revisions: Value<Vec<Value<Number>>>,
    pub(super) deleted_revisions: Value<Vec<Value<Number>>>,
    pub(super) name: Value<String>,
    /// The highest number ever given, even if that revision is deleted, so that no number is used twice.
    pub(super) revision: Value<Number>,
    pub(super) revisions: Value<BTreeMap<String, Revision>>,
    pub(super) default: Value<Revision>,
    pub(super) inputs: Value<Vec<Field>>,
}

/// One text of a template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Revision {
    pub(crate) revision: Value<Number>,
    /// Unknown in the plan that makes the revision.
    pub(crate) creation_date: Value<String>,
    pub(crate) description: Value<String>,
    pub(crate) default: Value<bool>,
    pub(crate) enabled: Value<bool>,
    pub(crate) template: Value<String>,
}

/// An input, for whoever builds a form.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Field {
    name: String,
    r#type: String,
    label: Option<String>,
    options: Vec<String>,
    default: Option<String>,
    required: bool,
    immutable: bool,
}

impl From<Input> for Field {
    fn from(Input { name, kind, label, options, default, immutable }: Input) -> Self {
        Self { name, r#type: kind.name().to_owned(), label, options, required: default.is_none(), default, immutable }
    }
}

impl Model {
    /// Gives the revision that was planned its creation date.
    pub(super) fn dated(mut self, now: jiff::Timestamp) -> Self {
        let revisions = self.revisions.iter_mut().flat_map(BTreeMap::values_mut).chain(self.default.iter_mut());
        for revision in revisions.filter(|revision| revision.creation_date.is_unknown()) {
            revision.creation_date = Value::Value(format!("{now:.0}"));
        }
        self
    }
}
