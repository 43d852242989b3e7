//! The `metadata` attribute. It is `dynamic` in the schema, and has this one type.

use chart::model::Chart;
use engine::release::Summary;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tf_provider::value::Value;
use tfplugin::{Dynamic, object_type};

use crate::arguments::known_or;

pub(crate) const TEXT_FIELDS: [&str; 7] = ["name", "namespace", "chart", "version", "app_version", "notes", "values"];
pub(crate) const NUMBER_FIELDS: [&str; 3] = ["revision", "first_deployed", "last_deployed"];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Metadata {
    pub(super) name: Value<String>,
    pub(super) namespace: Value<String>,
    pub(super) chart: Value<String>,
    pub(super) version: Value<String>,
    pub(super) app_version: Value<String>,
    pub(super) notes: Value<String>,
    pub(super) values: Value<String>,
    pub(super) revision: Value<i64>,
    pub(super) first_deployed: Value<i64>,
    pub(super) last_deployed: Value<i64>,
}

impl Metadata {
    pub(crate) fn of(summary: &Summary) -> Self {
        Self {
            name: Value::Value(summary.name.clone()),
            namespace: Value::Value(summary.namespace.clone()),
            chart: Value::Value(summary.chart.clone()),
            version: Value::Value(summary.version.clone()),
            app_version: Value::Value(summary.app_version.clone()),
            notes: Value::Value(summary.notes.clone()),
            values: Value::Value(summary.view.json.clone()),
            revision: Value::Value(summary.revision.into()),
            first_deployed: Value::Value(summary.first_deployed),
            last_deployed: Value::Value(summary.last_deployed),
        }
    }

    /// A revision to come, of which only the release's name and the chart, if there is one yet, are known.
    pub(super) fn pending(name: Value<String>, namespace: Value<String>, chart: Option<&Chart>) -> Self {
        let about = |field: fn(&chart::model::Metadata) -> &String| {
            chart.map_or(Value::Unknown, |chart| Value::Value(field(chart.metadata()).clone()))
        };
        Self {
            name,
            namespace,
            chart: about(|chart| &chart.name),
            version: about(|chart| &chart.version),
            app_version: about(|chart| &chart.app_version),
            notes: Value::Unknown,
            values: Value::Unknown,
            revision: Value::Unknown,
            first_deployed: Value::Unknown,
            last_deployed: Value::Unknown,
        }
    }

    /// With the fields of `live` that a state lacks where it is served as hashicorp/helm before 2.14.
    pub(super) fn with_late_fields_of(self, live: &Self) -> Self {
        Self {
            notes: self.notes.or(live.notes.clone()),
            first_deployed: self.first_deployed.or(live.first_deployed),
            last_deployed: self.last_deployed.or(live.last_deployed),
            ..self
        }
    }

    pub(super) fn completed_by(self, actual: Self) -> Self {
        Self {
            name: known_or(self.name, actual.name),
            namespace: known_or(self.namespace, actual.namespace),
            chart: known_or(self.chart, actual.chart),
            version: known_or(self.version, actual.version),
            app_version: known_or(self.app_version, actual.app_version),
            notes: known_or(self.notes, actual.notes),
            values: known_or(self.values, actual.values),
            revision: known_or(self.revision, actual.revision),
            first_deployed: known_or(self.first_deployed, actual.first_deployed),
            last_deployed: known_or(self.last_deployed, actual.last_deployed),
        }
    }
}

impl From<Metadata> for Value<Dynamic<Value<Metadata>>> {
    fn from(metadata: Metadata) -> Self {
        let texts = TEXT_FIELDS.map(|name| (name, json!("string")));
        let numbers = NUMBER_FIELDS.map(|name| (name, json!("number")));
        Value::Value(Dynamic::new(&object_type(texts.into_iter().chain(numbers)), Value::Value(metadata)))
    }
}
