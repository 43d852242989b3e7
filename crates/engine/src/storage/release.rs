//! The JSON that Helm keeps for one revision of a release.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::json::or_default;

/// One revision of a release.
#[derive(Clone, Serialize)]
pub struct Release {
    /// The release's name.
    pub name: String,
    /// Its status and history.
    pub info: Info,
    /// The chart, without its subcharts.
    pub chart: StoredChart,
    /// The user's values: always a map.
    #[serde(skip_serializing_if = "is_empty_map")]
    pub config: Value,
    /// The rendered objects, without hooks.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub manifest: String,
    /// The rendered hooks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hooks: Vec<Hook>,
    /// The revision's number, from 1.
    #[serde(rename = "version")]
    pub revision: u32,
    /// The release's namespace.
    pub namespace: String,
    /// `ssa` if the objects were applied server-side; `csa` or nothing otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apply_method: Option<String>,
    /// Fields of other Helm versions, kept for when the record is rewritten.
    #[serde(flatten)]
    pub(crate) other: Fields,
}

type Fields = BTreeMap<String, Box<RawValue>>;

impl Release {
    /// Reads a record's JSON. The error names the field at fault and quotes nothing.
    pub(super) fn from_json(json: &[u8]) -> Result<Self, String> {
        fn take<T: DeserializeOwned>(fields: &mut Fields, name: &str) -> Result<Option<T>, String> {
            let parsed = fields.remove(name).map(|raw| serde_json::from_str(raw.get()));
            parsed.unwrap_or(Ok(None)).map_err(|_| format!("its `{name}` is malformed"))
        }
        let mut fields: Fields = serde_json::from_slice(json).map_err(|_| "it is not a JSON object")?;
        Ok(Self {
            name: take(&mut fields, "name")?.ok_or("it has no `name`")?,
            info: take(&mut fields, "info")?.ok_or("it has no `info`")?,
            chart: fields.remove("chart").map_or_else(|| StoredChart::new(&Value::Null), |raw| StoredChart(raw.into())),
            config: Value::Object(take(&mut fields, "config")?.unwrap_or_default()),
            manifest: take(&mut fields, "manifest")?.unwrap_or_default(),
            hooks: take(&mut fields, "hooks")?.unwrap_or_default(),
            revision: take(&mut fields, "version")?.ok_or("it has no `version`")?,
            namespace: take(&mut fields, "namespace")?.unwrap_or_default(),
            apply_method: take(&mut fields, "apply_method")?,
            other: fields,
        })
    }

    /// Whether its objects were applied server-side.
    pub(crate) fn is_server_side(&self) -> bool {
        self.apply_method.as_deref() == Some("ssa")
    }

    /// The revision that it went back to, if it is a rollback.
    pub(crate) fn rolled_back_to(&self) -> Option<u32> {
        self.info.description.strip_prefix("Rollback to ")?.parse().ok()
    }

    /// The same revision with another status and line in `helm history`.
    pub(crate) fn restated(&self, status: Status, description: &str) -> Self {
        let mut release = self.clone();
        (release.info.status, release.info.description) = (status, description.to_owned());
        release
    }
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
    #[serde(flatten)]
    pub(crate) other: Map<String, Value>,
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
    pub(crate) fn is_pending(self) -> bool {
        matches!(self, Self::PendingInstall | Self::PendingUpgrade | Self::PendingRollback)
    }
}

impl From<&str> for Status {
    fn from(word: &str) -> Self {
        serde_json::from_value(word.into()).unwrap_or_default()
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
    /// Whether its template draws random text or reads the clock. Records do not say.
    #[serde(skip)]
    pub(crate) is_volatile: bool,
}

impl From<&chart::render::Hook> for Hook {
    fn from(hook: &chart::render::Hook) -> Self {
        let word = |event| serde_json::to_value(event).ok()?.as_str().map(str::to_owned);
        Self {
            name: hook.document.name.clone(),
            kind: hook.document.kind.clone(),
            path: hook.document.path.clone(),
            manifest: hook.document.text.clone(),
            events: hook.events.iter().filter_map(word).collect(),
            last_run: HookRun::default(),
            weight: hook.weight,
            delete_policies: hook.delete_policies.clone(),
            output_log_policies: hook.output_log_policies.clone(),
            is_volatile: hook.document.influences.volatile,
        }
    }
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
#[derive(Clone, Serialize)]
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

    /// The same without its templates, files and schema, which are most of it. Helm never renders from a record.
    pub(crate) fn without_files(&self) -> Self {
        let mut fields: BTreeMap<String, &RawValue> = serde_json::from_str(self.json()).unwrap_or_default();
        fields.retain(|name, _| !matches!(name.as_str(), "templates" | "files" | "schema"));
        Self(serde_json::value::to_raw_value(&fields).expect("JSON can be written as JSON").into())
    }

    pub(crate) fn label(&self) -> ChartLabel {
        #[derive(Deserialize)]
        struct Head {
            metadata: ChartLabel,
        }
        serde_json::from_str::<Head>(self.json()).map(|head| head.metadata).unwrap_or_default()
    }
}

/// Which chart a record holds. What the record lacks is empty.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ChartLabel {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) app_version: String,
}

fn is_empty_map(value: &Value) -> bool {
    value.as_object().is_none_or(Map::is_empty)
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
