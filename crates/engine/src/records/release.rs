//! The JSON that Helm keeps for one revision of a release.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// One revision of a release.
#[derive(Clone, Serialize, Deserialize)]
pub struct Release {
    /// The release's name.
    pub name: String,
    /// Its status and history.
    pub info: Info,
    /// The chart, without its subcharts.
    pub chart: StoredChart,
    /// The user's values: always a map.
    #[serde(default = "empty_map", deserialize_with = "map_or_null", skip_serializing_if = "is_empty_map")]
    pub config: Value,
    /// The rendered objects, without hooks.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub manifest: String,
    /// The rendered hooks.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub hooks: Vec<Hook>,
    /// The revision's number, from 1.
    #[serde(rename = "version")]
    pub revision: u32,
    /// The release's namespace.
    #[serde(default)]
    pub namespace: String,
    /// `ssa` if the objects were applied server-side; `csa` or nothing otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub apply_method: Option<String>,
}

/// The status and dates of a revision.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Info {
    /// When the release was installed.
    #[serde(with = "helm_time", skip_serializing_if = "Option::is_none")]
    pub first_deployed: Option<Timestamp>,
    /// When this revision was made.
    #[serde(with = "helm_time", skip_serializing_if = "Option::is_none")]
    pub last_deployed: Option<Timestamp>,
    /// A line for `helm history`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Where the revision stands.
    pub status: Status,
    /// The rendered `NOTES.txt`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub notes: String,
}

/// Where a revision stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It is what runs.
    Deployed,
    /// It was uninstalled, and its history kept.
    Uninstalled,
    /// A later revision replaced it.
    Superseded,
    /// It did not finish.
    Failed,
    /// An uninstall has begun.
    Uninstalling,
    /// An install has begun.
    PendingInstall,
    /// An upgrade has begun.
    PendingUpgrade,
    /// A rollback has begun.
    PendingRollback,
    /// Anything else.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Status {
    /// Helm's word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Deployed => "deployed",
            Self::Uninstalled => "uninstalled",
            Self::Superseded => "superseded",
            Self::Failed => "failed",
            Self::Uninstalling => "uninstalling",
            Self::PendingInstall => "pending-install",
            Self::PendingUpgrade => "pending-upgrade",
            Self::PendingRollback => "pending-rollback",
            Self::Unknown => "unknown",
        }
    }

    /// Whether Helm treats it as a lock.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::PendingInstall | Self::PendingUpgrade | Self::PendingRollback)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A hook, and how its last run went.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hook {
    /// The object's name.
    pub name: String,
    /// The object's kind.
    pub kind: String,
    /// The template that it came from.
    pub path: String,
    /// The rendered object.
    pub manifest: String,
    /// When it runs, such as `pre-install`.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<String>,
    /// Its last run.
    pub last_run: HookRun,
    /// Lighter hooks run first.
    pub weight: i64,
    /// When its object is deleted.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub delete_policies: Vec<String>,
    /// When its logs are shown.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub output_log_policies: Vec<String>,
}

/// One run of a hook.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HookRun {
    /// When it began.
    #[serde(with = "helm_time", skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    /// When it ended.
    #[serde(with = "helm_time", skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<Timestamp>,
    /// `Running`, `Succeeded`, `Failed`, or empty if it never ran.
    pub phase: String,
}

/// A record's chart. It is most of the record and seldom needed, so it stays JSON text until asked for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StoredChart(Arc<RawValue>);

impl StoredChart {
    /// Keeps a chart's JSON.
    pub fn new(chart: &Value) -> Self {
        Self(serde_json::value::to_raw_value(chart).expect("a JSON value can be written as JSON").into())
    }

    /// The whole chart as JSON text.
    pub fn json(&self) -> &str {
        self.0.get()
    }

    /// What its `Chart.yaml` held (`name`, `version`, `appVersion`, …); null if the record has none.
    pub fn metadata(&self) -> Value {
        #[derive(Deserialize)]
        struct Head {
            metadata: Value,
        }
        serde_json::from_str::<Head>(self.json()).map(|head| head.metadata).unwrap_or_default()
    }
}

fn empty_map() -> Value {
    Value::Object(Map::new())
}

fn is_empty_map(value: &Value) -> bool {
    value.as_object().is_none_or(Map::is_empty)
}

fn map_or_null<'de, D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
    or_default(input).map(Value::Object)
}

/// Go writes an empty list or map as null.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

/// Helm writes a time that is not set as `""`.
mod helm_time {
    use super::{Deserializer, Serialize, Serializer, Timestamp, or_default};

    pub(super) fn serialize<S: Serializer>(time: &Option<Timestamp>, output: S) -> Result<S::Ok, S::Error> {
        time.serialize(output)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Timestamp>, D::Error> {
        or_default::<_, String>(input).map(|text| text.parse().ok())
    }
}
